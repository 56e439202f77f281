import { folderOf, isWithin, nearestFirst } from '../discovery/paths.ts';
import { Flag, isClassLike, isFunction, WHOLE_EXPORT } from '../facts/facts.ts';
import { globalKey, isOutOfLine, joinNamespace, sharesNamespaces } from '../facts/globals.ts';
import { folderNamespace } from '../languages/templates/razor.ts';
import { namespaceTestOf, nowhere } from './dialects/csharp-index.ts';
import { hasComponents, razorNamespace, razorUsings } from './dialects/razor.ts';
import { linkedDefinitions } from './modules/include.ts';
import { autoImported } from './modules/nuxt.ts';
import { pythonSubmodule } from './modules/python.ts';
import { locateRustModule, rustCrate } from './modules/rust.ts';
import type { Project } from './project.ts';
import type { Entity, Unit } from './unit.ts';
import { instance, type MaybeValue, named, reachedBy, type Resolver, type LookupKind } from './values.ts';
import type { Resolution } from '../store/schema.ts';

type Fit = 'best' | 'fallback' | 'never';

function fitOf(entity: Entity, lookupKind: LookupKind): Fit {
  const { kind, unit } = entity;
  const isOnlyType = kind === 'interface' || kind === 'type' || kind === 'typeParameter';
  if (lookupKind === 'type') {
    if (isOnlyType || kind === 'class') return 'best';
    // In Python and JavaScript a variable can hold a class, and so can serve as a type or a base.
    return unit.family === 'python' || unit.family === 'javascript' ? 'fallback' : 'never';
  }
  if (isOnlyType && unit.family === 'javascript') return 'never';
  if (lookupKind === 'qualifier') {
    if (!isFunction(entity) || unit.family === 'javascript') return 'best';
    // In `Base::run()`, `Base` is the class, even though its constructor is in a nearer scope.
    return unit.language.crossFile?.overloads && !(entity.flags & Flag.getter) ? 'never' : 'fallback';
  }
  // Java never calls a field. Kotlin calls a Java class to construct it.
  const isJavaField = unit.language.name === 'java' && kind !== 'class' && kind !== 'interface';
  if (lookupKind === 'callee') return isFunction(entity) ? 'best' : isJavaField ? 'never' : 'fallback';
  return kind === 'module' || isOnlyType || (isFunction(entity) && unit.family === 'java') ? 'fallback' : 'best';
}

export function isAlias({ kind }: Entity): boolean {
  return kind === 'import' || kind === 'export';
}

function targetOf(resolver: Resolver, alias: Entity, _: string, lookupKind: LookupKind): MaybeValue {
  resolver.project.dependOn(alias);
  return reachedBy(resolver.evaluate(alias.value, alias, lookupKind), 'import');
}

function fitting(entities: Entity[], lookupKind: LookupKind, fit: Fit): Entity[] {
  return entities.filter((entity) => !isAlias(entity) && fitOf(entity, lookupKind) === fit);
}

export function follow(resolver: Resolver, alias: Entity, lookupKind: LookupKind): MaybeValue {
  return resolver.project.tracker.memoizeCall(targetOf, resolver, alias, '', lookupKind);
}

/** Of several declarations with one name, picks those that fit the kind of lookup. */
export function choose(
  resolver: Resolver,
  entities: Entity[] | undefined,
  lookupKind: LookupKind,
  via: Resolution,
): MaybeValue {
  if (!entities?.length) return undefined;
  const only = entities.length === 1 ? entities[0] : undefined;
  if (only && !isAlias(only)) return fitOf(only, lookupKind) === 'never' ? undefined : named(entities, via);
  const best = fitting(entities, lookupKind, 'best');
  if (best.length > 0) return named(best, via);
  let external: MaybeValue;
  for (const alias of entities) {
    const value = isAlias(alias) ? follow(resolver, alias, lookupKind) : undefined;
    if (value && value.is !== 'external') return value;
    external ??= value;
  }
  const fallback = fitting(entities, lookupKind, 'fallback');
  return external ?? (fallback.length > 0 ? named(fallback, via) : undefined);
}

function importedFrom(
  resolver: Resolver,
  source: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  wildcard: Entity,
): MaybeValue {
  const found = resolver.member(source, name, lookupKind, wildcard);
  return found && found.is !== 'external' && found.is !== 'operation' ? reachedBy(found, 'import') : undefined;
}

function throughWildcards(resolver: Resolver, wildcards: Entity[], name: string, lookupKind: LookupKind): MaybeValue {
  for (const wildcard of wildcards) {
    const found = importedFrom(resolver, follow(resolver, wildcard, 'qualifier'), name, lookupKind, wildcard);
    if (found) return found;
  }
  return undefined;
}

interface Using {
  wildcard: Entity;
  source: MaybeValue;
}

function findUsings(resolver: Resolver, holder: Entity, _: string, place: 'own' | 'outer'): Using[] {
  const wildcards = place === 'own' ? wildcardsOf(resolver, holder, 'import') : outerUsings(resolver, holder.unit);
  return wildcards.map((wildcard) => ({ wildcard, source: follow(resolver, wildcard, 'qualifier') }));
}

/** `throughWildcards` for C#, where a file has many and all are followed at once. */
function throughUsings(
  resolver: Resolver,
  holder: Entity,
  place: 'own' | 'outer',
  name: string,
  lookupKind: LookupKind,
): MaybeValue {
  const { project } = resolver;
  const usings = project.tracker.memoizeCall(findUsings, resolver, holder, '', place);
  if (!usings?.length) return undefined;
  const mayHold = namespaceTestOf(project, name);
  for (const { wildcard, source } of usings) {
    if (source?.is === 'namespace' ? !mayHold(source.path) : source?.is === 'external' && lookupKind !== 'callee')
      continue;
    const found = importedFrom(resolver, source, name, lookupKind, wildcard);
    if (found) return found;
  }
  return undefined;
}

function wildcardsOf(resolver: Resolver, holder: Entity, kind: 'import' | 'export'): Entity[] {
  return resolver.project.wildcardsIn(holder)?.filter((entity) => entity.kind === kind) ?? [];
}

export function namespaceOf(holder: Entity): string {
  return holder.parent ? joinNamespace(namespaceOf(holder.parent), holder.name) : holder.unit.namespace;
}

export function inNamespace(
  resolver: Resolver,
  path: string,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  const { project } = resolver;
  const { family } = from.unit;
  if (family === 'csharp' && !namespaceTestOf(project, name)(path)) return undefined;
  const key = globalKey.name(family, path, name);
  let found: MaybeValue;
  if (family === 'c') {
    const { entities, via } = linkedDefinitions(
      resolver,
      key,
      from.unit,
      (entity) => fitOf(entity, lookupKind) !== 'never',
    );
    found = choose(resolver, entities, lookupKind, via);
    // `void space::name() {}` is indexed as a member of `space`, since one file cannot tell a namespace from a class.
    const apart =
      found || !path ? [] : project.globals(globalKey.member(family, path.slice(path.lastIndexOf('.') + 1), name));
    if (apart.length > 0) return named(apart, 'linkage');
  } else {
    found = choose(resolver, nearestCopies(resolver, key, from), lookupKind, 'package');
    if (!found && family === 'csharp' && hasComponents(project, path)) {
      const components = nearestCopies(resolver, globalKey.name(family, folderNamespace(path), name), from);
      found = choose(resolver, components, lookupKind, 'package');
    }
  }
  if (lookupKind !== 'qualifier' || family === 'go') return found;
  // A Kotlin import's path leads through packages and classes, never through a property of the same name.
  const isProperty = from.kind === 'import' && found?.is === 'named' && found.entities[0]!.kind === 'variable';
  if (found && !isProperty) return found;
  const inner = joinNamespace(path, name);
  const exists =
    project.hasGlobal(globalKey.namespace(family, inner)) ||
    (family === 'csharp' && from.kind === 'import' && hasComponents(project, inner));
  return exists ? { is: 'namespace', path: inner } : found;
}

/** The C# `using` directives that apply to a file but stand in others. */
export function outerUsings({ project }: Resolver, unit: Unit): Entity[] {
  return [...razorUsings(project, unit), ...project.globals(globalKey.sharedImports('csharp'))];
}

/** The namespaces that the C# project files above a file import. */
export function projectUsings({ project }: Resolver, unit: Unit): string[] {
  return project.tracker.memoizeCall(findProjectUsings, project, unit.file, '', '')!;
}

function findProjectUsings({ catalog }: Project, { unit }: Entity): string[] {
  const found: string[] = [];
  catalog.manifests.forEach(({ usings }, path) => {
    if (usings?.length && isWithin(unit.path, folderOf(path))) found.push(...usings);
  });
  return found.sort();
}

/** The declarations of a global name, nearest first. Two projects in one repository may both declare it. */
function nearestCopies(resolver: Resolver, key: string, from: Entity): Entity[] {
  const files = resolver.project.filesWithGlobal(key);
  // In Kotlin, a package often has one function name, such as `toDto`, for many receivers.
  const limit = from.unit.language.name === 'kotlin' ? 200 : 8;
  const ranked = files.length > 1 ? nearestFirst(files, from.unit.path).slice(0, limit) : files;
  return resolver.project.globalsAmong(ranked, key);
}

function exported(resolver: Resolver, module: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  // A component is its file.
  if (name === 'default' && lookupKind === 'callee' && module.unit.language.component && !module.parent)
    return named([module], 'import');
  const isVisible = (entity: Entity): boolean => entity.kind === 'export' || (entity.flags & Flag.exported) > 0;
  const own = resolver.project.membersNamed(module, name)?.filter(isVisible);
  const found = choose(resolver, own, lookupKind, 'import');
  if (found || name === WHOLE_EXPORT) return found;
  const passedOn =
    name !== 'default' && throughWildcards(resolver, wildcardsOf(resolver, module, 'export'), name, lookupKind);
  if (passedOn) return passedOn;
  const whole = exported(resolver, module, WHOLE_EXPORT, name === 'default' ? lookupKind : 'qualifier');
  if (name !== 'default') return resolver.member(whole, name, lookupKind, module);
  // The default import of a CommonJS module is the module.
  return whole ?? (lookupKind === 'qualifier' && !own?.length ? named([module], 'import') : undefined);
}

/** Looks up a name in a file or module from outside, as an import does. */
export function inModule(resolver: Resolver, module: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  return resolver.project.tracker.memoizeCall(findInModule, resolver, module, name, lookupKind);
}

function findInModule(resolver: Resolver, module: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  const { project } = resolver;
  const { family, language } = module.unit;
  if (family === 'javascript') return exported(resolver, module, name, lookupKind);
  if (sharesNamespaces(language)) {
    const shared = inNamespace(resolver, namespaceOf(module), name, lookupKind, module);
    return shared ?? choose(resolver, project.membersNamed(module, name), lookupKind, 'scope');
  }
  if (family === 'rust' && name === 'super') return locateRustModule(project, name, module);
  const own = project.membersNamed(module, name);
  // In `__init__.py`, `from . import x` means the submodule `x`. Following the import would lead back to itself.
  const submodule =
    family === 'python' && own?.every(isAlias) !== false ? pythonSubmodule(project, module.unit, name, own) : undefined;
  return (
    submodule ??
    choose(resolver, own, lookupKind, 'import') ??
    throughWildcards(resolver, wildcardsOf(resolver, module, 'import'), name, lookupKind)
  );
}

function inSharedNamespaces(
  resolver: Resolver,
  holder: Entity,
  name: string,
  lookupKind: LookupKind,
  innermost = namespaceOf(holder),
): MaybeValue {
  resolver.project.dependOn(holder);
  const { family } = holder.unit;
  if (family === 'csharp' && namespaceTestOf(resolver.project, name) === nowhere) return undefined;
  const outer = holder.parent ? namespaceOf(holder.parent) : undefined;
  // Java, Go and PHP see only their own package; C# and C++ also the namespaces around it.
  const climbs = family !== 'java' && family !== 'go' && family !== 'php';
  for (let path = innermost; path !== outer; path = path.slice(0, Math.max(0, path.lastIndexOf('.')))) {
    const found = inNamespace(resolver, path, name, lookupKind, holder);
    if (found || !climbs || path === '') return found;
  }
  return undefined;
}

/** A Java path may start at the outermost package. A PHP function or constant may be a global one. */
function fallsBackToRoot(family: string, lookupKind: LookupKind): boolean {
  if (family === 'php') return lookupKind === 'callee' || lookupKind === 'value';
  return family === 'java' && lookupKind === 'qualifier';
}

function inOpenScope(
  resolver: Resolver,
  holder: Entity,
  name: string,
  lookupKind: LookupKind,
  wildcards = true,
): MaybeValue {
  const { project } = resolver;
  const { family, language } = holder.unit;
  const own = project.membersNamed(holder, name)?.filter(({ kind }) => kind !== 'export');
  let found = choose(resolver, own, lookupKind, 'scope');
  if (!found && sharesNamespaces(language)) found = inSharedNamespaces(resolver, holder, name, lookupKind);
  const implied = found ? undefined : razorNamespace(project, holder.unit);
  if (implied) found = inSharedNamespaces(resolver, holder, name, lookupKind, implied);
  if (!found && wildcards)
    found =
      family === 'csharp'
        ? throughUsings(resolver, holder, 'own', name, lookupKind)
        : throughWildcards(resolver, wildcardsOf(resolver, holder, 'import'), name, lookupKind);
  if (found || holder.parent) return found ?? lookUp(resolver, name, holder.parent!, lookupKind, wildcards);

  if (family === 'csharp' && wildcards) {
    found = throughUsings(resolver, holder, 'outer', name, lookupKind);
    for (const path of projectUsings(resolver, holder.unit))
      found ??= reachedBy(inNamespace(resolver, path, name, lookupKind, holder), 'import');
  } else if (fallsBackToRoot(family, lookupKind)) found = inNamespace(resolver, '', name, lookupKind, holder);
  else if (family === 'rust' && lookupKind === 'qualifier') found = rustCrate(project, name);
  else if (family === 'javascript' && !own?.length) found = autoImported(resolver, name, lookupKind, holder.unit);
  // A name that was not found is a built-in, unless it may come from any file: in a language read only by syntax, in a
  // script without imports, or as a Rust macro or a PHP variable.
  const isOpen =
    !language.crossFile ||
    (family === 'javascript' && !holder.unit.hasImports) ||
    own?.length ||
    name.endsWith('!') ||
    (family === 'php' && name.startsWith('$'));
  return found ?? (isOpen ? undefined : { is: 'external', name });
}

function withoutWildcards(resolver: Resolver, holder: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  return inOpenScope(resolver, holder, name, lookupKind, false);
}

/** A name in the body of a Python class, which sees the class's own members. */
function inClassBody(resolver: Resolver, type: Entity, name: string, lookupKind: LookupKind, from: Entity): MaybeValue {
  const own = resolver.project.membersNamed(type, name)?.filter((one) => one !== from && one.parent === type);
  return choose(resolver, own, lookupKind, 'scope');
}

/** Looks up a name that is not a local. The source of a wildcard import is looked up without using wildcard imports. */
export function lookUp(
  resolver: Resolver,
  name: string,
  from: Entity,
  lookupKind: LookupKind,
  wildcards = from.name !== '*',
): MaybeValue {
  const { implicitThis, name: language } = from.unit.language;
  let isInClassBody = language === 'python';
  for (let scope = from; ; scope = scope.parent!) {
    if (scope.kind === 'file' || scope.kind === 'module') {
      const find = wildcards ? inOpenScope : withoutWildcards;
      return resolver.project.tracker.memoizeCall(find, resolver, scope, name, lookupKind);
    }
    let found: MaybeValue;
    if (isClassLike(scope)) {
      if (language === 'php' && (name === 'self' || name === 'parent')) {
        resolver.project.dependOn(scope);
        return name === 'self' ? named([scope], 'scope') : resolver.evaluate(scope.type, scope.parent!, 'type');
      }
      if (implicitThis) {
        // An extension sees all of its type's members, or only its own if the type is a library's.
        const type = scope.kind === 'extension' ? resolver.evaluate(['this'], scope, 'value') : undefined;
        found = resolver.member(type?.is === 'instance' ? type : instance(scope), name, lookupKind, from);
      } else if (isInClassBody) found = inClassBody(resolver, scope, name, lookupKind, from);
    } else {
      if (implicitThis && isOutOfLine(scope, scope.parent!) && !isClassLike(scope.parent!)) {
        found = resolver.member(resolver.evaluate(['this'], scope, 'value'), name, lookupKind, from);
      }
      if (!found && wildcards && language === 'rust' && resolver.project.wildcardsIn(scope)) {
        found = throughWildcards(resolver, wildcardsOf(resolver, scope, 'import'), name, lookupKind);
      }
      if (isFunction(scope)) isInClassBody = false;
    }
    if (found?.is === 'named') return found;
  }
}
