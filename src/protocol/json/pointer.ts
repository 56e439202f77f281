import { unescape as decodePercents } from 'node:querystring';
import { isObject, type Json, type JsonObject } from './value.ts';

/** The keys of a JSON Pointer: `/$defs/a~1b` has `$defs` and `a/b`. */
export function pointerKeys(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Resolves a JSON Pointer taken from a URI fragment. */
export function followPointer(root: Json | undefined, pointer: string): Json | undefined {
  let target = root;
  for (const key of pointerKeys(decodePercents(pointer))) {
    if ((!isObject(target) && !Array.isArray(target)) || !Object.hasOwn(target, key)) return undefined;
    target = (target as JsonObject)[key];
  }
  return target;
}

/** What a `$ref` points to, if it is a pointer into its own schema. */
export function followLocalRef(root: Json | undefined, ref: Json | undefined): Json | undefined {
  return typeof ref === 'string' && /^#(?:\/|$)/.test(ref) ? followPointer(root, ref.slice(1)) : undefined;
}
