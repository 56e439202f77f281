import type { Node } from 'web-tree-sitter';
import { folderOf } from '../../discovery/paths.ts';
import {
  type Declaration,
  type Expression,
  type Facts,
  Flag,
  isCompound,
  lastName,
  template,
} from '../../facts/facts.ts';
import { goNamespace } from './namespace.ts';
import { call, generic, inner, member, name, parts, text, unknown, wrap } from '../../syntax/expressions.ts';
import { withoutComments } from '../c/preprocess.ts';
import type { ImportBinding, Language, ReadExpression } from '../language.ts';

function imports(spec: Node): ImportBinding[] {
  const path = spec.childForFieldName('path')?.text.slice(1, -1) ?? '';
  const usual = path
    .replace(/[./]v\d+$/, '')
    .split('/')
    .at(-1)!
    .replace(/^go-|-go$/, '');
  const alias = spec.childForFieldName('name')?.text ?? usual;
  return [{ name: alias === '.' ? '*' : alias === '_' ? '' : alias, value: ['module', path] }];
}

/** Paths are often constants that are joined from others, as in `usersPath = base + users`. */
const JOINS_PATH = /^\w*(?:path|prefix|route|pattern|url|base)\w* +=[^\n]{0,200}$/i;

function joined(node: Node | null, read: ReadExpression): Expression {
  const isSum = node?.type === 'binary_expression' && node.child(1)?.type === '+';
  return isSum ? template([joined(node.firstChild, read), read(node.lastChild)]) : read(node);
}

/** The value assigned to one name on the left of an assignment such as `a, b := f()`. */
function assigned(identifier: Node, read: ReadExpression): Expression {
  const list = identifier.parent!;
  const isSpec = list.type !== 'expression_list';
  const statement = isSpec ? list : list.parent!;
  const names = isSpec ? list.childrenForFieldName('name').filter(({ isNamed }) => isNamed) : parts(list);
  const position = names.findIndex(({ id }) => id === identifier.id);
  const right = statement.childForFieldName(isSpec ? 'value' : 'right');
  if (statement.type === 'range_clause') return position === 1 ? ['element', read(right)] : null;
  const values = parts(right);
  if (isSpec && values[position]?.type === 'binary_expression' && JOINS_PATH.test(statement.text))
    return joined(values[position], read);
  return values.length === 1 && names.length > 1 ? ['item', read(values[0]), position] : read(values[position]);
}

/** The type of a composite literal, which inside a slice or map may be left out. */
function literalType(value: Node, read: ReadExpression): Expression {
  const holder = value.parent;
  // A file that ends inside a literal leaves it below the root.
  if (!holder?.parent) return null;
  if (holder.type === 'composite_literal') return ['instance', read(holder.childForFieldName('type'))];
  const outer = holder.parent.type === 'keyed_element' ? holder.parent.parent : holder.parent;
  return outer?.type === 'literal_value' ? ['element', literalType(outer, read)] : null;
}

/** The field that a value is stored in, by `T{field: value}` or `x.field = value`. */
function storedIn(value: Node, read: ReadExpression): Expression {
  const holder = value.parent!;
  const target = holder.firstNamedChild!;
  if (holder.type !== 'keyed_element') return read(target.firstNamedChild);
  return ['member', literalType(holder.parent!, read), target.text];
}

/** A handler is often inside its wrappers, as in `auth(logged(list))`, so a call here keeps its last argument. */
function argument(node: Node, read: ReadExpression, depth = 0): Expression {
  const value = read(node);
  if (!isCompound(value) || value[0] !== 'call' || depth > 4) return value;
  const last = node.childForFieldName('arguments')?.lastNamedChild;
  return last ? ['call', value[1], ...value.slice(2, -1), argument(last, read, depth + 1)] : value;
}

function describe(declaration: Declaration, node: Node, read: ReadExpression): void {
  if (declaration.kind === 'parameter') {
    declaration.type = ['list', read(node.childForFieldName('type'))];
    declaration.flags |= Flag.rest;
  } else if (node.type === 'identifier') declaration.value = assigned(node, read);
  else if (node.type === 'literal_element' || node.type === 'expression_list') {
    declaration.value = read(node.firstNamedChild);
    // An owner is bound as a type, unless it is the type of a value.
    declaration.owner = ['typeof', storedIn(node, read)];
  } else declaration.name = lastName(declaration.type) ?? '';
}

function refine(facts: Facts, path: string): void {
  facts.namespace = goNamespace(folderOf(path)) + (facts.namespace?.endsWith('_test') ? ' test' : '');
  for (const reference of facts.references) {
    // An embedded type is both a field and a base of the struct.
    const { kind, scope } = facts.declarations[reference.scope]!;
    if (reference.kind === 'inherits' && kind === 'field') reference.scope = scope;
  }
  for (const declaration of facts.declarations) {
    if (/^\p{Lu}/u.test(declaration.name)) declaration.flags |= Flag.exported;
    if (declaration.name === '_') declaration.name = '';
  }
}

/** An argument that starts as only a value can. In `a *T`, unlike `a * b`, it is a parameter. */
const NEW_OF_VALUE =
  /\bnew(?=\((?:["'`\d!&-]|(?!func\b|struct\b|interface\b)[\w.]+(?:\s?[({+/-]|\*| \* )))(?<!\.\s*new|func new)/g;
const OWN_NEW = /^func new[([]/m;
const ANY_NEW = /\bnew(?=\()(?<!\.\s*new|func new|\) new|^\s*new)/gm;

/**
 * The grammar knows `new` only with a type, but since Go 1.26 it also takes a value, and a package may define its own.
 * In parentheses it is an ordinary name.
 */
function withOrdinaryNew(source: string): string {
  const values = source.replace(NEW_OF_VALUE, '(new)');
  return OWN_NEW.test(source) ? values.replace(ANY_NEW, '(new)') : values;
}

/** The type in `new(T)` or `make(T, n)`. */
function allocatedType(node: Node, callee: Expression): Node | undefined {
  if ((callee !== 'new' && callee !== 'make') || node.firstChild!.type !== 'identifier') return undefined;
  const given = parts(node.childForFieldName('arguments'));
  return callee === 'make' || given.length === 1 ? given[0] : undefined;
}

export const go: Language = {
  name: 'go',
  extensions: ['.go'],
  selfNames: [],
  refine,
  crossFile: {
    modules: 'go',
    preprocess: (source) => withOrdinaryNew(withoutComments(source)),
    imports,
    describe,
    arguments: (list, read) => parts(list).map((node) => argument(node, read)),
    expressions: {
      identifier: name,
      type_identifier: name,
      selector_expression: member('operand', 'field'),
      qualified_type: member('package', 'name'),
      call_expression: (node, read): Expression => {
        const result = call('function', 'arguments')(node, read);
        const type = isCompound(result) && allocatedType(node, result[1] as Expression);
        return type ? ['instance', read(type)] : result;
      },
      composite_literal: wrap('instance', 'type'),
      type_assertion_expression: wrap('instance', 'type'),
      type_conversion_expression: wrap('instance', 'type'),
      unary_expression: (node, read) => {
        const operand = read(node.childForFieldName('operand'));
        return node.firstChild?.type === '<-' ? ['element', operand] : operand;
      },
      index_expression: wrap('element', 'operand'),
      slice_expression: inner('operand'),
      parenthesized_expression: inner(0),
      pointer_type: inner(0),
      type_elem: inner(0),
      type_constraint: inner(0),
      generic_type: generic('type', 'type_arguments'),
      slice_type: wrap('list', 'element'),
      array_type: wrap('list', 'element'),
      map_type: wrap('list', 'value'),
      channel_type: wrap('list', 'value'),
      parameter_list: (node, read) => {
        const types = parts(node).flatMap((result) => {
          const count = result.childrenForFieldName('name').filter(({ isNamed }) => isNamed).length;
          return Array.from({ length: count || 1 }, () => read(result.childForFieldName('type')));
        });
        return types.length === 1 ? types[0]! : ['tuple', ...types];
      },
      interpreted_string_literal: text,
      raw_string_literal: text,
      nil: unknown,
      true: unknown,
      false: unknown,
    },
  },
};
