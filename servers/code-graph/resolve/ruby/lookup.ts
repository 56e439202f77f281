import { isConstantName, isNamespace } from '../../facts/constants.ts';
import { CONSTRUCTOR, Flag, isFunction } from '../../facts/facts.ts';
import { resultOf } from '../calls.ts';
import type { Entity } from '../unit.ts';
import { either, instance, type LookupKind, type MaybeValue, named, reachedBy, type Resolver } from '../values.ts';
import { type Ancestor, ancestryOf, type Side, sideOf, typeIn } from './ancestors.ts';
import { constantAt, enclosingType, impliedModule, pathOf } from './constants.ts';
import { classMethod, collectionMethod, giving, instanceMethod, isModel } from './library.ts';

function isConstant(name: string, lookupKind: LookupKind): boolean {
  return lookupKind !== 'callee' && isConstantName(name);
}

function inheritedConstant(resolver: Resolver, type: Entity, name: string, from: Entity): MaybeValue {
  for (const path of ancestryOf(resolver, type, false).paths) {
    const found = constantAt(resolver, path, name, from);
    if (found) return found;
  }
  return undefined;
}

/** A constant that no file declares is a library's. A type may also be a convention's wrong guess, so stays unknown. */
function undeclared(name: string, lookupKind: LookupKind): MaybeValue {
  return lookupKind === 'type' ? undefined : { is: 'external', name };
}

/** Ruby searches the enclosing classes and modules, then the ancestors of the innermost one, then the top level. */
function findConstant(resolver: Resolver, from: Entity, name: string): MaybeValue {
  const innermost = enclosingType(from);
  const paths: string[] = [];
  for (let type = innermost; type; type = enclosingType(type.parent)) paths.push(pathOf(resolver, type));
  let found: MaybeValue;
  for (const path of paths) found ??= constantAt(resolver, path, name, from);
  found ??= innermost && inheritedConstant(resolver, innermost, name, from);
  found ??= constantAt(resolver, '', name, from);
  for (const path of [...paths, '']) found ??= impliedModule(resolver, path, name);
  return found;
}

/**
 * All methods and blocks of a class share the result. The class body does not: its mixins are looked up while its
 * ancestors are being found, which would be a cycle.
 */
function lookUpConstant(resolver: Resolver, name: string, from: Entity): MaybeValue {
  if (isNamespace(from)) return findConstant(resolver, from, name);
  return resolver.project.tracker.memoizeCall(findConstant, resolver, enclosingType(from) ?? from.unit.file, name, '');
}

function firstMethod(resolver: Resolver, ancestors: Ancestor[], name: string): Entity | undefined {
  for (const { part, isStatic } of ancestors) {
    const members = resolver.project.membersNamed(part, name === 'initialize' ? CONSTRUCTOR : name);
    const found = members?.findLast(
      ({ flags, kind }) => kind !== 'class' && !(flags & Flag.titled) && (flags & Flag.static) > 0 === isStatic,
    );
    if (found) return found;
  }
  return undefined;
}

function findMethod(resolver: Resolver, type: Entity, name: string, side: Side): MaybeValue {
  const isStatic = side === 'singleton';
  const { ancestors, libraries } = ancestryOf(resolver, type, isStatic);
  const found = firstMethod(resolver, ancestors, name);
  if (found) {
    const isOwn = pathOf(resolver, found.parent!) === pathOf(resolver, type);
    return named([found], isOwn ? 'receiver' : 'inheritance');
  }
  if (!isStatic) return instanceMethod(type, name);
  // With `module_function` or `extend self`, a module answers to its instance methods.
  if (type.flags & Flag.mixin) return methodOf(resolver, type, name, false);
  if (name === 'new') return named([type], 'receiver');
  const given = classMethod(type, libraries, name);
  return typeof given === 'string' ? methodOf(resolver, type, given, false) : given;
}

function methodOf(resolver: Resolver, type: Entity, name: string, isStatic: boolean): MaybeValue {
  return resolver.project.tracker.memoizeCall(findMethod, resolver, type, name, sideOf(isStatic));
}

/** What an instance variable holds, by all assignments to it in the nearest class that has any. */
function instanceVariable(resolver: Resolver, from: Entity, name: string): MaybeValue {
  const type = enclosingType(from);
  const holder = type ?? from.unit.file;
  return resolver.project.tracker.memoize(holder, name, () => {
    for (const { part } of type ? ancestryOf(resolver, type, false).ancestors : [{ part: holder }]) {
      const fields = resolver.project.membersNamed(part, name);
      if (!fields) continue;
      const values = fields.slice(0, 16).map((field) => resolver.dereference(named([field], 'scope')));
      const value = either(values);
      return value?.is === 'external' && values.includes(undefined) ? undefined : value;
    }
    return undefined;
  });
}

/** The method or block that decides what `self` is; undefined in a class body. */
function routineAround(from: Entity): Entity | undefined {
  let routine: Entity | undefined;
  for (let scope = from; scope.parent && !isNamespace(scope); scope = scope.parent)
    if (isFunction(scope)) routine = scope;
  return routine;
}

/** A block in a class body, such as a callback's, is taken to run on an instance. */
export function selfIn(resolver: Resolver, from: Entity): MaybeValue {
  const type = enclosingType(from);
  const routine = routineAround(from);
  if (routine) resolver.project.dependOn(routine);
  return type && (routine && !(routine.flags & Flag.static) ? instance(type) : named([type], 'scope'));
}

function superMethod(resolver: Resolver, name: string, from: Entity): MaybeValue {
  const type = enclosingType(from);
  if (!type) return undefined;
  const isStatic = selfIn(resolver, from)?.is === 'named';
  const { ancestors } = ancestryOf(resolver, type, isStatic);
  const path = pathOf(resolver, type);
  const own = ancestors.findLastIndex(({ part }) => pathOf(resolver, part) === path);
  const found = firstMethod(resolver, ancestors.slice(own + 1), name);
  return found ? named([found], 'inheritance') : giving(undefined);
}

/**
 * The methods of this name that pass a test, as guesses. If all fail it, the method is a library's. Undefined if there
 * are too many to guess from.
 */
function guessed({ project }: Resolver, name: string, from: Entity, fits: (method: Entity) => boolean): MaybeValue {
  const guesses = project.guesses(name, 'ruby');
  if (guesses.length === 0) return undefined;
  const candidates = guesses.flatMap((guess) => {
    const method = project.entityOf(guess);
    project.dependOn(method.parent!);
    return isFunction(method) && (!guess.test || from.flags & Flag.test) && fits(method) ? method : [];
  });
  return candidates.length > 0 ? named(candidates, 'ambiguous') : giving(undefined);
}

function isInSubclass(resolver: Resolver, method: Entity, type: Entity): boolean {
  const holder = enclosingType(method.parent);
  return holder !== undefined && ancestryOf(resolver, holder, false).paths.includes(pathOf(resolver, type));
}

/** Whether a framework may give any object this method, as Rails does with helpers. */
function isLoose({ parent, flags }: Entity): boolean {
  const holder = enclosingType(parent);
  return !(flags & Flag.static) && (!holder || (holder.flags & Flag.mixin) > 0);
}

function findTopLevelMethod(resolver: Resolver, file: Entity, name: string): MaybeValue {
  const { project } = resolver;
  const own = project.membersNamed(file, name)?.findLast(isFunction);
  if (own) return named([own], 'scope');
  for (const required of project.membersNamed(file, '') ?? []) {
    project.dependOn(required);
    const loaded = resolver.evaluate(required.value, required, 'qualifier');
    const found = loaded?.is === 'named' && project.membersNamed(loaded.entities[0]!, name)?.findLast(isFunction);
    if (found) return named([found], 'import');
  }
  return undefined;
}

/** A method outside any class, in this file or in one that it requires. */
function topLevelMethod(resolver: Resolver, name: string, { unit }: Entity): MaybeValue {
  return resolver.project.tracker.memoizeCall(findTopLevelMethod, resolver, unit.file, name, '');
}

function onSelf(resolver: Resolver, name: string, from: Entity): MaybeValue {
  const type = enclosingType(from);
  if (!type) return topLevelMethod(resolver, name, from) ?? guessed(resolver, name, from, isLoose);
  const isStatic = selfIn(resolver, from)?.is === 'named';
  const isInBlock = !isStatic && !routineAround(from)!.name;
  // A class may call what only its subclasses define, and a mixin what only its includers have.
  const fits = (method: Entity): boolean =>
    type.flags & Flag.mixin
      ? !(method.flags & Flag.static) || isInSubclass(resolver, method, type)
      : isLoose(method) || isInSubclass(resolver, method, type);
  return (
    methodOf(resolver, type, name, isStatic) ??
    (isInBlock ? methodOf(resolver, type, name, true) : undefined) ??
    topLevelMethod(resolver, name, from) ??
    guessed(resolver, name, from, fits)
  );
}

/** To name a method is to call it, so every lookup but a callee's gives the method's result. */
function used(resolver: Resolver, method: MaybeValue, lookupKind: LookupKind): MaybeValue {
  if (lookupKind === 'callee')
    return method?.is === 'named' && method.entities[0]!.kind === 'field' ? giving(undefined) : method;
  if (method?.is === 'operation') return method.result;
  if (method?.is !== 'named' || method.via === 'ambiguous') return undefined;
  const entity = method.entities[0]!;
  if (isFunction(entity)) return resultOf(resolver, entity);
  return entity.kind === 'class' ? instance(entity) : resolver.dereference(method);
}

export function lookUpInRuby(resolver: Resolver, name: string, from: Entity, lookupKind: LookupKind): MaybeValue {
  if (name[0] === '@') return instanceVariable(resolver, from, name);
  if (isConstant(name, lookupKind)) return lookUpConstant(resolver, name, from) ?? undeclared(name, lookupKind);
  return used(resolver, onSelf(resolver, name, from), lookupKind);
}

function constantIn(resolver: Resolver, holder: MaybeValue, name: string, from: Entity): MaybeValue {
  const type = typeIn(holder);
  const path = holder?.is === 'namespace' ? holder.path : type && pathOf(resolver, type);
  if (path === undefined) return undefined;
  return (
    constantAt(resolver, path, name, from) ??
    (type && inheritedConstant(resolver, type, name, from)) ??
    impliedModule(resolver, path, name)
  );
}

function onReceiver(resolver: Resolver, receiver: MaybeValue, name: string, from: Entity): MaybeValue {
  switch (receiver?.is) {
    case 'named':
    case 'instance': {
      const type = receiver.is === 'named' ? typeIn(receiver) : receiver.of;
      if (!type) return undefined;
      const found = methodOf(resolver, type, name, receiver.is === 'named');
      return found ?? guessed(resolver, name, from, (method) => isInSubclass(resolver, method, type));
    }
    case 'super':
      return superMethod(resolver, name, from);
    case 'container': {
      const { element } = receiver;
      if (element?.is !== 'instance') return undefined;
      // A relation answers to its model's scopes and class methods.
      const isRelation = isModel(ancestryOf(resolver, element.of, true).libraries);
      const found = isRelation ? methodOf(resolver, element.of, name, true) : undefined;
      return found ?? collectionMethod(element, name) ?? giving(undefined);
    }
    case 'external': {
      const reopened = receiver.name === 'string' ? typeIn(constantAt(resolver, '', 'String', from)) : undefined;
      return (reopened && methodOf(resolver, reopened, name, false)) ?? giving(name === 'new' ? receiver : undefined);
    }
    case 'namespace':
      return giving(undefined);
    default:
      return undefined;
  }
}

export function memberInRuby(
  resolver: Resolver,
  qualifier: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  resolver.project.tracker.step();
  const receiver = resolver.dereference(qualifier);
  if (receiver?.is === 'either')
    return either(
      receiver.items
        .map((option) => memberInRuby(resolver, option, name, lookupKind, from))
        .filter((found) => found?.is !== 'operation'),
    );
  if (!isConstant(name, lookupKind)) return used(resolver, onReceiver(resolver, receiver, name, from), lookupKind);
  return reachedBy(constantIn(resolver, receiver, name, from), 'package') ?? (receiver && undeclared(name, lookupKind));
}
