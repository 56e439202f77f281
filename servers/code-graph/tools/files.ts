import { realpathSync } from 'node:fs';
import { isAbsolute, posix, relative } from 'node:path';
import { InputError } from '../../../src/errors.ts';
import { IN_GRAPH } from '../store/schema.ts';
import { shown } from './answer.ts';
import type { Graph } from './graph.ts';

const MAX_PATH = 1000;

function realOrSame(path: string): string {
  try {
    // Resolving a path on a network share would send the user's credentials to that host.
    return /^[\\/]{2}/.test(path) ? path : realpathSync.native(path);
  } catch {
    return path;
  }
}

/** Converts a path to the graph's form: relative, with forward slashes, and empty for the repository itself. */
export function inRepository({ root }: Graph, path: string): string {
  if (path.length > MAX_PATH) throw new InputError(`A path has at most ${MAX_PATH} characters.`);
  const own = isAbsolute(path) ? relative(root, realOrSame(path)) : path;
  return posix.normalize(own.replaceAll('\\', '/')).replace(/^\.(?:\/|$)|\/$/g, '');
}

/** The file with this path, or else those whose path ends with it. */
export function filesNamed(graph: Graph, path: string): string[] {
  const own = inRepository(graph, path);
  if (graph.get(`SELECT 1 FROM files WHERE path = ? AND ${IN_GRAPH}`, own)) return [own];
  const sql = `SELECT path FROM files WHERE substr(path, -length(?1)) = ?1 AND ${IN_GRAPH} ORDER BY path`;
  return graph.all<{ path: string }>(sql, `/${own}`).map((row) => row.path);
}

export function missingFile(graph: Graph, path: string): InputError {
  const sql = 'SELECT problem, detail FROM files WHERE path = ? AND problem IS NOT NULL';
  const known = graph.get<{ problem: string; detail: string }>(sql, inRepository(graph, path));
  const reason = known
    ? `was left out of the graph (${known.problem}: ${known.detail})`
    : 'is not in the graph, which holds the source files that no ignore file or policy excludes';
  return new InputError(`"${shown(path)}" ${reason}. Find files with search and kind "file".`);
}

/** Turns the `path` argument (a folder, file or glob) into a GLOB pattern, to be matched against `path || '/'`. */
export function pathGlob(graph: Graph, path: string | undefined): string {
  const own = path === undefined ? '' : inRepository(graph, path);
  return own === '' ? '*' : `${own.replaceAll('[', '[[]').replace(/\*\*\/?/g, '*')}/*`;
}

export function nothingIn(path: string): InputError {
  return new InputError(
    `No file of the graph is in "${shown(path)}". Give a folder, file or glob from the repository's root.`,
  );
}

/** As `pathGlob`, but it throws if no file of the graph matches. */
export function pathFilter(graph: Graph, path: string | undefined): string {
  const glob = pathGlob(graph, path);
  if (glob === '*' || graph.get("SELECT 1 FROM files WHERE path || '/' GLOB ?", glob)) return glob;
  throw nothingIn(path!);
}

export function filesMatching(graph: Graph, filter: string): string[] {
  const sql = `SELECT path FROM files WHERE path || '/' GLOB ? AND ${IN_GRAPH} ORDER BY path`;
  return graph.all<{ path: string }>(sql, filter).map((row) => row.path);
}
