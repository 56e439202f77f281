// The text of a path in Java or Kotlin. What cannot be worked out is shown as computed, wherever it stands.
import { type Expression, isCompound, lastName, memberPath, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import { entitiesIn, type Resolver } from '../../resolve/values.ts';
import { option } from '../arguments.ts';
import { statementAbout, statementOn, subjectOf } from '../frameworks/stored-statements.ts';
import { cutIf } from '../limits.ts';
import { parameterMark } from '../parameters.ts';
import { markOf, SETTING } from '../setting-marks.ts';
import { COMPUTED, joinRoute } from '../types.ts';

/** How many constants may be defined by one another. */
const MAX_DEPTH = 12;
/** The types of a parameter that may give a path. */
const TEXT_TYPE = /^(?:String|Regex|RequestPredicate)$/;
/** Spring's predicates that test no path. */
const OTHER_PREDICATE = /^(?:accept|contentType|headers|queryParam)$/;
/** A Kotlin string without a slash is stored as it is written, with its `$name` and `${a.b}`. */
const KOTLIN_VALUE = /(?<!\\)\$(?:(\w+)|\{([^}]*)\})/g;
/** Spring's and Micronaut's `${name}` or `${name:default}`, innermost first. */
const PLACEHOLDER = /[$#]\{[^{}:]*(?::([^{}]*))?\}/;

function dotted(name: string): Expression {
  return /^[\w.]+$/.test(name) ? memberPath(name.split('.')) : null;
}

function parameterNamed(name: string, from: Entity | undefined): number | undefined {
  const found = from?.parameters?.find((one) => one.name === name);
  return found ? found.unit.entities.indexOf(found) : from && parameterNamed(name, from.parent);
}

function entityOf(resolver: Resolver, value: Expression, from: Entity): Entity | undefined {
  const found = resolver.evaluate(value, from, 'value');
  return entitiesIn(found)[0];
}

function written(resolver: Resolver, value: Expression | undefined, from: Entity, depth: number): string {
  if (value === undefined || value === null || depth > MAX_DEPTH) return COMPUTED;
  resolver.project.tracker.step();
  const read = (part: Expression | undefined): string => written(resolver, part, from, depth + 1);
  const text = textOf(value);
  if (text !== undefined) {
    const isKotlin = from.unit.language.name === 'kotlin';
    return isKotlin
      ? text.replace(KOTLIN_VALUE, (_, bare?: string, braced: string = '') =>
          read(parameterNamed(bare ?? braced, from) ?? dotted(bare ?? braced)),
        )
      : text;
  }
  if (isCompound(value) && value[0] === 'template') return value.slice(1).map(read).join('');
  if (isCompound(value) && value[0] === 'call') {
    const [, callee, right] = value;
    const isSum = lastName(callee) === 'plus' && isCompound(callee) && callee[0] === 'member';
    return isSum ? read(callee[1]) + read(right) : markOf(value, from);
  }
  const entity = entityOf(resolver, value, from);
  if (entity?.value === null && isCompound(value) && value[0] === 'member') {
    const given = statementAbout(resolver, 'case', value[1], from, 'qualifier');
    return given
      ? written(resolver, option(given.values.slice(1), from, value[2]), subjectOf(given)!, depth + 1)
      : markOf(value, from);
  }
  if (entity?.kind === 'parameter') return parameterMark(entity.name, textOf(entity.value));
  const isConstant = entity?.kind === 'field' || entity?.kind === 'variable';
  const held = isConstant ? written(resolver, entity.value, entity, depth + 1) : COMPUTED;
  return held === COMPUTED ? markOf(value, from) : held;
}

/** A placeholder stands for its default, since the configuration that may replace it is not read. */
export function jvmPath(resolver: Resolver, value: Expression | undefined, from: Entity): string {
  let path = written(resolver, value, from, 0).replace(/\\([\\$])/g, '$1');
  while (PLACEHOLDER.test(path)) path = path.replace(PLACEHOLDER, (_, usual?: string) => usual ?? SETTING);
  return path.replace(/…+/g, COMPUTED);
}

/** The path that an argument gives. It gives none if it is a block or an object, such as a route's description, or tests only headers. */
export function jvmArgument(resolver: Resolver, value: Expression, from: Entity): string {
  const isName = !isCompound(value) || value[0] === 'member';
  const entity = isName ? entityOf(resolver, value, from) : undefined;
  const isBlock = [entity?.type, entity?.value].some(
    (one) => typeof one === 'number' && entity!.unit.entities[one]!.kind === 'function',
  );
  const held = entity?.value;
  const isPredicate = isCompound(held) && held[0] === 'call' && OTHER_PREDICATE.test(lastName(held[1]) ?? '');
  const isOther = entity?.kind === 'parameter' && !TEXT_TYPE.test(lastName(entity.type) ?? 'String');
  return isBlock || isPredicate || isOther ? '' : jvmPath(resolver, value, from);
}

/** The path of one of Ktor's typed resources, below that of its parent. */
export function resourcePath(resolver: Resolver, type: Expression, from: Entity, depth = 0): string | undefined {
  const found = cutIf(resolver, depth > MAX_DEPTH) ? undefined : resolver.evaluate(type, from, 'type');
  const entities = entitiesIn(found);
  if (entities[0]?.kind === 'typeParameter') return parameterMark(entities[0].name);
  const declared = statementOn(resolver, 'path', entities);
  const subject = declared && subjectOf(declared);
  if (!subject) return undefined;
  const [, path = null, ...parents] = declared.values;
  let above: string | undefined;
  for (const parent of parents) above ??= resourcePath(resolver, parent, subject, depth + 1);
  return joinRoute(above ?? '', jvmPath(resolver, path, subject));
}
