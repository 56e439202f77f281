import { type Expression, isCompound } from '../facts/facts.ts';
import type { Entity } from '../resolve/unit.ts';
import { constantText } from './arguments.ts';
import { markOf } from './setting-marks.ts';
import type { RouteFile } from './types.ts';

/** The text of a value, with a mark for each part that is computed. `given` has the values of parameters. */
export function markedText(
  file: Pick<RouteFile, 'resolver'>,
  value: Expression | undefined,
  from: Entity,
  given?: ReadonlyMap<string, string>,
): string {
  if (isCompound(value) && value[0] === 'keyword') return markedText(file, value[1], from, given);
  if (isCompound(value) && value[0] === 'template')
    return value
      .slice(1)
      .map((part) => markedText(file, part, from, given))
      .join('');
  const name = typeof value === 'number' ? from.unit.entities[value]!.name : value;
  const passed = typeof name === 'string' ? given?.get(name) : undefined;
  return passed ?? file.resolver.project.tracker.attempt(() => constantText(file, value, from)) ?? markOf(value, from);
}
