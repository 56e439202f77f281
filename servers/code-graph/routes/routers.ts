import { type Expression, Flag, isCompound, isFunction, lastName } from '../facts/facts.ts';
import { isRouterType } from '../facts/route-calls.ts';
import { declaredParameters, expand } from '../resolve/calls.ts';
import { allBasesOf } from '../resolve/members.ts';
import { enclosingClass, enclosingNode, type Entity, holdsValue } from '../resolve/unit.ts';
import { receiverOf, verbOf } from './arguments.ts';
import { lineageOf } from './frameworks/lineage.ts';
import { guardsAt } from './guards.ts';
import { cutIf } from './limits.ts';
import { prefixAt } from './paths.ts';
import {
  beside,
  calleeOf,
  type Declared,
  declarationOf,
  operandsOf,
  optionOf,
  positionalOf,
  settle,
  tagOf,
  type Term,
} from './terms.ts';
import { type Guarded, joinRoute, type Mount, type RouteCall } from './types.ts';

const MAX_DEPTH = 48;
/** Methods that give their router back, or the middleware that serves it. */
const SAME_ROUTER = /^(?:use|all|route|routes|middleware|callback|basePath|prefix|register|openapi|withTypeProvider)$/;
/** What makes a router that serves nothing until it is mounted. */
const PART = /^(?:(?:API)?Router|Blueprint)$/;

export interface Router extends Pick<Guarded, 'guards'> {
  key: string;
  /** The prefix added by a call such as `route('/a')`. */
  prefix: string;
  /** The prefix that it was created with. */
  own?: string;
  /** The package that created the router, or that its class derives from, if known. */
  package?: string;
  /** True if the value is one of the repository's own types, and so not a framework's router. */
  isOwn?: boolean;
  /** Whether only the callers of a function know what it is. */
  isParameter?: boolean;
  isPart?: boolean;
  /** Whether a call was seen to make it. A package also has other values, such as a request's cookies. */
  isMade?: boolean;
  name: string;
}

const positions = new WeakMap<Entity, number>();

/** Which of its parent's functions without a name this is. Unlike its index, that survives edits elsewhere in the file. */
function inlinePosition(entity: Entity): number {
  if (!positions.has(entity)) {
    const counts = new Map<Entity | undefined, number>();
    for (const one of entity.unit.entities) {
      if (one.name || !isFunction(one)) continue;
      const position = counts.get(one.parent) ?? 0;
      positions.set(one, position);
      counts.set(one.parent, position + 1);
    }
  }
  return positions.get(entity)!;
}

export function routerKey(entity: Entity): string {
  if (entity.node) return `${entity.node} `;
  if (entity.name || !isFunction(entity)) return `${enclosingNode(entity).node} ${entity.name}`;
  return `${routerKey(entity.parent!)}#${inlinePosition(entity)}`;
}

/** A router in a function's first parameter is identified by the function, because a plugin is mounted as a whole. */
export function parameterKey(parameter: Entity): string {
  const position = declaredParameters(parameter.parent!).indexOf(parameter);
  return routerKey(parameter.parent!) + (position > 0 ? ` ${position}` : '');
}

/** Adds a mount that follows from how a router is declared. Every use of the router finds it again. */
function mountOnce({ routing }: RouteCall, mount: Mount): void {
  if (!routing.mounts.some(({ parent, child }) => parent === mount.parent && child === mount.child))
    routing.mounts.push(mount);
}

/** Notes that a router with routes serves them only once it is mounted. */
export function notePart({ routing: { gaps }, reference }: RouteCall, { isPart, key }: Router): void {
  if (isPart && !gaps.some(({ router }) => router === key))
    gaps.push({ kind: 'part', line: reference.line, router: key });
}

function originOf({ resolver }: RouteCall, { value, from }: Term): Pick<Router, 'package' | 'isOwn'> {
  const held = expand(resolver, resolver.evaluate(value, from, 'qualifier'));
  if (held?.is === 'external')
    return /^(?:any|unknown|Any|ReturnType|Awaited|Pick|Omit)$/.test(held.name) ? {} : { package: held.package ?? '' };
  const bases = held?.is === 'instance' ? allBasesOf(resolver, held.of) : [];
  const made = bases.find((base) => base?.is === 'external' && base.package);
  return { package: made?.is === 'external' ? made.package : undefined, isOwn: held !== undefined };
}

/** The first call of a chain such as `new Hono().get(…).post(…)`. */
function headOf(value: Expression): Expression {
  if (isCompound(value) && value[0] === 'unwrap') return headOf(value[1]);
  const receiver = isCompound(value) && value[0] === 'call' ? receiverOf({ target: value[1] }) : null;
  return isCompound(receiver) && receiver[0] === 'call' ? headOf(receiver) : value;
}

/** Whether a call makes the value of the declaration that it is written in. */
function isHeld({ value, from }: Term): boolean {
  return JSON.stringify(headOf(from.value)) === JSON.stringify(headOf(value));
}

function fieldKey(type: Entity, { name }: Entity): string {
  return `${routerKey(type)}${name}`;
}

/** Each class that inherits a field has a router of its own in it, with the routes that its bases add. */
function holderKey(call: RouteCall, { from: holder, bound }: Term): string {
  const { resolver } = call;
  resolver.project.dependOn(enclosingNode(holder));
  const declaring = holder.kind === 'field' && holder.parent!.kind !== 'object' ? enclosingClass(holder) : undefined;
  if (!declaring) return routerKey(holder);
  const owner = bound?.get(holder.parent!);
  const held = owner && resolver.dereference(resolver.evaluate(owner.value, owner.from, 'value'));
  const lineage = held?.is === 'instance' ? lineageOf(resolver, held.of) : [];
  const [type = declaring, ...bases] = lineage.slice(0, lineage.indexOf(declaring) + 1);
  for (const one of [type, ...bases]) resolver.project.dependOn(one);
  for (const base of bases)
    mountOnce(call, { parent: fieldKey(type, holder), child: fieldKey(base, holder), prefix: '' });
  return fieldKey(type, holder);
}

/** `NestedSimpleRouter(router, 'domains', lookup='domain')` of drf-nested-routers is below one of its parent's items. */
function nestedPrefix(call: RouteCall, values: Term[], depth: number): string {
  const [parent, prefix] = positionalOf(values);
  const lookup = prefixAt(call, optionOf(call.resolver, values, 'lookup')) || 'nested';
  return joinRoute(routerOf(call, parent, depth + 1)?.own ?? '', `${prefixAt(call, prefix)}/<${lookup}_pk>`);
}

/** A router that a package's function or a class makes. */
function madeRouter(call: RouteCall, term: Term, depth: number): Router {
  const { resolver } = call;
  const [{ value: target }, ...values] = operandsOf(term) as [Term, ...Term[]];
  const maker = lastName(target) ?? '';
  const key = isHeld(term) ? holderKey(call, term) : `${routerKey(term.from)}${JSON.stringify(term.value)}`;
  const [first] = positionalOf(values);
  const isPython = term.from.unit.family === 'python';
  // A package may add to an application and give it back, as in `websockify(new Koa())`.
  if (
    !isPython &&
    first &&
    tagOf(first) === 'call' &&
    isRouterType(lastName(operandsOf(first)[0]!.value)) &&
    values.length === 1 &&
    !originOf(call, term).isOwn
  )
    return { ...madeRouter(call, first, depth + 1), key };
  const written =
    isPython && /^namespace$/i.test(maker)
      ? (optionOf(resolver, values, 'path') ?? first)
      : optionOf(resolver, values, 'prefix', 'url_prefix');
  // Flask's extensions for REST are made on their parent: `Api(blueprint)` and `api.namespace('cats')`.
  const above = maker === 'Api' ? first : maker === 'namespace' ? beside(term, receiverOf({ target })) : null;
  const outer = isPython && above ? routerOf(call, above, depth + 1)?.key : undefined;
  if (outer) mountOnce(call, { parent: outer, child: key, prefix: '' });
  const guards = guardsAt(call, [optionOf(resolver, values, 'dependencies')]);
  const own = /^Nested\w*Router$/.test(maker) ? nestedPrefix(call, values, depth) : prefixAt(call, written);
  const isPart = PART.test(maker);
  return { key, prefix: '', own, guards, isPart, isMade: true, name: '', ...originOf(call, term) };
}

/** What a function of the repository returns. A variable that holds it is a router of its own, with those routes. */
function returnedRouter(call: RouteCall, term: Term, callee: Declared, depth: number): Router {
  const { entity } = callee;
  const inner = routerOf(call, beside(callee, entity.value), depth + 1, true);
  const router = inner?.key ? inner : { key: routerKey(entity), prefix: '', name: '' };
  const origin = router.package ? {} : originOf(call, term);
  const isShared = typeof entity.value !== 'number' && tagOf(beside(callee, entity.value)) !== 'call';
  if (!isHeld(term) || isFunction(term.from) || isShared) return { ...router, ...origin };
  const key = holderKey(call, term);
  if (!(term.from.flags & Flag.test) || entity.flags & Flag.test)
    mountOnce(call, { parent: key, child: router.key, prefix: '', replaces: true });
  return { ...router, ...origin, key, isParameter: false };
}

function calledRouter(call: RouteCall, term: Term, depth: number): Router | undefined {
  const [{ value: target }, first, ...others] = operandsOf(term) as [Term, ...Term[]];
  const callee = calleeOf(call.resolver, term);
  if (callee && !(callee.entity.flags & Flag.constructor)) return returnedRouter(call, term, callee, depth);
  const name = lastName(target) ?? '';
  const receiver = beside(term, receiverOf({ target }));
  // aiohttp's `web.get(…)` makes a row of a table.
  const isChained =
    receiver.value !== null &&
    !(receiver.value === 'web' && term.from.unit.family === 'python') &&
    (tagOf(receiver) === 'call' || verbOf(name) || SAME_ROUTER.test(name));
  if (!isChained) return madeRouter(call, term, depth);
  const outer = routerOf(call, receiver, depth + 1);
  const isObject = typeof first?.value === 'number' && term.from.unit.entities[first.value]!.kind === 'object';
  // Hono's `route` mounts its second argument, and gives the same router.
  const addsPrefix = name === 'basePath' || (name === 'route' && others.length === 0 && !isObject);
  return outer && addsPrefix ? { ...outer, prefix: joinRoute(outer.prefix, prefixAt(call, first)) } : outer;
}

function declaredRouter(call: RouteCall, { entity, bound }: Declared, depth: number, isInner: boolean): Router {
  const { value, kind, name } = entity;
  const held: Term = { value, from: entity, bound };
  const given = kind === 'method' || kind === 'class' ? undefined : bound?.get(entity);
  // A router that is made in the arguments of a call has no other name than the parameter's.
  const passed = given && (kind !== 'parameter' || tagOf(given) !== 'call') && routerOf(call, given, depth + 1);
  if (passed && passed.key) return passed;
  if (kind === 'parameter' && !(entity.flags & Flag.receiver)) {
    call.resolver.project.dependOn(entity.parent!);
    call.resolver.project.dependOn(enclosingNode(entity));
    return { key: parameterKey(entity), prefix: '', isParameter: true, name };
  }
  // A variable that only holds another's router, as in `const router = (module.exports = Router())`, shares its key.
  const inner = holdsValue(entity) || isFunction(entity) ? routerOf(call, held, depth + 1, isInner) : undefined;
  return inner?.key ? { ...inner, name } : { key: holderKey(call, held), prefix: '', name };
}

/** A member that no declaration stands for: a property of a parameter, or the `router` of a Python application. */
function memberRouter(call: RouteCall, term: Term, depth: number): Router {
  const name = lastName(term.value) ?? '';
  const owner = routerOf(call, beside(term, receiverOf({ target: term.value })), depth + 1);
  if (owner && name === 'router' && term.from.unit.family === 'python') return owner;
  return { key: owner?.isParameter ? `${owner.key}.${name}` : '', isParameter: owner?.isParameter, prefix: '', name };
}

/**
 * Follows a term to the declaration that holds the router, so that every file gets the same key for it. `isInner` is
 * for what a function returns to one caller, whose arguments must not give a prefix to all.
 */
export function routerOf(call: RouteCall, term: Term | undefined, depth = 0, isInner = false): Router | undefined {
  const { resolver, routing } = call;
  if (!term || (term.value === null && !term.entity) || cutIf(resolver, depth > MAX_DEPTH)) return undefined;
  const tag = term.entity ? undefined : tagOf(term);
  if (tag === 'unwrap' || tag === 'either')
    return operandsOf(term)
      .map((one) => routerOf(call, one, depth + 1, isInner))
      .find((one) => one?.key);
  if (tag === 'call') {
    const router = calledRouter(call, term, depth);
    if (router?.own && !isInner && !routing.prefixes.some(([key]) => key === router.key))
      routing.prefixes.push([router.key, router.own]);
    return router;
  }
  const meant = tag === 'item' || tag === 'this' ? settle(resolver, term) : term;
  if (meant.value !== term.value) return routerOf(call, meant, depth + 1);
  const declared =
    declarationOf(resolver, term) ??
    (tag === 'module' ? declarationOf(resolver, beside(term, ['member', term.value, 'default'])) : undefined);
  const type = tag === 'this' ? enclosingClass(term.from) : undefined;
  const router = declared
    ? declaredRouter(call, declared, depth, isInner)
    : type
      ? { key: routerKey(type), prefix: '', name: '' }
      : memberRouter(call, term, depth);
  if (router.package) return router;
  const origin = originOf(call, term);
  // An interface of the repository may describe a router that a caller passes.
  return { ...router, ...origin, isOwn: origin.isOwn ?? router.isOwn };
}
