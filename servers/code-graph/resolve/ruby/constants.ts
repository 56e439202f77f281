import { baseName, nearestFirst, withoutExtension } from '../../discovery/paths.ts';
import { constantPath, isNamespace } from '../../facts/constants.ts';
import { Flag } from '../../facts/facts.ts';
import { BASES, globalKey, joinNamespace } from '../../facts/globals.ts';
import type { Entity } from '../unit.ts';
import { type MaybeValue, named, type Resolver } from '../values.ts';

const FEW_PARTS = 8;

function findPath({ project }: Resolver, type: Entity): string {
  for (let scope: Entity | undefined = type; scope; scope = scope.parent) project.dependOn(scope);
  return constantPath(type.unit.entities, type).join('.');
}

export function pathOf(resolver: Resolver, type: Entity): string {
  return resolver.project.tracker.memoizeCall(findPath, resolver, type, '', '')!;
}

export function enclosingType(from: Entity | undefined): Entity | undefined {
  let scope = from;
  while (scope && !isNamespace(scope)) scope = scope.parent;
  return scope;
}

/** The declarations that give a class or module its members. What a test adds is seen only from its own file. */
function partsAt(resolver: Resolver, path: string, from: Entity): Entity[] {
  const { project } = resolver;
  const all = project.tracker.memoize(project, `<parts> ${path}`, () =>
    project.globals(globalKey.member('ruby', path, BASES)),
  )!;
  const seen = all.filter(({ flags, unit }) => !(flags & Flag.test) || unit === from.unit);
  return seen.length > 0 ? seen : all;
}

export function partsOf(resolver: Resolver, type: Entity): Entity[] {
  return [type, ...partsAt(resolver, pathOf(resolver, type), type).filter((part) => part !== type)];
}

function findRepresentative(resolver: Resolver, type: Entity): Entity {
  resolver.project.dependOn(type);
  const parts = type.flags & Flag.test ? [] : partsAt(resolver, pathOf(resolver, type), type);
  return parts.length > FEW_PARTS ? parts[0]! : type;
}

/** A module that many files open shares its lookups among them. Otherwise each looks in its own file first. */
export function representativeOf(resolver: Resolver, type: Entity): Entity {
  return resolver.project.tracker.memoizeCall(findRepresentative, resolver, type, '', '')!;
}

/** Of the files that open a constant, the one that an autoloader would read, or else the nearest. */
function mainOf<File extends { path: string }>(files: File[], name: string, from: Entity): File {
  if (files.length === 1) return files[0]!;
  const stem = name.toLowerCase();
  const namesakes = files.filter(({ path }) => withoutExtension(baseName(path)).replaceAll('_', '') === stem);
  return nearestFirst(namesakes.length > 0 ? namesakes : files.slice(0, FEW_PARTS), from.unit.path)[0]!;
}

/** The constant `name` that is declared directly in the class or module at `path`. */
export function constantAt(resolver: Resolver, path: string, name: string, from: Entity): MaybeValue {
  const { project } = resolver;
  const key = globalKey.name('ruby', path, name);
  const files = project.filesWithGlobal(key);
  if (files.length === 0) return undefined;
  const entity = project.tracker.memoize(from.unit, key, () => {
    const parts = files.length > 1 ? partsAt(resolver, joinNamespace(path, name), from) : [];
    const units = parts.map(({ unit }) => unit);
    if (parts.length > 0) return parts[units.indexOf(mainOf(units, name, from))];
    return project.globalsIn(files.find(({ id }) => id === from.unit.id) ?? mainOf(files, name, from), key)[0];
  });
  return entity && named([entity], entity.unit === from.unit ? 'scope' : 'package');
}

/** A module that no file declares, as `Admin` is when there is only `class Admin::UsersController`. */
export function impliedModule(resolver: Resolver, path: string, name: string): MaybeValue {
  const inner = joinNamespace(path, name);
  return resolver.project.hasGlobal(globalKey.namespace('ruby', inner)) ? { is: 'namespace', path: inner } : undefined;
}
