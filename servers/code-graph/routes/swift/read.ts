// Finds the functions of a Swift file that declare routes, and the constants that are paths.
import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { partOfType, parts } from '../../syntax/expressions.ts';
import { outermost, type Source, type Statement, statement } from '../statements/statement.ts';
import { readBuilder, statementsIn } from './builder.ts';
import { PATH_TYPE } from './names.ts';
import { RouteReader } from './routers.ts';
import { Values } from './values.ts';

/** A module may export the framework to its other files, so its types count as well as its import. */
const USES_FRAMEWORK =
  /\bimport (?:Vapor|Hummingbird)|\b(?:RoutesBuilder|PathComponent|Router(?:Group|Methods)<)|\.(?:get|post)\(.*\buse: /;
const BUILDS_ROUTES =
  /\bgroup(?:ed)?\((?!\.(?:or|and)\)|by:)|\buse: |\(collection:|middleware\.use|\bRoute(?:r|rBuilder|Collection)[(<]|\bapp(?:lication)?\.(?:get|post|put|patch|delete|on|webSocket)\b|RouterMiddleware</;
const ROUTER_TYPE =
  /^(?:(?:some|any|inout) )?(?:\w+\.)?(?:RoutesBuilder|(?:HB)?(?:Application|Router(?:Group|Methods|Builder)?)|RouteCollection(?=<))(?:<.*>)?$/;
const GROUP_TYPE = /^[^(]*\b(?:RoutesBuilder$|Router(?:Group|Methods)<)/;
/** Each declaration that matters has one of these in its text, or is in an extension of a router. */
const HINT = new RegExp(
  `${BUILDS_ROUTES.source}|\\b(?:RoutesBuilder|(?:HB)?Application|(?:HB)?Router\\w*|PathComponent)\\b`,
);
/** A property is a path only if it has a value, and names a path's type or joins a string. */
const MAY_BE_PATH = /^(?=[^]*[={])[^]*?(?:PathComponent|RouterPath|\bString\b|\\\()/;
const DECLARATION = /^(?:function|init|property)_declaration$/;
/** The parts of a type that hold its members. */
const HOLDER = /^(?:(?:class|protocol)_declaration|(?:class|enum_class|protocol)_body|ERROR)$/;

/** What a body gives as its last statement, with or without `return`. */
function resultOf(body: Node): Node | undefined {
  const last = statementsIn(body).at(-1);
  return last?.type === 'control_transfer_statement' ? parts(last).at(-1) : last;
}

function parametersOf(node: Node): { label: string; name: string; type: string; at: Node }[] {
  return parts(node)
    .filter(({ type }) => type === 'parameter')
    .map((at) => {
      const names = parts(at).filter(({ type }) => type === 'simple_identifier');
      return { label: names[0]!.text, name: names.at(-1)!.text, type: at.lastNamedChild!.text, at };
    });
}

function takesRouter(node: Node): boolean {
  return parametersOf(node).some(({ type }) => ROUTER_TYPE.test(type));
}

function isMember({ parent }: Node): boolean {
  return /^(?:source_file|(?:class|enum_class|protocol)_body)$/.test(parent!.type);
}

/** A local function is read with the function around it, unless it gets a router of its own. */
function isApart(node: Node): boolean {
  return isMember(node) || takesRouter(node);
}

function routesOf(source: Source, node: Node, body: Node, framework: string, extendsRouter = false): Statement[] {
  const isFile = node === body;
  const resultType = (!isFile && body.previousNamedSibling?.text) || '';
  if (!isFile && !extendsRouter && !takesRouter(node) && !BUILDS_ROUTES.test(resultType + body.text)) return [];
  const scope = isFile ? undefined : source.declarationOf(node);
  const top = outermost(framework, node, scope, []);
  const reader = new RouteReader(source, top, framework === 'hummingbird', isApart);
  for (const name of extendsRouter ? ['self', 'routes', 'router'] : []) reader.routers.set(name, top);
  for (const { label, name, type, at } of parametersOf(node)) {
    if (ROUTER_TYPE.test(type)) reader.routers.set(name, top);
    else if (type.includes('->')) reader.blocks.add(name);
    else if (PATH_TYPE.test(type)) {
      // A variadic parameter may be left out.
      const usual =
        at.nextSibling?.type === '=' ? /^"([^"\\]*)"$/.exec(at.nextSibling.nextSibling!.text)?.[1] : undefined;
      const absent = at.text.endsWith('...') ? '' : usual;
      reader.known.paths.set(name, ['keyword', absent === undefined ? null : ['text', absent], label]);
    }
  }
  if (resultType.includes('RouterMiddleware')) top.children.push(...readBuilder(body, reader.known));
  else reader.read(body);
  // Only the function's caller knows the prefix of a group.
  if (top.children.length > 0 && parametersOf(node).some(({ type }) => GROUP_TYPE.test(type)))
    top.children.push(statement('unplaced', node));
  const result = ROUTER_TYPE.test(resultType.replace(/^: */, '')) ? resultOf(body) : undefined;
  const steps = result && reader.stepsTo(result);
  return [
    ...(top.children.length > 0 ? [top] : []),
    ...(steps ? [statement('returns', node, [scope ?? null], steps)] : []),
  ];
}

/** A plain string is in the facts already. */
function constantOf(source: Source, node: Node): Statement[] {
  const computed = node.childForFieldName('computed_value');
  const value = computed ? statementsIn(computed).length === 1 && resultOf(computed) : node.childForFieldName('value');
  if (!value) return [];
  const type = partOfType(node, 'type_annotation')?.lastNamedChild?.text;
  const isPath = type ? PATH_TYPE.test(type) : /^(?:PathComponent|RouterPath|".*\\\()/.test(value.text);
  const path: Expression = isPath ? new Values(source).component(value) : null;
  return path === null ? [] : [statement('path', node, [source.declarationOf(node) ?? null, path])];
}

/** The members of a file's types, each with whether its type extends a router. The code inside them is not visited. */
function membersOf(holder: Node, extendsRouter = false): [member: Node, extendsRouter: boolean][] {
  return holder.namedChildren.flatMap((node): [Node, boolean][] => {
    const { type } = node;
    if (DECLARATION.test(type)) return [[node, extendsRouter]];
    if (!HOLDER.test(type)) return [];
    const name = node.childForFieldName('name')?.text;
    return membersOf(node, name === undefined ? extendsRouter : ROUTER_TYPE.test(name));
  });
}

export function readSwift(source: Source): Statement[] {
  const { root, text, path } = source;
  if (!USES_FRAMEWORK.test(text) || !HINT.test(text)) return [];
  const framework = /\bimport Hummingbird|\bRouter(?:Group|Methods)</.test(text) ? 'hummingbird' : 'vapor';
  const routesIn = (node: Node, extendsRouter = false): Statement[] => {
    const body = node.childForFieldName('body') ?? node.childForFieldName('computed_value');
    return body ? routesOf(source, node, body, framework, extendsRouter) : [];
  };
  const declared = membersOf(root).flatMap(([node, extendsRouter]) => {
    const { text: own, type } = node;
    const constant = type === 'property_declaration' && MAY_BE_PATH.test(own) ? constantOf(source, node) : [];
    if (!extendsRouter && !HINT.test(own)) return constant;
    const inner = own.includes('func ', own.indexOf('{')) ? node.descendantsOfType('function_declaration') : [];
    const locals = inner.filter((one) => one.id !== node.id && takesRouter(one));
    return [...constant, ...routesIn(node, extendsRouter), ...locals.flatMap((one) => routesIn(one))];
  });
  // Only this file has statements outside any function.
  return /(?:^|\/)main\.swift$/.test(path) ? [...declared, ...routesOf(source, root, root, framework)] : declared;
}
