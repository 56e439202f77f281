import {
  type Expression,
  Flag,
  isCompound,
  isFunction,
  lastName,
  type Reference,
  textOf,
  TRAILING_CLOSURE,
} from '../facts/facts.ts';
import { call, declaredParameters, expand, parameterAt } from './calls.ts';
import { derivesFrom } from './members.ts';
import { append, type Entity, receiverParameter } from './unit.ts';
import { type MaybeValue, named, type Resolver } from './values.ts';

const NUMBERS = /^(?:int|integer|long|short|byte|float|double|decimal|number|size_t|u?int\d+(?:_t)?)$/;
/** No class of the repository can derive from these. */
const FINAL = /^(?:string|char|bool|boolean|int|long|double|float)$/i;

function dependOnSignature({ project }: Resolver, callee: Entity): void {
  project.dependOn(callee);
  for (const parameter of callee.parameters ?? []) project.dependOn(parameter);
}

export function parameterTypes(resolver: Resolver, callee: Entity): string {
  dependOnSignature(resolver, callee);
  return declaredParameters(callee)
    .map((parameter) => {
      const { type } = parameter;
      const label = textOf(parameter.owner);
      const written =
        typeof type === 'number'
          ? '?'
          : (lastName(type) ?? (Array.isArray(type) ? `${lastName((type[1] ?? null) as string)}[]` : ''));
      return `${label ? `${label}: ` : ''}${written}${parameter.flags & Flag.rest ? '[]' : ''}`;
    })
    .join();
}

/** Whether an override's parameter types may be written differently: the base is generic, or in another language. */
export function maySpellTypesOtherwise(resolver: Resolver, base: Entity, override: Entity): boolean {
  return base.unit.language !== override.unit.language || parameterTypes(resolver, base).includes('?');
}

function takes({ parameters = [] }: Entity, count: number): boolean {
  let least = 0;
  let most = 0;
  for (const { flags } of parameters) {
    if (flags & Flag.receiver) continue;
    if (!(flags & (Flag.optional | Flag.rest))) least++;
    most += flags & Flag.rest ? Infinity : 1;
  }
  return count >= least && count <= most;
}

/** The callee of a call with `count` arguments, without the overloads that take another number. */
export function calleeTaking(resolver: Resolver, target: Expression, from: Entity, count: number): MaybeValue {
  const callee = resolver.evaluate(target, from, 'callee');
  if (callee?.is !== 'named' || callee.entities.length === 1) return callee;
  const fitting = callee.entities.filter((entity) => {
    dependOnSignature(resolver, entity);
    return takes(entity, count);
  });
  return fitting.length > 0 ? named(fitting, callee.via, callee.bindings) : callee;
}

/** The result of a Java or C# call. */
export function overloadedCall(resolver: Resolver, target: Expression, from: Entity, count: number): MaybeValue {
  return call(resolver, calleeTaking(resolver, target, from, count));
}

/** Whether a Swift function can be called with these argument labels. An argument without one has the empty label. */
export function takesLabels(resolver: Resolver, callee: Entity, labels: string[]): boolean {
  dependOnSignature(resolver, callee);
  const parameters = declaredParameters(callee);
  const isRequired = ({ flags }: Entity): boolean => !(flags & (Flag.optional | Flag.rest));
  let next = 0;
  const written = labels.filter((label) => label !== TRAILING_CLOSURE);
  for (const label of written) {
    if (label === '' && next > 0 && parameters[next - 1]!.flags & Flag.rest) continue;
    const at = parameters.findIndex((one, index) => index >= next && (textOf(one.owner) === label || isRequired(one)));
    if (at < 0 || textOf(parameters[at]!.owner) !== label) return false;
    next = at + 1;
  }
  const closures = labels.length - written.length;
  return parameters.slice(next).filter(isRequired).length <= closures && closures <= parameters.length - next;
}

/** Whether a Swift declaration is a function that takes a call's arguments. */
export function mayBeCalledWith(resolver: Resolver, callee: Entity, values: Expression[]): boolean {
  const labels = values.map((value) => keywordOf(value)[0] ?? '');
  return isFunction(callee) && !(callee.flags & Flag.getter) && takesLabels(resolver, callee, labels);
}

/**
 * Scores an argument against a parameter: 2 for the same type, about 1 if it converts, 0 if unknown, and a negative
 * number for a mismatch.
 */
function likeness(resolver: Resolver, given: MaybeValue, wanted: MaybeValue): number {
  if (!given || !wanted || wanted.is === 'parameter' || given.is === 'parameter') return 0;
  if (given.is === 'instance' && wanted.is === 'instance') {
    return given.of === wanted.of ? 2 : derivesFrom(resolver, given.of, wanted.of) ? 1 : -100;
  }
  if (given.is === 'external' && wanted.is === 'external') {
    if (given.name === wanted.name) return 2;
    const [a, b] = [given.name.toLowerCase(), wanted.name.toLowerCase()];
    return a === b || (a === 'char' && b === 'character') || (a === 'int' && b === 'integer')
      ? 1.5
      : (NUMBERS.test(a) && NUMBERS.test(b)) || (b === 'charsequence' && a.startsWith('string'))
        ? 1
        : b === 'object' || b === 'any'
          ? 0
          : -1;
  }
  if (given.is === 'container' && wanted.is === 'container')
    return 1 + likeness(resolver, given.element, wanted.element) / 4;
  if (given.is === 'external' && wanted.is === 'instance') return -100;
  if (wanted.is === 'external' && FINAL.test(wanted.name))
    return given.is === 'container' || (given.is === 'instance' && given.of.kind === 'class') ? -1 : 0;
  return given.is === 'named' || wanted.is === 'external' ? 0 : -1;
}

function keywordOf(argument: Expression): [name: string | undefined, value: Expression] {
  return isCompound(argument) && argument[0] === 'keyword' ? [argument[2], argument[1]] : [undefined, argument];
}

/** Whether Kotlin's named arguments all exist, and leave no parameter without a value. */
function takesNames(callee: Entity, values: Expression[]): boolean {
  const names = values.map((argument) => keywordOf(argument)[0]);
  if (names.every((name) => name === undefined)) return true;
  const given = names.map((name, at) => parameterAt(callee, name ?? at));
  return (
    names.every((name, at) => name === undefined || given[at]) &&
    declaredParameters(callee).every((one) => one.flags & (Flag.optional | Flag.rest) || given.includes(one))
  );
}

function isLambda(value: MaybeValue): boolean {
  return value?.is === 'named' && isFunction(value.entities[0]!) && !value.entities[0]!.name;
}

/**
 * Of Kotlin functions that fit equally well, those that the first one does not hide. It hides what it overrides, a member
 * hides an extension, and a function hides one that would need more default arguments.
 */
function nearestOverloads(resolver: Resolver, groups: Entity[][], count: number): Entity[][] {
  const first = groups[0]![0]!;
  const near = groups.filter(([other]) => {
    if (!receiverParameter(other!) !== !receiverParameter(first) || other!.kind !== first.kind) return false;
    return (
      other!.kind !== 'method' || other!.parent === first.parent || !maySpellTypesOtherwise(resolver, other!, first)
    );
  });
  const defaults = near.map(([callee]) => Math.abs(declaredParameters(callee!).length - count));
  const fewest = Math.min(...defaults);
  return near.filter((_, at) => defaults[at] === fewest);
}

function bySignature(resolver: Resolver, functions: Entity[], isKotlin: boolean): Entity[][] {
  if (functions.length === 1) {
    dependOnSignature(resolver, functions[0]!);
    return [functions];
  }
  const groups = new Map<string, Entity[]>();
  for (const entity of functions) {
    const receiver = isKotlin ? JSON.stringify(receiverParameter(entity)?.type) : '';
    append(groups, `${parameterTypes(resolver, entity)} ${receiver}`, entity);
  }
  return [...groups.values()];
}

/** The overloads that fit a call, one entity for each. An override hides the method that it overrides. */
export function fittingOverloads(resolver: Resolver, entities: Entity[], reference: Reference, from: Entity): Entity[] {
  const isKotlin = from.unit.language.name === 'kotlin';
  const all = bySignature(resolver, entities.filter(isFunction), isKotlin);
  const { argumentCount, arguments: values = [] } = reference;
  const fits = (callee: Entity): boolean =>
    from.unit.family === 'swift'
      ? mayBeCalledWith(resolver, callee, values)
      : takes(callee, argumentCount) && (!isKotlin || takesNames(callee, values));
  let fitting = all.filter((group) => argumentCount < 0 || group.some(fits));
  // The argument count can mislead: C++ defaults may be in a prototype, and an extension method may be passed its
  // receiver as an argument.
  if (fitting.length === 0)
    fitting = all.filter(
      ([callee]) => from.unit.family === 'c' || callee!.owner !== null || (!isKotlin && receiverParameter(callee!)),
    );
  if (fitting.length > 1) {
    const written = values.map(keywordOf);
    const given = written.map(([, argument]) => resolver.dereference(resolver.evaluate(argument, from, 'value')));
    const scores = fitting.map(([callee]) => {
      const rest = declaredParameters(callee!).find(({ flags }) => flags & Flag.rest);
      const score = (value: MaybeValue, at: number): number => {
        const [name] = written[at]!;
        const parameter = parameterAt(callee!, name || at) ?? rest;
        if (!parameter) return 0;
        const wanted = resolver.dereference(named([parameter], 'scope'));
        return isKotlin && isLambda(value)
          ? Number(isLambda(expand(resolver, wanted)))
          : likeness(resolver, value, wanted);
      };
      return given.reduce((sum, value, at) => sum + score(value, at), rest ? -0.1 : 0);
    });
    const best = Math.max(...scores);
    fitting = fitting.filter((_, at) => scores[at] === best);
    if (isKotlin) fitting = nearestOverloads(resolver, fitting, argumentCount);
  }
  return fitting.map((group) => group.find(({ node }) => node)).filter((entity) => entity !== undefined);
}
