import type { Node } from 'web-tree-sitter';
import { parts } from '../../syntax/expressions.ts';

export interface Call {
  name: string;
  callee: Node;
  receiver: Node | null;
  /** The first type argument. */
  type: Node | null;
  values: Node[];
  lambda: Node | undefined;
}

export function kotlinCall(node: Node): Call {
  // The grammar reads `f(a) { … }` as a call of `f(a)`.
  const isSplit =
    node.firstChild!.type === 'call_expression' && node.lastChild!.firstChild?.type === 'annotated_lambda';
  const head = isSplit ? node.firstChild! : node;
  const callee = head.firstChild!;
  const suffixes = isSplit ? [...parts(head.lastChild), ...parts(node.lastChild)] : parts(node.lastChild);
  const suffix = (type: string): Node | undefined => suffixes.find((one) => one.type === type);
  const isMember = callee.type === 'navigation_expression';
  return {
    name: (isMember ? callee.lastChild!.lastChild! : callee).text,
    callee,
    receiver: isMember ? callee.firstChild : null,
    type: suffix('type_arguments')?.firstNamedChild?.lastNamedChild ?? null,
    values: parts(suffix('value_arguments')).flatMap((argument) => argument.lastNamedChild ?? []),
    lambda: suffix('annotated_lambda')?.lastChild ?? undefined,
  };
}
