import type { Node } from 'web-tree-sitter';
import { type Expression, template } from '../facts/facts.ts';
import type { ReadExpression } from '../languages/language.ts';

// Only strings with a slash or a query are taken apart, since only URLs are followed.

const WRAPPED_VALUE = /^(?:string_)?interpolation$|^interpolated_expression$/;
const BARE_VALUE = /^(?:variable_name|interpolated_identifier)$|_expression$/;
const STARTS_WITH_PATH = /^r?fr?["']\^?\{[\w.]*(?:PATH|PREFIX|prefix|API)/;
const BINARY = new Set(['binary', 'binary_operator', 'binary_expression', 'additive_expression']);

export function withoutQuotes(literal: string): string {
  return literal.replace(/^[\w@$]*["'`]+|["'`]+$/g, '');
}

/** The parts of a string with values in it, as in `f"/users/{id}"`. Undefined for any other string. */
export function interpolated(node: Node, read: ReadExpression): Expression | undefined {
  const { text, startIndex } = node;
  if (!(text.includes('/') || STARTS_WITH_PATH.test(text)) || !/[{$]|\\\(/.test(text)) return undefined;
  const parts: Expression[] = [];
  let done = /^[\w@$]*["'`]+/.exec(text)?.[0].length ?? 0;
  const addText = (piece: string): unknown =>
    parts.push(['text', parts.length > 0 ? piece.replace(/^[})]/, '') : piece]);
  for (const child of node.namedChildren) {
    const isWrapped = WRAPPED_VALUE.test(child.type);
    if (!isWrapped && !BARE_VALUE.test(child.type)) continue;
    // Some grammars leave the delimiters outside the value's node.
    addText(text.slice(done, child.startIndex - startIndex).replace(/(?:\$?\{|\$|\\\()$/, ''));
    parts.push(read(isWrapped ? child.namedChildren.find(({ type }) => !type.endsWith('brace')) : child));
    done = child.endIndex - startIndex;
  }
  if (parts.length === 0) return undefined;
  addText(text.slice(done).replace(/["'`]+$/, ''));
  return template(parts);
}

/** The parts of `"/users/" + id`, or of Python's `"/users/%s" % id`. Undefined for any other node. */
export function concatenated(node: Node, type: string, text: string, read: ReadExpression): Expression | undefined {
  if (!BINARY.has(type) || text.length > 300 || !/\/|["']\?/.test(text) || !/["'`]/.test(text)) return undefined;
  const operator = node.child(1)?.type;
  if (operator === '%') return ['call', 'format', read(node.firstNamedChild), read(node.lastNamedChild)];
  if (operator !== '+' && operator !== '.') return undefined;
  const operands = [node.lastNamedChild];
  let left = node.firstNamedChild;
  for (; left?.type === type && left.child(1)?.type === operator; left = left.firstNamedChild)
    operands.unshift(left.lastNamedChild);
  return template([left, ...operands].map((operand) => read(operand)));
}
