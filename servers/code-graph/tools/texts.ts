import { readText } from '../discovery/read.ts';
import { findTextFiles, readTextFile } from '../discovery/text-files.ts';
import { IN_GRAPH } from '../store/schema.ts';
import { filesMatching, nothingIn, pathGlob } from './files.ts';
import type { Graph } from './graph.ts';

export interface Text {
  file: string;
  text: string;
}

/** The source files with these paths. */
export function* sourceTexts(graph: Graph, files: Iterable<string>): Generator<Text> {
  for (const file of files) yield { file, text: graph.source(file) ?? '' };
}

/** The source files that are not in the graph, such as minified ones. Their code may still call code that is. */
export function* unparsedTexts(graph: Graph): Generator<Text> {
  const files = graph.all<{ path: string }>(`SELECT path FROM files WHERE problem IS NOT NULL AND NOT (${IN_GRAPH})`);
  for (const { path: file } of files) {
    const text = readText(graph.root, file);
    if (typeof text === 'string') yield { file, text };
  }
}

/** The text files that match `glob` and are not source, such as templates and configuration. */
export function otherFiles(graph: Graph, glob: string): string[] {
  return graph
    .all<{ value: string }>(
      `SELECT value FROM json_each(?) WHERE value || '/' GLOB ?
         AND value NOT IN (SELECT path FROM files WHERE language IS NOT NULL OR problem IS NOT NULL) ORDER BY value`,
      JSON.stringify(findTextFiles(graph.root)),
      glob,
    )
    .map(({ value }) => value)
    .filter((file) => !graph.hides(file));
}

/** The graph's source files within `path`, and then the other text files there. */
export function* allTexts(graph: Graph, path?: string): Generator<Text> {
  const glob = pathGlob(graph, path);
  const others = otherFiles(graph, glob);
  const sources = filesMatching(graph, glob);
  if (glob !== '*' && sources.length + others.length === 0) throw nothingIn(path!);
  yield* sourceTexts(graph, sources);
  for (const file of others) yield { file, text: readTextFile(graph.root, file) ?? '' };
}
