// A setting at the start of a path says where the application is deployed. A reader of any language marks its place, and
// the mark is then left out, and noted as a gap.
import { type Expression, isCompound, lastName } from '../facts/facts.ts';
import type { Entity } from '../resolve/unit.ts';
import { COMPUTED, type Routing } from './types.ts';

/** The names of a setting. A prefix from one says where an application is deployed, and is no part of its routes. */
const SETTING_NAME =
  /^(?:get)?env|config|^conf$|^cfg$|settings?|^viper$|^base$|base_?(?:ur[li]|path|href)|root_?(?:path|url)|web_?root|sub_?(?:path|url|folder|dir)|(?:context|relative)_?path/i;
/** Stands for a value from the environment or the configuration. */
export const SETTING = '\uE003';
/** In `/${key}.txt`, the setting is part of a name, and no prefix. */
const AT_START = new RegExp(`^[/^]?${SETTING}+(?![${SETTING}._-])`);
const ALONE = new RegExp(`^/?${SETTING}+$`);

/** Whether any of these names, or of the words in these pieces of code, is that of a configuration. */
export function namesSetting(...written: string[]): boolean {
  return written.some((one) => one.split(/\W+/).some((name) => SETTING_NAME.test(name)));
}

/** The names that a value is read through, as in `config.basePath` or `getenv(…)`. */
export function namesBehind(value: Expression | undefined, from: Entity): string[] {
  const name = typeof value === 'number' ? from.unit.entities[value]!.name : (lastName(value ?? null) ?? '');
  const isRead = isCompound(value) && /^(?:member|call|element)$/.test(value[0]);
  return isRead ? [name, ...namesBehind(value[1], from)] : [name];
}

/** The mark for a value that is not known. A name in capitals is a constant's, even if its value is not found. */
export function markOf(value: Expression | undefined, from: Entity): string {
  return namesSetting(...namesBehind(value, from).filter((name) => /[a-z]/.test(name))) ? SETTING : COMPUTED;
}

/** For a text that does not start a path. */
export function asComputed(text: string): string {
  return text.replaceAll(SETTING, COMPUTED);
}

/** For a route's own path, of which a setting cannot be all. */
export function ownPath(text: string): string {
  return ALONE.test(text) ? asComputed(text) : text;
}

export function withoutSetting({ gaps }: Routing, text: string, line: number): string {
  if (!text.includes(SETTING)) return text;
  const rest = text.replace(AT_START, '');
  if (rest !== text) gaps.push({ kind: 'setting', line });
  return asComputed(rest);
}

/** Removes the marks that a file's finders have left. */
export function leaveOutSettings(routing: Routing): void {
  for (const route of routing.routes) route.path = withoutSetting(routing, route.path, route.line);
  for (const mount of routing.mounts) mount.prefix = withoutSetting(routing, mount.prefix, mount.line ?? 1);
}
