import { counted, listing, type Answer, type Page } from '../answer.ts';
import { conventionsOf } from '../dead-code/conventions.ts';
import { doubtsFromNames } from '../dead-code/names.ts';
import { pathFilter } from '../files.ts';
import type { Graph, GraphNode } from '../graph.ts';
import { isConstructor, SERVING, USING } from '../links.ts';
import { jsonOf, rowOf } from '../symbols.ts';

/** Names that a runtime calls by convention, and names that are not identifiers, such as a test's title. */
const CALLED_BY_NAME =
  /^(?:main|Main|wmain|_tmain|w?WinMain|DllMain|init|default|__\w+__|__(?:to[A-Z]\w+|[gs]et|isset|unset|call|callStatic|invoke|destruct|clone|sleep|wakeup|(?:un)?serialize|set_state|debugInfo)|toString|toJSON|valueOf|String|Error|ServeHTTP|(?:Unm|M)arshal\w+)$|[^#$\p{ID_Continue}]/u;

function unreferenced(graph: Graph, filter: string): GraphNode[] {
  const nodes = graph.nodes(
    `WHERE +kind IN ('function', 'method', 'class', 'interface', 'type') AND NOT test AND file || '/' GLOB ?
       AND NOT EXISTS (SELECT 1 FROM edges WHERE target = n.id AND type IN (${USING}) AND source <> n.id)
       AND NOT EXISTS (SELECT 1 FROM edges WHERE source = n.id AND type IN (${SERVING}))
       AND NOT (kind = 'method' AND EXISTS (SELECT 1 FROM edges WHERE source = n.id AND type IN ('INHERITS', 'IMPLEMENTS')))
     ORDER BY file, line, length(qualified)`,
    filter,
  );
  return nodes.filter((node) => !isConstructor(node) && !CALLED_BY_NAME.test(node.name));
}

/** For each node that may be in use although no edge leads to it, the reason to think so. */
function doubtsAbout(graph: Graph, nodes: GraphNode[]): Map<GraphNode, string> {
  const doubts = doubtsFromNames(graph, nodes);
  const unused = new Set(nodes.filter((node) => !doubts.has(node)).map(({ id }) => id));
  const doubtAbout = conventionsOf(graph, (node) => unused.has(node.id) || isConstructor(node));
  // In reverse, a class comes after its members.
  for (const node of nodes.toReversed()) {
    const doubt = doubts.get(node) ?? doubtAbout(node);
    if (!doubt) continue;
    doubts.set(node, doubt);
    unused.delete(node.id);
  }
  return doubts;
}

export function deadCode(
  graph: Graph,
  { path, all }: { path: string | undefined; all: boolean | undefined },
  page: Page,
): Answer {
  const nodes = unreferenced(graph, pathFilter(graph, path));
  const doubts = doubtsAbout(graph, nodes);
  const rank = (node: GraphNode): number => Number(doubts.has(node)) * 2 + node.exported;
  const items = nodes.filter((node) => all || !doubts.has(node)).sort((a, b) => rank(a) - rank(b));
  const format = (node: GraphNode): string => {
    const remarks = [node.exported && 'exported', doubts.get(node)].filter(Boolean);
    return `${rowOf(node)}${remarks.length > 0 ? ` [${remarks.join(', ')}]` : ''}`;
  };
  return listing(page, {
    title: `${counted(items.length, 'definition')} that nothing in this repository ${all ? 'is known to use' : 'uses or mentions'}`,
    items,
    format,
    json: (node) => ({ ...jsonOf(node), exported: node.exported === 1, doubt: doubts.get(node) }),
    notes: [
      items.some(({ exported }) => exported) && 'Other projects may use what is exported.',
      !all && doubts.size > 0 && `Left out as doubtful: ${doubts.size}. Set "all" to list those too.`,
    ],
  });
}
