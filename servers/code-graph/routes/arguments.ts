import {
  type Expression,
  isCompound,
  isFunction,
  lastName,
  refer,
  type Reference,
  template,
  textOf,
} from '../facts/facts.ts';
import { FORMATS, formatted } from '../requests/urls.ts';
import { calleesOf } from '../resolve/references.ts';
import type { Entity } from '../resolve/unit.ts';
import { entitiesIn, type MaybeValue, type Resolver } from '../resolve/values.ts';
import { COMPUTED, HTTP_METHODS, type RouteCall } from './types.ts';

/** How many constants may be defined by one another. */
const MAX_CONSTANT_DEPTH = 6;

export function verbOf(name: string): string | undefined {
  const method = name.toUpperCase();
  return HTTP_METHODS.includes(method) ? method : undefined;
}

export function receiverOf({ target }: Pick<Reference, 'target'>): Expression {
  return isCompound(target) && target[0] === 'member' ? target[1] : null;
}

/** Whether a call's receiver has a name that only routers have. Clients are called `api` too. */
export function isOnRouter(reference: Reference): boolean {
  return /^(?:app|server|fastify)$|[rR]outer$/.test(lastName(receiverOf(reference)) ?? '');
}

export function positional(values: readonly Expression[] = []): Expression[] {
  return values.filter((value) => !isCompound(value) || value[0] !== 'keyword');
}

/** A keyword argument, or a property of an options object. */
export function option(values: readonly Expression[] | undefined, from: Entity, ...names: string[]): Expression {
  for (const value of values ?? []) {
    if (isCompound(value) && value[0] === 'keyword' && names.includes(value[2])) return value[1];
    const members = typeof value === 'number' ? from.unit.entities[value]!.members : undefined;
    if (!members) continue;
    const [property] = names.flatMap((name) => members.get(name) ?? []);
    if (property) return property.kind === 'method' ? from.unit.entities.indexOf(property) : property.value;
  }
  return null;
}

export function itemsOf(value: Expression | undefined): Expression[] {
  if (isCompound(value) && (value[0] === 'list' || value[0] === 'tuple')) return value.slice(1);
  return value === null || value === undefined ? [] : [value];
}

/** The items of a list that are string literals. */
export function textsIn(value: Expression | undefined): string[] {
  return itemsOf(value).flatMap((item) => textOf(item) ?? []);
}

/** The resolver takes a TypeScript enum for a type, and so does not look into it. */
function enumText(resolver: Resolver, value: Expression, from: Entity): string | undefined {
  if (!isCompound(value) || value[0] !== 'member' || from.unit.family !== 'javascript') return undefined;
  const found = resolver.evaluate(value[1], from, 'type');
  const [type] = entitiesIn(found);
  return type?.kind === 'type' ? textOf(option(itemsOf(type.value), type, value[2])) : undefined;
}

/** A string literal, a constant that holds one, or a string joined from those. */
export function constantText(
  call: Pick<RouteCall, 'resolver'>,
  value: Expression | undefined,
  from: Entity,
  depth = 0,
): string | undefined {
  const { resolver } = call;
  if (isCompound(value) && value[0] === 'template') {
    const parts = value.slice(1).map((part) => constantText(call, part, from, depth));
    return parts.includes(undefined) ? undefined : parts.join('');
  }
  if (value === undefined || (isCompound(value) && value[0] !== 'member')) return textOf(value);
  const found = resolver.evaluate(value, from, 'value');
  const [entity] = entitiesIn(found);
  if (!entity) return enumText(resolver, value, from);
  if (depth > MAX_CONSTANT_DEPTH) return undefined;
  // A parameter's value is only its default.
  return entity.kind === 'parameter'
    ? textOf(entity.value)
    : constantText(call, entity.value ?? undefined, entity, depth + 1);
}

/** A path that may be computed in part. A computed start, as in `base + '/users'`, is taken to be where the application is deployed. */
export function pathText(
  call: Pick<RouteCall, 'resolver'>,
  value: Expression | undefined,
  from: Entity,
): string | undefined {
  if (isCompound(value) && value[0] === 'call' && FORMATS.test(lastName(value[1]) ?? ''))
    return pathText(call, template(formatted(value[1], value.slice(2))), from);
  if (!isCompound(value) || value[0] !== 'template') return constantText(call, value, from);
  return value
    .slice(1)
    .map((part, at) => constantText(call, part, from) ?? (at === 0 ? '' : COMPUTED))
    .join('');
}

export function methodsIn(value: Expression): string[] {
  const methods: string[] = [];
  for (const item of itemsOf(value)) {
    const method = verbOf(textOf(item) ?? lastName(item)?.replace(/^Method_?/i, '') ?? '');
    if (method) methods.push(method);
  }
  return methods;
}

/** The node ids of a handler argument. Wrappers such as `View.as_view()` and `HandlerFunc(f)` are looked through. */
export function handlersOf(call: Pick<RouteCall, 'resolver' | 'from'>, value: Expression | undefined): number[] {
  const { resolver, from } = call;
  if (value === undefined) return [];
  if (isCompound(value) && value[0] === 'call') {
    const callee = value[1];
    if (isCompound(callee) && callee[0] === 'member' && callee[2] === 'as_view') return handlersOf(call, callee[1]);
    // What is not a wrapper, as in `listUsers(db)`, makes the handler.
    const values = value.slice(2);
    const inline = values.findLast((one) => typeof one === 'number' && isFunction(from.unit.entities[one]!));
    if (inline !== undefined) return handlersOf(call, inline);
    return values.map((one) => handlersOf(call, one)).find((found) => found.length > 0) ?? handlersOf(call, callee);
  }
  const handler = resolver.evaluate(value, from, 'callee');
  const held = resolver.dereference(handler);
  const served = held?.is === 'instance' ? resolver.member(held, 'ServeHTTP', 'callee', from) : undefined;
  return nodesOf(resolver, served?.is === 'named' ? served : handler, from);
}

/** The node ids that a call of this value would reach, with any arguments. */
export function nodesOf(resolver: Resolver, value: MaybeValue, from: Entity): number[] {
  const reference = refer('call', from.scope, from.line, null);
  return calleesOf(resolver, value, reference, from).map(({ entity }) => entity.node);
}
