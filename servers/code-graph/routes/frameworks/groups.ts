// The routes of the frameworks that nest groups of routes, from the statements that they share.
import { Flag, isCompound, isFunction, lastName, textOf } from '../../facts/facts.ts';
import { itemsOf } from '../arguments.ts';
import { MAX_PATH_DEPTH, pathOf, type Paths } from './group-paths.ts';
import { guardsOf } from '../guards.ts';
import { attemptRoutes, cutIf } from '../limits.ts';
import { ownPath, withoutSetting } from '../setting-marks.ts';
import { COMPUTED, joinRoute, type RouteFile } from '../types.ts';
import { addMounts, type Group, mountBlock, mountOverride, mountUnplaced, routerKey } from './group-mounts.ts';
import { routeHandlerOf } from './group-targets.ts';
import { statementAbout, statementsOf, type StoredStatement } from './stored-statements.ts';

/** The key of a middleware's name. Middleware without a name runs for every route. */
function aliasKey(framework: string, name: string): string {
  return name ? `${framework} ${name.replace(/:.*/, '')}` : framework;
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
  const returns = statementAbout(file.resolver, 'returns', callee, from, 'callee');
  if (!returns || cutIf(file.resolver, depth >= MAX_PATH_DEPTH)) return undefined;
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

function addStatement(file: RouteFile, outer: Group, statement: StoredStatement): void {
  const { resolver, routing } = file;
  const { name, values, entity: from, children } = statement;
  const { line } = from;
  const group = attemptRoutes(file, line, () => {
    const inner = withGuards(file, outer, statement);
    const { framework, router, guards, groups } = inner;
    const [first, second, third] = values;
    if (name === 'group') {
      const prefix = pathBelow(inner, pathOf(file.resolver, first, from) ?? '');
      return { ...inner, prefix: withoutSetting(routing, prefix, line) };
    }
    // A library's `groupedOpenAPI` and its kind keep the path.
    if (name === 'through')
      return (
        returnedGroup(file, inner, statement, new Map()) ??
        (lastName(first ?? null)?.startsWith('group') ? inner : undefined)
      );
    if (name === 'route' || name === 'offer') {
      const path = ownPath(pathOf(file.resolver, second, from) ?? COMPUTED);
      const route = {
        framework,
        router,
        line,
        guards,
        groups,
        ifMounted: name === 'offer',
        isTest: from.flags & Flag.test ? true : undefined,
        handlers: resolver.project.tracker.attempt(() => routeHandlerOf(file, third, from)) ?? [],
      };
      for (const method of itemsOf(first))
        routing.routes.push({ ...route, method: textOf(method) ?? '', path: pathBelow(inner, path) });
    } else if (name === 'mount' || name === 'collection') return addMounts(file, inner, statement);
    else if (name === 'setting' || name === 'part' || name === 'unread')
      routing.gaps.push({ kind: name, line, router });
    else if (name === 'yield') mountBlock(file, inner, line);
    else if (name === 'unplaced') mountUnplaced(file, inner, from);
    else if (name === 'alias') {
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
