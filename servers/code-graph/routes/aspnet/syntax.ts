import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound } from '../../facts/facts.ts';
import { stringOf } from '../../languages/csharp/strings.ts';
import { parts } from '../../syntax/expressions.ts';
import type { Link, Source } from '../statements/statement.ts';

export function pathOf({ read }: Source, node: Node | null | undefined): Expression {
  return stringOf(read, node);
}

/** The arguments of a call or an attribute. One that has a name, as in `template: "a"` or `Route = "a"`, is a `keyword`. */
export function argumentsOf(source: Source, list: Node | null | undefined): Expression[] {
  return parts(list).map((argument) => {
    const name = /^(\w+)\s*[:=]/.exec(argument.text)?.[1];
    const written = parts(argument).at(-1);
    const value = pathOf(source, written?.type === 'assignment_expression' ? written.lastNamedChild : written);
    return name ? ['keyword', value, name] : value;
  });
}

/** The name of a parameter, or of an argument that has one. */
export function nameOf(value: Expression | undefined): string | undefined {
  return isCompound(value) && value[0] === 'keyword' ? value[2] : undefined;
}

/** A parameter's default and its name. */
export function parameterOf(source: Source, parameter: Node): Expression {
  const fallback = parameter.text.includes('=') ? pathOf(source, parameter.lastNamedChild) : null;
  return ['keyword', fallback, parameter.childForFieldName('name')?.text ?? parameter.text];
}

export function linkOf(node: Node): Link | undefined {
  const callee = node.type === 'invocation_expression' ? node.firstChild : null;
  if (callee?.type !== 'member_access_expression') return undefined;
  const at = callee.lastChild!;
  const values = parts(node.lastChild).map((argument) => argument.lastChild!);
  return { name: at.text.replace(/<[^]*/, ''), at, receiver: callee.firstChild!, values };
}

/** The argument for a parameter, by its position or by one of its names. */
export function argumentOf({ values }: Link, position: number, ...names: string[]): Node | undefined {
  const labelOf = ({ parent }: Node): string | undefined => parent!.childForFieldName('name')?.text;
  const placed = values[position];
  return values.find((one) => names.includes(labelOf(one) ?? '')) ?? (placed && !labelOf(placed) ? placed : undefined);
}

export function typeArgumentOf(source: Source, name: Node): Expression {
  const written = source.read(name);
  return isCompound(written) && written[0] === 'generic' ? (written[2] ?? null) : null;
}

/** The nodes of a type around each match of a pattern. Unlike a walk of the tree, it costs nothing where there is none. */
export function nodesAt({ root }: Source, pattern: RegExp, type: string): Node[] {
  const found = new Map<number, Node>();
  for (const { index } of root.text.matchAll(pattern)) {
    let node = root.descendantForIndex(root.startIndex + index);
    while (node && node.type !== type) node = node.parent;
    if (node) found.set(node.id, node);
  }
  return [...found.values()];
}
