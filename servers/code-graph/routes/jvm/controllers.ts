// Spring, JAX-RS, Micronaut and servlets, in which annotations declare the routes. Each annotated method is a router of
// its own. A class mounts the methods that it has or inherits below its prefix, and a JAX-RS locator those of its result.
import { Flag, isClassLike, isCompound, lastName } from '../../facts/facts.ts';
import { declaredParameters, resultOf } from '../../resolve/calls.ts';
import { enclosingNode, type Entity, type Unit } from '../../resolve/unit.ts';
import { instance } from '../../resolve/values.ts';
import { nodesOf, verbOf } from '../arguments.ts';
import { lineageOf } from '../frameworks/lineage.ts';
import { attemptRoutes } from '../limits.ts';
import { asComputed, ownPath } from '../setting-marks.ts';
import { ANY_METHOD, COMPUTED, HTTP_METHODS, type RouteFile } from '../types.ts';
import { ABSTRACT } from './annotation-statements.ts';
import { type Annotation, annotationsOn, methodsOf, pathsOf, storedOn } from './annotations.ts';
import { mountBelowPrefixes } from './path-prefixes.ts';

const SPRING_MAPPING = /^(Get|Post|Put|Patch|Delete|Request|Http)(?:Mapping|Exchange)$/;
/** The annotation on a class that gives its prefix. */
const PREFIXES = { spring: /^(?:RequestMapping|HttpExchange)$/, 'jax-rs': /^Path$/, micronaut: /^Controller$/ };
const CONTROLLER = /^(?:Rest)?Controller$/;
/** A bean of another kind is no controller, even if it has mappings. */
const OTHER_BEAN = /^(?:(?:Rest)?ControllerAdvice|Component|Service|Repository)$/;
/** A client describes another service's routes with the same annotations. */
const CLIENT = /^(?:FeignClient|RegisterRestClient|HttpExchange)$/;
const JAX_RS = 'jax-rs';

interface Mapping {
  framework: keyof typeof PREFIXES;
  method: Entity;
  /** The annotations that give the HTTP methods. A JAX-RS locator has none. */
  verbs: Annotation[];
  path: Annotation | undefined;
}

function keyOf(method: Entity): string {
  return `${enclosingNode(method).node} mapped ${method.name}`;
}

/** A Kotlin property has a getter, and no node of its own. */
function mayBeMapped({ kind, node, unit }: Entity): boolean {
  return kind === 'method' ? node !== 0 : kind === 'field' && unit.language.name === 'kotlin';
}

function mappingOf(file: RouteFile, method: Entity): Mapping | undefined {
  const all = annotationsOn(file, method);
  const spring = all.find(({ name }) => SPRING_MAPPING.test(name));
  if (spring) return { framework: 'spring', method, verbs: [spring], path: spring };
  const verbs = all.filter(({ name }) => verbOf(name));
  const [verb] = verbs;
  if (verb && verb.name !== verbOf(verb.name)) return { framework: 'micronaut', method, verbs: [verb], path: verb };
  // Retrofit's `@GET("users")` declares a request.
  if (verb && verb.values.length > 0) return undefined;
  const path = all.find(({ name }) => name === 'Path');
  return verb || path ? { framework: JAX_RS, method, verbs, path } : undefined;
}

/** The mapped methods that a class has or inherits. An override that has a mapping replaces the one above it. */
function mappingsOf(file: RouteFile, lineage: Entity[]): Mapping[] {
  const seen = new Set<string>();
  const signature = ({ method }: Mapping): string => {
    file.resolver.project.dependOn(method);
    return `${method.name} ${declaredParameters(method).length}`;
  };
  return lineage.flatMap((type) => {
    // This makes the result depend on the annotations in the class's file.
    storedOn(file.resolver, type);
    const own = [...(type.members?.values() ?? [])]
      .flatMap((members) => members.flatMap((one) => (mayBeMapped(one) && mappingOf(file, one)) || []))
      .filter((mapping) => !seen.has(signature(mapping)));
    for (const mapping of own) seen.add(signature(mapping));
    return own;
  });
}

function imports({ entities }: Unit, part: string): boolean {
  return entities.some(({ kind, value }) => kind === 'import' && JSON.stringify(value).includes(`"${part}"`));
}

/** The key of the JAX-RS application of a file's module, which is the folder above its `src`. */
function applicationOf({ path }: Unit): string {
  return `${JAX_RS} ${/^.*?(?=(?:^|\/)src\/)/.exec(path)?.[0] ?? ''}`;
}

function withoutWildcard(prefix: string): string {
  return prefix.replace(/\/\*$/, '');
}

/** The mapped methods of what a locator returns. */
function locatedBy(file: RouteFile, { method }: Mapping): Mapping[] {
  const { resolver } = file;
  const { type } = method;
  const isClass = isCompound(type) && type[0] === 'generic' && lastName(type) === 'Class';
  const result = isClass ? resolver.typeOf(type[2] ?? null, method) : resultOf(resolver, method);
  return result?.is === 'instance' ? mappingsOf(file, lineageOf(resolver, result.of)) : [];
}

function leadsTo(file: RouteFile, start: Mapping, goal: Entity): boolean {
  const reached = new Map([[start.method, start]]);
  for (const one of reached.values())
    for (const next of one.verbs.length === 0 ? locatedBy(file, one) : [])
      if (!reached.has(next.method)) reached.set(next.method, next);
  return reached.has(goal);
}

function mountSubResource(file: RouteFile, locator: Mapping): void {
  const { resolver, routing } = file;
  for (const inner of locatedBy(file, locator)) {
    // Locators that lead back to one another have paths without end.
    if (resolver.project.tracker.attempt(() => leadsTo(file, inner, locator.method))) continue;
    for (const prefix of pathsOf(resolver, locator.path))
      routing.mounts.push({ parent: keyOf(locator.method), child: keyOf(inner.method), prefix: asComputed(prefix) });
  }
}

function addRoutes(file: RouteFile, mapping: Mapping, prefixed: Annotation | undefined): void {
  const { framework, method: handler, verbs, path: annotation } = mapping;
  if (verbs.length === 0) mountSubResource(file, mapping);
  for (const verb of verbs) {
    const named = verbOf(SPRING_MAPPING.exec(verb.name)?.[1] ?? verb.name);
    const methods = new Set([...(named ? [named] : methodsOf(verb)), ...methodsOf(prefixed)]);
    const route = {
      framework,
      router: keyOf(handler),
      line: verb.line,
      handlers: [enclosingNode(handler).node],
      ifMounted: true,
    };
    for (const method of methods.size > 0 ? methods : [ANY_METHOD])
      for (const path of pathsOf(file.resolver, annotation))
        file.routing.routes.push({ ...route, method, path: prefixed ? asComputed(path) : ownPath(path) });
  }
}

function addController(file: RouteFile, type: Entity, own: Annotation[]): void {
  const { resolver, unit, routing } = file;
  const lineage = lineageOf(resolver, type);
  const mappings = mappingsOf(file, lineage);
  if (mappings.length === 0) return;
  const all = [...own, ...lineage.slice(1).flatMap((base) => annotationsOn(file, base))];
  const isAbstract = storedOn(resolver, type).some(({ target }) => target === ABSTRACT);
  const isClient = type.kind === 'interface' && own.some(({ name }) => CLIENT.test(name));
  const mounted = new Set<string>();
  for (const mapping of mappings) {
    const { framework, method, verbs } = mapping;
    const prefixed = all.find(({ name }) => PREFIXES[framework].test(name));
    const isOwn = method.parent === type;
    if (isOwn) addRoutes(file, mapping, prefixed);
    const isMarked =
      prefixed !== undefined || (framework === 'spring' && all.some(({ name }) => CONTROLLER.test(name)));
    const isServed = isMarked && !isAbstract && (type.kind === 'class' || framework === JAX_RS);
    // A base, or a class that is registered in some other way, is listed on its own until a class is seen to serve it.
    const mayBeServed =
      framework === 'spring'
        ? !verbs[0]!.name.endsWith('Exchange') && (isMarked || !own.some(({ name }) => OTHER_BEAN.test(name)))
        : framework === JAX_RS && (isMarked || imports(unit, 'rs'));
    if (isClient || !(isServed || (isOwn && mayBeServed))) continue;
    const parent = framework === JAX_RS ? applicationOf(unit) : `${enclosingNode(type).node} controller`;
    if (!mounted.has(parent) && framework === 'spring') mountBelowPrefixes(file, parent, lineage, all);
    // A module without an application of its own is a part of the repository's.
    if (!mounted.has(parent) && framework === JAX_RS)
      routing.mounts.push({ parent: JAX_RS, child: parent, prefix: '', byDefault: true });
    mounted.add(parent);
    for (const prefix of framework === JAX_RS && !isMarked ? [COMPUTED] : pathsOf(resolver, prefixed)) {
      // A sub-resource often has a `@Path("/")`, which its locator replaces.
      const byDefault = !isServed || (framework === JAX_RS && prefix === '/');
      routing.mounts.push({
        parent,
        child: keyOf(method),
        prefix: withoutWildcard(prefix),
        line: type.line,
        byDefault,
      });
    }
  }
}

/** The HTTP methods that a servlet serves, with their handlers. */
function servletMethods({ resolver }: RouteFile, type: Entity): [method: string, handlers: number[]][] {
  const named = (name: string): number[] =>
    nodesOf(resolver, resolver.member(instance(type), name, 'callee', type), type);
  const served = HTTP_METHODS.map((method): [string, number[]] => [
    method,
    named(`do${method[0]}${method.slice(1).toLowerCase()}`),
  ]).filter(([, handlers]) => handlers.length > 0);
  const service = named('service');
  return served.length > 0 ? served : [[ANY_METHOD, service.length > 0 ? service : [type.node]]];
}

function addClass(file: RouteFile, type: Entity): void {
  const { resolver, unit, routing } = file;
  const own = annotationsOn(file, type);
  for (const annotation of own) {
    const { name, line } = annotation;
    if (name === 'ApplicationPath' && !(type.flags & Flag.test)) {
      const prefix = withoutWildcard(pathsOf(resolver, annotation)[0]!);
      for (const child of [JAX_RS, applicationOf(unit)]) routing.mounts.push({ parent: '', child, prefix, line });
    } else if (/^(?:WebServlet|ServerEndpoint|ServerWebSocket)$/.test(name)) {
      const served = name === 'WebServlet' ? servletMethods(file, type) : [['WEBSOCKET', [type.node]] as const];
      for (const [method, handlers] of served)
        for (const path of pathsOf(resolver, annotation))
          routing.routes.push({
            framework: 'servlet',
            router: '',
            method,
            path: ownPath(path),
            line,
            handlers: [...handlers],
          });
    }
  }
  addController(file, type, own);
}

export function findAnnotatedRoutes(file: RouteFile): void {
  const { unit, decoratorsOf } = file;
  const types = new Set<Entity>();
  for (const entity of unit.entities) {
    const type = mayBeMapped(entity) ? entity.parent! : entity;
    if (!isClassLike(type) || types.has(type)) continue;
    if (decoratorsOf(entity).some(({ target }) => target !== 'Override')) types.add(type);
  }
  for (const type of types) attemptRoutes(file, type.line, () => addClass(file, type));
}
