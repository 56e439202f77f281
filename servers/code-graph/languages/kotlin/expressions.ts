import type { Node } from 'web-tree-sitter';
import {
  type Expression,
  firstItems,
  isCompound,
  lastName,
  MAX_LIST_ITEMS,
  MAX_LIST_TEXTS,
} from '../../facts/facts.ts';
import { attach, inner, literal, parts, placeholders, text, wrap } from '../../syntax/expressions.ts';
import { constantSum } from '../java/sums.ts';
import type { ExpressionRule, ReadExpression } from '../language.ts';

// What the best-known library functions return. Their declarations are not in the repository.
const GIVES_LAMBDA_RESULT =
  /^(?:let|run|with|use|lazy|remember|rememberSaveable|withContext|withTimeout|runBlocking|coroutineScope|synchronized|withLock)$/;
const HOLDS_LAMBDA_RESULT =
  /^(?:map|mapNotNull|mapIndexed|mapLatest|mapValues|associateWith|async|runCatching|firstNotNullOfOrNull)$/;
const GIVES_ARGUMENT = /^(?:requireNotNull|checkNotNull|spyk|mutableStateOf)$/;
const HOLDS_ARGUMENT =
  /^(?:(?:mutable|array|hash)?(?:[lL]ist|[sS]et)Of(?:NotNull)?|(?:array|sequence|flow)Of|MutableStateFlow)$/;
const GIVES_TYPE_ARGUMENT =
  /^(?:get|inject|instance|mockk?|spyk?|\w*[vV]iewModels?|getBean|body|readValue|decodeFromString)$/;
const HOLDS_TYPE_ARGUMENT = /^(?:empty(?:List|Set)|(?:mutable|hash|linked)?[mM]apOf|filterIsInstance|buildList)$/;

const identifier: ExpressionRule = (node) => node.text.replaceAll('`', '');
const isArgumentList = ({ type }: Node): boolean => type === 'value_arguments';

function valueArgument(node: Node, read: ReadExpression): Expression {
  const last = node.lastChild;
  const value = last?.isNamed ? read(last) : null;
  return node.childCount > 2 && node.child(1)!.type === '=' ? ['keyword', value, node.firstChild!.text] : value;
}

function lambdaIn(suffix: Node | null | undefined, read: ReadExpression): Expression {
  const last = suffix?.lastChild;
  return last?.type === 'annotated_lambda' ? read(last.lastChild) : null;
}

/** The arguments of a call or an annotation. A lambda after the parentheses is a keyword argument without a name. */
export function argumentsOf(node: Node, read: ReadExpression): Expression[] {
  const list = isArgumentList(node) ? node : node.children.find(isArgumentList);
  const values = parts(list).map((argument) => valueArgument(argument, read));
  if (list === node) return values;
  // The grammar reads `f(a) { … }` as a call of `f(a)`.
  const lambda = lambdaIn(node, read) ?? lambdaIn(node.parent?.nextSibling, read);
  return lambda === null ? values : [...values, ['keyword', lambda, '']];
}

function typeArguments(node: Node | null | undefined, read: ReadExpression): Expression[] {
  return node?.type === 'type_arguments' ? parts(node).map((projection) => read(projection.lastNamedChild)) : [];
}

/** A null for each argument. `isSplit` says that a lambda follows the suffix. */
function counted(suffix: Node | null, isSplit: boolean): Expression[] {
  const last = suffix?.lastChild;
  if (last?.type === 'annotated_lambda') return [...placeholders(suffix!.children.find(isArgumentList)), null];
  return isSplit ? [...placeholders(last), null] : placeholders(last);
}

const callResult: ExpressionRule = (node, read) => {
  const outer = node.lastChild;
  const head = node.firstChild!;
  const isSplit = head.type === 'call_expression' && outer?.firstChild?.type === 'annotated_lambda';
  const suffix = isSplit ? head.lastChild : outer;
  const callee = read(isSplit ? head.firstChild : head);
  const name = lastName(callee) ?? '';
  const types = typeArguments(suffix?.firstChild, read);
  const values = (): Expression[] =>
    firstItems(
      parts(suffix?.lastChild),
      /^\(\s*"/.test(suffix?.text ?? '') ? MAX_LIST_TEXTS : MAX_LIST_ITEMS,
      (argument) => read(argument.lastNamedChild),
    );

  const lambda = GIVES_LAMBDA_RESULT.test(name) || HOLDS_LAMBDA_RESULT.test(name) ? lambdaIn(outer, read) : null;
  if (lambda !== null) return GIVES_LAMBDA_RESULT.test(name) ? ['call', lambda] : ['list', ['call', lambda]];
  if (types.length > 0) {
    if (GIVES_TYPE_ARGUMENT.test(name) || GIVES_ARGUMENT.test(name)) return ['instance', types[0]!];
    if (HOLDS_TYPE_ARGUMENT.test(name) || HOLDS_ARGUMENT.test(name)) return ['instance', ['list', types.at(-1)!]];
    return ['call', ['generic', callee, ...types], ...counted(suffix, isSplit)];
  }
  if (HOLDS_ARGUMENT.test(name)) return ['list', ...values()];
  return GIVES_ARGUMENT.test(name) ? (values()[0] ?? null) : ['call', callee, ...counted(suffix, isSplit)];
};

/** `A.B<C>`. The grammar also puts such parts directly into a function type, for its receiver. */
export function userType(names: Node[], read: ReadExpression): Expression {
  return names.reduce<Expression>((type, part) => {
    if (part.type === 'type_arguments') return ['generic', type, ...typeArguments(part, read)];
    return type === null ? read(part) : attach(type, read(part));
  }, null);
}

/** The value of any branch. One that jumps, as `return` does, has none. */
function anyBranch(branches: Node[], read: ReadExpression): Expression {
  const values = branches.slice(0, 4).map(read);
  return values.length > 1 ? ['either', ...values] : (values[0] ?? null);
}

export const expressions: Record<string, ExpressionRule> = {
  simple_identifier: identifier,
  type_identifier: identifier,
  // Only `this@label` gets here, and is looked up as a name.
  this_expression: identifier,
  super_expression: (node, read) => (node.text.includes('<') ? ['instance', read(node.firstNamedChild)] : ['super']),
  navigation_expression: (node, read) => {
    const name = read(node.lastChild?.lastNamedChild);
    return typeof name === 'string' ? ['member', read(node.firstChild), name] : null;
  },
  callable_reference: (node, read) => (node.lastChild?.isNamed ? userType(parts(node), read) : ['instance', 'KClass']),
  call_expression: callResult,
  infix_expression: (node, read) => {
    const [left, operator, right] = parts(node).map(read);
    if (operator === 'to') return ['tuple', left ?? null, right ?? null];
    return typeof operator === 'string' ? ['call', ['member', left ?? null, operator], null] : null;
  },
  indexing_expression: wrap('element', 0),
  as_expression: wrap('instance', -1),
  elvis_expression: (node, read) => anyBranch(parts(node), read),
  if_expression: (node, read) => anyBranch(parts(node).slice(1), read),
  when_expression: (node, read) =>
    anyBranch(
      parts(node).filter(({ type }) => type === 'when_entry'),
      read,
    ),
  try_expression: inner(0),
  when_entry: inner(-1),
  control_structure_body: inner(-1),
  statements: inner(-1),
  parenthesized_expression: inner(0),
  postfix_expression: inner(0),
  // The grammar can take the operator before a call for part of its callee.
  prefix_expression: inner(-1),
  additive_expression: (node, read) => {
    const sum = constantSum(node, read);
    if (sum) return sum;
    const left = read(node.firstChild);
    return isCompound(left) && left[0] === 'text' ? ['instance', 'String'] : left;
  },
  collection_literal: (node, read) => ['list', ...firstItems(parts(node), MAX_LIST_TEXTS, read)],
  user_type: (node, read) => userType(parts(node), read),
  nullable_type: inner(0),
  parenthesized_type: inner(-1),
  string_literal: text,
  integer_literal: literal('Int'),
  long_literal: literal('Long'),
  real_literal: literal('Double'),
  boolean_literal: literal('Boolean'),
  character_literal: literal('Char'),
  // `return@label value` gives a lambda's result.
  jump_expression: (node, read) =>
    node.firstChild?.type === 'return@' && node.namedChildCount > 1 ? read(node.lastChild) : null,
};
