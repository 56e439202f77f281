// Calls in the syntax trees of both Java and Kotlin.
import type { Node } from 'web-tree-sitter';
import { parts } from '../../syntax/expressions.ts';
import { type Call, kotlinCall } from './kotlin-calls.ts';
import type { Source } from '../statements/statement.ts';

export const FUNCTIONS = ['method_declaration', 'constructor_declaration', 'function_declaration'];

/** A trailing lambda is the last value. */
export type Step = Pick<Call, 'name' | 'receiver' | 'values'>;

export function callIn(node: Node): Step | undefined {
  if (node.type === 'call_expression') {
    const call = kotlinCall(node);
    return call.lambda ? { ...call, values: [...call.values, call.lambda] } : call;
  }
  if (node.type !== 'method_invocation') return undefined;
  const values = parts(node.childForFieldName('arguments'));
  return { name: node.childForFieldName('name')!.text, receiver: node.childForFieldName('object'), values };
}

export function isLambda({ type }: Node): boolean {
  return type.startsWith('lambda_');
}

export function isReference({ type, lastChild }: Node): boolean {
  return type.endsWith('_reference') || (type === 'navigation_expression' && lastChild!.text.startsWith('::'));
}

/** The calls whose name, with the parenthesis after it, fits a pattern. The tree is searched only if the text has one. */
export function callsNamed({ root, text }: Source, pattern: RegExp): Node[] {
  if (text.search(pattern) < 0) return [];
  const calls = root.descendantsOfType(['method_invocation', 'call_expression']);
  return calls.filter((node) => `${callIn(node)!.name}(`.search(pattern) === 0);
}

/** The index of the function in whose body a node is. */
export function functionAround(source: Source, node: Node): number | undefined {
  let around = node.parent;
  while (around && !FUNCTIONS.includes(around.type)) around = around.parent;
  return around ? source.declarationOf(around) : undefined;
}
