import type { Decorator, Node, Span, TSTypeAnnotation, TSTypeParameterDeclaration } from 'oxc-parser';
import { type DeclarationKind, type Expression, Flag, lastName } from '../facts/facts.ts';
import { isRouterType } from '../facts/route-calls.ts';
import { type Builder, keyName } from './builder.ts';
import { isRouterValue } from './routers.ts';

/** Functions, methods, signatures and function types all have this shape. */
export interface FunctionLike extends Span {
  type: string;
  params: Node[];
  typeParameters?: TSTypeParameterDeclaration | null;
  returnType?: TSTypeAnnotation | null;
  body?: Node | null;
}

export function declareTypeParameters(builder: Builder, list: TSTypeParameterDeclaration | null | undefined): void {
  for (const parameter of list?.params ?? []) {
    const index = builder.add('typeParameter', parameter.name.name, parameter);
    builder.at(index).type = builder.visit(parameter.constraint);
    builder.visit(parameter.default);
  }
}

export function visitDecorators(builder: Builder, decorators: Decorator[] | undefined, decorated: number): void {
  for (const { expression, start } of decorators ?? []) {
    const outer = builder.enter(decorated);
    const value = builder.visit(expression);
    if (expression.type === 'CallExpression') {
      const call = builder.references.at(-1);
      if (call?.kind === 'call' && call.scope === decorated) call.kind = 'decorator';
    } else builder.refer('decorator', value, start);
    builder.scope = outer;
  }
}

/** Declares each name in a destructuring pattern, with the expression that extracts it from `value`. */
export function declarePattern(
  builder: Builder,
  pattern: Node | null,
  value: Expression,
  add: (name: string, span: Span) => number,
): void {
  switch (pattern?.type) {
    case 'Identifier':
      builder.at(add(pattern.name, pattern)).value = value;
      break;
    case 'AssignmentPattern':
      builder.visit(pattern.right);
      declarePattern(builder, pattern.left, value, add);
      break;
    case 'RestElement':
      declarePattern(builder, pattern.argument, null, add);
      break;
    case 'ArrayPattern':
      pattern.elements.forEach((item, at) =>
        declarePattern(builder, item, value === null ? null : ['item', value, at], add),
      );
      break;
    case 'ObjectPattern':
      for (const property of pattern.properties) {
        if (property.type === 'RestElement') declarePattern(builder, property.argument, value, add);
        else {
          if (property.computed) builder.visit(property.key);
          const name = keyName(property.key, property.computed);
          declarePattern(builder, property.value, name && value !== null ? ['member', value, name] : null, add);
        }
      }
      break;
    default:
  }
}

export function annotationOf(node: Node): Node | null | undefined {
  return (node as { typeAnnotation?: Node | null }).typeAnnotation;
}

function declareParameter(builder: Builder, written: Node): void {
  const whole = written.type === 'TSParameterProperty' ? written.parameter : written;
  const pattern =
    whole.type === 'AssignmentPattern' ? whole.left : whole.type === 'RestElement' ? whole.argument : whole;
  const name = pattern.type === 'Identifier' ? pattern.name : '';
  const type = builder.visit(annotationOf(pattern) ?? annotationOf(whole));
  if (name === 'this') {
    builder.self = ['instance', type];
    return;
  }
  const index = builder.add('parameter', name, whole, whole.type === 'RestElement' ? Flag.rest : 0);
  builder.at(index).type = type;
  if (type !== null && isRouterType(lastName(type))) builder.routers.add(name);
  if (whole.type === 'AssignmentPattern') builder.at(index).value = builder.visit(whole.right);
  if (!name) declarePattern(builder, pattern, index, (part, span) => builder.add('variable', part, span));
  if (written.type === 'TSParameterProperty')
    builder.at(builder.add('field', name, whole, Flag.assigned)).value = index;
  visitDecorators(builder, (written as { decorators?: Decorator[] }).decorators, index);
}

/** Fills in the function declared at `index`. An arrow function keeps the outer `this`; other functions get `self`. */
export function visitFunction(builder: Builder, node: FunctionLike, index: number, self: Expression = null): number {
  const { function: outerFunction, self: outerSelf } = builder;
  const outer = builder.enter(index);
  const declaration = builder.at(index);
  builder.function = index;
  if (node.body && node.type !== 'ArrowFunctionExpression') builder.self = self;
  declareTypeParameters(builder, node.typeParameters);
  for (const parameter of node.params) declareParameter(builder, parameter);
  declaration.type = builder.visit(node.returnType);
  if (!node.body) declaration.flags |= Flag.signature;
  else if (node.body.type === 'BlockStatement') for (const statement of node.body.body) builder.visit(statement);
  else visitReturn(builder, node.body);
  builder.scope = outer;
  builder.function = outerFunction;
  builder.self = outerSelf;
  return index;
}

export function visitReturn(builder: Builder, argument: Node | null): void {
  const holder = builder.declarations[builder.function];
  const value = builder.visit(argument, holder?.type);
  // A type does not say which router is returned.
  if (holder && (holder.type === null || isRouterType(lastName(holder.type)) || isRouterValue(builder, value)))
    holder.value ??= value;
}

export function addFunction(
  builder: Builder,
  kind: DeclarationKind,
  name: string,
  node: FunctionLike,
  flags = 0,
): number {
  return visitFunction(builder, node, builder.add(kind, name, node, flags));
}
