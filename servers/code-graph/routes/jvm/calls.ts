// Calls in the syntax trees of both Java and Kotlin.
import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { verbOf } from '../arguments.ts';
import { type Call, kotlinCall } from './kotlin-calls.ts';
import { outermost, type Source, type Statement, statement } from '../statements/statement.ts';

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

/** The HTTP method that a router's function serves. */
export function servedBy(name: string): string | undefined {
  return verbOf(name) ?? (name === 'sse' ? 'GET' : /^(?:ws|webSocket(?:Raw)?)$/.test(name) ? 'WEBSOCKET' : undefined);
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

export function handlerIn(source: Source, node: Node): Expression {
  return isLambda(node) ? source.inlineHandler(node) : source.read(node);
}

/** The arguments of a call that may be paths, each in its place or under its name. */
export function pathArguments(source: Pick<Source, 'read'>, values: Node[]): Expression[] {
  return values
    .filter((value) => !isLambda(value))
    .map((value) => {
      const name = value.previousSibling?.type === '=' ? value.previousSibling.previousSibling?.text : undefined;
      return name ? ['keyword', source.read(value), name] : source.read(value);
    });
}

/** A call of a function that may add routes. */
export function mountOf(source: Source, node: Node, { name, receiver, values }: Step): Statement {
  return statement('mount', node, [
    receiver ? ['member', source.read(receiver), name] : name,
    ...pathArguments(source, values),
  ]);
}

/** An outermost group for each function in whose body `read` finds something. */
export function readFunctions(
  source: Source,
  framework: string,
  read: (body: Node, whole: Node) => Statement[],
): Statement[] {
  return source.root
    .descendantsOfType([...FUNCTIONS, 'anonymous_initializer', 'property_declaration', 'field_declaration'])
    .flatMap((node) => {
      const isProperty = node.type === 'property_declaration';
      if (isProperty && node.parent!.type === 'statements') return [];
      const body = FUNCTIONS.includes(node.type) ? parts(node).find(({ type }) => /^block$|_body$/.test(type)) : node;
      const found = body ? read(body, node) : [];
      if (found.length === 0) return [];
      const scope = source.declarationOf(node) ?? source.declarationOf(node.parent!.parent ?? node);
      return [outermost(framework, node, scope, found)];
    });
}
