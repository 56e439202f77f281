// How Java and Kotlin see each other's members.
import { COMPANION, isFunction } from '../../facts/facts.ts';
import { call } from '../calls.ts';
import type { Entity } from '../unit.ts';
import { entitiesIn, type LookupKind, type MaybeValue, named, type Resolver } from '../values.ts';

/** The members of a class's companion object that have this name. */
export function inCompanion(resolver: Resolver, type: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  if (type.unit.language.name !== 'kotlin') return undefined;
  const companion = resolver.project.membersNamed(type, COMPANION);
  const found = companion && resolver.member(named(companion, 'receiver'), name, lookupKind, type);
  return found?.is === 'named' ? found : undefined;
}

/** Java reads Kotlin's `owner` as `getOwner()`, and Kotlin reads Java's `getOwner()` as `owner`. */
function asAccessor(
  resolver: Resolver,
  qualifier: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  if (lookupKind !== 'callee') {
    if (from.unit.language.name !== 'kotlin') return undefined;
    const getter = resolver.member(qualifier, `get${name.charAt(0).toUpperCase()}${name.slice(1)}`, 'callee', from);
    const isJava = getter?.is === 'named' && getter.entities[0]!.unit.language.name === 'java';
    return isJava && !/^[A-Z]/.test(name) ? call(resolver, getter) : undefined;
  }
  if (!/^get[A-Z]/.test(name)) return undefined;
  const property = resolver.member(qualifier, name[3]!.toLowerCase() + name.slice(4), 'value', from);
  const [first] = entitiesIn(property);
  if (first?.unit.language.name !== 'kotlin' || isFunction(first)) return undefined;
  return { is: 'operation', element: undefined, result: resolver.dereference(property) };
}

export function jvmMember(
  resolver: Resolver,
  qualifier: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  if (!qualifier) return undefined;
  const shared = qualifier.is === 'named' ? inCompanion(resolver, qualifier.entities[0]!, name, lookupKind) : undefined;
  const found = shared ?? resolver.member(qualifier, name, lookupKind, from);
  if (found && found.is !== 'external') return found;
  return qualifier.is === 'namespace' ? found : (asAccessor(resolver, qualifier, name, lookupKind, from) ?? found);
}
