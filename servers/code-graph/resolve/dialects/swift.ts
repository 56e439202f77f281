import { type Expression, Flag, isCompound, isFunction } from '../../facts/facts.ts';
import { globalKey } from '../../facts/globals.ts';
import { call, expand } from '../calls.ts';
import { containerMethod } from '../library.ts';
import { lookUp } from '../names.ts';
import { takesLabels } from '../overloads.ts';
import { enclosingClass, type Entity } from '../unit.ts';
import { type LookupKind, type MaybeValue, named, type Resolver } from '../values.ts';
import { extensionOn, libraryExtensions } from './library-extensions.ts';

function isProperty(entity: Entity): boolean {
  return !isFunction(entity) || (entity.flags & Flag.getter) > 0;
}

/** Leaves out what is private to another file. Of a property and a method with one name, a read means the property. */
function usable(value: MaybeValue, lookupKind: LookupKind, from: Entity): MaybeValue {
  if (value?.is !== 'named') return value;
  if (value.entities.length === 1 && !(value.entities[0]!.flags & Flag.private)) return value;
  let entities = value.entities.filter(({ flags, unit }) => !(flags & Flag.private) || unit === from.unit);
  if (lookupKind !== 'callee' && entities.some(isProperty)) entities = entities.filter(isProperty);
  if (entities.length === value.entities.length) return value;
  return entities.length > 0 ? named(entities, value.via, value.bindings) : undefined;
}

function extended(
  resolver: Resolver,
  receiver: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  // Stored properties are not counted by name, so an unknown receiver may well have its own.
  if (!receiver && lookupKind !== 'callee') return undefined;
  const all = libraryExtensions(resolver, name, from);
  if (all.length === 0) return undefined;
  const candidates = all.filter((member) => (lookupKind === 'callee' ? !isProperty(member) : isProperty(member)));
  const found = extensionOn(resolver, receiver, candidates, from);
  return lookupKind === 'callee' || (found?.is === 'named' && found.via !== 'ambiguous') ? found : undefined;
}

export function swiftMember(
  resolver: Resolver,
  qualifier: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  const found = usable(resolver.member(qualifier, name, lookupKind, from), lookupKind, from);
  if (found && found.is !== 'external' && found.is !== 'operation') return found;
  const receiver = expand(resolver, qualifier);
  const added = name === 'init' ? undefined : extended(resolver, receiver, name, lookupKind, from);
  if (added || lookupKind === 'callee') return added ?? found;
  if (receiver?.is === 'container') return containerMethod(receiver, name, 'swift').result;
  // A property of a library's object may hold one of the repository's own. A static one, as in `URLSession.shared`, does not.
  return qualifier?.is === 'external' && /^\p{Lu}/u.test(qualifier.name) ? found : undefined;
}

export function swiftName(resolver: Resolver, name: string, from: Entity, lookupKind: LookupKind): MaybeValue {
  const found = usable(lookUp(resolver, name, from, lookupKind), lookupKind, from);
  if (found?.is !== 'external' || lookupKind === 'type') return found;
  if (/^\p{Lu}/u.test(name)) {
    // `Color(hex:)` may be an initializer that the repository adds.
    const added = lookupKind === 'callee' ? resolver.project.globals(globalKey.member('swift', name, 'init')) : [];
    return added.length > 0 ? named(added, 'receiver') : found;
  }
  const scope = enclosingClass(from);
  const self = scope && resolver.evaluate(['this'], scope, 'value');
  return (self && extended(resolver, self, name, lookupKind, from)) ?? (lookupKind === 'callee' ? found : undefined);
}

/** The callee comes with its argument labels, as `to:with:`, which decide among overloads. */
export function swiftCall(resolver: Resolver, written: Expression, from: Entity): MaybeValue {
  const [target, labels] = isCompound(written) && written[0] === 'keyword' ? [written[1], written[2]] : [written, ''];
  const callee = resolver.evaluate(target, from, 'callee');
  if (callee?.is === 'external') return /^\p{Lu}/u.test(callee.name) ? callee : undefined;
  if (callee?.is !== 'named' || isProperty(callee.entities[0]!)) return call(resolver, callee);
  if (callee.entities[0]!.flags & Flag.constructor) return resolver.evaluate(['this'], callee.entities[0]!, 'value');
  const given = labels.split(':').slice(0, -1);
  const fitting = callee.entities.filter((one) => takesLabels(resolver, one, given));
  return fitting.length > 0 && callee.via !== 'ambiguous'
    ? call(resolver, named(fitting, callee.via, callee.bindings))
    : undefined;
}
