// Python's views that are classes, with a method for each HTTP method.
import { lastName } from '../../facts/facts.ts';
import { allBasesOf } from '../../resolve/members.ts';
import { instance, type Resolver } from '../../resolve/values.ts';
import { nodesOf, receiverOf } from '../arguments.ts';
import { pathAt } from '../paths.ts';
import { beside, operandsOf, settle, tagOf, type Term } from '../terms.ts';
import { HTTP_METHODS, type RouteFile } from '../types.ts';
import { statementsOf } from '../frameworks/stored-statements.ts';

/** The HTTP methods that a class, its instance or its `as_view()` serves, with their handlers. */
export function methodsOfClass(resolver: Resolver, view: Term): Map<string, number[]> {
  const settled = settle(resolver, view);
  const [maker = settled] = tagOf(settled) === 'call' ? operandsOf(settled) : [];
  const isView = lastName(maker.value) === 'as_view';
  const { entity } = settle(resolver, isView ? beside(maker, receiverOf({ target: maker.value })) : maker);
  if (entity?.kind !== 'class') return new Map();
  const handlersOf = (name: string): number[] =>
    nodesOf(resolver, resolver.member(instance(entity), name, 'callee', entity), entity);
  const served = HTTP_METHODS.map((method): [string, number[]] => [
    method,
    // Falcon's are named like `on_get`.
    [method.toLowerCase(), `on_${method.toLowerCase()}`].flatMap(handlersOf),
  ]);
  return new Map(served.filter(([, handlers]) => handlers.length > 0));
}

/** A pair of a pattern and a class is a route if the class derives from one of Tornado's. */
export function findTornadoRoutes(file: RouteFile): void {
  const { resolver, unit, routing } = file;
  for (const { name, values, entity: from } of statementsOf(resolver, unit)) {
    if (name !== 'handler') continue;
    const [path, view] = values.map((value) => ({ value, from })) as [Term, Term];
    const type = settle(resolver, view).entity;
    const bases = type?.kind === 'class' ? allBasesOf(resolver, type) : [];
    const base = bases.find((one) => one?.is === 'external' && /^(?:tornado|jupyter_server)/.test(one.package ?? ''));
    if (!type || !base) continue;
    const served = methodsOfClass(resolver, view);
    const isSocket = resolver.member(instance(type), 'on_message', 'callee', type)?.is === 'named';
    if (isSocket || served.size === 0) served.set(isSocket ? 'WEBSOCKET' : 'GET', [type.node]);
    const shown = pathAt({ ...file, reference: from }, path).replace(/^\^|\$$/g, '');
    for (const [method, handlers] of served)
      routing.routes.push({ framework: 'tornado', router: '', method, path: shown, line: from.line, handlers });
  }
}
