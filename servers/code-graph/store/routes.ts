import type { Database } from '../../../src/state/database.ts';
import { FIRST_ROUTE_SLOT } from '../facts/pack.ts';
import { linkRequests } from '../requests/match.ts';
import type { Request } from '../requests/types.ts';
import { EdgeSet } from '../resolve/edge-set.ts';
import { append } from '../resolve/unit.ts';
import { type MountedRoute, mountRoutes } from '../routes/mounts.ts';
import type { Routing } from '../routes/types.ts';
import { Batch } from './batch.ts';
import { type EdgeType, SLOTS_PER_FILE } from './schema.ts';
import { type EdgeRow, edgeRow, originOf } from './writer.ts';

interface Row {
  id: number;
  path: string;
  language: string;
  test: number;
  entries: string;
  /** JSON of the names of the file's stored routes, and of the stored edges to them. */
  names: string;
  edges: string;
}

interface RoutedFile extends Row {
  /** The id of its first route. */
  first: number;
  routes: MountedRoute[];
  requests: Request[];
}

function edgesTo({ handlers, guards, line }: MountedRoute, id: number, fileId: number): EdgeRow[] {
  const from = (source: number, type: EdgeType): EdgeRow => {
    const origin = originOf(source, fileId);
    return [source, type, id, origin, origin ? 'import' : 'scope', line, null];
  };
  return [
    [fileId * SLOTS_PER_FILE, 'DEFINES', id, 0, 'syntax', line, null],
    ...[...new Set(handlers)].map((handler) => from(handler, 'HANDLES')),
    ...guards.map((guard) => from(guard, 'GUARDS')),
  ];
}

function mounted(rows: Row[]): RoutedFile[] {
  const entries = rows.map((row) => JSON.parse(row.entries) as { routing?: Routing; requests: Request[] });
  const routes = mountRoutes(entries.flatMap(({ routing }) => routing ?? []));
  let next = 0;
  return rows.map((row, at) => ({
    ...row,
    first: row.id * SLOTS_PER_FILE + FIRST_ROUTE_SLOT,
    routes: entries[at]!.routing ? routes[next++]!.slice(0, SLOTS_PER_FILE - FIRST_ROUTE_SLOT) : [],
    requests: entries[at]!.requests,
  }));
}

/** For each route's id, the edges from the code that requests it. A request is a call, so every tool follows it. */
function requestEdges(files: RoutedFile[]): Map<number, EdgeRow[]> {
  const links = linkRequests(
    files.flatMap(({ path, requests }) => requests.map((request) => ({ ...request, file: path }))),
    files.flatMap(({ path, test, first, routes }) =>
      routes.map(({ name, framework, isTest = false }, slot) => ({
        id: first + slot,
        name,
        framework,
        file: path,
        isTest: isTest || test === 1,
      })),
    ),
  );
  const edges = new EdgeSet();
  for (const { request, route, isSure } of links) {
    const { source, line, isTest } = request;
    edges.add(source, isSure ? 'CALLS' : 'MAY_CALL', route.id, isSure ? 'url' : 'ambiguous', line);
    if (isSure && isTest && !route.isTest) edges.add(source, 'TESTS', route.id, 'url', line);
  }
  const byRoute = new Map<number, EdgeRow[]>();
  for (const edge of edges.all) append(byRoute, edge.target, edgeRow(edge, 0));
  return byRoute;
}

function digestOf(edges: EdgeRow[]): string {
  return edges.map(String).sort().join('\n');
}

/**
 * Writes the route nodes and the edges to them. This comes last, because a route's path and guards depend on the files
 * that mount it, and any file may request it. A file whose routes and edges are unchanged is skipped.
 */
export function writeRoutes(database: Database): void {
  const range = `BETWEEN file_id * ${SLOTS_PER_FILE} + ${FIRST_ROUTE_SLOT} AND (file_id + 1) * ${SLOTS_PER_FILE} - 1`;
  const rows = database
    .prepare(
      `SELECT file_id AS id, own.file AS path, own.language, own.test, entries,
         (SELECT json_group_array(json_array(name, test) ORDER BY id) FROM nodes WHERE id ${range}) AS names,
         (SELECT json_group_array(json_array(source, type, target, origin, resolution, line, more_lines))
          FROM edges WHERE target ${range}) AS edges
       FROM routing CROSS JOIN nodes own ON own.id = file_id * ${SLOTS_PER_FILE}`,
    )
    .all() as Row[];
  const nodes = new Batch(database, 'nodes', 12);
  const links = new Batch(database, 'edges', 7);
  const removeNodes = database.prepare('DELETE FROM nodes WHERE id BETWEEN ? AND ?');
  const removeEdges = database.prepare('DELETE FROM edges WHERE target BETWEEN ? AND ?');

  const files = mounted(rows);
  const requested = requestEdges(files);

  for (const { id, path, language, first, routes, ...stored } of files) {
    const file = id * SLOTS_PER_FILE;
    const last = file + SLOTS_PER_FILE - 1;
    const edges = routes.flatMap((route, slot) => [
      ...edgesTo(route, first + slot, id),
      ...(requested.get(first + slot) ?? []),
    ]);
    const tests = routes.map(({ isTest }) => (isTest ? 1 : stored.test));
    if (stored.names !== JSON.stringify(routes.map(({ name }, slot) => [name, tests[slot]]))) {
      removeNodes.run(first, last);
      routes.forEach(({ name, line, framework }, slot) =>
        nodes.add([first + slot, 'route', name, name, path, line, line, language, file, 1, tests[slot]!, framework]),
      );
    }
    const known = JSON.parse(stored.edges) as EdgeRow[];
    if (known.length === edges.length && digestOf(known) === digestOf(edges)) continue;
    removeEdges.run(first, last);
    for (const edge of edges) links.add(edge);
  }
  nodes.flush();
  links.flush();
}
