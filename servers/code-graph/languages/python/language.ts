import type { Node } from 'web-tree-sitter';
import {
  type Declaration,
  type Expression,
  type Facts,
  firstItems,
  Flag,
  isCompound,
  lastName,
  template,
  textOf,
} from '../../facts/facts.ts';
import { MAX_TABLE_ROWS } from '../../facts/route-calls.ts';
import {
  call,
  each,
  generic,
  inner,
  keyword,
  member,
  name,
  parts,
  text,
  unknown,
  wrap,
} from '../../syntax/expressions.ts';
import type { ImportBinding, Language, ReadExpression } from '../language.ts';

function imports(statement: Node): ImportBinding[] {
  const from = statement.childForFieldName('module_name')?.text;
  if (from !== undefined && statement.lastNamedChild?.type === 'wildcard_import') {
    return [{ name: '*', value: ['module', from] }];
  }
  return statement.childrenForFieldName('name').flatMap((item): ImportBinding[] => {
    const alias = item.childForFieldName('alias')?.text;
    const path = (item.childForFieldName('name') ?? item).text;
    if (from !== undefined) return [{ name: alias ?? path, value: ['member', ['module', from], path] }];
    const [top = path] = path.split('.');
    if (alias !== undefined || top === path) return [{ name: alias ?? path, value: ['module', path] }];
    return [
      { name: top, value: ['module', top] },
      { name: '', value: ['module', path] },
    ];
  });
}

/** In an f-string, `{{id}}` stands for `{id}`. */
function withSingleBraces(literal: Node, value: Expression): Expression {
  if (isCompound(value) && value[0] === 'template')
    return template(value.slice(1).map((part) => withSingleBraces(literal, part)));
  const written = textOf(value) ?? '';
  const single = written.replace(/([{}])\1/g, '$1');
  return single !== written && /^r?f/i.test(literal.text) ? ['text', single] : value;
}

const ROUTE_ROW =
  /^[[(]\s*(?:\(?[\w.]+,\s*["']\/|(?:\w*Route|Mount|web\.\w+)\(|[\w.]*(?:[rR]outer|Controller|bp|[bB]lueprint)\s*,)/;

/** Names in lower case, which may be routers. */
const NAMES = /^[[(]\s*[a-z][\w.]*,[\w.,\s]*[\])]$/;

/** A list or tuple of routes or routers, which is kept whole. */
function routeTable(node: Node, read: ReadExpression): Expression | undefined {
  const { text: written } = node;
  const isLooped = (node.type === 'list' || node.parent?.type === 'for_statement') && NAMES.test(written);
  return isLooped || ROUTE_ROW.test(written) ? ['list', ...firstItems(parts(node), MAX_TABLE_ROWS, read)] : undefined;
}

/** In `for router, prefix in ROUTERS`, each name is one cell of a row. */
function describe(variable: Declaration, name: Node, read: ReadExpression): void {
  const names = name.parent!;
  const rows = names.parent!.childForFieldName('right')!;
  if (rows.type === 'list' || /^\w*(?:route|blueprint|resource)\w*$/i.test(rows.text))
    variable.value = ['item', ['element', read(rows)], parts(names).findIndex(({ id }) => id === name.id)];
}

const GETTER = /^(?:cached_)?property$|^classproperty$/;

/** Sets each method's flags from its decorators, and marks its first parameter as the receiver, whatever its name. */
function refine({ declarations, references }: Facts): void {
  for (const { kind, scope, target } of references) {
    if (kind !== 'decorator') continue;
    const decorator = lastName(target) ?? '';
    const decorated = declarations[scope]!;
    if (GETTER.test(decorator)) decorated.flags |= Flag.getter;
    else if (decorator === 'staticmethod') decorated.flags |= Flag.static;
    else if (decorator === 'overload') decorated.flags |= Flag.hidden | Flag.signature;
  }
  declarations.forEach((declaration, index) => {
    if (!declaration.name.startsWith('_')) declaration.flags |= Flag.exported;
    if (declaration.kind !== 'method' || declaration.flags & Flag.static) return;
    if (declaration.name === '__init__') declaration.flags |= Flag.constructor;
    const first = declarations[index + 1];
    if (first?.kind !== 'parameter' || first.scope !== index) return;
    first.flags |= Flag.receiver;
    first.value = first.name === 'cls' ? declaration.scope : ['this'];
  });
}

export const python: Language = {
  name: 'python',
  extensions: ['.py', '.pyi', '.pyw'],
  selfNames: [],
  refine,
  crossFile: {
    modules: 'python',
    imports,
    describe,
    expressions: {
      identifier: name,
      attribute: member('object', 'attribute'),
      call: (node, read): Expression => {
        const result = call('function', 'arguments')(node, read);
        return Array.isArray(result) && result[1] === 'super' ? ['super'] : result;
      },
      subscript: (node, read) => ['generic', ...(parts(node).slice(0, 4).map(read) as [Expression])],
      generic_type: generic(0, 1),
      member_type: member(0, 1),
      union_type: each('either'),
      binary_operator: (node, read) => (node.child(1)?.type === '|' ? each('either')(node, read) : null),
      boolean_operator: each('either'),
      conditional_expression: (node, read) => ['either', read(node.firstNamedChild), read(node.lastNamedChild)],
      type: inner(0),
      parenthesized_expression: inner(0),
      assignment: inner('right'),
      await: wrap('unwrap', 0),
      list: (node, read) => routeTable(node, read) ?? each('list')(node, read),
      // Routes are read from `methods=('GET', 'POST')`.
      tuple: (node, read) =>
        node.firstNamedChild?.type === 'string' ? each('tuple')(node, read) : (routeTable(node, read) ?? null),
      set: (node, read) => (/^\{["'][A-Z]+["']/.test(node.text) ? each('tuple')(node, read) : null),
      concatenated_string: (node, read) => (/^\w*["']\//.test(node.text) ? template(parts(node).map(read)) : null),
      keyword_argument: keyword('name', 'value'),
      string: (node, read) => withSingleBraces(node, text(node, read)),
      none: unknown,
      true: unknown,
      false: unknown,
    },
  },
};
