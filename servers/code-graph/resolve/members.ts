import { folderOf } from '../discovery/paths.ts';
import { CONSTRUCTOR, Flag, isFunction } from '../facts/facts.ts';
import { BASES, globalKey, sharesNamespaces } from '../facts/globals.ts';
import { otherHalfOf } from './dialects/razor.ts';
import { containerMethod } from './library.ts';
import { pythonModuleIn } from './modules/python.ts';
import { choose, inModule, inNamespace, namespaceOf } from './names.ts';
import type { Entity } from './unit.ts';
import {
  either,
  type External,
  instance,
  type MaybeValue,
  type Named,
  named,
  reachedBy,
  type Resolver,
  type LookupKind,
  substitute,
} from './values.ts';

/** The type that an out-of-line member or an extension belongs to. */
export function ownerOf(resolver: Resolver, entity: Entity): MaybeValue {
  const holder = entity.parent!.kind === 'extension' ? entity.parent! : entity;
  return resolver.project.tracker.memoizeCall(findOwner, resolver, holder, '', '');
}

function findOwner(resolver: Resolver, holder: Entity): MaybeValue {
  resolver.project.dependOn(holder);
  return resolver.typeOf(holder.owner, holder.parent!);
}

/** C# adds only extension methods to a type, and few names are those of one. */
function mayBeAdded({ project }: Resolver, family: string, name: string): boolean {
  return family !== 'csharp' || project.filesWithExtension(family, name).length > 0;
}

function addedFromElsewhere(resolver: Resolver, type: Entity, name: string): Entity[] {
  const { family, language } = type.unit;
  if (!type.name || family === 'java' || !(family === 'rust' || sharesNamespaces(language))) return [];
  if (!mayBeAdded(resolver, family, name)) return [];
  const key = globalKey.member(family, type.name, name);
  const files = resolver.project.filesWithGlobal(key);
  if (files.length === 0) return [];
  return files
    .filter(({ path }) => family !== 'go' || folderOf(path) === folderOf(type.unit.path))
    .flatMap((file) => resolver.project.globalsIn(file, key))
    .filter((entity) => {
      const owner = ownerOf(resolver, entity);
      return owner?.is === 'instance' && owner.of === type;
    });
}

/** A type and its other declarations: merged interfaces and partial classes. */
function partsOf(resolver: Resolver, type: Entity): Entity[] {
  const { parent, name, unit, flags, kind } = type;
  const half = unit.family === 'csharp' ? otherHalfOf(resolver.project, type) : [];
  if (!parent || !name || !(flags & Flag.partial || unit.family === 'javascript')) return [type, ...half];
  const found =
    flags & Flag.partial
      ? resolver.project.globals(globalKey.name(unit.family, namespaceOf(parent), name))
      : resolver.project.membersNamed(parent, name);
  return [
    ...new Set([type, ...half, ...(found ?? []).filter((part) => part.kind === kind || part.kind === 'interface')]),
  ];
}

/** A type's base types. For an alias, its target. */
export function basesOf(resolver: Resolver, type: Entity): MaybeValue[] {
  return resolver.project.tracker.memoizeCall(findBases, resolver, type, '', '') ?? [];
}

function findBases(resolver: Resolver, type: Entity): MaybeValue[] {
  resolver.project.dependOn(type);
  if (type.kind === 'object') return [resolver.dereference(resolver.evaluate(type.value, type, 'value'))];
  const holders =
    type.kind === 'extension' ? [type] : [...partsOf(resolver, type), ...addedFromElsewhere(resolver, type, BASES)];
  const inherited = holders.flatMap((holder) =>
    (holder.bases ?? []).map(({ target }) => resolver.typeOf(target, holder.parent ?? holder)),
  );
  return type.kind === 'type' || type.kind === 'typeParameter'
    ? [resolver.typeOf(type.type, type), ...inherited]
    : inherited;
}

function inheritedMember(resolver: Resolver, type: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  let first: MaybeValue;
  const rivals: Named[] = [];
  for (const base of basesOf(resolver, type)) {
    const found = resolver.member(base, name, lookupKind, type);
    if (!first || (first.is === 'external' && found && found.is !== 'external')) first = found;
    else if (found?.is === 'named') rivals.push(found);
  }
  if (first?.is !== 'named') return first;
  const via = type.kind === 'type' ? first.via : 'inheritance';
  if (type.unit.language.crossFile?.overloads && lookupKind === 'callee')
    return reachedBy(withOverloads(first, rivals), via);
  // In diamond inheritance, an override in a later base wins over the shared ancestor's member.
  const holder = first.entities[0]!.parent!;
  const override = rivals.find((rival) => derivesFrom(resolver, rival.entities[0]!.parent!, holder));
  return reachedBy(override ?? first, via);
}

/** The bases of a type, and theirs in turn. A base that was not found is undefined. */
export function allBasesOf(resolver: Resolver, type: Entity): MaybeValue[] {
  const seen = new Set([type]);
  const bases: MaybeValue[] = [];
  for (const one of seen) {
    for (const base of basesOf(resolver, one)) {
      bases.push(base);
      if (base?.is === 'instance') seen.add(base.of);
    }
  }
  return bases;
}

export function derivesFrom(resolver: Resolver, type: Entity, ancestor: Entity): boolean {
  return (
    allBasesOf(resolver, type).some((base) => base?.is === 'instance' && base.of === ancestor) && type !== ancestor
  );
}

function withOverloads(own: Named, inherited: Named[]): Named {
  // In Kotlin, a property and a function may share a name. A call then means the function.
  const all = [own, ...inherited].filter(({ entities }) => isFunction(entities[0]!));
  if (all.length < 2) return all[0] ?? own;
  const bindings = new Map(all.flatMap((one) => [...(one.bindings ?? [])]));
  return named([...new Set(all.flatMap((one) => one.entities))], own.via, bindings.size > 0 ? bindings : undefined);
}

function inType(resolver: Resolver, type: Entity, name: string, lookupKind: LookupKind, isStatic: boolean): MaybeValue {
  // Only JavaScript keeps static members apart.
  const find = isStatic && type.unit.family === 'javascript' ? findStatic : findInType;
  return resolver.project.tracker.memoizeCall(find, resolver, type, name, lookupKind);
}

function findStatic(resolver: Resolver, type: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  return findInType(resolver, type, name, lookupKind, true);
}

function findInType(
  resolver: Resolver,
  type: Entity,
  name: string,
  lookupKind: LookupKind,
  isStatic = false,
): MaybeValue {
  const { project } = resolver;
  const key = name === '__construct' ? CONSTRUCTOR : name;
  const ignoresCase = type.unit.family === 'php' && lookupKind === 'callee';
  const all: Entity[] = [];
  for (const part of partsOf(resolver, type)) {
    const members = project.membersNamed(part, key) ?? (ignoresCase ? project.methodsInAnyCase(part, key) : undefined);
    if (members) for (const member of members) all.push(member);
  }
  if (lookupKind !== 'type' || type.unit.family === 'swift') all.push(...addedFromElsewhere(resolver, type, name));
  const sided =
    type.unit.family === 'javascript' ? all.filter(({ flags }) => (flags & Flag.static ? isStatic : !isStatic)) : all;
  const own = choose(resolver, sided.length > 0 ? sided : all, lookupKind, 'receiver');
  if (!own) return inheritedMember(resolver, type, name, lookupKind);
  // A PHP class that only assigns to a property leaves its type to the base that declares it.
  if (type.unit.family === 'php' && all.every(({ flags }) => flags & Flag.assigned)) {
    const declared = inheritedMember(resolver, type, name, lookupKind);
    if (declared?.is === 'named' && declared.entities.some((field) => field.type !== null)) return declared;
  }
  if (own.is !== 'named' || lookupKind !== 'callee' || !type.unit.language.crossFile?.overloads) return own;
  if (key === CONSTRUCTOR) return own;
  const inherited = inheritedMember(resolver, type, name, lookupKind);
  return inherited?.is === 'named' ? withOverloads(own, [inherited]) : own;
}

function inDeclarations(
  resolver: Resolver,
  qualifier: Named,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  for (const entity of qualifier.entities) {
    const { kind } = entity;
    let found: MaybeValue;
    if (kind === 'file' || kind === 'module') found = inModule(resolver, entity, name, lookupKind);
    else if (
      kind === 'class' ||
      kind === 'interface' ||
      kind === 'type' ||
      kind === 'object' ||
      kind === 'typeParameter'
    ) {
      found = substitute(inType(resolver, entity, name, lookupKind, true), qualifier.bindings);
    } else if (entity.unit.family === 'javascript') {
      found = choose(resolver, resolver.project.membersNamed(entity, name), lookupKind, 'receiver');
      if (!found && isFunction(entity) && (name === 'call' || name === 'apply')) return qualifier;
    }
    if (found) return found;
  }
  const held = resolver.dereference(qualifier);
  if (held === qualifier) return undefined;
  const found = memberOf(resolver, held, name, lookupKind, from);
  return found?.is === 'named' && found.via === 'scope' ? reachedBy(found, 'receiver') : found;
}

/** `Models.List`, where `Models` is a Swift module of the repository: a folder that holds the declaration. */
function inSwiftModule(resolver: Resolver, module: string, name: string, lookupKind: LookupKind): MaybeValue {
  const { project } = resolver;
  const key = globalKey.name('swift', '', name);
  const files = project.filesWithGlobal(key).filter(({ path }) => `/${path}`.includes(`/${module}/`));
  const entities = files.flatMap((file) => project.globalsIn(file, key));
  return choose(resolver, entities, lookupKind, 'import');
}

/** A member of an external type. The repository may add one by a C# extension method or a Rust trait implementation. */
function inExternal(
  resolver: Resolver,
  qualifier: External,
  name: string,
  lookupKind: LookupKind,
  { unit }: Entity,
): MaybeValue {
  if (
    lookupKind === 'callee' &&
    (unit.family === 'csharp' || unit.family === 'rust') &&
    mayBeAdded(resolver, unit.family, name)
  ) {
    const added = resolver.project.globals(globalKey.member(unit.family, qualifier.name, name));
    const own = added.filter((entity) => ownerOf(resolver, entity)?.is === 'external');
    if (own.length > 0) return named(own, 'receiver');
  }
  const declared =
    unit.family === 'swift' && /^\p{Lu}/u.test(name) && inSwiftModule(resolver, qualifier.name, name, lookupKind);
  return declared || { is: 'external', name, package: qualifier.package };
}

function inEither(
  resolver: Resolver,
  options: MaybeValue[],
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  return either(options.map((option) => memberOf(resolver, option, name, lookupKind, from)));
}

export function memberOf(
  resolver: Resolver,
  qualifier: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  resolver.project.tracker.step();
  switch (qualifier?.is) {
    case 'named':
      return inDeclarations(resolver, qualifier, name, lookupKind, from);
    case 'instance':
      return substitute(inType(resolver, qualifier.of, name, lookupKind, false), qualifier.bindings);
    case 'parameter':
      return memberOf(resolver, instance(qualifier.of), name, lookupKind, from);
    case 'super':
      return inheritedMember(resolver, qualifier.of, name, lookupKind);
    case 'external':
      return inExternal(resolver, qualifier, name, lookupKind, from);
    case 'namespace': {
      const found = reachedBy(inNamespace(resolver, qualifier.path, name, lookupKind, from), 'import');
      return found ?? { is: 'external', name, package: qualifier.path || name };
    }
    case 'folder':
      return pythonModuleIn(resolver.project, qualifier.path, name);
    case 'container':
      return containerMethod(qualifier, name, from.unit.family);
    case 'tuple':
      return /^\d+$/.test(name) ? qualifier.items[Number(name)] : undefined;
    case 'either':
      return inEither(resolver, qualifier.items, name, lookupKind, from);
    default:
      return undefined;
  }
}
