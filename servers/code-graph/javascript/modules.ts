import type { AssignmentExpression, ExportDefaultDeclaration, ImportDeclaration, Node, Span } from 'oxc-parser';
import { type Expression, Flag, isCompound, WHOLE_EXPORT } from '../facts/facts.ts';
import { isRouterType, keepsArguments, makesRouter, wrapsPlugin } from '../facts/route-calls.ts';
import { type Builder, isFunctionLiteral, keyName } from './builder.ts';
import { referToValue, visitClass } from './classes.ts';
import { addFunction, visitFunction } from './functions.ts';
import { isRouterValue } from './routers.ts';

export function addImport(builder: Builder, name: string, span: Span, value: Expression): void {
  builder.at(builder.add('import', name, span)).value = value;
}

export function addExport(builder: Builder, name: string, span: Span, value: Expression, scope = builder.scope): void {
  builder.at(builder.add('export', name, span, 0, scope)).value = value;
}

export function visitImport(builder: Builder, node: ImportDeclaration): void {
  const module: Expression = ['module', node.source.value];
  if (node.specifiers.length === 0) addImport(builder, '', node, module);
  for (const specifier of node.specifiers) {
    const member = specifier.type === 'ImportSpecifier' ? keyName(specifier.imported) : 'default';
    const value: Expression = specifier.type === 'ImportNamespaceSpecifier' ? module : ['member', module, member];
    addImport(builder, specifier.local.name, node, value);
  }
}

/** An exported `Router().use(…)` gets a hidden variable, so that files which mount the router can refer to it. */
function visitExported(builder: Builder, node: Node, name: string): Expression {
  const callee = node.type === 'CallExpression' || node.type === 'NewExpression' ? node.callee : undefined;
  const isRouter =
    callee?.type === 'MemberExpression'
      ? keepsArguments(keyName(callee.property))
      : callee && [makesRouter, isRouterType, wrapsPlugin].some((fits) => fits(keyName(callee)));
  if (!isRouter) return builder.visit(node);
  const index = builder.add('variable', name, node, Flag.hidden | Flag.titled, builder.add('block', '', node));
  const outer = builder.enter(index);
  builder.at(index).value = builder.visit(node);
  builder.scope = outer;
  return index;
}

export function visitDefaultExport(builder: Builder, { declaration }: ExportDefaultDeclaration): void {
  let value: Expression;
  if (declaration.type === 'ClassDeclaration') {
    value = visitClass(builder, declaration, declaration.id?.name ?? 'default', declaration, Flag.exported);
  } else if ('params' in declaration) {
    value = addFunction(builder, 'function', declaration.id?.name ?? 'default', declaration, Flag.exported);
  } else if (declaration.type === 'TSInterfaceDeclaration') {
    builder.visit(declaration);
    value = declaration.id.name;
  } else value = visitExported(builder, declaration, 'default');
  addExport(builder, 'default', declaration, value);
}

export function isModuleExports(value: Expression): boolean {
  return isCompound(value) && value[0] === 'member' && value[1] === 'module' && value[2] === 'exports';
}

function assignExport(builder: Builder, node: AssignmentExpression, name: string): Expression {
  const { right } = node;
  const ownName = (right as { id?: { name: string } | null }).id?.name;
  const shown = name === WHOLE_EXPORT ? (ownName ?? 'default') : name;
  let value: Expression;
  if (isFunctionLiteral(right) || right.type === 'ClassExpression') {
    // `exports.f = …` does not declare `f` in the file's scope, so the declaration is wrapped in a block.
    const scope = ownName === shown ? builder.scope : builder.add('block', '', node);
    const flags = Flag.exported | (ownName === shown ? 0 : Flag.titled);
    value = isFunctionLiteral(right)
      ? visitFunction(builder, right, builder.add('function', shown, node, flags, scope), 'exports')
      : visitClass(builder, right, shown, node, flags, scope);
  } else value = visitExported(builder, right, shown);
  // Compiled TypeScript first assigns `void 0` to every export.
  if (value !== null && right.type !== 'AssignmentExpression') addExport(builder, name, node, value, 0);
  return value;
}

function assignMethod(
  builder: Builder,
  node: AssignmentExpression,
  object: Expression,
  name: string,
): number | undefined {
  const isPrototype = isCompound(object) && object[0] === 'member' && object[2] === 'prototype';
  const owner = isPrototype ? object[1] : object;
  if (!isFunctionLiteral(node.right) || typeof owner !== 'string' || (!isPrototype && builder.function >= 0)) {
    return undefined;
  }
  const index = builder.add('method', name, node, Flag.exported);
  builder.at(index).owner = owner;
  return visitFunction(builder, node.right, index, isPrototype ? ['instance', owner] : owner);
}

/** Assignments declare things in JavaScript: CommonJS exports, prototype methods and fields. */
export function visitAssignment(builder: Builder, node: AssignmentExpression): Expression {
  const target = builder.visit(node.left);
  if (node.operator === '=' && isCompound(target) && target[0] === 'member') {
    const [, object, name] = target;
    if (isModuleExports(target)) return assignExport(builder, node, WHOLE_EXPORT);
    if (object === 'exports' || isModuleExports(object)) return assignExport(builder, node, name);
    const method = assignMethod(builder, node, object, name);
    if (method !== undefined) return method;
  }
  const value = builder.visit(node.right, isFunctionLiteral(node.right) ? ['typeof', target] : null);
  referToValue(builder, node.right, value);
  if (typeof target === 'string' && isCompound(value) && value[0] === 'call' && isRouterValue(builder, value)) {
    // A router may be made after its variable is declared.
    const variable = builder.declarations.findLast(({ kind, name }) => kind === 'variable' && name === target);
    if (variable) variable.value ??= value;
    builder.routers.add(target);
  }
  if (
    value !== null &&
    isCompound(target) &&
    target[0] === 'member' &&
    isCompound(target[1]) &&
    target[1][0] === 'this'
  ) {
    builder.at(builder.add('field', target[2], node, Flag.assigned)).value = value;
  }
  return value;
}
