import { follow, namespaceOf, outerUsings, projectUsings } from '../names.ts';
import type { Entity } from '../unit.ts';
import { type LookupKind, type MaybeValue, reachedBy, type Resolver } from '../values.ts';
import { extensionOn, libraryExtensions } from './library-extensions.ts';

/** A project file can import these for all of its sources. */
const IMPLICIT = /^(?:System|Microsoft)\b/;

/** Whether the namespace of an extension method is around a call, or imported there. */
function isInScope(resolver: Resolver, method: Entity, from: Entity): boolean {
  const { project } = resolver;
  const holder = method.parent!.parent;
  for (let scope = method.parent; scope; scope = scope.parent) project.dependOn(scope);
  const wanted = holder ? namespaceOf(holder) : '';
  if (wanted === '' || IMPLICIT.test(wanted) || projectUsings(resolver, from.unit).includes(wanted)) return true;
  const usings = outerUsings(resolver, from.unit);
  for (let scope: Entity | undefined = from; scope; scope = scope.parent) {
    if (scope.kind !== 'file' && scope.kind !== 'module') continue;
    project.dependOn(scope);
    if (`${namespaceOf(scope)}.`.startsWith(`${wanted}.`)) return true;
    usings.push(...(project.membersNamed(scope, '*') ?? []));
  }
  return usings.some((using) => {
    const imported = follow(resolver, using, 'qualifier');
    return imported?.is === 'namespace'
      ? imported.path === wanted
      : imported?.is === 'named' && imported.entities.includes(method.parent!);
  });
}

export function csharpMember(
  resolver: Resolver,
  qualifier: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  const found = resolver.member(qualifier, name, lookupKind, from);
  const isLibrary = !found || found.is === 'external' || found.is === 'operation';
  if (!isLibrary || lookupKind !== 'callee' || qualifier?.is === 'namespace') return found;
  const all = libraryExtensions(resolver, name, from);
  if (all.length === 0) return found;
  const visible = all.filter((method) => isInScope(resolver, method, from));
  const added = extensionOn(resolver, resolver.dereference(qualifier), visible.length > 0 ? visible : all, from);
  return (visible.length > 0 ? added : reachedBy(added, 'ambiguous')) ?? found;
}
