// The paths in the statements of `frameworks/groups.ts`. A list holds the components of a path. Each may name a declaration,
// be in an `either` if it may be something other than a path, or be a `keyword` for the parameter with that label.
// A `tuple` is a Swift `switch self`, with a `keyword` for each case.
import { type Expression, isCompound, lastName, textOf } from '../facts/facts.ts';
import { globalKey } from '../facts/globals.ts';
import type { Entity } from '../resolve/unit.ts';
import type { LookupKind, Resolver } from '../resolve/values.ts';
import { option, pathText } from './arguments.ts';
import { statementOn, subjectOf } from './frameworks/stored-statements.ts';
import { jvmArgument, jvmPath } from './jvm/paths.ts';
import { markedText } from './marked-text.ts';
import { parameterMark } from './parameters.ts';
import { markOf } from './setting-marks.ts';
import { COMPUTED, joinRoute } from './types.ts';

export const MAX_PATH_DEPTH = 8;
export const SWIFT_PATH_TYPE = /^\[?(?:PathComponent|RouterPath|String)\b/;
/** A string has these too, and they give the same path. */
const SAME_PATH = /^(?:pathComponents?|description)$/;

/** The paths that a call passes, by the labels of their parameters. */
export type Paths = ReadonlyMap<string, string>;

function entitiesOf(resolver: Resolver, value: Expression, from: Entity, use: LookupKind): Entity[] {
  // The type is the framework's, so only the repository's extensions of it are known.
  if (isCompound(value) && value[0] === 'member' && value[1] === 'PathComponent')
    return resolver.project.globals(globalKey.member('swift', value[1], value[2]));
  const found = resolver.evaluate(value, from, use);
  return found?.is === 'named' ? found.entities : [];
}

function isPathType(type: Expression): boolean {
  return SWIFT_PATH_TYPE.test(lastName(isCompound(type) && type[0] === 'list' ? (type[1] ?? null) : type) ?? '');
}

/** The raw value of a case of an enum of strings. */
function rawValueOf(one: Entity | undefined): string {
  if (!one?.parent?.bases?.some(({ target }) => target === 'String') || !isCompound(one.value)) return COMPUTED;
  return one.value[0] === 'this' ? one.name : (textOf(one.value.at(-1)) ?? COMPUTED);
}

/** What a Swift constant or function adds to a path. One of another type is middleware, and adds nothing. */
function swiftValue(entity: Entity): string | undefined {
  const { type, value } = entity;
  const declared = type ?? (isCompound(value) && (value[0] === 'instance' || value[0] === 'call') ? value[1] : null);
  return textOf(value) ?? (declared === null ? undefined : isPathType(declared) ? COMPUTED : '');
}

/** Where a component is written. */
interface Place {
  resolver: Resolver;
  from: Entity;
  given?: Paths;
  /** In a property of a Swift enum, the case that it is read from. */
  self?: Entity;
  depth: number;
}

function swiftName(place: Place, item: Expression): string | undefined {
  const { resolver, from, depth } = place;
  if (isCompound(item) && item[0] === 'call') return entitiesOf(resolver, item[1], from, 'callee').map(swiftValue)[0];
  const holder = isCompound(item) && item[0] === 'member' ? item[1] : undefined;
  const isOwn = holder === undefined || (isCompound(holder) && holder[0] === 'this');
  const self = isOwn ? place.self : entitiesOf(resolver, holder, from, 'qualifier')[0];
  if (lastName(item) === 'rawValue') return rawValueOf(self);
  const entities = entitiesOf(resolver, item, from, 'qualifier');
  const declared = statementOn(resolver, 'path', entities);
  if (declared)
    return componentOf({ resolver, from: subjectOf(declared)!, self, depth: depth + 1 }, declared.values[1] ?? null);
  const value = entities[0] && swiftValue(entities[0]);
  if (entities[0]) return value === COMPUTED ? markOf(item, from) : value;
  // In Vapor 3, a type stands for a parameter.
  if (holder && lastName(item) === 'parameter') return `:${lastName(holder)?.toLowerCase() ?? ''}`;
  return holder && SAME_PATH.test(lastName(item)!) ? componentOf(place, holder) || COMPUTED : undefined;
}

/** The path of one of Ktor's typed resources, below that of its parent. */
function resourceName(place: Place, item: Expression): string | undefined {
  const { resolver, from, depth } = place;
  const entities = entitiesOf(resolver, item, from, 'type');
  if (entities[0]?.kind === 'typeParameter') return parameterMark(entities[0].name);
  const declared = statementOn(resolver, 'path', entities);
  if (!declared) return undefined;
  const [, path = null, ...parents] = declared.values;
  const subject = subjectOf(declared)!;
  const above = parents.map((parent) => componentOf({ resolver, from: subject, depth: depth + 1 }, parent));
  return joinRoute(above.find((one) => one !== undefined) ?? '', jvmPath(resolver, path, subject));
}

function componentOf(place: Place, item: Expression): string | undefined {
  if (item === null || place.depth > MAX_PATH_DEPTH) return undefined;
  const { from, given, self } = place;
  const known = (part: Expression): string => componentOf(place, part) ?? markOf(part, from);
  if (isCompound(item)) {
    if (item[0] === 'text') return item[1];
    if (item[0] === 'template') return item.slice(1).map(known).join('');
    if (item[0] === 'list') return item.slice(1).map(known).reduce(joinRoute, '');
    if (item[0] === 'either') return componentOf(place, item[1] ?? null) ?? '';
    if (item[0] === 'tuple')
      return known(option(item.slice(1), from, self?.name ?? '') ?? option(item.slice(1), from, 'default'));
    if (item[0] === 'keyword')
      return given ? (given.get(item[2]) ?? textOf(item[1])) : parameterMark(item[2], textOf(item[1]));
  }
  return (from.unit.family === 'swift' ? swiftName : resourceName)(place, item);
}

/** Undefined for no path at all, and in Rust for one that is computed as a whole. */
export function pathOf(
  resolver: Resolver,
  value: Expression | undefined,
  from: Entity,
  given?: Paths,
): string | undefined {
  if (isCompound(value) && value[0] === 'list') return componentOf({ resolver, from, given, depth: 0 }, value);
  const { family } = from.unit;
  if (value === undefined || family === 'rust') return pathText({ resolver }, value, from);
  return family === 'java' ? jvmArgument(resolver, value, from) : markedText({ resolver }, value, from);
}
