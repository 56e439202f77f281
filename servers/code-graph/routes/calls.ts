// Turns a call in JavaScript or Python into the calls that declare routes: one for each row of a table that it loops
// over, and those of a function that it passes a path to.
import { Flag, isCompound, lastName, textOf } from '../facts/facts.ts';
import { WRAPPED_CALL } from '../facts/route-wrappers.ts';
import { declaredParameters } from '../resolve/calls.ts';
import { type Entity, membersOf } from '../resolve/unit.ts';
import type { Resolver } from '../resolve/values.ts';
import { isOnRouter, receiverOf } from './arguments.ts';
import { statementsOf, type StoredStatement } from './frameworks/stored-statements.ts';
import { attemptRoutes, noteLimit } from './limits.ts';
import { handlersAt } from './paths.ts';
import { parameterKey, type Router, routerKey, routerOf } from './routers.ts';
import { callsPerRow } from './tables.ts';
import { beside, calleeOf, type Declared, declarationOf, operandsOf, tagOf, type Term } from './terms.ts';
import { COMPUTED, type Route, type RouteCall } from './types.ts';

const MAX_WRAPPERS = 4;

/** One call that may declare a route or a mount. `reference` is still the call in the file that is being read. */
export interface Declaring extends RouteCall {
  target: Term;
  receiver: Term;
  values: Term[];
  /** Whether it is written in a function that `reference` calls. */
  isWrapped: boolean;
}

export interface Reader {
  read(call: Declaring): void;
  isRouter(router: Router): boolean;
}

function wrappedCalls(resolver: Resolver, holder: Entity): StoredStatement[] {
  return statementsOf(resolver, holder.unit).filter(
    ({ name, entity }) => name === WRAPPED_CALL && entity.parent === holder,
  );
}

/** `addUsers(router)` and `addUsers({ router })` mount the routes that the function adds to its parameter. */
function mountParameters(call: RouteCall, reader: Reader, { entity, bound }: Declared): void {
  const mount = (child: string, term: Term): void => {
    if (term.value === null || (isCompound(term.value) && !/^(?:member|call|this)$/.test(term.value[0]))) return;
    const router = routerOf(call, term);
    if (!router?.key || !(reader.isRouter(router) || router.isParameter)) return;
    const { key: parent, prefix } = router;
    const { line } = call.reference;
    // In `app.use('/users', addUsers(router))`, the function's own mount gives the path.
    call.routing.mounts.push({ parent, child, prefix, line, byDefault: true, ifMounted: !reader.isRouter(router) });
  };
  for (const parameter of declaredParameters(entity)) {
    const given = bound?.get(parameter);
    if (!given) continue;
    const object = typeof given.value === 'number' ? declarationOf(call.resolver, given)?.entity : undefined;
    if (object?.kind !== 'object') mount(parameterKey(parameter), given);
    else
      for (const field of membersOf(object).filter(({ kind }) => kind === 'field'))
        mount(`${parameterKey(parameter)}.${field.name}`, { value: field.value, from: field });
  }
}

/** A wrapper may run the handler that it is given from a function of its own. */
function handOver(resolver: Resolver, call: Term, routes: Route[]): void {
  const unhandled = routes.filter(({ handlers }) => handlers.length === 0);
  const given = unhandled.length > 0 ? operandsOf(call).slice(1) : [];
  const handlers = given.map((one) => handlersAt(resolver, one)).findLast((found) => found.length > 0) ?? [];
  for (const route of unhandled) route.handlers = handlers;
}

function readCall(call: RouteCall, reader: Reader, term: Term, depth: number): void {
  const { resolver, routing, from, reference } = call;
  const { routes, mounts } = routing;
  const callee = reference.kind === 'decorator' ? undefined : calleeOf(resolver, term);
  let unknown: Route[] = [];
  // A test may serve one of the application's routers on its own. That gives its routes no second path.
  if (callee && (!(from.flags & Flag.test) || callee.entity.flags & Flag.test)) {
    if (depth === 0) mountParameters(call, reader, callee);
    const isRecursive = term.from === callee.entity;
    const inner = isRecursive ? [] : wrappedCalls(resolver, callee.entity);
    const wrapped = depth < MAX_WRAPPERS ? inner : [];
    if (wrapped.length < inner.length && reference.arguments!.some((value) => textOf(value)?.startsWith('/')))
      noteLimit(routing, reference.line);
    const [first, firstMount] = [routes.length, mounts.length];
    for (const { values } of wrapped)
      readRows(call, reader, beside(callee, ['call', values[0] ?? null, ...values.slice(1)]), Infinity, depth + 1);
    if (routes.length > first || mounts.slice(firstMount).some(({ line }) => line !== undefined)) {
      routing.called.push(routerKey(callee.entity));
      handOver(resolver, term, routes.slice(first));
      if (routes.length === first || routes.slice(first).some(({ path }) => path !== COMPUTED)) return;
      // A subclass's method that loses track of the path may still take it as the framework's own does.
      unknown = routes.splice(first);
    }
  }
  const [target, ...values] = operandsOf(term) as [Term, ...Term[]];
  const receiver =
    tagOf(target) === 'element' ? operandsOf(target)[0]! : beside(term, receiverOf({ target: target.value }));
  const count = routes.length;
  reader.read({ ...call, name: lastName(target.value) ?? '', target, receiver, values, isWrapped: depth > 0 });
  if (routes.length === count) routes.push(...unknown);
}

function readRows(call: RouteCall, reader: Reader, written: Term, line: number, depth: number): void {
  const { resolver } = call;
  for (const term of callsPerRow(resolver, written, line))
    // Only the rows of the outermost call get steps of their own, so that loops in wrappers cannot multiply them.
    if (depth > 0) readCall(call, reader, term, depth);
    else attemptRoutes(call, line, () => readCall(call, reader, term, depth), isOnRouter(call.reference));
}

/** The function that a call is stored in as a statement, because it depends on that function's parameters. */
function wrapperAround({ resolver, reference, from }: RouteCall): Entity | undefined {
  for (let holder: Entity | undefined = from; holder; holder = holder.parent)
    if (wrappedCalls(resolver, holder).some(({ entity }) => entity.line === reference.line)) return holder;
  return undefined;
}

export function readDeclaringCall(call: RouteCall, reader: Reader): void {
  const { reference, from, routing } = call;
  const [routes, mounts] = [routing.routes.length, routing.mounts.length];
  const scope = reference.kind === 'decorator' ? (from.parent ?? from) : from;
  readRows(
    call,
    reader,
    { value: ['call', reference.target, ...reference.arguments!], from: scope },
    reference.line,
    0,
  );
  const stated = routing.mounts.slice(mounts).filter(({ line, byDefault }) => line !== undefined && !byDefault);
  const added = [...routing.routes.slice(routes), ...stated];
  const wrapper = added.length > 0 ? wrapperAround(call) : undefined;
  if (!wrapper) return;
  for (const entry of added) {
    entry.unlessCalled = routerKey(wrapper);
    // A method that no subclass is seen to call must not give each of them a route.
    if ('path' in entry && entry.path === COMPUTED && wrapper.kind === 'method') entry.router = '';
  }
}
