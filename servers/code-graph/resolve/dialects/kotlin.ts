// Kotlin looks a name up in each implicit receiver, from the innermost outwards, and then at the top level. After a dot,
// it tries the receiver's members and then the extensions that are in scope.
import { type Expression, Flag, isClassLike, isFunction, lastName } from '../../facts/facts.ts';
import { call, declaredParameters, expand, parameterOf, signaturesOf } from '../calls.ts';
import { containerMethod, isKotlinLibraryName } from '../library.ts';
import { basesOf } from '../members.ts';
import { choose, follow, inNamespace, isAlias, lookUp } from '../names.ts';
import { calleeTaking } from '../overloads.ts';
import { enclosingNode, type Entity, receiverParameter } from '../unit.ts';
import { instance, type LookupKind, type MaybeValue, type Named, named, reachedBy, type Resolver } from '../values.ts';
import { inCompanion, jvmMember } from './jvm.ts';
import { extensionsFor, isExtension } from './kotlin-extensions.ts';

/** These pass their receiver to a lambda. `callResult` in the extractor knows those that return the lambda's result. */
const SCOPE_FUNCTION = /^(?:let|also|apply|run|use|takeIf|takeUnless)$/;
/**
 * Library functions whose lambda has no parameter, so that `it` in it belongs to a lambda further out. Those with a
 * capital are constructors and Compose's layouts.
 */
const PASSES_NOTHING =
  /^(?:[A-Z]\w*|item|run|launch|async|withContext|runBlocking|runCatching|coroutineScope|synchronized|lazy|remember|require|check|every|coEvery|verify|coVerify|trace|debug|info|warn|error)$/;

/** An implicit receiver. Its type may be unknown. */
interface Receiver {
  value: MaybeValue;
  /** The class whose body this is. */
  type?: Entity;
}

const isNamed = (value: MaybeValue): value is Named => value?.is === 'named';

function expectedType(resolver: Resolver, lambda: Entity): MaybeValue {
  return resolver.project.tracker.memoizeApart(lambda, '<expected>', () => {
    resolver.project.dependOn(lambda);
    return resolver.typeOf(lambda.owner, lambda.parent!);
  });
}

function ownReceiver(resolver: Resolver, scope: Entity): Receiver | undefined {
  if (isClassLike(scope)) return { value: instance(scope), type: scope };
  if (scope.kind === 'block') return undefined;
  resolver.project.dependOn(scope);
  if (scope.flags & Flag.receiver && isFunction(scope))
    return { value: parameterOf(resolver, expectedType(resolver, scope), 0) };
  const signature =
    scope.owner === null ? named([scope], 'scope') : signaturesOf(resolver, expectedType(resolver, scope));
  const parameter =
    signature && isExtension(resolver, signature.entities[0]!) && receiverParameter(signature.entities[0]!);
  return parameter ? { value: resolver.dereference(named([parameter], 'scope', signature.bindings)) } : undefined;
}

/** The implicit receivers at a place, innermost first. */
function receiversAt(resolver: Resolver, scope: Entity): Receiver[] {
  const { parent, kind, flags } = scope;
  if (!parent) return [];
  // The type of an extension's receiver is written outside the extension.
  if (kind === 'parameter') return receiversAt(resolver, flags & Flag.receiver ? parent.parent! : parent);
  return (
    resolver.project.tracker.memoizeApart(scope, '<receivers>', () => {
      const own = ownReceiver(resolver, scope);
      const outer = receiversAt(resolver, parent);
      return own ? [own, ...outer] : outer;
    }) ?? []
  );
}

export function kotlinThis(resolver: Resolver, from: Entity): MaybeValue {
  return receiversAt(resolver, from)[0]?.value;
}

/** A label names a class, a function, or the function that a lambda is passed to. */
function labelledReceiver(resolver: Resolver, label: string, from: Entity): MaybeValue {
  for (let scope: Entity | undefined = from; scope; scope = scope.parent) {
    resolver.project.dependOn(scope);
    if ((scope.name || calleeName(scope.owner)) === label) return ownReceiver(resolver, scope)?.value;
  }
  return undefined;
}

/** The parameter of the nearest lambda that has one without naming it. */
function implicitParameter(resolver: Resolver, from: Entity): MaybeValue {
  for (let scope: Entity | undefined = from; scope; scope = scope.parent) {
    if (scope.kind !== 'function' || scope.name) continue;
    resolver.project.dependOn(scope);
    if (scope.parameters || scope.flags & Flag.receiver) continue;
    const expected = expectedType(resolver, scope);
    const signature = signaturesOf(resolver, expected)?.entities[0];
    if (signature ? declaredParameters(signature).length > 0 : !PASSES_NOTHING.test(calleeName(scope.owner)))
      return parameterOf(resolver, expected, 0);
  }
  return undefined;
}

function calleeName(owner: Expression): string {
  const isWrapped = typeof owner === 'object' && (owner?.[0] === 'argument' || owner?.[0] === 'keyword');
  return isWrapped ? calleeName(owner[1]) : (lastName(owner) ?? '');
}

/** Every top-level declaration of a name that a file sees: those it imports, its own, its package's, then wildcards'. */
function topLevel(resolver: Resolver, file: Entity, name: string, lookupKind: LookupKind): Named[] {
  return resolver.project.tracker.memoizeCall(findTopLevel, resolver, file, name, lookupKind) ?? [];
}

function findTopLevel(resolver: Resolver, file: Entity, name: string, lookupKind: LookupKind): Named[] {
  const { project } = resolver;
  const own = project.membersNamed(file, name) ?? [];
  const imported = own.filter(isAlias).map((alias) => follow(resolver, alias, lookupKind));
  const declared = choose(
    resolver,
    own.filter((entity) => !isAlias(entity)),
    lookupKind,
    'scope',
  );
  // A call may mean an overload of what a library gives, but not a property of that name.
  if (imported.length > 0 && !imported.some(isNamed))
    return isNamed(declared) && (lookupKind !== 'callee' || isFunction(declared.entities[0]!)) ? [declared] : [];
  const wildcards = (project.wildcardsIn(file) ?? []).map((wildcard) =>
    reachedBy(resolver.member(follow(resolver, wildcard, 'qualifier'), name, lookupKind, file), 'import'),
  );
  return [
    ...imported,
    declared,
    inNamespace(resolver, file.unit.namespace, name, lookupKind, file),
    ...wildcards,
  ].filter(isNamed);
}

/** What the implicit receivers and the top level declare under a name, extensions included. */
function inScope(resolver: Resolver, name: string, lookupKind: LookupKind, from: Entity): Named[] {
  const members = receiversAt(resolver, from).flatMap((receiver) =>
    membersOf(resolver, receiver, name, lookupKind, from),
  );
  return [...members.filter(isNamed), ...topLevel(resolver, from.unit.file, name, lookupKind)];
}

/** A class body sees the companion objects of its base classes too. */
function inCompanions(resolver: Resolver, type: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  return resolver.project.tracker.memoizeCall(findInCompanions, resolver, type, name, lookupKind);
}

function findInCompanions(resolver: Resolver, type: Entity, name: string, lookupKind: LookupKind): MaybeValue {
  const base = basesOf(resolver, type).find((one) => one?.is === 'instance' && one.of.kind === 'class');
  const own = inCompanion(resolver, type, name, lookupKind);
  return own ?? (base?.is === 'instance' ? inCompanions(resolver, base.of, name, lookupKind) : undefined);
}

function membersOf(
  resolver: Resolver,
  { value, type }: Receiver,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue[] {
  const own = jvmMember(resolver, value, name, lookupKind, from);
  return type ? [own, inCompanions(resolver, type, name, lookupKind)] : [own];
}

function withoutExtensions(resolver: Resolver, value: MaybeValue): MaybeValue {
  if (!isNamed(value) || !value.entities.some((entity) => isExtension(resolver, entity))) return value;
  const entities = value.entities.filter((entity) => !isExtension(resolver, entity));
  return entities.length > 0 ? named(entities, value.via, value.bindings) : undefined;
}

/** Joins functions into one set of overloads, in order of precedence, for the call's arguments to choose from. */
function joined(options: Named[]): Named | undefined {
  const functions = options.filter(({ entities }) => isFunction(entities[0]!));
  const [first] = options;
  if (functions.length === 0 || first!.entities[0]!.kind === 'class') return first;
  if (functions.length === 1) return functions[0];
  const bindings = new Map(functions.flatMap((one) => [...(one.bindings ?? [])]));
  return named([...new Set(functions.flatMap(({ entities }) => entities))], functions[0]!.via, bindings);
}

/**
 * An extension whose receiver may or may not fit. The code compiles, so it is what is meant, unless the name is also
 * that of a method in the repository, of a common one in the standard library, or of an import from a library. An
 * extension that calls its own name may be wrapping a library's member.
 */
function unsure(resolver: Resolver, found: Named, from: Entity): MaybeValue {
  const { project } = resolver;
  const { name } = found.entities[0]!;
  const namesakes = project.guesses(name, from.unit.family);
  const imports = project.membersNamed(from.unit.file, name)?.filter(isAlias) ?? [];
  const isAlone =
    !isKotlinLibraryName(name) &&
    !found.entities.includes(enclosingNode(from)) &&
    imports.every((alias) => isNamed(follow(resolver, alias, 'callee'))) &&
    namesakes.length > 0 &&
    namesakes.every(({ id, kind }) => kind !== 'method' || found.entities.some(({ node }) => node === id));
  return isAlone ? found : reachedBy(found, 'ambiguous');
}

export function kotlinName(resolver: Resolver, name: string, from: Entity, lookupKind: LookupKind): MaybeValue {
  if (name === 'it') return implicitParameter(resolver, from);
  if (name.startsWith('this@')) return labelledReceiver(resolver, name.slice('this@'.length), from);
  const receivers = receiversAt(resolver, from);
  const members = receivers.map((receiver) => membersOf(resolver, receiver, name, lookupKind, from));
  const tiers = topLevel(resolver, from.unit.file, name, lookupKind);
  const visible = [...members.flat().filter(isNamed), ...tiers];
  const options: Named[] = [];
  let operation: MaybeValue;
  for (const [at, receiver] of receivers.entries()) {
    for (const member of members[at]!) {
      const plain = withoutExtensions(resolver, member);
      if (isNamed(plain)) options.push(plain);
      else if (plain?.is === 'instance' && options.length === 0) return plain;
    }
    const added = extensionsFor(resolver, receiver.value, visible);
    if (added?.isSure) options.push(added.found);
    if (lookupKind !== 'callee' && options.length > 0) return options[0];
    operation ??= builtIn(expand(resolver, receiver.value), name, lookupKind, true);
  }
  for (const tier of tiers) {
    const plain = withoutExtensions(resolver, tier);
    if (isNamed(plain)) options.push(plain);
  }
  if (options.length > 0) return lookupKind === 'callee' ? joined(options) : options[0];
  // A library's lambda may have a receiver that is not known here.
  const added = extensionsFor(resolver, undefined, visible);
  return added
    ? unsure(resolver, added.found, from)
    : (operation ?? lookUp(resolver, name, from.unit.file, lookupKind));
}

/** A variable that cannot be called does not hide a function, as in `fun play(songs: List<Song> = songs())`. */
export function kotlinLocalCallee(resolver: Resolver, local: Entity, from: Entity): MaybeValue {
  if ((local.kind !== 'variable' && local.kind !== 'parameter') || !local.name) return undefined;
  const outer = kotlinName(resolver, local.name, from, 'callee');
  if (!isNamed(outer) || !isFunction(outer.entities[0]!)) return undefined;
  const held = expand(resolver, named([local], 'scope'));
  return isNamed(held?.is === 'instance' ? resolver.member(held, 'invoke', 'callee', from) : held) ? undefined : outer;
}

/** What the standard library and the compiler add to a value. */
function builtIn(value: MaybeValue, name: string, lookupKind: LookupKind, isImplicit = false): MaybeValue {
  if (lookupKind === 'callee' && SCOPE_FUNCTION.test(name)) return { is: 'operation', element: value, result: value };
  if (name === 'copy' && value?.is === 'instance') return { is: 'operation', element: undefined, result: value };
  if (value?.is === 'tuple') return value.items[['first', 'second', 'third'].indexOf(name)];
  if (value?.is !== 'container' || (isImplicit && lookupKind !== 'callee')) return undefined;
  const method = containerMethod(value, name, 'kotlin');
  return lookupKind === 'callee' ? method : method.result;
}

export function kotlinMember(
  resolver: Resolver,
  qualifier: MaybeValue,
  name: string,
  lookupKind: LookupKind,
  from: Entity,
): MaybeValue {
  const member = jvmMember(resolver, qualifier, name, lookupKind, from);
  if (qualifier?.is === 'namespace' || qualifier?.is === 'super' || from.kind === 'import') return member;
  const own = withoutExtensions(resolver, member);
  const isFound = (own?.is === 'either' ? own.items : [own]).some(
    (one) => one !== undefined && one.is !== 'external' && one.is !== 'operation',
  );
  if (isFound && (lookupKind !== 'callee' || !isNamed(own))) return own;
  const added = extensionsFor(resolver, qualifier, inScope(resolver, name, lookupKind, from));
  if (isNamed(own)) return added?.isSure ? joined([own, added.found]) : own;
  if (added) return added.isSure ? added.found : unsure(resolver, added.found, from);
  const known = builtIn(expand(resolver, qualifier), name, lookupKind);
  // A library's property may hold one of the repository's own objects.
  return known ?? (lookupKind === 'callee' || /^[A-Z]/.test(name) ? own : undefined);
}

/** An object or an interface has no constructor, so to call it is to call its `invoke`, or its companion's. */
export function invokedOn(resolver: Resolver, callee: MaybeValue, from: Entity): Named | undefined {
  const type = isNamed(callee) ? callee.entities[0]! : undefined;
  if (!type || !isClassLike(type)) return undefined;
  resolver.project.dependOn(type);
  const found =
    type.kind === 'interface'
      ? inCompanion(resolver, type, 'invoke', 'callee')
      : type.flags & Flag.static && type.unit.language.name === 'kotlin'
        ? resolver.member(instance(type), 'invoke', 'callee', from)
        : undefined;
  return isNamed(found) ? found : undefined;
}

export function kotlinCall(resolver: Resolver, target: Expression, from: Entity, count: number): MaybeValue {
  const written = calleeTaking(resolver, target, from, count);
  const callee = invokedOn(resolver, written, from) ?? written;
  // Of a library's functions, only a constructor says what it gives.
  return callee?.is === 'external' && !/^[A-Z]/.test(callee.name) ? undefined : call(resolver, callee);
}
