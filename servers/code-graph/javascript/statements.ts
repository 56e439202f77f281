import type { Node, Span, TSModuleDeclaration, VariableDeclaration, VariableDeclarator } from 'oxc-parser';
import { type Expression, Flag, isCompound, textOf, WHOLE_EXPORT } from '../facts/facts.ts';
import { type Builder, isFunctionLiteral, keyName } from './builder.ts';
import { visitClass } from './classes.ts';
import {
  addFunction,
  annotationOf,
  declarePattern,
  declareTypeParameters,
  visitFunction,
  visitReturn,
} from './functions.ts';
import { addExport, addImport, isModuleExports, visitDefaultExport, visitImport } from './modules.ts';
import { isPathTable, isRouterValue } from './routers.ts';
import { visitInterface } from './types.ts';

function isRequire(node: Node | null): boolean {
  if (node?.type === 'MemberExpression') return isRequire(node.object);
  return node?.type === 'CallExpression' && node.callee.type === 'Identifier' && node.callee.name === 'require';
}

function visitDeclarator(builder: Builder, node: VariableDeclarator, span: Span, flags: number, scope: number): void {
  const { id, init } = node;
  if (id.type !== 'Identifier' || isRequire(init)) {
    const type = builder.visit(annotationOf(id));
    const value = builder.visit(init);
    const kind = isRequire(init) ? 'import' : 'variable';
    const whole: Expression = type === null ? value : ['instance', type];
    declarePattern(builder, id, whole, (name, part) => builder.add(kind, name, part, flags, scope));
    return;
  }
  if (init?.type === 'ClassExpression') {
    visitClass(builder, init, id.name, span, flags, scope);
    return;
  }
  const index = builder.add(isFunctionLiteral(init) ? 'function' : 'variable', id.name, span, flags, scope);
  const declaration = builder.at(index);
  const outer = builder.enter(scope === builder.scope || isFunctionLiteral(init) ? index : builder.scope);
  const type = builder.visit(annotationOf(id));
  if (isFunctionLiteral(init)) {
    declaration.owner = type;
    visitFunction(builder, init, index);
  } else {
    declaration.type = type;
    declaration.value = builder.visit(init, type);
    // After `const users = module.exports`, what is added to the variable is exported.
    if (isModuleExports(declaration.value)) addExport(builder, WHOLE_EXPORT, node, id.name, 0);
    if (isRouterValue(builder, declaration.value) || isPathTable(init)) builder.routers.add(id.name);
  }
  builder.scope = outer;
}

function visitVariables(builder: Builder, node: VariableDeclaration, flags: number): void {
  const isHoisted = node.kind === 'var' && builder.at(builder.scope).kind === 'block';
  for (const declarator of node.declarations) {
    const scope = isHoisted && !declarator.init ? Math.max(builder.function, 0) : builder.scope;
    visitDeclarator(builder, declarator, node.declarations.length === 1 ? node : declarator, flags, scope);
  }
}

function visitNamespace(builder: Builder, node: TSModuleDeclaration, flags: number): void {
  const names: string[] = [];
  let id: Node = node.id;
  for (; id.type === 'TSQualifiedName'; id = id.left) names.unshift(id.right.name);
  const outer = builder.scope;
  [keyName(id), ...names].forEach((name, at) =>
    builder.enter(builder.add('module', name, node, at ? Flag.exported : flags)),
  );
  for (const statement of node.body?.body ?? []) {
    if (!visitStatement(builder, statement, node.declare ? Flag.exported : 0)) builder.visit(statement);
  }
  builder.scope = outer;
}

function visitBlock(builder: Builder, node: Node, visitInside: () => void): void {
  const outer = builder.enter(builder.add('block', '', node));
  visitInside();
  builder.scope = outer;
}

function declareLoopVariable(builder: Builder, pattern: Node | null | undefined, value: Expression): void {
  declarePattern(builder, pattern ?? null, value, (name, span) => builder.add('variable', name, span));
}

/** Visits a declaration, or a statement that opens a scope. Returns false for any other node. */
export function visitStatement(builder: Builder, node: Node, flags = 0): boolean {
  switch (node.type) {
    case 'VariableDeclaration':
      visitVariables(builder, node, flags);
      break;
    case 'FunctionDeclaration':
    case 'TSDeclareFunction':
      addFunction(builder, 'function', node.id?.name ?? '', node, flags);
      break;
    case 'ClassDeclaration':
      visitClass(builder, node, node.id?.name ?? '', node, flags);
      break;
    case 'TSInterfaceDeclaration':
      visitInterface(builder, node, flags);
      break;
    case 'TSTypeAliasDeclaration': {
      const outer = builder.enter(builder.add('type', node.id.name, node, flags));
      declareTypeParameters(builder, node.typeParameters);
      builder.at(builder.scope).type = builder.visit(node.typeAnnotation);
      builder.scope = outer;
      break;
    }
    case 'TSEnumDeclaration': {
      const type = builder.add('type', node.id.name, node, flags);
      // The members that are strings are kept, since a route's path may be one.
      const strings = node.body.members.flatMap(({ id, initializer }): Expression[] => {
        const value = builder.visit(initializer);
        return textOf(value) === undefined ? [] : [['keyword', value, keyName(id)]];
      });
      if (strings.length > 0) builder.at(type).value = ['tuple', ...strings];
      break;
    }
    case 'TSModuleDeclaration':
      visitNamespace(builder, node as TSModuleDeclaration, flags);
      break;
    case 'ReturnStatement':
      visitReturn(builder, node.argument);
      break;
    case 'BlockStatement':
      visitBlock(builder, node, () => node.body.forEach((statement) => builder.visit(statement)));
      break;
    case 'ForStatement':
      visitBlock(builder, node, () =>
        [node.init, node.test, node.update, node.body].forEach((part) => builder.visit(part)),
      );
      break;
    case 'ForInStatement':
    case 'ForOfStatement': {
      const iterated = builder.visit(node.right);
      visitBlock(builder, node, () => {
        const pattern = node.left.type === 'VariableDeclaration' ? node.left.declarations[0]?.id : undefined;
        declareLoopVariable(builder, pattern, node.type === 'ForOfStatement' ? ['element', iterated] : null);
        builder.visit(node.body);
      });
      break;
    }
    case 'CatchClause':
      visitBlock(builder, node, () => {
        declareLoopVariable(builder, node.param, null);
        builder.visit(node.body);
      });
      break;
    case 'ImportDeclaration':
      visitImport(builder, node);
      break;
    case 'TSImportEqualsDeclaration': {
      const { moduleReference: from } = node;
      const isExternal = from.type === 'TSExternalModuleReference';
      addImport(builder, node.id.name, node, isExternal ? ['module', from.expression.value] : builder.visit(from));
      builder.declarations.at(-1)!.flags = flags;
      break;
    }
    case 'ExportNamedDeclaration':
      if (node.declaration) visitStatement(builder, node.declaration, Flag.exported);
      for (const { local, exported } of node.specifiers) {
        const name = keyName(local);
        addExport(
          builder,
          keyName(exported),
          node,
          node.source ? ['member', ['module', node.source.value], name] : name,
        );
      }
      break;
    case 'ExportAllDeclaration':
      addExport(builder, node.exported ? keyName(node.exported) : '*', node, ['module', node.source.value]);
      break;
    case 'ExportDefaultDeclaration':
      visitDefaultExport(builder, node);
      break;
    case 'TSExportAssignment':
      addExport(builder, WHOLE_EXPORT, node, builder.visit(node.expression));
      break;
    default:
      return false;
  }
  return true;
}

/** Marks declarations that are exported by a separate statement, such as `export { a }` or `module.exports = { a }`. */
export function markExported({ declarations }: Builder): void {
  const names = new Set<Expression>();
  const objects = new Set<Expression>();
  for (const { kind, value } of declarations) {
    if (kind === 'export' && !isCompound(value)) (typeof value === 'string' ? names : objects).add(value);
  }
  if (names.size + objects.size === 0) return;
  for (const { kind, scope, value } of declarations) if (kind === 'field' && objects.has(scope)) names.add(value);
  for (const declaration of declarations) {
    const { scope, name, kind } = declaration;
    const isShared = scope === 0 ? names.has(name) : objects.has(scope) || names.has(declarations[scope]?.name ?? '');
    const isOpen = scope === 0 ? kind !== 'import' : kind === 'method' && !name.startsWith('#');
    if (isShared && isOpen) declaration.flags |= Flag.exported;
  }
}
