import { folderOf } from '../../discovery/paths.ts';
import { IN_GRAPH, SLOTS_PER_FILE } from '../../store/schema.ts';
import { counted, shown, type Answer } from '../answer.ts';
import { pathFilter } from '../files.ts';
import { NODE, type Graph, type GraphNode } from '../graph.ts';
import { languagesIn, mostFirst, tallied } from './status.ts';
import { jsonOf, nameOf, locationOf } from '../symbols.ts';

const MAX_PARTS = 24;
const WITHIN = "file || '/' GLOB ?";

interface SourceFile {
  id: number;
  path: string;
  lines: number;
  test: number;
}

interface Part {
  /** The part covers this folder and everything below it or, with `isOpen`, only the files directly in it. */
  folder: string;
  isOpen: boolean;
  files: SourceFile[];
}

function divided({ folder, files }: Part): Part[] {
  const parts = new Map<string, Part>();
  for (const file of files) {
    const end = file.path.indexOf('/', folder.length + 1);
    const inner = end < 0 ? folder : file.path.slice(0, end);
    if (!parts.get(inner)?.files.push(file)) parts.set(inner, { folder: inner, isOpen: end < 0, files: [file] });
  }
  return [...parts.values()];
}

function weightOf({ files }: Part): number {
  return files.reduce((sum, { lines, test }) => sum + (test ? lines / 20 : lines), 0);
}

/**
 * Splits the largest folders into their subfolders while the list stays short. A folder with over half of the code is
 * always split.
 */
function partsOf(files: SourceFile[]): Part[] {
  let parts: Part[] = [{ folder: '', isOpen: false, files }];
  const whole = weightOf(parts[0]!);
  for (;;) {
    parts.sort((a, b) => weightOf(b) - weightOf(a));
    const next = parts.find((part) => {
      const share = weightOf(part) / whole;
      return !part.isOpen && (share > 0.5 || (share > 0.1 && parts.length + divided(part).length <= MAX_PARTS));
    });
    if (!next) return parts;
    parts = [...parts.filter((part) => part !== next), ...divided(next)];
  }
}

function labelOf({ folder, isOpen }: Part): string {
  return isOpen ? `${folder || '.'}/*` : `${folder}/`;
}

/** Shortens a long folder name, such as Java's, to its last two parts if those are unique. */
function shortened(label: string, all: string[]): string {
  const end = /\/[^/]+\/[^/]+\/\*?$/.exec(label)?.[0];
  return end && label.length > 40 && all.filter((other) => other.endsWith(end)).length === 1 ? `…${end}` : label;
}

/** For each part, how many imports and calls lead from it to each other part, or to a folder outside them. */
function usesBetween(graph: Graph, parts: Part[]): Map<string, Map<string, number>> {
  const partOf = new Map(parts.flatMap((part) => part.files.map(({ id }): [number, string] => [id, labelOf(part)])));
  const uses = new Map(parts.map((part) => [labelOf(part), new Map<string, number>()]));
  const pairs = graph.all<{ user: number; used: number; path: string; count: number }>(
    `SELECT user, used, path, count FROM (
       SELECT source / ${SLOTS_PER_FILE} AS user, target / ${SLOTS_PER_FILE} AS used, count(*) AS count FROM edges
       WHERE type IN ('IMPORTS', 'CALLS') AND user <> used GROUP BY 1, 2
     ) CROSS JOIN files ON id = used`,
  );
  for (const { user, used, path, count } of pairs) {
    const [from, to = `${folderOf(path) || '.'}/*`] = [partOf.get(user), partOf.get(used)];
    const counts = from === to ? undefined : uses.get(from ?? '');
    counts?.set(to, (counts.get(to) ?? 0) + count);
  }
  return uses;
}

/** The most imported packages. `lodash/fp` counts as `lodash` and `django.db` as `django`; Go keeps its module path. */
function packagesIn(graph: Graph, filter: string): { name: string; count: number }[] {
  const users = new Map<string, Set<number>>();
  const sql = "SELECT file_id AS id, name FROM packages CROSS JOIN files ON id = file_id WHERE path || '/' GLOB ?";
  for (const { id, name } of graph.all<{ id: number; name: string }>(sql, filter)) {
    const head =
      /^(?:[\w-]+(?:\.[\w-]+)+(?:\/[^/]+){1,2}|@[^/]+\/[^/]+|(?:com|org|io|net)\.\w+|[^/.]+)/.exec(name)?.[0] ?? name;
    users.set(head, (users.get(head) ?? new Set<number>()).add(id));
  }
  return mostFirst(new Map([...users].map(([name, ids]) => [name, ids.size])), 15);
}

export function architecture(graph: Graph, { path }: { path: string | undefined }): Answer {
  const filter = pathFilter(graph, path);
  const files = graph.all<SourceFile>(
    `SELECT id, path, lines, (SELECT test FROM nodes WHERE nodes.id = files.id * ${SLOTS_PER_FILE}) AS test
     FROM files WHERE ${IN_GRAPH} AND path || '/' GLOB ? ORDER BY path`,
    filter,
  );
  const linesIn = (some: SourceFile[]): number => some.reduce((sum, { lines }) => sum + lines, 0);
  const parts = partsOf(files);
  const uses = usesBetween(graph, parts);
  const folders = parts.slice(0, MAX_PARTS).map((part) => ({
    folder: labelOf(part),
    files: part.files.length,
    lines: linesIn(part.files),
    uses: mostFirst(uses.get(labelOf(part))!, 4),
  }));
  const hubs = graph.all<GraphNode & { files: number }>(
    `SELECT ${NODE}, files FROM (
       SELECT target, count(DISTINCT source / ${SLOTS_PER_FILE}) AS files FROM edges WHERE type = 'CALLS' GROUP BY target HAVING files > 1
     ) CROSS JOIN nodes n ON n.id = target WHERE NOT test AND ${WITHIN} ORDER BY files DESC, file, line LIMIT 10`,
    filter,
  );
  const entries = graph.nodes(
    `WHERE name IN ('main', 'Main', '__main__.py', 'manage.py', 'main.py', 'main.ts', 'main.js') AND NOT test AND ${WITHIN}
     ORDER BY length(file), file, line LIMIT 8`,
    filter,
  );
  const { routes } = graph.get<{ routes: number }>(
    `SELECT count(*) AS routes FROM nodes WHERE kind = 'route' AND NOT test AND ${WITHIN}`,
    filter,
  )!;
  const languages = languagesIn(graph, filter);
  const packages = packagesIn(graph, filter);
  const tests = files.filter(({ test }) => test).length;

  const usesOf = ({ uses: used }: (typeof folders)[number]): string =>
    tallied(
      used.map(({ name, count }) => ({
        name: shortened(
          name,
          folders.map(({ folder }) => folder),
        ),
        count,
      })),
    );
  const lines = [
    `${shown(path ?? graph.root, 500)}: ${counted(files.length, 'file')} (${tests} of tests), ${counted(linesIn(files), 'line')}, ${counted(routes, 'route')}`,
    `Languages: ${tallied(languages.slice(0, 12)) || 'none'}`,
    'Folders (files, lines → what they import and call most):',
    ...folders.map(
      (one) => ` ${shown(one.folder)} ${one.files}, ${one.lines}${one.uses.length > 0 ? ` → ${usesOf(one)}` : ''}`,
    ),
    parts.length > MAX_PARTS && ` and ${parts.length - MAX_PARTS} smaller ones`,
    entries.length > 0 && `Entry points: ${entries.map(locationOf).join(', ')}`,
    hubs.length > 0 && 'Called from the most files:',
    ...hubs.map((hub) => ` ${locationOf(hub)} ${nameOf(hub)} ${hub.files}`),
    packages.length > 0 && `Outside packages (importing files): ${tallied(packages)}`,
  ];
  const mostCalled = hubs.map((hub) => ({ ...jsonOf(hub), files: hub.files }));
  return {
    text: lines.filter(Boolean).join('\n'),
    data: {
      files: files.length,
      tests,
      routes,
      languages,
      folders,
      entryPoints: entries.map(jsonOf),
      mostCalled,
      packages,
    },
  };
}
