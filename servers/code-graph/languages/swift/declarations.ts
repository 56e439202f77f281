import type { Node } from 'web-tree-sitter';
import { type DeclarationKind, type Expression, Flag } from '../../facts/facts.ts';
import { parts, pathFromRoot } from '../../syntax/expressions.ts';
import { type Context, inBlock, isType, readType, SELF } from './context.ts';

const PRIVATE = /^(?:file)?private$/;
const OWN_NAMES: Record<string, string | undefined> = {
  init_declaration: 'init',
  deinit_declaration: 'deinit',
  subscript_declaration: 'subscript',
};

function nameOf(node: Node | null | undefined): string {
  return node?.text.replaceAll('`', '') ?? '';
}

/** Declares what `node` defines, with the flags and attributes of its modifiers. */
function declare(kind: DeclarationKind, name: string, node: Node, context: Context, more = 0): number {
  const { facts } = context;
  const index = facts.declare(kind, name, context.scope, node);
  const declaration = facts.declarations[index]!;
  let flags = more | (context.flags ?? 0);
  const modifiers = node.firstNamedChild;
  for (const modifier of modifiers?.type === 'modifiers' ? parts(modifiers) : []) {
    if (modifier.type === 'attribute') {
      const [type, ...values] = parts(modifier);
      facts.refer('decorator', index, modifier, type?.firstNamedChild?.text ?? null);
      const given = values.map((value) => context.visit(value, { ...inBlock(context), scope: index }));
      // SwiftUI's `@Environment(Theme.self) var theme` holds a Theme.
      if (type?.text === 'Environment' && typeof given[0] === 'string') declaration.value = ['instance', given[0]];
    } else if (PRIVATE.test(modifier.text)) flags |= Flag.private;
    else if (modifier.text === 'static' || modifier.text === 'class') flags |= Flag.static;
  }
  declaration.flags = flags & Flag.private ? flags : flags | Flag.exported;
  return index;
}

function isInType({ facts, scope, locals }: Context): boolean {
  return !locals && facts.declarations[scope]!.kind !== 'file';
}

export function typeParameter(node: Node, context: Context): void {
  const [name, bound] = parts(node).filter((part) => part.type !== 'modifiers');
  const type = bound && isType(bound) ? readType(bound, context) : null;
  context.facts.declare('typeParameter', nameOf(name), context.scope, node, { type });
}

export function importDeclaration(node: Node, { facts, scope }: Context): void {
  const [module = ''] = node.lastNamedChild?.text.split('.') ?? [];
  facts.declare('import', '', scope, node, { value: pathFromRoot([module]) });
}

export function typeDeclaration(node: Node, outer: Context): void {
  const { facts, visit } = outer;
  const name = node.childForFieldName('name');
  const isExtension = name !== null && name.type !== 'type_identifier';
  const kind = isExtension ? 'extension' : node.type === 'protocol_declaration' ? 'interface' : 'class';
  const scope = declare(kind, isExtension ? '' : nameOf(name), node, outer);
  const declaration = facts.declarations[scope]!;
  if (isExtension) {
    const uses = facts.references.length;
    const owner = readType(name, outer);
    declaration.owner = name.type === 'user_type' ? owner : name.type === 'array_type' ? 'Array' : 'Dictionary';
    // To extend a type is not to use it.
    facts.references.length = uses;
  }
  const context: Context = { facts, visit, scope, flags: isExtension ? declaration.flags & Flag.private : 0 };
  for (const part of parts(node)) {
    if (part.type === 'inheritance_specifier') {
      const uses = facts.references.length;
      const base = readType(part.lastNamedChild, context);
      if (facts.references.length > uses) facts.references.pop();
      facts.refer('inherits', scope, part, base);
    } else if (part.type !== 'modifiers' && part.id !== name?.id) visit(part, context);
  }
}

export function typeAlias(node: Node, context: Context): void {
  const scope = declare('type', nameOf(node.childForFieldName('name')), node, context);
  context.facts.declarations[scope]!.type = readType(node.lastNamedChild, { ...context, scope });
}

/** A string literal that may be a part of a route's path. */
function plainText(node: Node | undefined): Expression {
  const text = node?.type === 'line_string_literal' ? /^"([\w:/.{}*-]{0,80})"$/.exec(node.text)?.[1] : undefined;
  return text === undefined ? null : ['text', text];
}

export function enumEntry(node: Node, context: Context): void {
  const children = parts(node);
  children.forEach((part, at) => {
    if (part.type !== 'simple_identifier') return void context.visit(part, context);
    // A raw value may be a part of a route's path. As a type, it adds nothing to the `either`.
    const raw = plainText(children[at + 1]);
    const value: Expression = raw ? ['either', SELF, raw] : SELF;
    context.facts.declare('field', nameOf(part), context.scope, part, { value, flags: Flag.static });
  });
}

/** A parameter's label is kept as its `owner`. Returns its index. */
export function parameter(node: Node, context: Context, value: Expression = null): number {
  const children = parts(node);
  const names = children.filter(({ type }) => type === 'simple_identifier').map(nameOf);
  const isRest = node.lastChild?.text === '...';
  const type = readType(children.find(isType), context);
  const index = context.facts.declare('parameter', names.at(-1) ?? '', context.scope, node, {
    type: isRest ? ['list', type] : type,
    value,
    owner: ['text', names[0] === '_' ? '' : (names[0] ?? '')],
    flags: isRest ? Flag.rest : 0,
  });
  context.locals?.values.set(names.at(-1) ?? '', index);
  return index;
}

export function functionDeclaration(node: Node, outer: Context): void {
  const { declarations } = outer.facts;
  const name = OWN_NAMES[node.type] ?? nameOf(node.childForFieldName('name'));
  const flags = (name === 'init' ? Flag.constructor : 0) | (node.type.startsWith('protocol') ? Flag.signature : 0);
  const scope = declare(isInType(outer) ? 'method' : 'function', name, node, outer, flags);
  const context = inBlock(outer, scope);
  const { children } = node;
  let last = scope;
  children.forEach((part, at) => {
    const before = children[at - 1]?.type;
    if (part.type === 'parameter') last = parameter(part, context);
    else if (before === '=' && last !== scope) {
      declarations[last]!.flags |= Flag.optional;
      context.visit(part, context, declarations[last]!.type);
    } else if (isType(part)) declarations[scope]!.type = readType(part, context);
    else if (part.isNamed && part.type !== 'modifiers' && part.type !== 'simple_identifier')
      context.visit(part, context, declarations[scope]!.type);
  });
}

/** Gives the names in a pattern their values. Those inside an enum case or a nested tuple are unknown. */
export function bindPattern(node: Node, value: Expression, context: Context): void {
  const children = parts(node).filter(({ type }) => type !== 'value_binding_pattern');
  const { facts, scope, locals } = context;
  const cast = children.length === 2 && isType(children[1]!) ? readType(children.pop(), context) : null;
  const held: Expression = cast === null ? value : ['instance', cast];
  const isTuple = children.length > 1 && node.firstChild?.type === '(';
  children.forEach((part, at) => {
    if (part.type === 'pattern') bindPattern(part, isTuple ? ['item', held, at] : cast && held, context);
    else if (part.type !== 'simple_identifier') context.visit(part, context);
    else if (children.length === 1 && !node.text.includes('.'))
      locals?.values.set(nameOf(part), facts.hold(held, scope, part));
  });
}

function localVariable([pattern, ...rest]: Node[], context: Context): void {
  const type = readType(rest.find(isType), context);
  const [value = null] = rest.filter((part) => !isType(part)).map((part) => context.visit(part, context, type));
  bindPattern(pattern!, type === null ? value : ['instance', type], context);
}

function property([pattern, ...rest]: Node[], node: Node, outer: Context): void {
  const isRequirement = node.type === 'protocol_property_declaration';
  const isComputed = isRequirement || rest.some(({ type }) => type === 'computed_property');
  const [stored, computed] = isInType(outer) ? (['field', 'method'] as const) : (['variable', 'function'] as const);
  const name = pattern!.lastNamedChild?.type === 'simple_identifier' ? nameOf(pattern!.lastNamedChild) : '';
  const flags = (isComputed ? Flag.getter : 0) | (isRequirement ? Flag.signature : 0);
  const scope = declare(isComputed ? computed : stored, name, node, outer, flags);
  const declaration = outer.facts.declarations[scope]!;
  const context = inBlock(outer, scope);
  for (const part of rest) {
    if (isType(part)) declaration.type = readType(part, context);
    else {
      const value = context.visit(part, context, declaration.type);
      const text = plainText(part);
      if (text) [declaration.type, declaration.value] = [declaration.type ?? 'String', text];
      else if (declaration.type === null) declaration.value ??= value;
    }
  }
}

/** `let a: A = x, b = y` declares several variables, each starting at its pattern. */
export function propertyDeclaration(node: Node, context: Context): void {
  const variables: Node[][] = [];
  for (const part of parts(node)) {
    if (part.type === 'pattern') variables.push([part]);
    else variables.at(-1)?.push(part);
  }
  for (const variable of variables) {
    if (context.locals) localVariable(variable, context);
    else property(variable, node, context);
  }
}
