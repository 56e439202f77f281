import { readSpring } from './spring.ts';
import type { Source, Statement } from '../statements/statement.ts';
import { readAnnotations } from './annotation-statements.ts';
import { readPathPrefixes } from './path-prefixes.ts';

/** The statements of the frameworks that are used from both Java and Kotlin. */
export function readJvm(source: Source): Statement[] {
  return [readAnnotations, readPathPrefixes, readSpring].flatMap((read) => read(source));
}
