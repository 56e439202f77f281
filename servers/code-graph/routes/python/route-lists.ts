// In Litestar, Starlette and aiohttp's tables, a route names no router. Routers list their routes.
import { verbOf } from '../arguments.ts';
import type { Declaring } from '../calls.ts';
import { guardsAt } from '../guards.ts';
import { handlersAt, methodsAt, pathAt, prefixAt } from '../paths.ts';
import { routerKey, routerOf } from '../routers.ts';
import { beside, declarationOf, oneOrMany, optionOf, positionalOf } from '../terms.ts';
import { joinRoute } from '../types.ts';
import { methodsOfClass } from './view-classes.ts';

const NAMES = /^(?:get|post|put|patch|delete|head|route|view|websocket|(?:WebSocket)?Route)$/;
const LISTS = /^(?:Router|Mount|Litestar|Starlette|FastAPI)$/;

function findHandler(call: Declaring, framework: string): void {
  const { resolver, reference, routing, name, from, values } = call;
  const controller = from.kind === 'method' ? from.parent! : undefined;
  const field = (key: string): ReturnType<typeof declarationOf> =>
    controller && declarationOf(resolver, { value: ['member', ['this'], key], from });
  const prefix = prefixAt(call, field('path'));
  const written = oneOrMany(resolver, positionalOf(values)[0] ?? optionOf(resolver, values, 'path'));
  const stated = methodsAt(resolver, optionOf(resolver, values, 'http_method', 'method') ?? positionalOf(values)[1]);
  const methods = name === 'websocket' ? ['WEBSOCKET'] : stated.length > 0 ? stated : [verbOf(name) ?? 'GET'];
  const shared = field('guards')?.entity;
  const guards = guardsAt(call, [
    optionOf(resolver, values, 'guards'),
    shared && { value: shared.value, from: shared },
  ]);
  const route = {
    framework,
    router: routerKey(controller ?? from),
    line: reference.line,
    handlers: [from.node],
    guards,
  };
  for (const path of written.length > 0 ? written.map((one) => pathAt(call, one)) : [''])
    for (const method of methods) routing.routes.push({ ...route, method, path: joinRoute(prefix, path) });
}

/** The key of what the call makes, which is how a list refers to it. */
function ownKey(call: Declaring): string {
  const { target, values } = call;
  return routerOf(call, beside(target, ['call', target.value, ...values.map(({ value }) => value)]))!.key;
}

/** `Route('/a', endpoint)`, `web.get('/a', handler)` and `web.route('GET', '/a', handler)`. */
function findEntry(call: Declaring, framework: string): void {
  const { resolver, reference, routing, name, values } = call;
  const listed = positionalOf(values);
  const stated = name === 'route' ? listed.shift() : optionOf(resolver, values, 'methods');
  const [path = optionOf(resolver, values, 'path'), view = optionOf(resolver, values, 'endpoint', 'handler')] = listed;
  if (!path || !view) return;
  const served = methodsOfClass(resolver, view);
  const verb = name === 'WebSocketRoute' ? 'WEBSOCKET' : verbOf(name);
  const named = verb ? [verb] : stated ? methodsAt(resolver, stated) : [...served.keys()];
  const route = { framework, router: ownKey(call), path: pathAt(call, path), line: reference.line };
  for (const method of named.length > 0 ? named : ['GET'])
    routing.routes.push({ ...route, method, handlers: served.get(method) ?? handlersAt(resolver, view) });
}

function mountListed(call: Declaring, framework: string): void {
  const { resolver, routing, name, values } = call;
  const listed = positionalOf(values);
  const takesPath = name === 'Mount' || (name === 'Router' && framework === 'litestar');
  const written = (takesPath ? listed.shift() : undefined) ?? optionOf(resolver, values, 'path');
  const guards = guardsAt(call, [optionOf(resolver, values, 'guards', 'middleware')]);
  for (const entry of oneOrMany(resolver, listed[0] ?? optionOf(resolver, values, 'route_handlers', 'routes', 'app'))) {
    const entity = declarationOf(resolver, entry)?.entity;
    const child = entity && entity.kind !== 'variable' ? routerKey(entity) : routerOf(call, entry)?.key;
    if (child) routing.mounts.push({ parent: ownKey(call), child, prefix: prefixAt(call, written), guards });
  }
}

/** Returns whether the call is one of these frameworks'. Bottle's decorators for its default application read like Litestar's. */
export function findListedRoutes(call: Declaring): boolean {
  const { resolver, reference, name, target, receiver, from } = call;
  if (!(NAMES.test(name) || LISTS.test(name)) || (receiver.value !== null && receiver.value !== 'web')) return false;
  const found = resolver.evaluate(target.value, target.from, 'callee');
  const origin = found?.is === 'external' ? (found.package ?? '') : '';
  const framework = /^(?:litestar|bottle|starlette|fastapi|aiohttp)/.exec(origin)?.[0];
  if (!framework) return false;
  if (LISTS.test(name)) mountListed(call, framework);
  else if (reference.kind !== 'decorator') findEntry(call, framework);
  else if (from.node) findHandler(call, framework);
  return true;
}
