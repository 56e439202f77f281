// What a call does in a run: it enters a function of the repository, or acts on a router.
import { Flag, isFunction, lastName } from '../../facts/facts.ts';
import { signaturesOf } from '../../resolve/calls.ts';
import type { Entity } from '../../resolve/unit.ts';
import { instance } from '../../resolve/values.ts';
import { callBeego } from './beego.ts';
import { callRouter, isRouterMethod, isVerb, mountServed, served } from './routers.ts';
import { isRouterType, methodsOf, plainRouter, type Recorder, ROUTER_PACKAGE, type Site } from './routing.ts';
import { callStandard } from './standard.ts';
import { stepsOf } from './steps.ts';
import { declareStructs } from './tables.ts';
import { handlersIn, isKnown, isPackage, PATH, resolved, type Router, typeOf, type Value } from './values.ts';

const MAKES_ROUTER = /^(?:New(?:ServeMux|Router|Mux|Server)?|Default|Classic|MustNewServer)$/;
const SETTINGS_PACKAGE = /knadh\/koanf|spf13\/viper/;

export interface Call {
  recorder: Recorder;
  site: Site;
  callee: Value;
  values: Value[];
  /** What the call gives if nothing is known of it. */
  result: Value;
  /** Runs a function of the repository with the call's receiver and these values. */
  enter: (callee: Entity, values: Value[]) => Value | undefined;
  member: (receiver: Value, name: string) => Value;
}

/** Runs the call as a method of a router from the package `made`, or from the repository. */
function asMethod(call: Call, receiver: Value, name: string, made?: string): Value | undefined {
  const invoke = (callee: Value, values: Value[]): unknown => runCall({ ...call, callee, values });
  return callRouter({ ...call, name, receiver, made, invoke });
}

/** Each call of a factory gives another router, which has the routes that the factory added. */
function ownCopy({ recorder, site }: Call, factory: Entity, router: Router): Router {
  if (!site.isCalled && recorder.mayMount(factory)) recorder.mount(site, plainRouter(site.key), router.key);
  recorder.made.push(site.key);
  return { ...router, key: site.key };
}

/** An adapter, such as `humachi.New(router, config)`, adds its routes to the router that it is given. */
function adaptedBy({ recorder, values }: Call): Router | undefined {
  const given = values.findLast((one) => recorder.isRouter(one));
  return given && recorder.routerOf(given);
}

/** Whatever its name, what takes a method, a path and a handler declares a route. */
function callByShape(call: Call): Value | undefined {
  const { recorder, callee, values } = call;
  const [method, path, ...rest] = values;
  const fits = methodsOf(method).length > 0 && PATH.test(path?.text ?? '');
  if (!fits || rest.every((one) => handlersIn(recorder.resolver, one, false).length === 0)) return undefined;
  return asMethod(call, callee.holder ? callee : (callee.receiver ?? callee), 'Handle');
}

function callFunction(call: Call, callee: Entity): Value {
  const { recorder, site, values, result } = call;
  if (stepsOf(recorder.resolver, callee) || callee.flags & Flag.signature) recorder.pass(site, callee, values);
  const madeBefore = recorder.made.length;
  const returned = call.enter(callee, values);

  const adapted = isRouterType(callee) ? adaptedBy(call) : undefined;
  if (!returned)
    return (
      (callee.flags & Flag.signature && !isRouterMethod(callee.name) && callByShape(call)) || {
        ...result,
        router: adapted,
      }
    );

  // A function may return its router inside middleware.
  const inner = returned.router || values.some((one) => served(recorder, one)) ? undefined : served(recorder, returned);
  let router = (inner?.stripped.length === 0 && inner.child.router) || (returned.router ?? adapted);
  if (router && !router.prefix && recorder.made.includes(router.key, madeBefore) && !recorder.mounted.has(router.key))
    router = ownCopy(call, callee, router);
  const { text, items, fields, open, given, holder, key, setMethods } = returned;
  const origin = text === undefined ? {} : { open, given };
  const field = holder?.kind === 'field' ? { holder, key } : {};
  return { ...result, ...origin, ...field, text, items, fields, router, setMethods };
}

/** A method of the repository's that is named like a router's. What it does counts, or else what its name says. */
function callOwnMethod(call: Call, method: Entity, receiver: Value): Value {
  const { recorder } = call;
  const { resolver } = recorder;
  const type = typeOf(resolver, receiver);
  // A type with groups keeps their prefixes in its values, which a function that is passed one cannot see.
  if (type && resolver.member(instance(type), 'Group', 'callee', type)?.is === 'named') {
    const router = receiver.router ?? plainRouter(receiver.key ?? '');
    return asMethod(call, { ...receiver, router }, method.name) ?? callFunction(call, method);
  }
  const { count } = recorder;
  const returned = callFunction(call, method);
  const isDone = recorder.count > count || returned.router || call.values.some((one) => recorder.isRouter(one));
  return (!isDone && asMethod(call, receiver, method.name)) || returned;
}

function callFunctionValue(call: Call, holder: Entity): Value | undefined {
  const { recorder, site, callee, values } = call;
  // It may be a router's method, as in `func Routes(handle func(method, path string, h Handler))`.
  if (holder.kind === 'parameter' && callee.open && methodsOf(values[0]).length > 0)
    return asMethod(call, { ...callee, router: plainRouter(callee.key!) }, 'Handle');
  const signature = signaturesOf(recorder.resolver, resolved(recorder.resolver, callee))?.entities[0];
  if (signature && !callee.open) recorder.pass(site, signature, values);
  return callByShape(call);
}

/** A struct that embeds a router has its methods. */
function embedded({ recorder, member }: Call, receiver: Value, made: string): Value {
  const { resolver } = recorder;
  const type = receiver.router ? undefined : typeOf(resolver, receiver);
  if (!type) return receiver;
  resolver.project.dependOn(type);
  const fields = (type.bases ?? []).map(({ target }) => member(receiver, lastName(target) ?? ''));
  const isFrom = (field: Value): boolean => {
    const held = resolver.dereference(resolved(resolver, field));
    return held?.is === 'external' && held.package === made;
  };
  return fields.find((field) => field.router ?? isFrom(field)) ?? receiver;
}

function callRouterPackage(call: Call, name: string, made: string): Value | undefined {
  const { recorder, site, values, result } = call;
  const [first, ...rest] = values;
  if (made.includes('beego')) return callBeego(recorder, site, name, result);
  if (made === 'net/http' && name !== 'NewServeMux')
    return /^Handle(?:Func)?$/.test(name) ? asMethod(call, { ...result, key: 'go http' }, name, made) : undefined;
  // These are functions because Go's methods cannot be generic: `huma.Get(api, "/users", list)`.
  if (first && rest.length > 0 && first.text === undefined && (isVerb(name) || /^(?:New)?Group$/.test(name)))
    return asMethod({ ...call, values: rest }, first, name, made);

  const adapted = name.startsWith('New') ? adaptedBy(call) : undefined;
  if (adapted) return { ...result, router: adapted };
  if (!MAKES_ROUTER.test(name) || made.includes('/middleware')) return undefined;
  recorder.made.push(site.key);
  return { ...result, router: { ...plainRouter(site.key), package: made } };
}

function callOutside(
  call: Call,
  name: string,
  receiver: Value | undefined,
  made: string | undefined,
): Value | undefined {
  const { recorder, site, values, result } = call;
  if (SETTINGS_PACKAGE.test(made ?? '')) return { ...result, isSetting: true };
  const isRouters = made !== undefined && ROUTER_PACKAGE.test(made);
  if (isRouters && /^(?:Register|AddRoutes?)$/.test(name) && values[0])
    declareStructs(recorder, site, receiver ?? values[0], values, made);
  // A handler may pass a request on itself: `http.StripPrefix("/api", api).ServeHTTP(w, r)`.
  if (name === 'ServeHTTP' && served(recorder, receiver)?.stripped.length)
    mountServed(recorder, site, plainRouter('go'), receiver);
  if (!receiver)
    return isRouters ? callRouterPackage(call, name, made) : callStandard(made ? `${made}.${name}` : name, result);
  return isRouterMethod(name)
    ? asMethod(call, made ? embedded(call, receiver, made) : receiver, name, made)
    : undefined;
}

export function runCall(call: Call): Value {
  const { recorder, site, callee, values, result } = call;
  if (callee.enter) {
    const returned = callee.enter(values.map((value) => ({ ...value, line: value.line ?? site.line })));
    return returned && isKnown(returned) ? returned : result;
  }
  const found = resolved(recorder.resolver, callee);
  const name = lastName(callee.expression) ?? '';
  const receiver = callee.receiver && !isPackage(callee.receiver) ? callee.receiver : undefined;
  if (found?.is !== 'named')
    return callOutside(call, name, receiver, found?.is === 'external' ? found.package : undefined) ?? result;
  const own = found.entities[0]!;
  if (isFunction(own))
    return receiver && isRouterMethod(name) ? callOwnMethod(call, own, receiver) : callFunction(call, own);
  if (own.kind !== 'type') return callFunctionValue(call, own) ?? result;
  // A conversion, such as `Path("/users")`.
  return values[0] && isKnown(values[0]) ? values[0] : result;
}
