import type { Node } from 'web-tree-sitter';
import { type Expression, lastName } from '../../facts/facts.ts';
import { keepsArguments } from '../../facts/route-calls.ts';
import { each, inner, name, parts, text, unknown, wrap } from '../../syntax/expressions.ts';
import type { ExpressionRule, ReadExpression } from '../language.ts';
import { qualifiedName } from './names.ts';

/** A service container gives an instance of the class that it is asked for: `app(Player::class)`. */
const CONTAINER_CALL = /^(?:app|resolve|make|makeWith|get)$/;
const ONE_CLASS = /^\(\s*([\w\\]+)::class\s*[,)]/;

/** A property keeps its `$`, since a class can have a method of the same name. */
const property: ExpressionRule = (node, read) => {
  const written = node.childForFieldName('name');
  return written?.type === 'name' ? ['member', read(node.childForFieldName('object')), `$${written.text}`] : null;
};

function callResult(node: Node, callee: Expression, read: ReadExpression): Expression {
  const list = node.childForFieldName('arguments');
  const written = list?.text ?? '';
  if (written === '(...)') return callee;
  const calleeName = lastName(callee);
  const asked = CONTAINER_CALL.test(calleeName ?? '') ? ONE_CLASS.exec(written) : null;
  if (asked) return ['instance', qualifiedName(asked[1]!)];
  return ['call', callee, ...(keepsArguments(calleeName) ? parts(list).map(read) : [])];
}

function methodCall(receiver: string): ExpressionRule {
  return (node, read) => {
    const method = node.childForFieldName('name');
    if (method?.type !== 'name') return null;
    return callResult(node, ['member', read(node.childForFieldName(receiver)), method.text], read);
  };
}

const path: ExpressionRule = (node) => qualifiedName(node.text);

export const expressions: Record<string, ExpressionRule> = {
  name,
  variable_name: (node) => (node.text === '$this' ? ['this'] : node.text),
  qualified_name: path,
  relative_name: path,
  member_access_expression: property,
  nullsafe_member_access_expression: property,
  scoped_property_access_expression: (node, read) => [
    'member',
    read(node.childForFieldName('scope')),
    node.childForFieldName('name')?.text ?? '',
  ],
  class_constant_access_expression: (node, read) => {
    const [type, constant] = [read(node.firstNamedChild), node.lastChild?.text ?? ''];
    return constant === 'class' ? type : ['member', type, constant];
  },
  function_call_expression: (node, read) => callResult(node, read(node.childForFieldName('function')), read),
  member_call_expression: methodCall('object'),
  nullsafe_member_call_expression: methodCall('object'),
  scoped_call_expression: methodCall('scope'),
  object_creation_expression: wrap('instance', 0),
  subscript_expression: wrap('element', 0),
  array_creation_expression: each('list'),
  array_element_initializer: (node, read) => {
    const [key, value] = parts(node);
    return value ? ['keyword', read(value), key!.text.slice(0, 60).replace(/^["']|["']$/g, '')] : read(key);
  },
  argument: (node, read) => {
    const key = node.childForFieldName('name');
    return key ? ['keyword', read(node.lastNamedChild), key.text] : read(node.lastNamedChild);
  },
  parenthesized_expression: inner(0),
  clone_expression: inner(0),
  assignment_expression: inner('right'),
  augmented_assignment_expression: inner('left'),
  binary_expression: (node, read) =>
    node.childForFieldName('operator')?.type === '??' ? each('either')(node, read) : null,
  conditional_expression: (node, read) => ['either', ...parts(node).slice(-2).map(read)],
  match_expression: inner('body'),
  match_block: each('either'),
  match_conditional_expression: inner('return_expression'),
  match_default_expression: inner('return_expression'),
  named_type: inner(0),
  optional_type: inner(0),
  union_type: each('either'),
  intersection_type: each('either'),
  disjunctive_normal_form_type: each('either'),
  type_list: each('either'),
  string: text,
  encapsed_string: (node, read) => (/\$\w/.test(node.text) && !node.text.includes('/') ? null : text(node, read)),
  primitive_type: unknown,
  null: unknown,
  boolean: unknown,
};
