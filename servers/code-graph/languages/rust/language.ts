import type { Node } from 'web-tree-sitter';
import { type Declaration, type Expression, type Facts, Flag, lastName } from '../../facts/facts.ts';
import { each, generic, inner, name, parts, text, wrap } from '../../syntax/expressions.ts';
import { withoutComments } from '../c/preprocess.ts';
import type { ImportBinding, Language, ReadExpression } from '../language.ts';

const MAX_SEGMENTS = 16;
/**
 * Macros that only enable or annotate the items inside them. They are unwrapped, or the grammar would see only tokens.
 */
const ITEM_MACRO = /^(?:cfg_(?!if!)\w+|pin_project)! \{(\n(?:(?:[ \t].*)?\n)*)\}/gm;
/** The grammar takes every `&raw` for the start of `&raw const`, also where `raw` is a variable. */
const BORROWED_RAW = /&raw(?<=[\s([]&raw)(?=[.,;)[\]])/g;

function withSegment(path: Expression, segment: string): Expression {
  if (path !== null) return segment === 'self' ? path : ['member', path, segment];
  if (segment === 'Self') return ['this'];
  return segment === 'crate' || segment === 'super' || segment === 'self' ? ['module', segment] : segment;
}

function withPath(prefix: Expression, node: Node | null): Expression {
  return (node?.text.split('::').slice(0, MAX_SEGMENTS) ?? [])
    .map((part) => part.trim())
    .filter(Boolean)
    .reduce(withSegment, prefix);
}

function pathOf(node: Node, read: ReadExpression): Expression {
  const path = node.childForFieldName('path');
  return path?.type === 'self' ? ['module', 'self'] : read(path);
}

function useTree(node: Node | null, prefix: Expression): ImportBinding[] {
  if (!node) return [];
  switch (node.type) {
    case 'use_list':
      return parts(node).flatMap((item) => useTree(item, prefix));
    case 'scoped_use_list':
      return useTree(node.childForFieldName('list'), withPath(prefix, node.childForFieldName('path')));
    case 'use_wildcard':
      return [{ name: '*', value: withPath(prefix, node.firstNamedChild) }];
    default: {
      const value = withPath(prefix, node.type === 'use_as_clause' ? node.childForFieldName('path') : node);
      return [{ name: node.childForFieldName('alias')?.text ?? lastName(value) ?? '', value }];
    }
  }
}

function imports(node: Node): ImportBinding[] {
  if (node.type === 'use_declaration') return useTree(node.childForFieldName('argument'), null);
  const written = node.childForFieldName('name')?.text ?? '';
  if (node.type === 'mod_item') return [{ name: written, value: ['module', `./${written}`] }];
  return [{ name: node.childForFieldName('alias')?.text ?? '', value: written }];
}

/** The part of the matched value that a name in a pattern such as `(a, b)`, `Some(a)` or `Ok(a)` is bound to. */
function matched(identifier: Node, read: ReadExpression): Expression {
  const pattern = identifier.parent!;
  const holder = pattern.parent;
  const statement = holder?.type === 'match_pattern' ? holder.parent?.parent?.parent : holder;
  if (!statement || !/^(?:let_|match_expression|for_)/.test(statement.type)) return null;
  const whole = read(statement.childForFieldName('value'));
  const value: Expression = statement.type === 'for_expression' ? ['element', whole] : whole;
  if (pattern.type === 'tuple_pattern')
    return ['item', value, parts(pattern).findIndex(({ id }) => id === identifier.id)];
  return /^(?:Some|Ok)$/.test(pattern.firstNamedChild?.text ?? '') ? ['element', value] : null;
}

function describe(declaration: Declaration, node: Node, read: ReadExpression): void {
  if (declaration.kind === 'variable') declaration.value = matched(node, read);
  else if (declaration.kind !== 'field') declaration.name += '!';
  else if (declaration.name) declaration.value = ['this'];
  else declaration.name = String(node.parent!.childrenForFieldName('type').findIndex(({ id }) => id === node.id));
}

/**
 * Reads backwards the path or call chain that ends in `last`. The grammar leaves a macro's arguments as plain tokens.
 */
function tokensBefore(last: Node | null, depth: number): Expression {
  if (!last || depth > MAX_SEGMENTS) return null;
  const before = last.previousSibling;
  if (last.type === 'token_tree')
    return last.firstChild?.type === '(' ? ['call', tokensBefore(before, depth + 1)] : null;
  if (!/^(?:identifier|self|super|crate)$/.test(last.type) || before?.type === 'fn' || before?.type === 'struct')
    return null;
  if (before?.type === '.' || before?.type === '::')
    return ['member', tokensBefore(before.previousSibling, depth + 1), last.text];
  return last.type === 'self' && last.nextSibling?.type === '.' ? ['this'] : withSegment(null, last.text);
}

function refine({ declarations, references }: Facts): void {
  for (const { kind, scope } of references) if (kind === 'implements') declarations[scope]!.flags |= Flag.exported;
  for (const declaration of declarations) {
    const holder = declarations[declaration.scope];
    if (holder?.kind === 'extension' || holder?.kind === 'interface') declaration.flags |= holder.flags & Flag.exported;
  }
}

export const rust: Language = {
  name: 'rust',
  extensions: ['.rs'],
  selfNames: ['self'],
  refine,
  crossFile: {
    modules: 'rust',
    preprocess: (source) => withoutComments(source.replace(ITEM_MACRO, '$1').replace(BORROWED_RAW, '&(raw)')),
    imports,
    describe,
    expressions: {
      identifier: (node) => withSegment(null, node.text),
      type_identifier: (node) => withSegment(null, node.text),
      primitive_type: name,
      crate: () => ['module', 'crate'],
      super: () => ['module', 'super'],
      scoped_identifier: (node, read) => withSegment(pathOf(node, read), node.lastChild!.text),
      scoped_type_identifier: (node, read) => withSegment(pathOf(node, read), node.lastChild!.text),
      field_expression: (node, read) => ['member', read(node.childForFieldName('value')), node.lastChild!.text],
      call_expression: (node, read) => ['call', read(node.childForFieldName('function'))],
      macro_invocation: (node, read) => `${lastName(read(node.childForFieldName('macro'))) ?? ''}!`,
      token_tree: (node) => (node.firstChild?.type === '(' ? tokensBefore(node.previousSibling, 0) : null),
      attribute: (node) => (/^(?:\w+::)?test\b|^cfg\(test\)/.test(node.text) ? 'test' : null),
      generic_function: generic('function', 'type_arguments'),
      generic_type: (node, read) => {
        const values = parts(node.childForFieldName('type_arguments')).filter(({ type }) => type !== 'lifetime');
        return ['generic', read(node.childForFieldName('type')), ...values.map(read)];
      },
      generic_type_with_turbofish: inner('type'),
      struct_expression: wrap('instance', 'name'),
      type_cast_expression: wrap('instance', 'type'),
      try_expression: wrap('unwrap', 0),
      index_expression: wrap('element', 0),
      await_expression: inner(0),
      unary_expression: inner(0),
      parenthesized_expression: inner(0),
      reference_expression: inner('value'),
      tuple_expression: each('tuple'),
      tuple_type: each('tuple'),
      reference_type: inner('type'),
      pointer_type: inner('type'),
      dynamic_type: inner('trait'),
      abstract_type: inner('trait'),
      bracketed_type: inner(0),
      qualified_type: inner('type'),
      type_binding: inner('type'),
      bounded_type: each('either'),
      trait_bounds: each('either'),
      array_type: wrap('list', 'element'),
      string_literal: text,
    },
  },
};
