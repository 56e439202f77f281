// How the functions in `groups.ts` get their place: from the calls of them, with what those pass.
import { type Expression, Flag, isCompound } from '../../facts/facts.ts';
import { declaredParameters } from '../../resolve/calls.ts';
import { enclosingNode, type Entity } from '../../resolve/unit.ts';
import { pathOf } from './group-paths.ts';
import { blockKey, parameterMark } from '../parameters.ts';
import { asComputed } from '../setting-marks.ts';
import { COMPUTED, type RouteFile } from '../types.ts';
import { declaredIn, handlerOf, mountedOf } from './group-targets.ts';
import { lineageOf } from './lineage.ts';
import type { StoredStatement } from './stored-statements.ts';

/** The name under which a function is given a block of routes. */
const BLOCK = '';
/** The router of Vapor's collections that are registered from a list which is not known. */
const ANY_COLLECTION = 'vapor collection';

export interface Group {
  framework: string;
  router: string;
  prefix: string;
  guards: number[];
  groups: string[];
}

/** A Rust file need not show which framework it is for, so those share their keys. */
export function routerKey({ unit }: RouteFile, framework: string, node: number): string {
  return `${unit.family === 'rust' ? 'rust' : framework} ${node}`;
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
          .map(({ name }) => [name, asComputed(pathOf(resolver, ['list', ['either', value[1]]], from)!)]);
      const isNamed = isCompound(value) && value[0] === 'keyword';
      const parameter = isNamed ? parameters.find(({ name }) => name === value[2]) : parameters[at];
      const name = isSwift && isNamed ? value[2] : parameter?.type === 'String' && parameter.name;
      return name ? [[name, asComputed(pathOf(resolver, isNamed ? value[1] : value, from) ?? COMPUTED)]] : [];
    }),
  );
}

/** Mounts the functions that a call reaches. Returns the group of the block that it passes. */
export function addMounts(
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
export function mountOverride({ resolver, routing }: RouteFile, method: Entity, framework: string): void {
  const place = { child: `${framework} ${method.node}`, prefix: '', ifMounted: true };
  for (const base of lineageOf(resolver, method.parent!).slice(1))
    for (const node of declaredIn(resolver, base, method.name))
      routing.mounts.push({ ...place, parent: `${framework} ${node}` });
}

/** Mounts the block that a function is passed. */
export function mountBlock({ routing }: RouteFile, { router, prefix, guards, groups }: Group, line: number): void {
  routing.mounts.push({ parent: router, child: parameterMark(BLOCK), prefix, guards, groups, line });
}

/** Gives a function a computed prefix, unless something mounts it. */
export function mountUnplaced({ routing }: RouteFile, { framework, router }: Group, from: Entity): void {
  const isCollection = framework === 'vapor' && enclosingNode(from).name === 'boot';
  if (isCollection) routing.mounts.push({ parent: ANY_COLLECTION, child: router, prefix: '', byDefault: true });
  routing.mounts.push({ parent: '', child: isCollection ? ANY_COLLECTION : router, prefix: COMPUTED, byDefault: true });
}
