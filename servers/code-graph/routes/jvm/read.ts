import { readSpring } from './spring.ts';
import type { Source, Statement } from '../statements/statement.ts';
import { readAnnotations } from './annotation-statements.ts';
import { readJavalin } from './javalin.ts';
import { readRegistries } from './registries.ts';
import { readVertx } from './vertx.ts';
import { readPathPrefixes } from './path-prefixes.ts';

/** The statements of the frameworks that are used from both Java and Kotlin. */
export function readJvm(source: Source): Statement[] {
  return [readAnnotations, readPathPrefixes, readRegistries, readSpring, readJavalin, readVertx].flatMap((read) =>
    read(source),
  );
}
