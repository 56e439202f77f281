// Symfony's `#[Route]`, which declares a route on a method and a prefix on its class, and FOSRestBundle's `#[Get]`.
import { namesIn } from '../../facts/constants.ts';
import { type Expression, type Facts, isCompound, lastName, type Reference } from '../../facts/facts.ts';
import { type Entity, membersOf } from '../../resolve/unit.ts';
import { itemsOf, methodsIn, option, pathText, positional, verbOf } from '../arguments.ts';
import { keptItems } from '../limits.ts';
import { routerKey } from '../routers.ts';
import { texts } from '../statements/statement.ts';
import { ANY_METHOD, COMPUTED, joinRoute, type RouteCall } from '../types.ts';

const ANNOTATION = /@((?:\w+\\)*)(Route|Get|Post|Put|Patch|Delete)\(((?:"[^"]*"|[^")])*)\)/g;
const REST_ALIAS = /FOS\\RestBundle\\Controller\\Annotations(?: as (\w+))?/;

/** Adds each `@Route(…)` of a doc comment to the facts as the attribute that it stands for. */
export function addRouteAnnotations({ declarations, references }: Facts, text: string): void {
  if (!text.includes('Annotation') && !text.includes('Configuration\\Route')) return;
  const rest = REST_ALIAS.exec(text);
  if (!rest && !text.includes('Route(')) return;
  const lines = text.split('\n');
  let [line, done, scope] = [1, 0, 0];
  for (const { 1: qualifier, 2: name, 3: written = '', index } of text.matchAll(ANNOTATION)) {
    line += text.slice(done, index).split('\n').length - 1;
    done = index;
    if (name !== 'Route' && !(rest && ['', `${rest[1] ?? 'Annotations'}\\`].includes(qualifier!))) continue;
    const start = text.lastIndexOf('/**', index);
    if (start <= text.lastIndexOf('*/', index)) continue;
    for (; scope < declarations.length; scope++) {
      const one = declarations[scope]!;
      if ((one.kind === 'class' || one.kind === 'method') && one.line >= line) break;
    }
    if (scope === declarations.length) return;
    // Only the last doc comment counts. An earlier one may be that of a method which is commented out.
    if (lines.slice(line, declarations[scope]!.line - 1).some((one) => one.trimStart().startsWith('/**'))) continue;
    const path = /(?:^[\s*]*|\bpath\s*=\s*)(?:"([^"]*)"|\{([^]*?"[\s*,]*)\})/.exec(written);
    const localized = [...(path?.[2] ?? '').matchAll(/[:=]\s*"([^"]*)"/g)].map((match) => match[1]!);
    const listed =
      /\bmethods\s*=\s*(\{[^}]*|"\w+)/.exec(written) ??
      /@Method\(([^)]*)/.exec(text.slice(start, text.indexOf('*/', index)));
    const methods = name === 'Route' ? (listed?.[1]?.match(/\w+/g) ?? []) : [name!];
    const values: Expression[] = [
      texts(path?.[1] === undefined ? localized : [path[1]]),
      ['keyword', texts(methods), 'methods'],
    ];
    references.push({ kind: 'decorator', scope, line, target: 'Route', argumentCount: 2, arguments: values });
  }
}

/** OpenAPI and API Platform have attributes of the same names, so the import decides. */
function isRestVerb({ unit }: Entity, { target }: Reference): boolean {
  if (!verbOf(lastName(target) ?? '')) return false;
  const [first] = namesIn(target);
  return unit.entities.some(
    ({ kind, name, value }) => kind === 'import' && name === first && String(value).includes('FOS.RestBundle'),
  );
}

function routesOn(call: RouteCall, entity: Entity): Reference[] {
  return call.decoratorsOf(entity).filter((one) => lastName(one.target) === 'Route' || isRestVerb(entity, one));
}

function pathsOf(call: RouteCall, annotation: Reference | undefined): string[] {
  const { from } = call;
  const named = annotation?.arguments?.find(
    (one) => isCompound(one) && one[0] === 'keyword' && /^(?:path|value)$/.test(one[2]),
  );
  const written = isCompound(named) ? named[1] : positional(annotation?.arguments)[0];
  if (written === null) return [COMPUTED];
  const paths = keptItems(call.resolver, itemsOf(written))
    // Symfony has a path for each locale, by its name.
    .map((item) => pathText(call, isCompound(item) && item[0] === 'keyword' ? item[1] : item, from) ?? COMPUTED);
  return paths.length > 0 ? [...new Set(paths)] : [''];
}

/** An attribute on a method, or on a class with `__invoke` and no other routes. */
export function findSymfonyRoutes(call: RouteCall): void {
  const { reference, name, from } = call;
  if (reference.kind !== 'decorator' || (name !== 'Route' && !isRestVerb(from, reference))) return;
  const methods = membersOf(from);
  if (methods.some((method) => routesOn(call, method).length > 0)) return;
  const isInvokable = from.kind === 'class';
  const handler = isInvokable ? from.members?.get('__invoke')?.[0] : from;
  if (!handler?.node) return;
  const [outer] = isInvokable ? [] : routesOn(call, from.parent!);
  const listed = [outer, reference].flatMap((one) => methodsIn(option(one?.arguments, from, 'methods')));
  const verbs = name === 'Route' ? [...new Set(listed)] : [name.toUpperCase()];
  // Symfony's configuration gives prefixes by file.
  const route = {
    framework: 'symfony',
    router: routerKey(from.unit.file),
    line: reference.line,
    handlers: [handler.node],
  };
  for (const method of verbs.length > 0 ? verbs : [ANY_METHOD])
    for (const prefix of pathsOf(call, outer))
      for (const path of pathsOf(call, reference))
        call.routing.routes.push({ ...route, method, path: joinRoute(prefix, path) });
}
