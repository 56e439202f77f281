import { counted, listing, shown, type Answer, type Page } from '../answer.ts';
import { filesNamed, missingFile, pathFilter } from '../files.ts';
import type { Graph, GraphNode } from '../graph.ts';
import { jsonOf, type Located } from '../symbols.ts';
import { IN_GRAPH, SLOTS_PER_FILE } from '../../store/schema.ts';

export const OUTLINE_LIMIT = 200;

export function outlineRow({ line, end_line }: Located, depth: number, head: string): string {
  return `${' '.repeat(Math.min(depth, 8))}${line}${end_line > line ? `-${end_line}` : ''} ${shown(head, 120)}`;
}

function ofFile(graph: Graph, file: string, page: Page): Answer {
  const [own, ...nodes] = graph.nodesIn(file);
  const depths = new Map<number | null, number>();
  for (const { id, parent } of nodes) depths.set(id, (depths.get(parent) ?? -1) + 1);
  const format = (node: GraphNode): string => {
    const { id, kind, name, signature } = node;
    const head = kind !== 'route' && signature?.includes(name) ? signature : `${kind} ${name}`;
    return outlineRow(node, depths.get(id)!, head);
  };
  return listing(
    { ...page, limit: page.limit ?? OUTLINE_LIMIT },
    {
      title: `${shown(file, 500)}: ${counted(own?.end_line ?? 0, 'line')}, ${counted(nodes.length, 'definition')}`,
      items: nodes,
      format,
      json: (node) => ({ ...jsonOf(node), signature: node.signature }),
    },
  );
}

function ofFolder(graph: Graph, folder: string, page: Page): Answer {
  let filter: string;
  try {
    filter = pathFilter(graph, folder);
  } catch {
    throw missingFile(graph, folder);
  }
  const files = graph.all<{ id: number; file: string; lines: number }>(
    `SELECT id, path AS file, lines FROM files WHERE path || '/' GLOB ? AND ${IN_GRAPH} ORDER BY path`,
    filter,
  );
  if (files.length === 0) throw missingFile(graph, folder);
  const namesIn = (id: number): string[] =>
    graph
      .nodes(
        'WHERE id BETWEEN ?1 AND ?2 AND parent = ?1 ORDER BY NOT exported, line',
        id * SLOTS_PER_FILE,
        (id + 1) * SLOTS_PER_FILE - 1,
      )
      .filter(({ exported }, _, [first]) => exported === first!.exported)
      .map(({ name }) => name);
  return listing(page, {
    title: `${counted(files.length, 'file')} in ${shown(folder)}, with lines and main definitions`,
    items: files,
    format: ({ id, file, lines }) =>
      `${shown(file, 500)} ${lines} ${shown([...new Set(namesIn(id))].join(', '), 100)}`.trimEnd(),
    json: ({ id, file, lines }) => ({ file, lines, names: namesIn(id) }),
  });
}

export function outline(graph: Graph, { file }: { file: string }, page: Page): Answer {
  const files = filesNamed(graph, file);
  if (files.length === 0) return ofFolder(graph, file, page);
  return files.length === 1 ? ofFile(graph, files[0]!, page) : ambiguousFiles(file, files, page);
}

export function ambiguousFiles(file: string, files: string[], page: Page): Answer {
  return listing(page, {
    title: `${files.length} files end in "${shown(file)}". Repeat with one of them.`,
    items: files,
    format: (path) => shown(path, 500),
    json: (path) => ({ file: path }),
    facts: { ambiguous: true },
  });
}
