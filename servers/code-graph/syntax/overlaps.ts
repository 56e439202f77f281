import type { Item } from './items.ts';

function isCall({ role }: Item): boolean {
  return role === 'call' || role === 'new';
}

/**
 * Drops false calls. In many languages a definition, an import or a parameter list has the same syntax as a call.
 *
 * A call is dropped if its node or name is also captured as a definition, an import or `@ignore`, if it lies within an
 * `@ignore.inside`, or if an earlier pattern already captured the same name node. `items` must be in source order.
 */
export function withoutOverlaps(items: Item[]): Item[] {
  const taken = new Set<number>();
  const ignored = items.filter(({ role }) => role === 'ignore.inside');
  for (const { role, declares, node, details } of items) {
    if (role !== 'ignore' && role !== 'import' && !declares) continue;
    taken.add(node.id);
    if (details.name) taken.add(details.name.id);
    // The importing command, such as Bash's `source`, is not a call either.
    if (role === 'import' && node.firstChild) taken.add(node.firstChild.id);
  }

  const firstByName = new Map<number, Item>();
  let next = 0;
  let ignoredUntil = 0;
  for (const item of items.filter(isCall)) {
    for (; next < ignored.length && ignored[next]!.start <= item.start; next++) {
      ignoredUntil = Math.max(ignoredUntil, ignored[next]!.node.endIndex);
    }
    const name = (item.details.name ?? item.node).id;
    if (item.start < ignoredUntil || taken.has(item.node.id) || taken.has(name)) continue;
    if (item.pattern < (firstByName.get(name)?.pattern ?? Infinity)) firstByName.set(name, item);
  }
  const calls = new Set(firstByName.values());
  return items.filter((item) => (isCall(item) ? calls.has(item) : !item.role.startsWith('ignore')));
}
