// Flask, FastAPI and the frameworks that declare routes in their way: Starlette, Quart, Sanic, Bottle, aiohttp, Falcon, Ninja.
import { isCompound, lastName, textOf } from '../../facts/facts.ts';
import { receiverOf, verbOf } from '../arguments.ts';
import { type Declaring, readDeclaringCall } from '../calls.ts';
import { findListedRoutes } from './route-lists.ts';
import { methodsOfClass } from './view-classes.ts';
import { findViewSet } from './view-sets.ts';
import { guardsAt } from '../guards.ts';
import { handlersAt, methodsAt, pathAt, prefixAt, textAt } from '../paths.ts';
import { notePart, type Router, routerOf } from '../routers.ts';
import { beside, oneOrMany, optionOf, positionalOf, type Term } from '../terms.ts';
import { ANY_METHOD, COMPUTED, type RouteCall } from '../types.ts';

const FRAMEWORK = /^(?:flask|fastapi|starlette|quart|sanic|bottle|aiohttp|falcon|ninja|apiflask)/;
/** These take the router first, and these the prefix. */
const MOUNT = /^(?:include_router|register_blueprint|add_namespace|blueprint|add_routes|init_app)$/;
const MOUNT_AT = /^(?:mount|add_subapp|add_router)$/;
const MIDDLEWARE = /^(?:(?:add_)?middleware|before_(?:app_)?request)$/;
const ROUTE = /route$|rule$|^add_(?:\w+_)?resource$|^(?:add_)?view$|^api_operation$/;

interface Site extends Declaring {
  router: Router;
  /** The framework, if the router's package shows it. */
  made: string | undefined;
  guards: number[];
}

/** Ninja may name a router by its dotted path. */
function imported(term: Term): Term {
  const [, module, name] = /^([\w.]+)\.(\w+)$/.exec(textOf(term.value) ?? '') ?? [];
  return module && name ? beside(term, ['member', ['module', module], name]) : term;
}

function findMount(site: Site): void {
  const { resolver, routing, reference, name, values, router, guards } = site;
  const [first, second] = positionalOf(values);
  const [given, listed] = MOUNT_AT.test(name) ? [second, first] : [first, second];
  const written =
    optionOf(resolver, values, 'prefix', 'url_prefix', 'path') ?? (name === 'init_app' ? undefined : listed);
  const prefix = written?.value === null ? COMPUTED : prefixAt(site, written);
  const replaces = /blueprint$|namespace$/.test(name) && written !== undefined;
  const { line } = reference;
  const mounted = given ?? optionOf(resolver, values, 'router', 'blueprint', 'app');
  for (const one of oneOrMany(resolver, mounted)) {
    const key = routerOf(site, imported(one))?.key;
    // `api.init_app(blueprint)` mounts its receiver.
    const [parent, child] = name === 'init_app' ? [key, router.key] : [router.key, key];
    if (child && parent !== undefined) routing.mounts.push({ parent, child, prefix, replaces, guards, line });
  }
}

function findRoute(site: Site): void {
  const { resolver, routing, reference, name, from, values, router, made, guards } = site;
  const isDecorator = reference.kind === 'decorator';
  const verb = name.includes('websocket') ? 'WEBSOCKET' : verbOf(name.replace(/^add_/, ''));
  if (!verb && !ROUTE.test(name)) return;
  const listed = positionalOf(values);
  // aiohttp and Ninja take the method before the path.
  const takesMethod =
    name === 'api_operation' ||
    (!verb &&
      listed.length > 1 &&
      textAt(resolver, listed[1]!).startsWith('/') &&
      !name.endsWith('resource') &&
      made !== 'sanic');
  // Bottle takes it after the path.
  const after = made === 'bottle' && !verb ? listed.splice(1, 1)[0] : undefined;
  const stated = takesMethod ? listed.shift() : (after ?? optionOf(resolver, values, 'methods', 'method'));
  const isViewFirst = !isDecorator && (name.endsWith('resource') || (made === 'sanic' && name === 'add_route'));
  const view: Term | undefined = isDecorator
    ? { value: from.unit.entities.indexOf(from), from }
    : isViewFirst
      ? listed.shift()
      : (optionOf(resolver, values, name === 'add_url_rule' ? 'view_func' : 'endpoint', 'handler', 'callback') ??
        listed.slice(1).at(-1));
  // Flask-Admin's `add_view` takes no path, and a `route` without a view only makes a decorator.
  if ((name === 'add_view' || name === 'route') && !view) return;
  const served = verb || !view ? new Map<string, number[]>() : methodsOfClass(resolver, view);
  const handlers = isDecorator ? [from.node].filter(Boolean) : handlersAt(resolver, view);
  const named = verb ? [verb] : methodsAt(resolver, stated);
  const isOpen = named.length === 0 || (named[0] === ANY_METHOD && served.size > 0);
  const methods = !isOpen ? named : served.size > 0 ? [...served.keys()] : ['GET'];
  const framework = made ?? (name === 'route' || name === 'add_url_rule' || isViewFirst ? 'flask' : 'fastapi');
  const { line } = reference;
  const written = isViewFirst ? listed : [listed[0] ?? optionOf(resolver, values, 'path', 'rule', 'uri')];
  for (const term of written.flatMap((one) => oneOrMany(resolver, one))) {
    const path = pathAt(site, term);
    // An empty path stands for the router's prefix.
    if (!made && !/^(?:…?\/|$)/.test(path)) continue;
    const route = { framework, router: router.key, path, line, guards };
    for (const method of methods) routing.routes.push({ ...route, method, handlers: served.get(method) ?? handlers });
    notePart(site, router);
  }
}

function frameworkOf(router: Router): string | undefined {
  return FRAMEWORK.exec(router.package ?? '')?.[0];
}

function read(call: Declaring): void {
  const { resolver, reference, name, from, routing, values } = call;
  if (name === 'register' && reference.kind === 'call') return findViewSet(call);
  if (findListedRoutes(call)) return;
  const isDecorator = reference.kind === 'decorator';
  const isMount = MOUNT.test(name) || MOUNT_AT.test(name);
  const router = isDecorator || isMount || /^add_|^route$/.test(name) ? routerOf(call, call.receiver) : undefined;
  const made = router && frameworkOf(router);
  if (!router || (router.package !== undefined && !router.isOwn && !made)) return;
  if (name === 'route' && !isDecorator && made !== 'bottle') return;
  if (MIDDLEWARE.test(name)) {
    const nodes = isDecorator ? [from.node].filter(Boolean) : guardsAt(call, positionalOf(values).slice(0, 1));
    if (nodes.length > 0) routing.guards.push({ router: name === 'before_app_request' ? 'flask' : router.key, nodes });
    return;
  }
  const guards = [...(router.guards ?? []), ...guardsAt(call, [optionOf(resolver, values, 'dependencies')])];
  (isMount ? findMount : findRoute)({ ...call, router, made, guards });
}

/** A decorator that is given a router's method, as in `@guarded_route(router.get, '/a')`, stands for that method's own. */
function unwrapped(call: RouteCall): RouteCall {
  const { reference } = call;
  const [target = null, ...values] = reference.arguments!;
  const isWrapper = reference.kind === 'decorator' && isCompound(target) && verbOf(lastName(target) ?? '');
  return isWrapper ? { ...call, reference: { ...reference, target, arguments: values } } : call;
}

/** Most calls whose arguments are kept, such as those of `get`, only request a route. aiohttp's `web.get` declares one. */
const MAY_DECLARE = /route|register|^add_|blueprint|^mount$|^init_app$|^(?:Lite)?star(?:lette)?$|^FastAPI$/i;

export function findPythonRoutes(call: RouteCall): void {
  const { reference, name } = call;
  if (reference.kind !== 'decorator' && !MAY_DECLARE.test(name) && receiverOf(reference) !== 'web') return;
  readDeclaringCall(unwrapped(call), { read, isRouter: (router) => frameworkOf(router) !== undefined });
}
