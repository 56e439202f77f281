// The parts of Rust's syntax that routes are written in: calls, paths of items and the tokens of macros.
import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { attach, parts } from '../../syntax/expressions.ts';
import type { Link } from '../statements/statement.ts';

const MAX_SEGMENTS = 16;

export function calleeOf(call: Node): Node | null {
  const callee = call.type === 'call_expression' ? call.childForFieldName('function') : null;
  return callee?.type === 'generic_function' ? callee.childForFieldName('function') : callee;
}

export function linkOf(node: Node): Link | undefined {
  const callee = calleeOf(node);
  if (callee?.type !== 'field_expression') return undefined;
  const at = callee.lastChild!;
  return { name: at.text, at, receiver: callee.firstChild!, values: parts(node.childForFieldName('arguments')) };
}

/** A path such as `crate::users::list`, from its text. */
export function itemPath(written: string): Expression {
  const [first, ...rest] = written.trim().split('::');
  if (rest.length >= MAX_SEGMENTS || !/^\w+$/.test(first!)) return null;
  const start: Expression = /^(?:crate|self|super)$/.test(first!)
    ? ['module', first!]
    : first === 'Self'
      ? ['this']
      : first!;
  return rest.reduce<Expression>(attach, start);
}

/** The texts between the commas of a macro's arguments. */
export function macroArguments(macro: Node): string[] {
  const items = [''];
  for (const token of macro.lastChild!.children.slice(1, -1)) {
    if (token.type === ',') items.push('');
    else if (!token.isExtra) items[items.length - 1] += token.text;
  }
  return items.filter(Boolean);
}
