// What the facts of a JavaScript file keep so that its routes can be read.
import type { ArrayExpression, CallExpression, NewExpression, Node, ObjectExpression } from 'oxc-parser';
import { type Expression, isCompound, lastName, textOf } from '../facts/facts.ts';
import { COMPUTED_NAME, isRouterType, mayPassRouter } from '../facts/route-calls.ts';
import { type Builder, keyName, literalText } from './builder.ts';

const VERB = /^(?:get|post|put|patch|del(?:ete)?|head|options|all|ws)$/;
/** With a path and what serves it, these give their router back. */
const ADDS_ROUTES = /^(?:use|route|on|openapi|group|guard|register)$/;
const ROW_NAME = /(?:Controller|[rR]oute[rs]?)$/;

function hasKey({ properties }: ObjectExpression, keys: RegExp): boolean {
  return properties.some((one) => one.type === 'Property' && keys.test(keyName(one.key, one.computed)));
}

export function describesRoute(node: ObjectExpression): boolean {
  return hasKey(node, /^(?:method|schema|preHandler|onRequest)$/);
}

function isRow(node: Node | null): boolean {
  switch (node?.type) {
    case 'ObjectExpression':
      return hasKey(node, /^(?:module|route[rs]?|handler|controller|method|prefix)$/);
    case 'ArrayExpression':
      return node.elements.some((cell) => literalText(cell)?.startsWith('/'));
    case 'NewExpression':
    case 'CallExpression':
      return isRow(node.callee) || /^(?:route|index|layout)$/.test(keyName(node.callee));
    case 'MemberExpression':
      return isRow(node.property);
    default:
      return node?.type === 'Identifier' && ROW_NAME.test(node.name);
  }
}

/** Whether an array lists routes, routers or controllers. */
export function isRouteTable({ elements }: ArrayExpression): boolean {
  return elements.some(isRow);
}

/** Whether an object has paths for its keys. */
export function isPathTable(node: Node | null): boolean {
  return node?.type === 'ObjectExpression' && hasKey(node, /^\//);
}

/** Whether a value may be a router, going by what its file has shown so far. */
export function isRouterValue(builder: Builder, value: Expression): boolean {
  if (typeof value === 'string') return builder.routers.has(value) || mayPassRouter(value);
  if (!isCompound(value)) return false;
  if (value[0] === 'member') return mayPassRouter(value[2]);
  if (value[0] !== 'call') return false;
  const [, callee] = value;
  const isChained = isCompound(callee) && callee[0] === 'member' && isCompound(callee[1]) && callee[1][0] === 'call';
  return isRouterType(lastName(callee)) || (isChained && isRouterValue(builder, callee[1]));
}

function addsRoutes(name: string): boolean {
  return VERB.test(name) || ADDS_ROUTES.test(name);
}

/** In `new Hono().get(…).post`, leaves out `get(…)`. A chain may be longer than an expression can be deep. */
export function withoutRoutes(callee: Expression): Expression {
  if (!isCompound(callee) || callee[0] !== 'member') return callee;
  const [, receiver, name] = callee;
  if (!isCompound(receiver) || receiver[0] !== 'call' || !addsRoutes(name)) return callee;
  const [, inner] = receiver;
  if (!isCompound(inner) || inner[0] !== 'member' || !addsRoutes(inner[2])) return callee;
  const isOnChain = isCompound(inner[1]) && inner[1][0] === 'call';
  return isOnChain && (receiver.length > 3 || inner[2] === 'use') ? ['member', inner[1], name] : callee;
}

/** A regular expression is shown as its pattern, as Django's are. */
function withPatterns(node: Node | null, value: Expression): Expression {
  if (node?.type === 'ArrayExpression' && isCompound(value))
    return ['list', ...value.slice(1).map((item, at) => withPatterns(node.elements[at]!, item))];
  if (node?.type !== 'Literal' || !('regex' in node) || !node.regex) return value;
  const pattern = node.regex.pattern.replaceAll('\\/', '/').replace(/^\^|\$$/g, '');
  return ['text', /^\(*\//.test(pattern) ? pattern : `/${pattern}`];
}

/** The arguments of a call that declares a route or passes a router, whatever its name. */
export function routeArguments(
  builder: Builder,
  node: CallExpression | NewExpression,
  callee: Expression,
  values: Expression[],
): Expression[] | undefined {
  const [first] = node.arguments;
  if (!first) return undefined;
  if (isCompound(callee) && callee[0] === 'element' && node.callee.type === 'MemberExpression' && values.length > 1) {
    // Visiting the name again must not repeat its references.
    const count = builder.references.length;
    const method = builder.visit(node.callee.property);
    builder.references.length = count;
    return [...values, ['keyword', method, COMPUTED_NAME]];
  }
  if (isCompound(callee) && callee[0] === 'member') {
    const [, receiver, name] = callee;
    if (addsRoutes(name)) {
      if (typeof receiver === 'string' && values.length > 1 && textOf(values[0])?.startsWith('/'))
        builder.routers.add(receiver);
      if (name !== 'on' || values.length > 2) return [withPatterns(first, values[0]!), ...values.slice(1)];
    }
    if (receiver === 'Object' && (name === 'entries' || name === 'values'))
      return typeof values[0] === 'string' && (/route/i.test(values[0]) || builder.routers.has(values[0]))
        ? values
        : undefined;
    if (name === 'prefix') return values;
  }
  if (callee === 'require') return values;
  // The entries of React Router's list of routes.
  if (typeof callee === 'string' && /^(?:index|layout|prefix)$/.test(callee) && textOf(values[0])) return values;
  if (lastName(callee) === 'join' && /dirname/i.test(lastName(values[0]!) ?? '')) return values;
  const passes = node.arguments.some((argument, at) =>
    argument.type === 'ObjectExpression'
      ? hasKey(argument, /^(?:app|router)$/)
      : argument.type === 'ArrayExpression'
        ? isRouteTable(argument)
        : isRouterValue(builder, values[at]!),
  );
  return passes ? values : undefined;
}
