// The routes of Django's URL patterns.
import { type Expression, isCompound, lastName, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import { entitiesIn } from '../../resolve/values.ts';
import { handlersOf, receiverOf } from '../arguments.ts';
import { pathAt, prefixAt } from '../paths.ts';
import { routerKey } from '../routers.ts';
import { settle } from '../terms.ts';
import { ANY_METHOD, COMPUTED, type RouteFile } from '../types.ts';
import { statementsOf, type StoredStatement } from '../frameworks/stored-statements.ts';
import { attemptRoutes } from '../limits.ts';

/** The method in which an admin site or a model's admin adds patterns. */
const ADMIN_URLS = 'get_urls';

function madeBy({ value }: Entity): string {
  return (isCompound(value) && value[0] === 'call' && lastName(value[1])) || '';
}

/** The key of a variable, function or module that holds patterns. A module and its `urlpatterns` share theirs. */
function listKey(file: RouteFile, value: Expression, from: Entity): string | undefined {
  const { resolver } = file;
  const named = (one: Expression): Entity | undefined => {
    const found = resolver.evaluate(one, from, 'qualifier');
    return entitiesIn(found)[0];
  };
  const text = textOf(value);
  // In `router.urls`, it is the router.
  const owner = lastName(value) === 'urls' ? named(receiverOf({ target: value })) : undefined;
  const entity =
    owner?.kind === 'variable'
      ? (!/Router/.test(madeBy(owner)) && named(['member', receiverOf({ target: value }), ADMIN_URLS])) || owner
      : named(text === undefined ? value : ['module', text]);
  if (!entity) return undefined;
  resolver.project.dependOn(entity);
  if (entity.name !== 'urlpatterns' && lastName(entity.value) === 'urls' && lastName(value) !== 'urls')
    return listKey(file, entity.value, entity);
  return routerKey(entity.name === 'urlpatterns' && entity.parent === entity.unit.file ? entity.unit.file : entity);
}

function addPattern(file: RouteFile, router: string, prefix: string, statement: StoredStatement): void {
  const { resolver, routing } = file;
  const { name, values, entity: from, children } = statement;
  const [first = null, written, view] = values;
  const below = attemptRoutes(file, from.line, () => {
    if (name === 'list') {
      const child = listKey(file, first, from);
      if (child) routing.mounts.push({ parent: router, child, prefix });
      return undefined;
    }
    const callee = resolver.evaluate(first, from, 'callee');
    const origin =
      callee?.is === 'named' ? callee.entities[0]!.unit.path : callee?.is === 'external' ? callee.package : '';
    if (!origin?.includes('urls')) return undefined;
    const read = name === 'pattern' ? pathAt : prefixAt;
    const own = read({ ...file, reference: from }, { value: written ?? null, from }).replace(/^\^|\$$/g, '');
    const path = prefix + own;
    // An application's `urls` need no `include`, under whatever name they come.
    const isIncluded = name === 'pattern' && lastName(settle(resolver, { value: view ?? null, from }).value) === 'urls';
    const child = isIncluded ? listKey(file, view!, from) : undefined;
    if (child) routing.mounts.push({ parent: router, child, prefix: path });
    else if (name === 'pattern') {
      const handlers = handlersOf({ resolver, from }, view);
      routing.routes.push({ framework: 'django', router, method: ANY_METHOD, path, line: from.line, handlers });
    }
    return path;
  });
  if (below !== undefined) for (const child of children) addPattern(file, router, below, child);
}

export function findDjangoRoutes(file: RouteFile): void {
  const { resolver, unit } = file;
  for (const { name, values, entity, children } of statementsOf(resolver, unit)) {
    if (name !== 'patterns') continue;
    const router = attemptRoutes(file, entity.line, () => listKey(file, values[0] ?? null, entity));
    // A model's admin is below a path that the library computes.
    if (router && typeof values[0] === 'number' && unit.entities[values[0]]!.name === ADMIN_URLS)
      file.routing.mounts.push({ parent: '', child: router, prefix: COMPUTED, byDefault: true });
    for (const child of children) addPattern(file, router ?? routerKey(unit.file), '', child);
  }
}
