import type { Class, ClassElement, Node, ObjectExpression, Span } from 'oxc-parser';
import { type Expression, Flag, isCompound } from '../facts/facts.ts';
import { type Builder, isFunctionLiteral, keyName } from './builder.ts';
import { declareTypeParameters, visitDecorators, visitFunction } from './functions.ts';
import { describesRoute } from './routers.ts';
import { isProcedure, isRouterArgument } from './trpc.ts';
import { withTypeArguments } from './types.ts';

function visitMember(builder: Builder, member: ClassElement, holder: number): void {
  if (member.type === 'TSIndexSignature') return;
  const isStatic = member.type === 'StaticBlock' || member.static;
  const self: Expression = isStatic ? holder : ['this'];
  builder.self = self;
  if (member.type === 'StaticBlock') {
    const outer = builder.enter(builder.add('block', '', member));
    for (const statement of member.body) builder.visit(statement);
    builder.scope = outer;
    return;
  }
  if (member.computed) builder.visit(member.key);
  const name = keyName(member.key, member.computed);
  const isOpen = member.accessibility !== 'private' && !name.startsWith('#');
  let flags = (isStatic ? Flag.static : 0) | (isOpen ? builder.at(holder).flags & Flag.exported : 0);
  if ('kind' in member) {
    if (member.kind === 'constructor') flags |= Flag.constructor;
    else if (member.kind !== 'method') flags |= Flag.getter;
    const index = builder.add('method', name, member, flags);
    visitDecorators(builder, member.decorators, index);
    visitFunction(builder, member.value, index, self);
    return;
  }
  const index = builder.add(isFunctionLiteral(member.value) ? 'method' : 'field', name, member, flags);
  visitDecorators(builder, member.decorators, index);
  const outer = builder.enter(index);
  const type = builder.visit(member.typeAnnotation);
  if (isFunctionLiteral(member.value)) visitFunction(builder, member.value, index, self);
  else Object.assign(builder.at(index), { type, value: builder.visit(member.value, type) });
  builder.scope = outer;
}

export function visitClass(builder: Builder, node: Class, name: string, span: Span, flags = 0, scope?: number): number {
  const index = builder.add('class', name, span, flags, scope);
  const { self, function: outerFunction } = builder;
  visitDecorators(builder, node.decorators, index);
  const outer = builder.enter(index);
  declareTypeParameters(builder, node.typeParameters);
  if (node.superClass) {
    const base = withTypeArguments(builder, builder.visit(node.superClass), node.superTypeArguments);
    builder.refer('inherits', base, node.superClass.start);
  }
  for (const { expression, typeArguments, start } of node.implements ?? []) {
    builder.refer('implements', withTypeArguments(builder, builder.visit(expression), typeArguments), start);
  }
  for (const member of node.body.body) visitMember(builder, member, index);
  builder.scope = outer;
  builder.self = self;
  builder.function = outerFunction;
  return index;
}

export function referToValue(builder: Builder, node: Node, value: Expression): void {
  if (node.type === 'Identifier' ? node.name !== 'undefined' : node.type === 'MemberExpression') {
    builder.refer('value', value, node.end - 1);
  }
}

export function visitObject(builder: Builder, node: ObjectExpression, expected: Expression): Expression {
  // Callbacks in an options object get no nodes. Their calls count as those of the function that passes them.
  const isOptions = builder.function >= 0 && isCompound(expected) && expected[0] === 'argument';
  const flags = isOptions ? Flag.hidden : builder.at(builder.scope).flags & Flag.exported;
  const index = builder.add('object', '', node, flags);
  const outer = builder.enter(index);
  for (const property of node.properties) {
    if (property.type === 'SpreadElement') {
      const spread = builder.visit(property.argument);
      const earlier = builder.at(index).value;
      builder.at(index).value =
        earlier !== null && isRouterArgument(expected) ? ['either', earlier, spread] : (earlier ?? spread);
      continue;
    }
    if (property.computed) builder.visit(property.key);
    const name = keyName(property.key, property.computed);
    if (isFunctionLiteral(property.value)) {
      const shown = name === 'handler' && describesRoute(node) ? flags & ~Flag.hidden : flags;
      const method = builder.add('method', name, property, shown | (property.kind === 'init' ? 0 : Flag.getter));
      if (expected !== null) builder.at(method).owner = ['typeof', ['member', ['instance', expected], name]];
      visitFunction(builder, property.value, method, index);
      continue;
    }
    if (name && isProcedure(property.value)) {
      // The procedure gets a node, so that its route has a handler and its calls a source.
      const procedure = builder.add('method', name, property, flags);
      builder.enter(procedure);
      builder.at(procedure).value = builder.visit(property.value);
      builder.scope = index;
      continue;
    }
    const value = builder.visit(property.value);
    referToValue(builder, property.value, value);
    if (name && value !== null) builder.at(builder.add('field', name, property)).value = value;
  }
  builder.scope = outer;
  return index;
}
