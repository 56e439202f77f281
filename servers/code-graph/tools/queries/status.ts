import { FUNCTION_NAMES } from '../../cypher/functions.ts';
import { labelOf, NODE_PROPERTIES, RELATIONSHIP_PROPERTIES } from '../../cypher/model.ts';
import { IN_GRAPH, EDGE_TYPES, NODE_KINDS } from '../../store/schema.ts';
import { counted, listing, shown, type Answer, type Page } from '../answer.ts';
import { formatFiles } from '../formats/files.ts';
import type { Graph } from '../graph.ts';

type Tally = { name: string; count: number }[];

export function tallied(tally: Tally): string {
  return tally.map(({ name, count }) => `${shown(name, 80)} ${count}`).join(', ');
}

export function mostFirst(counts: Map<string, number>, keep = Infinity): Tally {
  const tally = [...counts].map(([name, count]) => ({ name, count }));
  return tally.sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1)).slice(0, keep);
}

export function languagesIn(graph: Graph, filter = '*'): Tally {
  return graph.all(
    `SELECT language AS name, count(*) AS count FROM files WHERE ${IN_GRAPH} AND path || '/' GLOB ? GROUP BY 1 ORDER BY 2 DESC, 1`,
    filter,
  );
}

function formatsIn(graph: Graph): Tally {
  const counts = new Map<string, number>();
  for (const { format } of formatFiles(graph)) counts.set(format.name, (counts.get(format.name) ?? 0) + 1);
  return mostFirst(counts);
}

function countsByName(tally: Tally): Record<string, number> {
  return Object.fromEntries(tally.map(({ name, count }) => [name, count]));
}

/** The graph's size. It is counted through `graph`, so that files which the policy hides are left out. */
export function totalsOf(graph: Graph): { text: string; data: object } {
  const totals = graph.get<{ files: number; nodes: number; edges: number; problems: number }>(
    `SELECT (SELECT count(*) FROM files WHERE ${IN_GRAPH}) AS files, (SELECT count(*) FROM nodes) AS nodes,
       (SELECT count(*) FROM edges) AS edges, (SELECT count(problem) FROM files) AS problems`,
  )!;
  const { files, nodes, edges, problems } = totals;
  const counts = [counted(files, 'file'), counted(nodes, 'node'), counted(edges, 'edge')].join(', ');
  const text = `${shown(graph.root, 500)}: ${counts}${problems > 0 ? `; ${counted(problems, 'file')} with problems` : ''}`;
  return { text, data: { root: graph.root, ...totals } };
}

export function status(graph: Graph, _: object, page: Page): Answer {
  const totals = totalsOf(graph);
  const languages = languagesIn(graph);
  const formats = formatsIn(graph);
  const problems = graph.all<{ file: string; problem: string; detail: string | null }>(
    'SELECT path AS file, problem, detail FROM files WHERE problem IS NOT NULL ORDER BY path',
  );
  return listing(page, {
    title: `${totals.text}\nLanguages: ${tallied(languages) || 'none'}${formats.length > 0 ? `\nFormats, read on demand: ${tallied(formats)}` : ''}`,
    items: problems,
    format: ({ file, problem, detail }) => `${shown(file, 500)} ${problem}${detail ? `: ${shown(detail)}` : ''}`,
    facts: { ...totals.data, languages: countsByName(languages), formats: countsByName(formats) },
    notes: [
      problems.length > 0 &&
        'A file with a syntax error, or an unlinked one, is indexed as far as it could be read. The others are left out.',
    ],
  });
}

export function schema(graph: Graph): Answer {
  const countsOf = (names: readonly string[], sql: string): Tally => {
    const found = graph.all<Tally[number]>(sql);
    return names.map((name) => ({ name, count: found.find((row) => row.name === name)?.count ?? 0 }));
  };
  const labels = countsOf(NODE_KINDS, 'SELECT kind AS name, count(*) AS count FROM nodes GROUP BY 1').map(
    ({ name, count }) => ({ name: labelOf(name), count }),
  );
  const relationships = countsOf(EDGE_TYPES, 'SELECT type AS name, count(*) AS count FROM edges GROUP BY 1');
  const [nodeProperties, relationshipProperties] = [NODE_PROPERTIES, RELATIONSHIP_PROPERTIES].map(Object.keys);
  const text = `Labels: ${tallied(labels)}
Node properties: ${nodeProperties!.join(', ')}. name and file are indexed; qualified is Class.method; a Route's name is "GET /users/:id".
Relationships: ${tallied(relationships)}
Relationship properties: ${relationshipProperties!.join(', ')}
Directions: caller CALLS callee (constructing CALLS the Class; MAY_CALL is a guess, or a function passed as a value), File IMPORTS File, holder DEFINES member, subtype or override INHERITS or IMPLEMENTS its base, handler HANDLES Route, middleware GUARDS Route, test TESTS what it calls.
Clauses: MATCH, OPTIONAL MATCH, WHERE, WITH, RETURN, DISTINCT, ORDER BY, SKIP, LIMIT. Also :A|B, *1..3, p = (…), patterns in WHERE, EXISTS {…}, COUNT {…}, CASE, [x IN list WHERE … | …], any, all, none, $params.
Functions: ${FUNCTION_NAMES.join(', ')}
Example: MATCH (c)-[:CALLS*1..3]->(:Function {name: 'save'}) WHERE NOT c.test RETURN DISTINCT c LIMIT 20`;
  return { text, data: { labels, relationships, nodeProperties, relationshipProperties, functions: FUNCTION_NAMES } };
}
