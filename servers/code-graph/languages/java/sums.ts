import type { Node } from 'web-tree-sitter';
import { type Expression, template } from '../../facts/facts.ts';
import type { ReadExpression } from '../language.ts';

const OPERAND = String.raw`(?:"[^"\n]*"|(?:\w+\.)*[A-Z]\w*)`;
const CONSTANT_SUM = new RegExp(String.raw`^${OPERAND}(?:\s*\+\s*${OPERAND}){1,20}$`);

/**
 * A sum of constants and string literals in Java or Kotlin, as in `API + USERS`, which may be a route's path. Without a
 * literal it may also be a number, so it is kept as calls of `plus`. Undefined for any other node.
 */
export function constantSum(node: Node, read: ReadExpression): Expression | undefined {
  const text = node.endIndex - node.startIndex < 1000 ? node.text : '';
  if (!CONSTANT_SUM.test(text)) return undefined;
  const [left, right] = [read(node.firstNamedChild), read(node.lastNamedChild)];
  return text.includes('"') ? template([left, right]) : ['call', ['member', left, 'plus'], right];
}
