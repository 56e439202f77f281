import type { Node } from 'web-tree-sitter';
import {
  CONSTRUCTOR,
  declare,
  type Expression,
  type Facts,
  firstItems,
  Flag,
  MAX_LIST_TEXTS,
  refer,
} from '../../facts/facts.ts';
import {
  each,
  generic,
  inner,
  keyword,
  literal,
  member,
  name,
  parts,
  pathFromRoot,
  placeholders,
  text,
  unknown,
  wrap,
} from '../../syntax/expressions.ts';
import { withoutComments } from '../c/preprocess.ts';
import type { ImportBinding, Language } from '../language.ts';
import { constantSum } from './sums.ts';

function imports(node: Node): ImportBinding[] {
  const names = node.namedChildren.find(({ type }) => type.endsWith('identifier'))?.text.split(/\s*\.\s*/) ?? [];
  return [{ name: node.lastNamedChild?.type === 'asterisk' ? '*' : (names.at(-1) ?? ''), value: pathFromRoot(names) }];
}

/** The type of an operation, where its operator or a string literal tells it. It decides among overloads. */
function operation(node: Node): Expression {
  const operator = node.childForFieldName('operator')?.type ?? '';
  if (/^(?:[<>]=?|[=!]=|&&|\|\|)$/.test(operator)) return ['instance', 'boolean'];
  const hasText = operator === '+' && parts(node).some(({ type }) => type === 'string_literal');
  return hasText ? ['instance', 'String'] : null;
}

function refine({ declarations, references }: Facts): void {
  declarations.forEach((declaration, index) => {
    const { kind, scope, line, owner, type, name: fieldName } = declaration;
    if (declarations[scope]?.kind === 'interface') declaration.flags |= Flag.exported;
    if (kind === 'class' && owner !== null) {
      references.push(refer('inherits', index, line, owner));
      declaration.owner = null;
    }
    // A record's component is also read through a method of its name.
    if (kind === 'field' && declaration.flags & Flag.getter)
      declarations.push({ ...declare('method', fieldName, scope, line), type, flags: Flag.hidden });
  });
}

export const java: Language = {
  name: 'java',
  extensions: ['.java'],
  implicitThis: true,
  selfNames: ['this'],
  refine,
  crossFile: {
    modules: 'namespace',
    preprocess: withoutComments,
    overloads: true,
    imports,
    describe: (constant) => {
      constant.value = ['this'];
    },
    expressions: {
      identifier: name,
      type_identifier: (node) => (node.text === 'var' ? null : node.text),
      super: () => ['super'],
      // `Outer.this` is an Outer.
      field_access: (node, read) =>
        (node.lastChild?.type === 'this' ? wrap('instance', 'object') : member('object', 'field'))(node, read),
      binary_expression: (node, read) => constantSum(node, read) ?? operation(node),
      scoped_identifier: member('scope', 'name'),
      scoped_type_identifier: member(0, -1),
      method_reference: member(0, -1),
      method_invocation: (node, read): Expression => {
        const object = node.childForFieldName('object');
        const method = node.childForFieldName('name')?.text ?? '';
        const callee: Expression = object ? ['member', read(object), method] : method;
        return ['call', callee, ...placeholders(node.lastChild)];
      },
      explicit_constructor_invocation: (node, read) => [
        'member',
        read(node.childForFieldName('constructor')),
        CONSTRUCTOR,
      ],
      object_creation_expression: wrap('instance', 'type'),
      cast_expression: wrap('instance', 'type'),
      array_creation_expression: (node, read) => ['instance', ['list', read(node.childForFieldName('type'))]],
      array_access: wrap('element', 'array'),
      array_type: wrap('list', 'element'),
      generic_type: generic(0, -1),
      wildcard: inner(-1),
      annotated_type: inner(-1),
      catch_type: each('either'),
      parenthesized_expression: inner(0),
      ternary_expression: inner('consequence'),
      element_value_pair: keyword('key', 'value'),
      element_value_array_initializer: (node, read) => ['list', ...firstItems(parts(node), MAX_LIST_TEXTS, read)],
      integral_type: name,
      floating_point_type: name,
      string_literal: text,
      class_literal: literal('Class'),
      decimal_integer_literal: (node) => ['instance', /l$/i.test(node.text) ? 'long' : 'int'],
      decimal_floating_point_literal: literal('double'),
      character_literal: literal('char'),
      true: literal('boolean'),
      false: literal('boolean'),
      null_literal: unknown,
    },
  },
};
