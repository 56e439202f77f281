// The paths in the statements of `groups.ts`. A list holds the components of a path. Each may name a declaration,
// be in an `either` if it may be something other than a path, or be a `keyword` for the parameter with that label.
// A `tuple` is a Swift `switch self`, with a `keyword` for each case.
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import type { Resolver } from '../../resolve/values.ts';
import { option, pathText } from '../arguments.ts';
import { jvmArgument, resourcePath } from '../jvm/paths.ts';
import { markedText } from '../marked-text.ts';
import { parameterMark } from '../parameters.ts';
import { markOf } from '../setting-marks.ts';
import { namedPath, type Place } from '../swift/names.ts';
import { joinRoute } from '../types.ts';

export const MAX_PATH_DEPTH = 8;

/** The paths that a call passes, by the labels of their parameters. */
export type Paths = ReadonlyMap<string, string>;

function componentOf(place: Place & { given?: Paths }, item: Expression): string | undefined {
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
  return from.unit.family === 'swift' ? namedPath(place, item, componentOf) : resourcePath(place.resolver, item, from);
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
