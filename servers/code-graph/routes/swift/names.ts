// The path that a Swift name stands for: a constant, a computed property, or a case of an enum.
import { type Expression, isCompound, lastName, textOf } from '../../facts/facts.ts';
import { globalKey } from '../../facts/globals.ts';
import type { Entity } from '../../resolve/unit.ts';
import { entitiesIn, type LookupKind, type Resolver } from '../../resolve/values.ts';
import { statementOn, subjectOf } from '../frameworks/stored-statements.ts';
import { markOf } from '../setting-marks.ts';
import { COMPUTED } from '../types.ts';

export const PATH_TYPE = /^\[?(?:PathComponent|RouterPath|String)\b/;
/** A string has these too, and they give the same path. */
const SAME_PATH = /^(?:pathComponents?|description)$/;

/** Where a component is written. */
export interface Place {
  resolver: Resolver;
  from: Entity;
  /** In a property of an enum, the case that it is read from. */
  self?: Entity;
  depth: number;
}

type ReadComponent = (place: Place, item: Expression) => string | undefined;

function entitiesOf(resolver: Resolver, value: Expression, from: Entity, use: LookupKind): Entity[] {
  // The type is the framework's, so only the repository's extensions of it are known.
  if (isCompound(value) && value[0] === 'member' && value[1] === 'PathComponent')
    return resolver.project.globals(globalKey.member('swift', value[1], value[2]));
  const found = resolver.evaluate(value, from, use);
  return entitiesIn(found);
}

function isPathType(type: Expression): boolean {
  return PATH_TYPE.test(lastName(isCompound(type) && type[0] === 'list' ? (type[1] ?? null) : type) ?? '');
}

/** The raw value of a case of an enum of strings. */
function rawValueOf(one: Entity | undefined): string {
  if (!one?.parent?.bases?.some(({ target }) => target === 'String') || !isCompound(one.value)) return COMPUTED;
  return one.value[0] === 'this' ? one.name : (textOf(one.value.at(-1)) ?? COMPUTED);
}

/** What a constant or function adds to a path. One of another type is middleware, and adds nothing. */
function declaredPath(entity: Entity): string | undefined {
  const { type, value } = entity;
  const declared = type ?? (isCompound(value) && (value[0] === 'instance' || value[0] === 'call') ? value[1] : null);
  return textOf(value) ?? (declared === null ? undefined : isPathType(declared) ? COMPUTED : '');
}

export function namedPath(place: Place, item: Expression, componentOf: ReadComponent): string | undefined {
  const { resolver, from, depth } = place;
  if (isCompound(item) && item[0] === 'call') return entitiesOf(resolver, item[1], from, 'callee').map(declaredPath)[0];
  const holder = isCompound(item) && item[0] === 'member' ? item[1] : undefined;
  const isOwn = holder === undefined || (isCompound(holder) && holder[0] === 'this');
  const self = isOwn ? place.self : entitiesOf(resolver, holder, from, 'qualifier')[0];
  if (lastName(item) === 'rawValue') return rawValueOf(self);
  const entities = entitiesOf(resolver, item, from, 'qualifier');
  const declared = statementOn(resolver, 'path', entities);
  const subject = declared && subjectOf(declared);
  if (subject) return componentOf({ resolver, from: subject, self, depth: depth + 1 }, declared.values[1] ?? null);
  const value = entities[0] && declaredPath(entities[0]);
  if (entities[0]) return value === COMPUTED ? markOf(item, from) : value;
  // In Vapor 3, a type stands for a parameter.
  if (holder && lastName(item) === 'parameter') return `:${lastName(holder)?.toLowerCase() ?? ''}`;
  return holder && SAME_PATH.test(lastName(item)!) ? componentOf(place, holder) || COMPUTED : undefined;
}
