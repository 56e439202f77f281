import type { Node } from 'web-tree-sitter';
import { type Expression, type Facts, Flag, isClassLike, isCompound } from '../../facts/facts.ts';
import {
  generic,
  inner,
  literal,
  memberWithArguments,
  name,
  pathFromRoot,
  placeholders,
  text,
  unknown,
  wrap,
} from '../../syntax/expressions.ts';
import { withoutComments } from '../c/preprocess.ts';
import type { ImportBinding, Language } from '../language.ts';
import { hideView, razor } from '../templates/razor.ts';
import { stringOf } from './strings.ts';

const BUILT_IN = /^(?:String|string|object|bool|char|byte|int|long|float|double|decimal)$/;

function imports(node: Node): ImportBinding[] {
  const path = node.lastNamedChild?.text.replace(/^global::|<[^]*/g, '') ?? '';
  return [{ name: node.childForFieldName('name')?.text ?? '*', value: pathFromRoot(path.split(/\s*\.\s*/)) }];
}

function refine(facts: Facts, path: string): void {
  const { declarations, references } = facts;
  hideView(facts, path);
  for (const declaration of declarations) {
    const holder = declarations[declaration.scope];
    if (holder?.kind === 'interface') declaration.flags |= Flag.exported;
    if (declaration.kind !== 'parameter' || !holder) continue;
    // A primary constructor's parameters act as fields. A `this` parameter makes its method an extension method.
    if (isClassLike(holder)) declaration.kind = 'field';
    else if (declaration.flags & Flag.receiver) holder.owner = declaration.type;
  }
  for (const reference of references) {
    const { kind, target } = reference;
    if (kind === 'decorator' && typeof target === 'string' && !/Attribute$|^(?:Fact|Theory|Test\w*)$/.test(target)) {
      reference.target = `${target}Attribute`;
    } else if (
      isCompound(target) &&
      target[0] === 'member' &&
      typeof target[1] === 'string' &&
      BUILT_IN.test(target[1])
    ) {
      // As one name, `string.IsNullOrEmpty` cannot be taken for an extension method.
      reference.target = `${target[1]}.${target[2]}`;
    }
  }
}

export const csharp: Language = {
  name: 'csharp',
  extensions: ['.cs'],
  grammar: 'c_sharp',
  hasLargeLexer: true,
  implicitThis: true,
  selfNames: ['this'],
  refine,
  template: razor,
  crossFile: {
    modules: 'namespace',
    preprocess: withoutComments,
    overloads: true,
    imports,
    describe: (variable, declarator, read) => {
      if ((variable.type !== null && variable.type !== 'string') || declarator.namedChildCount < 2) return;
      const value = declarator.lastNamedChild!;
      // A constant may be part of a route.
      const isConstant = variable.type === 'string' && /\bconst\b/.test(declarator.parent!.previousSibling?.text ?? '');
      variable.value = isConstant && value.endIndex - value.startIndex < 300 ? stringOf(read, value) : read(value);
    },
    expressions: {
      identifier: name,
      predefined_type: name,
      implicit_type: unknown,
      base: () => ['super'],
      member_access_expression: memberWithArguments('expression', 'name'),
      qualified_name: memberWithArguments('qualifier', 'name'),
      conditional_access_expression: memberWithArguments('condition', -1),
      member_binding_expression: inner('name'),
      generic_name: generic(0, -1),
      invocation_expression: (node, read): Expression => [
        'call',
        read(node.childForFieldName('function')),
        ...placeholders(node.lastChild),
      ],
      object_creation_expression: wrap('instance', 'type'),
      cast_expression: wrap('instance', 'type'),
      as_expression: wrap('instance', 'right'),
      element_access_expression: wrap('element', 'expression'),
      await_expression: wrap('unwrap', 0),
      array_type: wrap('list', 'type'),
      nullable_type: inner('type'),
      primary_constructor_base_type: inner(0),
      argument: inner(-1),
      parenthesized_expression: inner(0),
      postfix_unary_expression: inner(0),
      conditional_expression: inner('consequence'),
      string_literal: text,
      verbatim_string_literal: text,
      raw_string_literal: text,
      interpolated_string_expression: text,
      integer_literal: literal('int'),
      real_literal: literal('double'),
      boolean_literal: literal('bool'),
      character_literal: literal('char'),
      null_literal: unknown,
    },
  },
};
