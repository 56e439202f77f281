// Express, Koa, Fastify, Hono, hapi, Elysia and the routers that follow their example.
import { isCompound, isFunction, lastName } from '../../facts/facts.ts';
import { COMPUTED_NAME, wrapsPlugin } from '../../facts/route-calls.ts';
import { declaredParameters } from '../../resolve/calls.ts';
import type { Entity } from '../../resolve/unit.ts';
import { receiverOf, verbOf } from '../arguments.ts';
import { type Declaring, readDeclaringCall } from '../calls.ts';
import { autoloaded, requiredBy } from './autoload.ts';
import { findNestRoutes } from './nest.ts';
import { guardsAt } from '../guards.ts';
import { cutIf } from '../limits.ts';
import { handlersAt, methodsAt, pathAt, prefixAt, textAt } from '../paths.ts';
import { notePart, type Router, routerOf } from '../routers.ts';
import { oneOrMany, operandsOf, optionOf, positionalOf, settle, tagOf, type Term } from '../terms.ts';
import { ANY_METHOD, COMPUTED, joinRoute, type RouteCall } from '../types.ts';

const PACKAGES: [framework: string, packages: RegExp][] = [
  ['express', /^(?:express|router$|restify$|polka$|@tinyhttp\/app|(?:hyper|ultimate)-express$|itty-router$)/],
  ['fastify', /^@?fastify/],
  ['hono', /^(?:hono(?:\/|$)|@hono\/zod-openapi)/],
  ['koa', /^(?:koa$|@koa\/router|koa-(?:\w+-)?router)/],
  ['hapi', /^(?:@hapi\/)?hapi$/],
  ['elysia', /^elysia$/],
];
const USUAL_NAME = /^(?:app|server|api|fastify|instance|\w*[rR]outer)$/;
const CLIENT_NAME = /^(?:api|instance)$/;
const DECLARES =
  /^(?:get|post|put|patch|del(?:ete)?|head|options|all|ws|on|use|route|register|addHook|openapi|group|guard|prefix|)$/;
/** The options of a route that name what runs before its handler. */
const HOOKS = ['onRequest', 'preParsing', 'preValidation', 'preHandler', 'beforeHandle', 'middleware'];
const MAX_PLUGIN_WRAPPERS = 3;
const PATH = /^(?:[/*:{(…]|$)/;

interface Site extends Declaring {
  router: Router;
  framework: string;
  /** Nothing but its use shows that the receiver is a router, so it must be passed one. */
  ifMounted: boolean;
}

function packageFramework({ package: made = '' }: Router): string | undefined {
  return PACKAGES.find(([, packages]) => packages.test(made))?.[0];
}

/** The framework of a router. Untyped JavaScript gives no package, so the variable's name decides. */
function frameworkOf(router: Router): string | undefined {
  const { package: made, isOwn, name } = router;
  if (made !== undefined) return packageFramework(router);
  if (isOwn || !USUAL_NAME.test(name)) return undefined;
  return name === 'fastify' || name === 'instance' ? 'fastify' : 'express';
}

/** The name of the call whose inline function has the receiver as its first parameter, as in `register((x) => …)`. */
function pluginCall({ receiver: { value, from } }: Declaring): string | undefined {
  const entity = typeof value === 'number' ? from.unit.entities[value]! : undefined;
  const owner = entity?.parent?.parameters?.[0] === entity ? entity?.parent?.owner : null;
  return isCompound(owner) && owner[0] === 'argument' ? lastName(owner[1]) : undefined;
}

function addRoutes(site: Site, methods: string[], paths: string[], handler: Term | undefined, hooks: Term[]): void {
  const { resolver, reference, routing, router, framework, ifMounted } = site;
  const handlers = handlersAt(resolver, handler);
  // `api.post('/users', body)` is a client's request, and `app.cache.get(key, 1)` names no path.
  const isDoubtful = ifMounted || CLIENT_NAME.test(router.name) || paths.some((path) => path.startsWith(COMPUTED));
  const isRequest = CLIENT_NAME.test(router.name) && paths.some((path) => path.includes(COMPUTED));
  if (router.package === undefined && (isRequest || (isDoubtful && handlers.length === 0))) return;
  const named = [...hooks, ...HOOKS.map((hook) => optionOf(resolver, hooks, hook))];
  const guards = guardsAt(site, named).filter((node) => !handlers.includes(node));
  const { line } = reference;
  notePart(site, router);
  const route = { framework, router: router.key, line, handlers, guards, ifMounted: ifMounted || undefined };
  for (const method of methods)
    for (const path of paths) routing.routes.push({ ...route, method, path: joinRoute(router.prefix, path) });
}

function pathsOf(site: Site, term: Term | undefined): string[] {
  return oneOrMany(site.resolver, term).map((item) => pathAt(site, item));
}

/** `get(path, …guards, handler)`, or `route(path).get(…guards, handler)`. */
function findVerb(site: Site, methods: string[], values: Term[]): void {
  const { resolver, router, framework, receiver } = site;
  const isText = (term: Term | undefined): boolean => term !== undefined && textAt(resolver, term) !== COMPUTED;
  const hasPath = !(tagOf(receiver) === 'call' || router.prefix) || values.length > 1 || isText(values[0]);
  const isOnRoute = router.prefix !== '' && (framework === 'express' || !hasPath) && !isText(values[0]);
  if (isOnRoute) return addRoutes(site, methods, [''], values.at(-1), values);
  // Koa takes a route's name before its path.
  const [path, ...rest] = framework === 'koa' && isText(values[1]) ? values.slice(1) : values;
  // `app.get('port')` reads a setting.
  if (rest.length === 0) return;
  // `context.cookies.get(name, options)` is of the framework's package too.
  const isSure =
    router.isMade === true ||
    USUAL_NAME.test(router.name) ||
    (router.isParameter === true && tagOf(receiver) !== 'member');
  // restify also takes the path among options.
  const paths = pathsOf(site, optionOf(resolver, [path!], 'path') ?? path).filter(
    (one) => one.startsWith('/') || (isSure && (PATH.test(one) || (router.package && framework !== 'express'))),
  );
  const handler = optionOf(resolver, rest, 'handler') ?? (framework === 'elysia' ? rest[0] : rest.at(-1));
  addRoutes(site, methods, paths, handler, rest);
}

/** A route that is an object, as Fastify's and hapi's `route` and Hono's `openapi` take. */
function findDescribed(site: Site, written: Term, given?: Term): void {
  const { resolver } = site;
  const settled = settle(resolver, written);
  const description = tagOf(settled) === 'call' ? operandsOf(settled).slice(1, 2) : [settled];
  const path = optionOf(resolver, description, 'url', 'path');
  const method = optionOf(resolver, description, 'method');
  const options = [...description, optionOf(resolver, description, 'options', 'config') ?? []].flat();
  const handler = given ?? optionOf(resolver, options, 'handler');
  if (path && method) addRoutes(site, methodsAt(resolver, method), pathsOf(site, path), handler, description);
  else if (given && site.router.package) addRoutes(site, [ANY_METHOD], [COMPUTED], handler, []);
}

function mount(site: Site, child: string | undefined, prefix: string): void {
  const { router, routing, reference, ifMounted } = site;
  const { line } = reference;
  if (child)
    routing.mounts.push({ parent: router.key, child, prefix: joinRoute(router.prefix, prefix), line, ifMounted });
}

/** A plugin is a function, which may be wrapped as in `fp(plugin)`. That of hapi is the `register` of an object. */
function pluginKey(site: Site, written: Term | undefined, depth = 0): string | undefined {
  if (!written || cutIf(site.resolver, depth > MAX_PLUGIN_WRAPPERS)) return undefined;
  const term = settle(site.resolver, written);
  const inner =
    tagOf(term) === 'call' && wrapsPlugin(lastName(operandsOf(term)[0]!.value))
      ? operandsOf(term)[1]
      : optionOf(site.resolver, [term], 'plugin', 'register');
  return pluginKey(site, inner, depth + 1) ?? routerOf(site, written)?.key;
}

function findRegistered(site: Site): void {
  const { resolver, values } = site;
  for (const plugin of oneOrMany(resolver, values[0])) {
    const options = [...values.slice(1), plugin];
    const nested = optionOf(resolver, options, 'routes', 'options');
    const prefix = prefixAt(site, optionOf(resolver, [...values.slice(1), nested ?? []].flat(), 'prefix'));
    const loaded = autoloaded(site, plugin, options);
    for (const [child, folder] of loaded) mount(site, pluginKey(site, child), joinRoute(prefix, folder));
    if (loaded.length === 0) mount(site, pluginKey(site, plugin), prefix);
  }
}

function isCallable(entity: Entity | undefined): boolean {
  return entity !== undefined && (isFunction(entity) || entity.kind === 'class' || entity.kind === 'object');
}

/** Whether the first of several arguments of `use` is its path, rather than middleware. */
function isMountPath(site: Site, [first, ...others]: Term[]): boolean {
  const [item] = others.length > 0 ? oneOrMany(site.resolver, first) : [];
  if (!item) return false;
  if (textAt(site.resolver, item) !== COMPUTED) return true;
  const settled = settle(site.resolver, item);
  if (tagOf(settled) === 'template') return true;
  const name = (one: Term): string => lastName(one.value) ?? one.entity?.name ?? '';
  const names = [item, settled, ...operandsOf(settled)].map((one) => `${name(one)} ${textAt(site.resolver, one)}`);
  return !isCallable(settled.entity) && /path|prefix|ur[li]\b|base|root|mount|route\b|endpoint/i.test(names.join(' '));
}

/** Whether a function takes a request and a response, but no `next` to pass the request on with. */
function answersAlways({ resolver }: Site, term: Term | undefined): boolean {
  const entity = term && settle(resolver, term).entity;
  const parameters = entity && isFunction(entity) ? declaredParameters(entity) : [];
  return parameters.length === 2 && /^_?res(?:ponse)?$/.test(parameters[1]!.name);
}

/** `use` takes routers, middleware and handlers alike. */
function findUsed(site: Site, values: Term[], above = ''): void {
  const { resolver, routing, router, reference } = site;
  const hasPath = isMountPath(site, values);
  const paths = hasPath
    ? oneOrMany(resolver, values[0]).map((item) => joinRoute(above, prefixAt(site, item)))
    : [above];
  const used = values.slice(hasPath ? 1 : 0).flatMap((one) => requiredBy(resolver, one) ?? oneOrMany(resolver, one));
  if (hasPath && answersAlways(site, used.at(-1))) addRoutes(site, [ANY_METHOD], paths, used.pop(), used);
  for (const value of used) {
    const child = routerOf(site, value);
    const [, ...inner] = tagOf(value) === 'call' ? operandsOf(value) : [];
    if (child?.package === 'koa-mount') {
      for (const path of paths) findUsed(site, inner, path);
      continue;
    }
    const isRouter = (one: Router | undefined): boolean => one !== undefined && packageFramework(one) !== undefined;
    const settled = settle(resolver, value).entity;
    const servesRoutes =
      (isRouter(child) && !(settled && isFunction(settled)) && (child!.isPart ?? false)) ||
      (child?.isParameter === true && inner.length > 0) ||
      inner.some((one) => routerOf(site, one)?.isPart);
    const nodes = servesRoutes || site.isWrapped ? [] : guardsAt(site, [value]);
    for (const path of paths) {
      mount(site, child?.key, path);
      const where = { router: router.key, path: joinRoute(router.prefix, path), fromLine: reference.line };
      if (nodes.length > 0) routing.guards.push({ ...where, nodes });
    }
  }
}

function findAt(site: Site): void {
  const { resolver, routing, name, router, framework } = site;
  const values = positionalOf(site.values);
  const [first, second] = values as [Term, Term?];
  switch (name) {
    case 'addHook':
      return void routing.guards.push({ router: router.key, nodes: guardsAt(site, values.slice(1)) });
    case 'prefix':
      if (framework === 'koa') routing.prefixes.push([router.key, prefixAt(site, first)]);
      return;
    case 'use':
      return findUsed(site, values);
    case 'register':
      return findRegistered(site);
    case 'group':
    case 'guard':
      return mount(site, routerOf(site, values.at(-1))?.key, name === 'group' ? prefixAt(site, first) : '');
    case 'openapi':
      return findDescribed(site, first, second);
    case 'route':
      if (values.length === 2) return mount(site, routerOf(site, second)?.key, prefixAt(site, first));
      if (values.length > 2) return findVerb(site, methodsAt(resolver, first), values.slice(1));
      return oneOrMany(resolver, first).forEach((one) => findDescribed(site, one));
    case 'on':
      return values.length > 2 ? findVerb(site, methodsAt(resolver, first), values.slice(1)) : undefined;
    case '': {
      const method = optionOf(resolver, site.values, COMPUTED_NAME);
      return method && findVerb(site, methodsAt(resolver, method), values);
    }
    default: {
      const method = { all: ANY_METHOD, del: 'DELETE', ws: 'WEBSOCKET' }[name] ?? verbOf(name)!;
      return findVerb(site, [method], values);
    }
  }
}

function read(call: Declaring): void {
  if (!DECLARES.test(call.name) || call.values.length === 0) return;
  const router = routerOf(call, call.receiver);
  if (!router) return;
  const plugin = router.isOwn ? undefined : pluginCall(call);
  const isFastify = plugin === 'register' || wrapsPlugin(plugin);
  // A NestJS application passes only `use` on to Express. Its `get` looks up a provider.
  const isNest = call.name === 'use' && router.package?.startsWith('@nestjs/');
  const framework = isFastify ? 'fastify' : plugin === 'group' ? 'elysia' : isNest ? 'express' : frameworkOf(router);
  const ifMounted = !framework;
  if (ifMounted && !(router.isParameter && router.package === undefined)) return;
  const known = isFastify ? { ...router, name: 'fastify' } : router;
  findAt({ ...call, router: known, framework: framework ?? 'express', ifMounted });
}

export function findJavaScriptRoutes(call: RouteCall): void {
  const { name, reference } = call;
  const receiver = receiverOf(reference);
  // Most calls of `get` are on maps.
  const isLookUp =
    name === 'get' && reference.arguments!.length === 1 && !(isCompound(receiver) && receiver[0] === 'call');
  if (findNestRoutes(call) || isLookUp) return;
  readDeclaringCall(call, { read, isRouter: (router) => frameworkOf(router) !== undefined });
}
