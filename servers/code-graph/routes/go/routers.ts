// The methods of Go's routers. They differ in their names, not in their shape.
import { lastName } from '../../facts/facts.ts';
import { joinRoute } from '../types.ts';
import { type Declared, methodsOf, plainRouter, type Recorder, ROUTER_PACKAGE, type Site } from './routing.ts';
import {
  guardsIn,
  handlersIn,
  isPassedIn,
  joined,
  PATH,
  MAX_WRAPPERS,
  mayHandle,
  resolved,
  type Router,
  type Value,
} from './values.ts';

const VERB = /^(?:get|post|put|patch|delete|head|options|connect|trace|any|all)$/i;
/** These may take the method before the path. */
const HANDLE = /^(?:(?:Handler?|Method)(?:Func)?|HandlePath|Add|Match|Map)$/;
/** These give a router below a path, and may take its middleware and a function that fills it. */
const GROUP = /^(?:(?:New|With)?Group|Route|Party(?:Func)?|With|Subrouter)$/;
const SETS_PATH = /^(?:Path|PathPrefix|Combo)$/;
const KEEPS_ROUTER =
  /^(?:NewRoute|Name|Host|Headers\w*|Queries|Schemes|StrictSlash|SkipClean|UseEncodedPath|MatcherFunc|Bind\w*|Unbind)$/;

/** A call of a router's method. */
export interface RouterCall {
  recorder: Recorder;
  site: Site;
  name: string;
  receiver: Value;
  values: Value[];
  /** The package of the method, if it is not the repository's. */
  made: string | undefined;
  /** What the call gives if it is none of a router's. */
  result: Value;
  invoke: (callee: Value, values: Value[]) => void;
}

export function isRouterMethod(name: string): boolean {
  return [VERB, HANDLE, GROUP, SETS_PATH, KEEPS_ROUTER, /^(?:Use|Pre|Mount|Methods)$/].some((one) => one.test(name));
}

export function isVerb(name: string): boolean {
  return VERB.test(name);
}

/** The router that a handler such as `http.StripPrefix("/api", auth(api))` passes requests to, and the prefix it takes off. */
export function served(
  recorder: Recorder,
  value: Value | undefined,
  depth = 0,
): { child: Value; stripped: Value[] } | undefined {
  if (!value || recorder.holdsRouter(value)) return value && { child: value, stripped: [] };
  const values = depth < MAX_WRAPPERS ? (value.arguments ?? []) : [];
  const inner = values.map((one) => served(recorder, one, depth + 1)).find(Boolean);
  if (lastName(value.callee?.expression ?? null) !== 'StripPrefix' || !values[1]) return inner;
  return inner && { child: inner.child, stripped: [values[0]!, ...inner.stripped] };
}

/** Mounts the router behind a handler, if there is one. It sees the whole path, but for what is stripped. */
export function mountServed(recorder: Recorder, site: Site, outer: Router, handler: Value | undefined): boolean {
  const inner = served(recorder, handler);
  if (!inner || recorder.isOrHolds(inner.child, outer)) return false;
  const end = { expression: null, from: inner.child.from, text: '' };
  recorder.mountValue(site, { ...outer, prefix: '' }, inner.child, joined(end, [...inner.stripped, end], '/'));
  return true;
}

/** Loggers and HTTP clients have methods of the same names, as in `slog.Any("error", err)` and `client.Get(url)`. */
function isRoute({ name, made, recorder, receiver }: RouterCall, path: Value, hasHandler: boolean): boolean {
  const isPath = PATH.test(path.text ?? '');
  const isCommonName = /^[A-Z]?[a-z]+$/.test(name) && name !== 'Handle' && name !== 'Any';
  if (made === 'net/http') return !isCommonName;
  if (made !== undefined && ROUTER_PACKAGE.test(made)) return !isCommonName || isPath || hasHandler;
  if (made === undefined && recorder.isRouter(receiver)) return hasHandler || (isPath && !isCommonName);
  return isPath && hasHandler;
}

function declareRoute(call: RouterCall, router: Router): Value | undefined {
  const { recorder, site, name, values, made, result } = call;
  const { resolver } = recorder;
  const verb = VERB.test(name) ? [{ ...result, text: name, open: false, given: false }] : undefined;
  const [first, second] = values;
  const hasMethod =
    !verb &&
    values.length > 2 &&
    (methodsOf(first).length > 0 ||
      !PATH.test(first!.text ?? '/') ||
      second!.text !== undefined ||
      (made !== 'net/http' && first!.text === undefined));
  if (!hasMethod && /^(?:Add|Match|Map)$/.test(name)) return undefined;
  // gorilla's `Path("/a").Handler(h)` has its path already.
  const hasPath = values.length > 1 && !(router.path && first!.text === undefined && verb);
  if (!hasPath && !router.path && !(verb && router.prefix && made?.includes('fiber'))) return undefined;
  const [path, ...rest] = hasPath
    ? values.slice(hasMethod ? 1 : 0)
    : [router.path ?? { ...result, text: '' }, ...values];
  if (rest.every(({ text }) => text !== undefined)) return undefined;

  const isKnown = made !== undefined && ROUTER_PACKAGE.test(made);
  // These take the middleware and the options after the handler.
  const ordered = /labstack|fuego|huma/.test(made ?? '') ? rest : rest.toReversed();
  const handler = isKnown ? ordered[0] : ordered.find((one) => one.open || handlersIn(resolver, one, false).length > 0);
  const handlers = handlersIn(resolver, handler, true);
  const isWrapper = isPassedIn(handler) || (handler?.enter !== undefined && path!.open);
  const hasHandler =
    handlers.length > 0 || (handler !== undefined && mayHandle(resolver, resolved(resolver, handler), handler.from));
  if (!isRoute(call, path!, hasHandler)) return undefined;
  // A wrapper around the handler, as in `auth(handler)`, is a guard too.
  const guards = guardsIn(resolver, rest);
  if (!verb && mountServed(recorder, site, { ...router, guards: [...router.guards, ...guards] }, handler))
    return result;
  const methods = verb ?? (hasMethod ? [first!] : (router.methods ?? []));
  const route: Declared = { site, router, methods, path: path!, handlers, guards, isWrapper };
  recorder.declare(route);
  return { ...result, router, setMethods: (given) => (route.methods = given) };
}

function group(call: RouterCall, outer: Router): Value {
  const { recorder, site, name, values, made, result, invoke } = call;
  const { resolver } = recorder;
  const [first] = values;
  const isFunction = (value: Value): boolean =>
    value.enter !== undefined || handlersIn(resolver, value, false).length > 0;
  const hasPath = first !== undefined && name !== 'With' && (first.text !== undefined || !isFunction(first));
  const rest = values.slice(hasPath ? 1 : 0);
  // In gin and Echo, a function after the path is middleware.
  const takesBody =
    name !== 'With' && !/gin-gonic|labstack|hertz/.test(made ?? '') && !(name === 'Group' && made?.includes('fiber'));
  const body = takesBody ? (rest.find((one) => one.enter) ?? (made ? rest.at(-1) : undefined)) : undefined;
  const guards = guardsIn(
    resolver,
    rest.filter((one) => one !== body),
  );
  const router = recorder.below(site, outer, hasPath ? first : outer.path, guards);
  if (body) {
    const { key, prefix } = call.receiver.router ?? plainRouter(call.receiver.key ?? '');
    const before = recorder.entered.get(key + prefix);
    const isBare = typeof body.expression === 'number' && !body.from.unit.entities[body.expression]!.parameters;
    if (isBare) recorder.entered.set(key + prefix, router);
    invoke(body, [{ ...result, router }]);
    if (before) recorder.entered.set(key + prefix, before);
    else recorder.entered.delete(key + prefix);
  }
  return { ...result, router };
}

/** `Use` guards the routes that are added from then on. Fiber's may be for one path. */
function use({ recorder, site, values, receiver }: RouterCall, router: Router): void {
  const [first, second] = values;
  if (first?.text !== undefined && second?.router) return recorder.mountValue(site, router, second, first);
  const nodes = router.key && recorder.owns(site, receiver) ? guardsIn(recorder.resolver, values) : [];
  const path = first?.text === undefined ? undefined : joinRoute(router.prefix, first.text);
  if (nodes.length > 0)
    recorder.routing.guards.push({ router: router.groups.at(-1) ?? router.key, nodes, path, fromLine: site.line });
}

/** Runs a call as a router's method. Undefined if it cannot be one. */
export function callRouter(call: RouterCall): Value | undefined {
  const { recorder, site, name, receiver, values, made, result } = call;
  const known = recorder.routerOf(receiver);
  const router = { ...known, package: made ?? known.package };
  if (VERB.test(name) || HANDLE.test(name)) return values.length > 0 ? declareRoute(call, router) : undefined;
  const isRouter = made === undefined ? recorder.isRouter(receiver) : ROUTER_PACKAGE.test(made) || receiver.router;
  if (!isRouter && !(/Group|Route|Mount/.test(name) && PATH.test(values[0]?.text ?? ''))) return undefined;
  if (GROUP.test(name) || (name === 'Mount' && values.length === 1)) return group(call, router);
  const same = { ...result, router, setMethods: receiver.setMethods };
  if (SETS_PATH.test(name)) return values[0] && { ...same, router: { ...router, path: values[0] } };
  if (name === 'Methods') {
    receiver.setMethods?.(values);
    return { ...same, router: { ...router, methods: values } };
  }
  if (name === 'Use' || name === 'Pre') use(call, router);
  else if (name === 'Mount' && values[1])
    recorder.mountValue(site, router, served(recorder, values[1])?.child ?? values[1], values[0]);
  return same;
}
