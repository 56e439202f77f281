import { type Expression, isCompound } from '../facts/facts.ts';
import type { Entity } from '../resolve/unit.ts';
import { nodesOf } from './arguments.ts';
import { settle, type Term } from './terms.ts';
import type { Guard, RouteCall } from './types.ts';

/** The methods through which frameworks run a guard that is a class. */
const ENTRY_METHODS = [
  'canActivate',
  'intercept',
  'transform',
  'use',
  'handle',
  'process',
  'dispatch',
  '__call__',
  'call',
  'respond',
  'authenticate',
  'Invoke',
  'InvokeAsync',
  'OnActionExecuting',
  'OnActionExecutionAsync',
  'OnAuthorization',
  'OnAuthorizationAsync',
];

/**
 * The node ids of the guards that these expressions name. Of a call, as in `Depends(admin)` or `requireRole('admin')`,
 * both the callee and the arguments count. A class counts together with the method that the framework runs.
 */
export function guardsOf(
  call: Pick<RouteCall, 'resolver' | 'from'>,
  values: readonly Expression[],
  from: Entity = call.from,
): number[] {
  const { resolver } = call;
  return values.flatMap((value) => {
    if (isCompound(value) && /^(?:call|list|tuple|instance|element)$/.test(value[0]))
      return guardsOf(call, value.slice(1), from);
    // A guard that takes too many steps to resolve must not cost the route.
    const { tracker } = resolver.project;
    const found = tracker.attempt(() => resolver.evaluate(value, from, 'callee'));
    const held = resolver.dereference(found);
    if (held?.is === 'external' && held.name === 'string') return [];
    const isClass = held?.is === 'instance' || (held?.is === 'named' && held.entities[0]!.kind === 'class');
    const methods = isClass
      ? ENTRY_METHODS.map((name) => tracker.attempt(() => resolver.member(held, name, 'callee', from)))
      : [];
    return [found, ...methods].flatMap((one) => nodesOf(resolver, one, from));
  });
}

/** The guards that terms name. A parameter stands for what was passed to it. */
export function guardsAt({ resolver }: Pick<RouteCall, 'resolver'>, terms: readonly (Term | undefined)[]): number[] {
  return terms.flatMap((term) => {
    if (!term) return [];
    const meant = term.bound ? settle(resolver, term) : term;
    const { value, from, entity } = meant;
    if (entity?.node && value === null) return [entity.node];
    return guardsOf({ resolver, from }, [value]);
  });
}

/** Puts the guards that `values` name in front of every route of a router. */
export function addGuards(call: RouteCall, values: readonly Expression[], where: Omit<Guard, 'nodes'>): void {
  const nodes = guardsOf(call, values);
  if (nodes.length > 0) call.routing.guards.push({ ...where, nodes });
}
