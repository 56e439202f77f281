// The routes of Axum, Laravel, Ktor, Vapor, Spring's functional routers and ASP.NET's minimal APIs, from the statements that they share.
import { folderOf, foldersAbove, nearestFirst, resolvePath } from '../../discovery/paths.ts';
import { type Expression, Flag, isCompound, isFunction, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import { named } from '../../resolve/values.ts';
import { handlersOf, itemsOf, nodesOf, pathText } from '../arguments.ts';
import { guardsOf } from '../guards.ts';
import { COMPUTED, joinRoute, type RouteFile } from '../types.ts';
import { statementsOf, type StoredStatement, subjectOf } from './stored-statements.ts';

const MAX_PATH_DEPTH = 8;

/** The paths that a call passes, by the labels of their parameters. */
type Paths = ReadonlyMap<string, string>;

interface Group {
  framework: string;
  router: string;
  prefix: string;
  guards: number[];
  groups: string[];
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

export function handlerOf(file: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const { resolver } = file;
  if (!isCompound(value) || value[0] !== 'keyword') return handlersOf({ resolver, from }, value);
  const written = textOf(value[1]);
  const found = written === undefined ? undefined : classNamed(file, written);
  const type = found ? named([found], 'import') : written ? undefined : resolver.evaluate(value[1], from, 'type');
  const method = nodesOf(resolver, resolver.member(type, value[2], 'callee', from), from);
  // A class that is a handler without `__invoke`, such as a Livewire component, handles the route as a whole.
  return method.length > 0 || value[2] !== '__invoke' ? method : nodesOf(resolver, type, from);
}

/** An extension function that a class declares is no member of its instances, but `with(instance) { … }` can call it. */
function extensionsIn({ resolver }: RouteFile, value: Expression | undefined, from: Entity): number[] {
  if (!isCompound(value) || value[0] !== 'member') return [];
  const held = resolver.dereference(resolver.evaluate(value[1], from, 'value'));
  if (held?.is !== 'instance') return [];
  resolver.project.membersNamed(held.of, value[2]);
  return held.of.unit.entities
    .filter(({ parent, name, node }) => node && parent === held.of && name === value[2])
    .map(({ node }) => node);
}

/** The node of the function, or of the file, whose routes are mounted. */
function mountedOf(file: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const { project } = file.resolver;
  const path = textOf(value);
  if (path === undefined) {
    const found = handlerOf(file, value, from);
    return found.length > 0 ? found : extensionsIn(file, value, from);
  }
  const folders = path.startsWith('./') ? [folderOf(file.unit.path)] : foldersAbove(file.unit.path);
  const found = folders.map((folder) => project.file(resolvePath(folder, path))).find(Boolean);
  return found ? [project.unit(found).file.node] : [];
}

/** The statement of this name about the declaration that `value` refers to. */
function statementAbout(
  { resolver }: RouteFile,
  name: string,
  value: Expression,
  from: Entity,
  use: 'qualifier' | 'callee',
): StoredStatement | undefined {
  const found = resolver.evaluate(value, from, use);
  for (const subject of found?.is === 'named' ? found.entities : []) {
    const about = statementsOf(resolver, subject.unit).find((one) => one.name === name && subjectOf(one) === subject);
    if (about) return about;
  }
  return undefined;
}

/** The path that a `path` statement gives to a declaration, below that of its parent. */
function declaredPath(file: RouteFile, name: Expression, from: Entity, depth = 0): string | undefined {
  const declared = depth < MAX_PATH_DEPTH ? statementAbout(file, 'path', name, from, 'qualifier') : undefined;
  if (!declared) return undefined;
  const [, path, parent = null] = declared.values;
  return joinRoute(declaredPath(file, parent, subjectOf(declared)!, depth + 1) ?? '', textOf(path) ?? '');
}

/** A list holds the components of a path. Each may name a declaration, in an `either` if that may be none, or be a `keyword` for a parameter. */
function pathOf(file: RouteFile, value: Expression | undefined, from: Entity, given?: Paths): string | undefined {
  if (!isCompound(value) || value[0] !== 'list') return pathText(file, value, from);
  const component = (item: Expression): string | undefined => {
    if (isCompound(item) && item[0] === 'keyword') return given && (given.get(item[2]) ?? textOf(item[1]));
    if (isCompound(item) && item[0] === 'either') return declaredPath(file, item[1] ?? null, from) ?? '';
    return textOf(item) ?? declaredPath(file, item, from);
  };
  return itemsOf(value)
    .map((item) => component(item) ?? COMPUTED)
    .reduce(joinRoute, '');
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

/** Axum serves `/a/` and `/a` apart. The others drop a slash at the end. */
function pathBelow({ framework, prefix }: Group, path: string): string {
  const joined = path === '/' && prefix ? prefix : joinRoute(prefix, path);
  return framework === 'axum' ? joined : joined.replace(/(?<=.)\/$/, '');
}

/** The group that a function of the repository makes from `outer`. `given` has the paths passed to the function around the call. */
function returnedGroup(
  file: RouteFile,
  outer: Group,
  { values: [callee = null, ...values], entity: from }: StoredStatement,
  given: Paths,
  depth = 0,
): Group | undefined {
  const returns = depth < MAX_PATH_DEPTH ? statementAbout(file, 'returns', callee, from, 'callee') : undefined;
  if (!returns) return undefined;
  const passed = new Map<string, string>();
  for (const value of values)
    if (isCompound(value) && value[0] === 'keyword') passed.set(value[2], pathOf(file, value[1], from, given) ?? '');
  let group = outer;
  for (const step of returns.children) {
    group =
      step.name === 'through'
        ? (returnedGroup(file, group, step, passed, depth + 1) ?? group)
        : {
            ...withGuards(file, group, step),
            prefix: pathBelow(group, pathOf(file, step.values[0], step.entity, passed) ?? ''),
          };
  }
  return group;
}

function addStatement(file: RouteFile, outer: Group, statement: StoredStatement): void {
  const { resolver, routing } = file;
  const { name, values, entity: from, children } = statement;
  const { line } = from;
  const group = resolver.project.tracker.attempt(() => {
    const inner = withGuards(file, outer, statement);
    const { framework, router, prefix, guards, groups } = inner;
    const [first, second, third] = values;
    if (name === 'group') return { ...inner, prefix: pathBelow(inner, pathOf(file, first, from) ?? '') };
    if (name === 'through') return returnedGroup(file, inner, statement, new Map());
    if (name === 'route' || name === 'offer') {
      const path = pathOf(file, second, from) ?? COMPUTED;
      const route = {
        framework,
        router,
        line,
        guards,
        groups,
        ifMounted: name === 'offer',
        handlers: resolver.project.tracker.attempt(() => handlerOf(file, third, from)) ?? [],
      };
      for (const method of itemsOf(first))
        routing.routes.push({ ...route, method: textOf(method) ?? '', path: pathBelow(inner, path) });
    } else if (name === 'mount') {
      // A test may serve one of the application's routers on its own. That gives its routes no second path.
      const counts = (node: number): boolean =>
        !(from.flags & Flag.test) || file.unit.entities.some((one) => one.node === node && one.flags & Flag.test);
      for (const node of mountedOf(file, first, from).filter(counts))
        routing.mounts.push({ parent: router, child: `${framework} ${node}`, prefix, guards, groups, line });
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
    addStatement(
      file,
      { framework, router: `${framework} ${holder.node}`, prefix: '', guards: [], groups: [] },
      statement,
    );
  }
}
