import { type BinaryExpression, type CallExpression, type NewExpression, type Node, visitorKeys } from 'oxc-parser';
import {
  type Expression,
  firstItems,
  Flag,
  isCompound,
  lastName,
  MAX_LIST_ITEMS,
  MAX_LIST_TEXTS,
  textOf,
} from '../facts/facts.ts';
import { isRouterType, keepsArguments, MAX_TABLE_ROWS, namesOperation } from '../facts/route-calls.ts';
import { type Builder, isFunctionLiteral, keyName, literalText, type Visit } from './builder.ts';
import { referToValue, visitClass, visitObject } from './classes.ts';
import { visitFunction } from './functions.ts';
import { addImport, visitAssignment } from './modules.ts';
import { isRouterValue, isRouteTable, routeArguments, withoutRoutes } from './routers.ts';
import { visitStatement } from './statements.ts';
import { MAX_TEXT, passesUrl, visitBinary, visitTemplate } from './strings.ts';
import { visitType, withTypeArguments } from './types.ts';

/** `it`, `test`, `it.only` or `test.each(…)`. */
function isTestCall(callee: Expression): boolean {
  if (!isCompound(callee)) return callee === 'it' || callee === 'test';
  if (callee[0] === 'member') return callee[2] !== 'describe' && isTestCall(callee[1]);
  return callee[0] === 'call' && isTestCall(callee[1]);
}

function importModule(builder: Builder, node: Node, specifier: string): Expression {
  addImport(builder, '', node, ['module', specifier]);
  return ['module', specifier];
}

function visitCall(builder: Builder, node: CallExpression | NewExpression): Expression {
  const callee = withoutRoutes(builder.visit(node.callee));
  const title = literalText(node.arguments[0]);
  if (callee === 'require' && title !== undefined) return importModule(builder, node, title);
  const applied = withTypeArguments(builder, callee, node.typeArguments);
  const values = node.arguments.map((argument, position) => {
    if (title && isFunctionLiteral(argument) && isTestCall(callee)) {
      const test = builder.add(
        'function',
        title.slice(0, MAX_TEXT),
        node,
        Flag.test | Flag.titled,
        builder.add('block', '', node),
      );
      return visitFunction(builder, argument, test);
    }
    const isShaped = isFunctionLiteral(argument) || argument.type === 'ObjectExpression';
    const value = builder.visit(argument, isShaped ? ['argument', applied, position] : null);
    referToValue(builder, argument, value);
    return value;
  });
  const name = lastName(callee);
  const kept =
    routeArguments(builder, node, callee, values) ??
    (keepsArguments(name) || (typeof callee === 'string' && namesOperation(name)) || passesUrl(node, values)
      ? values
      : undefined);
  if (node.callee.type !== 'Super' && typeof callee !== 'number') {
    builder.refer(node.type === 'NewExpression' ? 'new' : 'call', callee, node.callee.end - 1, kept);
  }
  if (applied === null) return null;
  if (name === 'bind' && isCompound(callee) && callee[0] === 'member') return callee[1];
  if ((name === 'freeze' || name === 'assign') && isCompound(callee) && callee[1] === 'Object')
    return values[0] ?? null;
  return ['call', applied, ...(kept ?? [])];
}

function visitChildren(builder: Builder, node: Node): void {
  for (const key of visitorKeys[node.type] ?? []) {
    const inner = (node as unknown as Record<string, Node | (Node | null)[] | null>)[key];
    if (Array.isArray(inner)) for (const item of inner) builder.visit(item);
    else if (inner) builder.visit(inner);
  }
}

function either(a: Expression, b: Expression): Expression {
  return a === null || b === null ? (a ?? b) : ['either', a, b];
}

function componentOf(name: Node): Expression {
  if (name.type === 'JSXMemberExpression') return ['member', componentOf(name.object), name.property.name];
  return name.type === 'JSXIdentifier' ? name.name : null;
}

export const visit: Visit = (builder, node, expected = null) => {
  if (!node) return null;
  switch (node.type) {
    case 'Identifier':
      return node.name === 'undefined' ? null : node.name;
    case 'Literal':
      return typeof node.value === 'string' ? ['text', node.value.length > MAX_TEXT ? '' : node.value] : null;
    case 'TemplateLiteral':
      return visitTemplate(builder, node);
    case 'BinaryExpression':
      return visitBinary(builder, node as BinaryExpression);
    case 'MemberExpression': {
      const object = builder.visit(node.object);
      if (node.computed) builder.visit(node.property);
      const name = keyName(node.property, node.computed);
      if (name) return ['member', object, name];
      return object === null ? null : ['element', object];
    }
    case 'CallExpression':
    case 'NewExpression':
      return visitCall(builder, node);
    case 'ThisExpression':
      return builder.self;
    case 'Super':
      return ['super'];
    case 'ArrowFunctionExpression':
    case 'FunctionExpression': {
      const name = node.id?.name ?? '';
      const scope = name ? builder.add('block', '', node) : builder.scope;
      const index = builder.add('function', name, node, 0, scope);
      builder.at(index).owner = expected;
      return visitFunction(builder, node, index);
    }
    case 'ClassExpression':
      return visitClass(builder, node, node.id?.name ?? '', node, 0, builder.add('block', '', node));
    case 'ObjectExpression':
      return visitObject(builder, node, expected);
    case 'ArrayExpression': {
      const items = node.elements.map((item) => {
        const value = builder.visit(item);
        if (item) referToValue(builder, item, value);
        return value;
      });
      if (items.length <= MAX_LIST_ITEMS) return ['list', ...items];
      const isTexts = items.every((item) => textOf(item) !== undefined);
      const most = isTexts ? MAX_LIST_TEXTS : isRouteTable(node) ? MAX_TABLE_ROWS : MAX_LIST_ITEMS;
      return ['list', ...firstItems(items, most, (item) => item)];
    }
    case 'SpreadElement': {
      const spread = builder.visit(node.argument);
      return spread === null ? null : ['element', spread];
    }
    case 'AssignmentExpression':
      return visitAssignment(builder, node);
    case 'ChainExpression':
    case 'TSNonNullExpression':
    case 'ExpressionStatement':
      return builder.visit(node.expression, expected);
    case 'TSInstantiationExpression':
      return withTypeArguments(builder, builder.visit(node.expression), node.typeArguments);
    case 'TSSatisfiesExpression':
      return builder.visit(node.expression, builder.visit(node.typeAnnotation));
    case 'TSAsExpression':
    case 'TSTypeAssertion': {
      const type = builder.visit(node.typeAnnotation);
      const value = builder.visit(node.expression, type);
      // A type does not say which router it is.
      return type === null || (isRouterType(lastName(type)) && isRouterValue(builder, value))
        ? value
        : ['instance', type];
    }
    case 'AwaitExpression':
      return ['unwrap', builder.visit(node.argument)];
    case 'ConditionalExpression':
      builder.visit(node.test);
      return either(builder.visit(node.consequent, expected), builder.visit(node.alternate, expected));
    case 'LogicalExpression': {
      const left = builder.visit(node.left);
      return either(node.operator === '&&' ? null : left, builder.visit(node.right, expected));
    }
    case 'SequenceExpression':
      return node.expressions.map((part) => builder.visit(part)).at(-1) ?? null;
    case 'ImportExpression': {
      const specifier = literalText(node.source);
      if (specifier !== undefined) return importModule(builder, node, specifier);
      break;
    }
    case 'TaggedTemplateExpression': {
      const tag = builder.visit(node.tag);
      builder.refer('call', tag, node.tag.end - 1);
      builder.visit(node.quasi);
      return ['call', tag];
    }
    case 'JSXOpeningElement': {
      const component = componentOf(node.name);
      if (typeof component !== 'string' || !/^[a-z]/.test(component)) builder.refer('call', component, node.start);
      break;
    }
    case 'JSXExpressionContainer':
      referToValue(builder, node.expression, builder.visit(node.expression));
      return null;
    default: {
      const type = visitType(builder, node);
      if (type !== undefined) return type;
      if (visitStatement(builder, node)) return null;
    }
  }
  visitChildren(builder, node);
  return null;
};
