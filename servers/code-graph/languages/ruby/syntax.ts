// What the readers of definitions and of routes both ask of Prism's nodes.
import type { Node } from './prism/node.ts';

const NONE: readonly Node[] = [];

/** The text of a symbol, or of a string without interpolation, with its escapes as written. A heredoc has none. */
export function literalOf(node: Node | undefined): string | undefined {
  if (node?.type !== 'symbol' && (node?.type !== 'string' || isHeredoc(node))) return undefined;
  return node.source.slice(node.innerStart, node.innerEnd);
}

/** A heredoc's node is its opener, and its content comes later. */
export function isHeredoc({ type, children, innerStart, end }: Node): boolean {
  return (type === 'string' ? innerStart : (children[0]?.start ?? 0)) > end;
}

/** The arguments of a call or the items of an array, with each pair of a hash without braces as one of them. */
export function itemsOf(list: Node | undefined): readonly Node[] {
  const items = list?.children ?? NONE;
  const last = items.at(-1);
  return last?.type === 'keyword_hash' ? items.slice(0, -1).concat(last.children) : items;
}

/** A call's arguments, without one that is passed with `&`. */
export function argumentsOf(call: Node): readonly Node[] {
  return itemsOf(call.child('arguments'));
}

/** The block that is written after a call. */
export function blockOf(call: Node | undefined): Node | undefined {
  const block = call?.child('block');
  return block?.type === 'block' ? block : undefined;
}

/** The parameters of a method, block or lambda. */
export function parametersOf(owner: Node | undefined): readonly Node[] {
  const list = owner?.child('parameters');
  return (list?.type === 'block_parameters' ? list.child('parameters') : list)?.children ?? NONE;
}

/** Prism has `a + b`, `!a` and `a[b]` as calls too. */
export function isOperator(call: Node): boolean {
  return call.form === undefined && call.children[0]?.role === 'receiver';
}
