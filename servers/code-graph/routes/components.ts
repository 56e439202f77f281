// The paths in the statements of `frameworks/groups.ts`. A list holds the components of a path. Each may name a declaration,
// be in an `either` if it may be something other than a path, or be a `keyword` for the parameter with that label.
import { type Expression, isCompound, lastName, textOf } from '../facts/facts.ts';
import { globalKey } from '../facts/globals.ts';
import type { Entity } from '../resolve/unit.ts';
import type { Resolver } from '../resolve/values.ts';
import { itemsOf, pathText } from './arguments.ts';
import { statementsOf, type StoredStatement, subjectOf } from './frameworks/stored-statements.ts';
import { jvmArgument, jvmPath } from './jvm/paths.ts';
import { parameterMark } from './parameters.ts';
import { COMPUTED, joinRoute } from './types.ts';

export const MAX_PATH_DEPTH = 8;
export const SWIFT_PATH_TYPE = /^\[?(?:PathComponent|RouterPath|String)\b/;

/** The paths that a call passes, by the labels of their parameters. */
export type Paths = ReadonlyMap<string, string>;

function entitiesOf(resolver: Resolver, value: Expression, from: Entity, use: 'qualifier' | 'callee'): Entity[] {
  // The type is the framework's, so only the repository's extensions of it are known.
  if (isCompound(value) && value[0] === 'member' && value[1] === 'PathComponent')
    return resolver.project.globals(globalKey.member('swift', value[1], value[2]));
  const found = resolver.evaluate(value, from, use);
  return found?.is === 'named' ? found.entities : [];
}

/** The statement of this name about the declaration that `value` refers to. */
export function statementAbout(
  resolver: Resolver,
  name: string,
  value: Expression,
  from: Entity,
  use: 'qualifier' | 'callee',
): StoredStatement | undefined {
  for (const subject of entitiesOf(resolver, value, from, use)) {
    const about = statementsOf(resolver, subject.unit).find((one) => one.name === name && subjectOf(one) === subject);
    if (about) return about;
  }
  return undefined;
}

function isPathType(type: Expression): boolean {
  return SWIFT_PATH_TYPE.test(lastName(isCompound(type) && type[0] === 'list' ? (type[1] ?? null) : type) ?? '');
}

/** What a Swift constant, case or function adds to a path. One of another type is middleware, and adds nothing. */
function swiftValue(resolver: Resolver, item: Expression, from: Entity): string | undefined {
  if (isCompound(item) && item[0] === 'member' && item[2] === 'rawValue') {
    const [one] = entitiesOf(resolver, item[1], from, 'qualifier');
    if (!one?.parent?.bases?.some(({ target }) => target === 'String') || !isCompound(one.value)) return COMPUTED;
    return one.value[0] === 'this' ? one.name : (textOf(one.value.at(-1)) ?? COMPUTED);
  }
  const isCall = isCompound(item) && item[0] === 'call';
  const [entity] = entitiesOf(resolver, isCall ? item[1] : item, from, isCall ? 'callee' : 'qualifier');
  if (!entity) return undefined;
  const { type, value } = entity;
  const declared = type ?? (isCompound(value) && (value[0] === 'instance' || value[0] === 'call') ? value[1] : null);
  return textOf(value) ?? (declared === null ? undefined : isPathType(declared) ? COMPUTED : '');
}

function componentOf(resolver: Resolver, item: Expression, from: Entity, given?: Paths, depth = 0): string | undefined {
  if (item === null || depth > MAX_PATH_DEPTH) return undefined;
  const known = (part: Expression): string => componentOf(resolver, part, from, given, depth) ?? COMPUTED;
  switch (isCompound(item) && item[0]) {
    case 'text':
      return textOf(item);
    case 'template':
      return (item as readonly Expression[]).slice(1).map(known).join('');
    case 'list':
      return itemsOf(item).map(known).reduce(joinRoute, '');
    default:
  }
  if (isCompound(item) && item[0] === 'either') return componentOf(resolver, item[1] ?? null, from, given, depth) ?? '';
  if (isCompound(item) && item[0] === 'keyword')
    return given ? (given.get(item[2]) ?? textOf(item[1])) : parameterMark(item[2], textOf(item[1]));
  const declared = statementAbout(resolver, 'path', item, from, 'qualifier');
  const isSwift = from.unit.family === 'swift';
  if (!declared) return isSwift ? swiftValue(resolver, item, from) : undefined;
  const [, path = null, ...parents] = declared.values;
  const subject = subjectOf(declared)!;
  const read = (part: Expression): string | undefined => componentOf(resolver, part, subject, undefined, depth + 1);
  if (isSwift) return read(path);
  return joinRoute(parents.map(read).find((one) => one !== undefined) ?? '', jvmPath(resolver, path, subject));
}

/** Undefined for no path at all, and in some languages for one that is computed as a whole. */
export function pathOf(
  resolver: Resolver,
  value: Expression | undefined,
  from: Entity,
  given?: Paths,
): string | undefined {
  if (isCompound(value) && value[0] === 'list') return componentOf(resolver, value, from, given);
  return from.unit.family === 'java' && value !== undefined
    ? jvmArgument(resolver, value, from)
    : pathText({ resolver }, value, from);
}
