// Routes that are written as structs.
import { lastName } from '../../facts/facts.ts';
import { joinRoute } from '../types.ts';
import { type Declared, methodsOf, plainRouter, type Recorder, rowsKey, type Site } from './routing.ts';
import { handlersIn, isPassedIn, PATH, startOf, typeOf, type Value } from './values.ts';

/** The route in a struct that has a path and a handler, and perhaps methods. */
function routeIn(
  recorder: Recorder,
  { fields, line, given }: Value,
  beside?: Value,
): Omit<Declared, 'site' | 'router'> | undefined {
  const entries = [...(fields ?? [])];
  const methods = entries.filter(
    ([name, value]) => /^(?:http)?(?:methods?|verb)$/i.test(name) || methodsOf(value).length > 0,
  );
  const [, path] =
    entries.find(([, { text }]) => PATH.test(text ?? '')) ??
    (methods.length > 0 ? entries.find(([name]) => /^(?:path|pattern)$/i.test(name)) : undefined) ??
    [];
  if (!path) return undefined;
  const candidates = beside ? [beside] : entries.map(([, value]) => value);
  const handlers = candidates
    .map((one) => handlersIn(recorder.resolver, one, one === beside))
    .find((found) => found.length > 0);
  if (!handlers && !beside) return undefined;
  const isWrapper = isPassedIn(beside);
  // A field that only happens to hold a method's name, as a route named "Delete" does, comes second.
  const method = methods.find(([name]) => /method|verb/i.test(name)) ?? methods[0];
  return {
    methods: method ? [method[1]] : [],
    path: { ...path, line: path.line ?? line, given: path.given || given },
    handlers: handlers ?? [],
    guards: [],
    isWrapper,
  };
}

/** A struct of the repository's may be a row of a table that a loop elsewhere declares. */
export function offerRow(recorder: Recorder, site: Site, row: Value): void {
  const route = site.isCalled ? undefined : routeIn(recorder, row);
  const type = route && typeOf(recorder.resolver, row);
  if (type) recorder.declare({ ...route, site, router: plainRouter(rowsKey(type)), isRow: true });
}

/** huma's `Register(api, Operation{…}, handler)` and go-zero's `AddRoutes([]Route{…}, WithPrefix("/v1"))` take routes as structs. */
export function declareStructs(recorder: Recorder, site: Site, on: Value, values: Value[], made: string): void {
  const prefix = values.find(({ callee }) => lastName(callee?.expression ?? null) === 'WithPrefix')?.arguments![0];
  const outer = recorder.routerOf(on);
  const router = { ...outer, prefix: joinRoute(outer.prefix, prefix ? startOf(prefix) : ''), package: made };
  const rowsIn = (value: Value): Value[] =>
    value.fields ? [value] : (value.items ?? value.arguments ?? []).flatMap(rowsIn);
  values.forEach((value, at) => {
    for (const row of rowsIn(value)) {
      const route = routeIn(recorder, row, made.includes('huma') ? values[at + 1] : undefined);
      if (route) recorder.declare({ ...route, site, router });
    }
  });
}
