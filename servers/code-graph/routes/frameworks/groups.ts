// The routes of the frameworks that nest groups of routes, from the statements that they share.
import { folderOf, foldersAbove, nearestFirst, resolvePath } from '../../discovery/paths.ts';
import { type Expression, Flag, isCompound, isFunction, lastName, textOf } from '../../facts/facts.ts';
import { enclosingNode, type Entity } from '../../resolve/unit.ts';
import { calleesOf } from '../../resolve/references.ts';
import { declaredParameters } from '../../resolve/calls.ts';
import { named, type Resolver } from '../../resolve/values.ts';
import { handlersOf, itemsOf, nodesOf } from '../arguments.ts';
import { MAX_PATH_DEPTH, pathOf, type Paths } from '../components.ts';
import { guardsOf } from '../guards.ts';
import { blockKey, parameterMark } from '../parameters.ts';
import { COMPUTED, joinRoute, type RouteFile } from '../types.ts';
import { lineageOf } from './lineage.ts';
import { statementAbout, statementsOf, type StoredStatement } from './stored-statements.ts';

/** The name under which a function is given a block of routes. */
const BLOCK = '';
/** The router of Vapor's collections that are registered from a list which is not known. */
const ANY_COLLECTION = 'vapor collection';

interface Group {
  framework: string;
  router: string;
  prefix: string;
  guards: number[];
  groups: string[];
}

/** A Rust file need not show which framework it is for, so those share their keys. */
function routerKey({ unit }: RouteFile, framework: string, node: number): string {
  return `${unit.family === 'rust' ? 'rust' : framework} ${node}`;
}

/** The key of a middleware's name. Middleware without a name runs for every route. */
function aliasKey(framework: string, name: string): string {
  return name ? `${framework} ${name.replace(/:.*/, '')}` : framework;
}

/** Laravel's `'Admin\UserController'` is relative to a namespace that another file may set, so its file is looked for. */
function classNamed({ resolver: { project }, unit }: RouteFile, written: string): Entity | undefined {
  const path = written.replace(/\\+/g, '/').replace(/^\/?(?:App\/)?/, '');
  const usual = project.filesEndingIn(`Http/Controllers/${path}.php`);
  // A namespace's first parts need not be folders, and its folders may be in lower case.
  const ending = `/${path.split('/').slice(-2).join('/')}.php`.toLowerCase();
  const namesakes = usual.length > 0 ? usual : project.filesEndingIn(`${path.replace(/.*\//, '')}.php`);
  const whole = namesakes.filter((one) => `/${one.path}`.endsWith(`/${path}.php`));
  const files = whole.length > 0 ? whole : namesakes.filter((one) => `/${one.path}`.toLowerCase().endsWith(ending));
  const [file] = usual.length > 0 || files.length === 1 ? nearestFirst(files, unit.path) : [];
  return file && project.membersNamed(project.unit(file).file, path.replace(/.*\//, ''))?.[0];
}

/**
 * A statement's names are looked up in its function, so a receiver that a lambda or a loop declares is not found. The file's
 * own reference to the function, on the same line, has it. It also tells overloads apart.
 */
function asUsed({ resolver, unit, uses }: RouteFile, value: Expression | undefined, from: Entity): number[] {
  if (unit.family !== 'java' || value === undefined || lastName(value) === undefined) return [];
  const use = uses.find(({ line, target }) => line === from.line && lastName(target) === lastName(value));
  if (!use) return [];
  const scope = unit.entities[use.scope]!;
  return calleesOf(resolver, resolver.evaluate(use.target, scope, 'callee'), use, scope).map(
    ({ entity }) => entity.node,
  );
}

export function handlerOf(file: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const { resolver } = file;
  if (!isCompound(value) || value[0] !== 'keyword') {
    const used = asUsed(file, value, from);
    return used.length > 0 ? used : handlersOf({ resolver, from }, value);
  }
  const written = textOf(value[1]);
  const found = written === undefined ? undefined : classNamed(file, written);
  const type = found ? named([found], 'import') : written ? undefined : resolver.evaluate(value[1], from, 'type');
  const method = nodesOf(resolver, resolver.member(type, value[2], 'callee', from), from);
  // A class that is a handler without `__invoke`, such as a Livewire component, handles the route as a whole.
  return method.length > 0 || value[2] !== '__invoke' ? method : nodesOf(resolver, type, from);
}

/** In Java and Kotlin, a handler may be an object with a `handle` method, or a field, whose code counts as its class's. */
function routeHandlerOf(file: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const found = handlerOf(file, value, from);
  if (found.length > 0 || file.unit.family !== 'java' || value === undefined) return found;
  const method = handlerOf(file, ['member', value, 'handle'], from);
  const held = method.length > 0 ? undefined : file.resolver.evaluate(value, from, 'value');
  return held?.is === 'named' && held.entities[0]!.kind === 'field' ? [enclosingNode(held.entities[0]!).node] : method;
}

function declaredIn({ project }: Resolver, type: Entity, wanted: string): number[] {
  project.membersNamed(type, wanted);
  return type.unit.entities
    .filter(({ parent, name, node }) => node && parent === type && name === wanted)
    .map(({ node }) => node);
}

/** An extension function that a class declares is no member of its instances, but `with(instance) { … }` can call it. */
function extensionsIn({ resolver }: RouteFile, value: Expression | undefined, from: Entity): number[] {
  if (!isCompound(value) || value[0] !== 'member') return [];
  const held = resolver.dereference(resolver.evaluate(value[1], from, 'value'));
  if (held?.is !== 'instance') return [];
  return declaredIn(resolver, held.of, value[2]);
}

/** The lambda that a Kotlin property holds. Its declared type hides that from the resolver. */
function blockIn({ resolver, unit }: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const found = unit.family === 'java' ? resolver.evaluate(value ?? null, from, 'value') : undefined;
  const [holder] = found?.is === 'named' ? found.entities : [];
  return typeof holder?.value === 'number' ? handlersOf({ resolver, from: holder }, holder.value) : [];
}

/** The node of the function, or of the file, whose routes are mounted. */
function mountedOf(file: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const { project } = file.resolver;
  const path = textOf(value);
  if (path === undefined) {
    const found = handlerOf(file, value, from);
    return found.length > 0 ? found : [...extensionsIn(file, value, from), ...blockIn(file, value, from)];
  }
  const folders = path.startsWith('./') ? [folderOf(file.unit.path)] : foldersAbove(file.unit.path);
  const found = folders.map((folder) => project.file(resolvePath(folder, path))).find(Boolean);
  return found ? [project.unit(found).file.node] : [];
}

function withGuards({ resolver }: RouteFile, outer: Group, { children }: StoredStatement): Group {
  const group = { ...outer };
  for (const { name, values, entity: from } of children) {
    if (name !== 'guard' && name !== 'skip') continue;
    const nodes = guardsOf({ resolver, from }, values);
    const aliases = values.flatMap((value) => textOf(value) ?? []).map((alias) => aliasKey(group.framework, alias));
    group.guards = name === 'guard' ? [...group.guards, ...nodes] : group.guards.filter((one) => !nodes.includes(one));
    group.groups =
      name === 'guard' ? [...group.groups, ...aliases] : group.groups.filter((one) => !aliases.includes(one));
  }
  return group;
}

/** Axum and Actix serve `/a/` and `/a` apart. The others drop a slash at the end. */
function pathBelow({ framework, prefix }: Group, path: string): string {
  const joined = path === '/' && prefix ? prefix : joinRoute(prefix, path);
  return /^(?:axum|actix)$/.test(framework) ? joined : joined.replace(/(?<=.)\/$/, '');
}

/** The group that a function of the repository makes from `outer`. `given` has the paths passed to the function around the call. */
function returnedGroup(
  file: RouteFile,
  outer: Group,
  { values: [callee = null, ...values], entity: from }: StoredStatement,
  given: Paths,
  depth = 0,
): Group | undefined {
  const returns = depth < MAX_PATH_DEPTH ? statementAbout(file.resolver, 'returns', callee, from, 'callee') : undefined;
  if (!returns) return undefined;
  const passed = new Map<string, string>();
  for (const value of values)
    if (isCompound(value) && value[0] === 'keyword')
      passed.set(value[2], pathOf(file.resolver, value[1], from, given) ?? '');
  let group = outer;
  for (const step of returns.children) {
    group =
      step.name === 'through'
        ? (returnedGroup(file, group, step, passed, depth + 1) ?? group)
        : {
            ...withGuards(file, group, step),
            prefix: pathBelow(group, pathOf(file.resolver, step.values[0], step.entity, passed) ?? ''),
          };
  }
  return group;
}

/** The paths among a call's arguments, by the names of the parameters, which in Swift are their labels. */
function pathsPassed(
  { resolver }: RouteFile,
  callee: number,
  values: Expression[],
  from: Entity,
): Record<string, string> {
  const isSwift = from.unit.family === 'swift';
  const called = values.length === 0 || isSwift ? undefined : resolver.project.entityOf({ id: callee });
  const parameters = called ? declaredParameters(called) : [];
  return Object.fromEntries(
    values.flatMap((value, at) => {
      // The first type argument may be a typed resource.
      if (isCompound(value) && value[0] === 'generic')
        return (called?.typeParameters ?? [])
          .slice(0, 1)
          .map(({ name }) => [name, pathOf(resolver, ['list', ['either', value[1]]], from)!]);
      const isNamed = isCompound(value) && value[0] === 'keyword';
      const parameter = isNamed ? parameters.find(({ name }) => name === value[2]) : parameters[at];
      const name = isSwift && isNamed ? value[2] : parameter?.type === 'String' && parameter.name;
      return name ? [[name, pathOf(resolver, isNamed ? value[1] : value, from) ?? COMPUTED]] : [];
    }),
  );
}

/** Mounts the functions that a call reaches. Returns the group of the block that it passes. */
function addMounts(
  file: RouteFile,
  group: Group,
  { name, values: [target, ...given], entity: from, children }: StoredStatement,
): Group {
  const { framework, router: parent, prefix, guards, groups } = group;
  const { mounts } = file.routing;
  const place = { parent, prefix, guards, groups, line: from.line };
  // A test may serve one of the application's routers on its own. That gives its routes no second path.
  const counts = (node: number): boolean =>
    !(from.flags & Flag.test) || file.unit.entities.some((one) => one.node === node && one.flags & Flag.test);
  const found = [
    ...new Set(
      (isCompound(target) && target[0] === 'either' ? target.slice(1) : [target]).flatMap((one) =>
        mountedOf(file, one, from),
      ),
    ),
  ];
  if (name === 'collection' && found.length === 0 && !(from.flags & Flag.test))
    mounts.push({ ...place, child: ANY_COLLECTION });
  const nodes = found.filter(counts);
  const block =
    nodes.length > 0 && children.length > 0 ? blockKey(parent, from.unit.entities.indexOf(from)) : undefined;
  const handler = given.find((one) => isCompound(one) && one[0] === 'keyword' && one[2] === '');
  for (const node of nodes) {
    const values = { ...pathsPassed(file, node, given, from), ...(block && { [BLOCK]: block }) };
    const handlers = isCompound(handler) && handler[0] === 'keyword' ? handlerOf(file, handler[1], from) : undefined;
    mounts.push({
      ...place,
      child: routerKey(file, framework, node),
      ...(Object.keys(values).length > 0 && { values }),
      handlers,
    });
  }
  if (!block) return group;
  // The function may run the block in a way that is not followed.
  mounts.push({ ...place, child: block, byDefault: true });
  return { ...group, router: block, prefix: '' };
}

/** A call through an interface or a base class mounts the methods that override it. */
function mountOverride({ resolver, routing }: RouteFile, method: Entity, framework: string): void {
  const place = { child: `${framework} ${method.node}`, prefix: '', ifMounted: true };
  if (framework === 'vapor' && method.name === 'boot')
    routing.mounts.push({ ...place, parent: ANY_COLLECTION, byDefault: true });
  for (const base of lineageOf(resolver, method.parent!).slice(1))
    for (const node of declaredIn(resolver, base, method.name))
      routing.mounts.push({ ...place, parent: `${framework} ${node}` });
}

function addStatement(file: RouteFile, outer: Group, statement: StoredStatement): void {
  const { resolver, routing } = file;
  const { name, values, entity: from, children } = statement;
  const { line } = from;
  const group = resolver.project.tracker.attempt(() => {
    const inner = withGuards(file, outer, statement);
    const { framework, router, prefix, guards, groups } = inner;
    const [first, second, third] = values;
    if (name === 'group') return { ...inner, prefix: pathBelow(inner, pathOf(file.resolver, first, from) ?? '') };
    // A library's `groupedOpenAPI` and its kind keep the path.
    if (name === 'through')
      return (
        returnedGroup(file, inner, statement, new Map()) ??
        (lastName(first ?? null)?.startsWith('group') ? inner : undefined)
      );
    if (name === 'route' || name === 'offer') {
      const path = pathOf(file.resolver, second, from) ?? COMPUTED;
      const route = {
        framework,
        router,
        line,
        guards,
        groups,
        ifMounted: name === 'offer',
        handlers: resolver.project.tracker.attempt(() => routeHandlerOf(file, third, from)) ?? [],
      };
      for (const method of itemsOf(first))
        routing.routes.push({ ...route, method: textOf(method) ?? '', path: pathBelow(inner, path) });
    } else if (name === 'mount' || name === 'collection') return addMounts(file, inner, statement);
    else if (name === 'yield')
      routing.mounts.push({ parent: router, child: parameterMark(BLOCK), prefix, guards, groups, line });
    else if (name === 'unplaced') {
      routing.mounts.push({ parent: '', child: router, prefix: COMPUTED, byDefault: true });
    } else if (name === 'alias') {
      const nodes = guardsOf({ resolver, from }, values.slice(1));
      if (nodes.length > 0) routing.guards.push({ router: aliasKey(framework, textOf(first) ?? ''), nodes });
    }
    return undefined;
  });
  if (group) for (const child of children) addStatement(file, group, child);
}

export function findGroupedRoutes(
  file: RouteFile,
  usual: string,
  statements = statementsOf(file.resolver, file.unit),
): void {
  for (const statement of statements) {
    if (statement.name !== 'group') continue;
    const framework = textOf(statement.values[1]) ?? usual;
    let holder = statement.entity;
    while (holder.parent && !(holder.node && isFunction(holder))) holder = holder.parent;
    if (holder.kind === 'method' && /^(?:java|swift)$/.test(file.unit.family))
      file.resolver.project.tracker.attempt(() => mountOverride(file, holder, framework));
    addStatement(
      file,
      { framework, router: routerKey(file, framework, holder.node), prefix: '', guards: [], groups: [] },
      statement,
    );
  }
}
