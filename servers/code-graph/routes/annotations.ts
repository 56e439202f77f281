// Symfony's `#[Route]`, which declares a route on a method, and a prefix on its class.
import { isCompound, lastName, type Reference } from '../facts/facts.ts';
import type { Entity } from '../resolve/unit.ts';
import { itemsOf, methodsIn, option, pathText, positional } from './arguments.ts';
import { routerKey } from './routers.ts';
import { ANY_METHOD, COMPUTED, joinRoute, type RouteCall } from './types.ts';

function annotationOf(call: RouteCall, entity: Entity, name: string): Reference | undefined {
  return call.decoratorsOf(entity).find(({ target }) => lastName(target) === name);
}

function pathsOf(call: RouteCall, annotation: Reference | undefined): string[] {
  const { from } = call;
  // The second argument is the route's name.
  const given = positional(annotation?.arguments).slice(0, 1);
  const written = given.length > 0 ? given : [option(annotation?.arguments, from, 'value', 'path')];
  const paths = written
    .flatMap(itemsOf)
    // Symfony has a path for each locale, by its name.
    .map((item) => pathText(call, isCompound(item) && item[0] === 'keyword' ? item[1] : item, from) ?? COMPUTED);
  return paths.length > 0 ? paths : [''];
}

/** `#[Route]` on a method, or on a class with `__invoke` and no other routes. */
export function findSymfonyRoutes(call: RouteCall): void {
  const { reference, name, from } = call;
  if (reference.kind !== 'decorator' || name !== 'Route') return;
  const methods = [...(from.members?.values() ?? [])].flat();
  if (methods.some((method) => annotationOf(call, method, name))) return;
  const isInvokable = from.kind === 'class';
  const handler = isInvokable ? from.members?.get('__invoke')?.[0] : from;
  if (!handler?.node) return;
  const verbs = methodsIn(option(reference.arguments, from, 'methods'));
  // Symfony's YAML gives prefixes by file.
  const route = {
    framework: 'symfony',
    router: routerKey(from.unit.file),
    line: reference.line,
    handlers: [handler.node],
  };
  for (const method of verbs.length > 0 ? verbs : [ANY_METHOD])
    for (const prefix of pathsOf(call, isInvokable ? undefined : annotationOf(call, from.parent!, name)))
      for (const path of pathsOf(call, reference))
        call.routing.routes.push({ ...route, method, path: joinRoute(prefix, path) });
}
