import { nearestTo, statementsNamed } from '../frameworks/stored-statements.ts';
import { markedText } from '../marked-text.ts';
import type { RouteFile } from '../types.ts';

/** The value that the nearest start-up code gives to a setting. */
export function settingOf(file: RouteFile, name: string): string | undefined {
  const [found] = nearestTo(file.unit, statementsNamed(file.resolver, name));
  return found && markedText(file, found.values[0], found.entity);
}
