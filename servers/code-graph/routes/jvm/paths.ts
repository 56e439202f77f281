// The text of a path in Java or Kotlin. What cannot be worked out is shown as computed, wherever it stands.
import { type Expression, isCompound, lastName, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import type { Resolver } from '../../resolve/values.ts';
import { COMPUTED } from '../types.ts';

/** How many constants may be defined by one another. */
const MAX_DEPTH = 12;
/** A Kotlin string without a slash is stored as it is written, with its `$name` and `${a.b}`. */
const KOTLIN_VALUE = /(?<!\\)\$(?:(\w+)|\{([^}]*)\})/g;
/** Spring's and Micronaut's `${name}` or `${name:default}`, innermost first. */
const PLACEHOLDER = /[$#]\{[^{}:]*(?::([^{}]*))?\}/;

function dotted(name: string): Expression {
  const [first = '', ...rest] = name.split('.');
  return /^[\w.]+$/.test(name) ? rest.reduce<Expression>((left, part) => ['member', left, part], first) : null;
}

function written(resolver: Resolver, value: Expression | undefined, from: Entity, depth: number): string {
  if (value === undefined || value === null || depth > MAX_DEPTH) return COMPUTED;
  resolver.project.tracker.step();
  const read = (part: Expression | undefined): string => written(resolver, part, from, depth + 1);
  const text = textOf(value);
  if (text !== undefined) {
    const isKotlin = from.unit.language.name === 'kotlin';
    return isKotlin
      ? text.replace(KOTLIN_VALUE, (_, bare?: string, braced: string = '') => read(dotted(bare ?? braced)))
      : text;
  }
  if (isCompound(value) && value[0] === 'template') return value.slice(1).map(read).join('');
  if (isCompound(value) && value[0] === 'call') {
    const [, callee, right] = value;
    const isSum = lastName(callee) === 'plus' && isCompound(callee) && callee[0] === 'member';
    return isSum ? read(callee[1]) + read(right) : COMPUTED;
  }
  const found = resolver.evaluate(value, from, 'value');
  const [entity] = found?.is === 'named' ? found.entities : [];
  const isConstant = entity?.kind === 'field' || entity?.kind === 'variable';
  return isConstant ? written(resolver, entity.value, entity, depth + 1) : COMPUTED;
}

/** A placeholder stands for its default, since the configuration that may replace it is not read. */
export function jvmPath(resolver: Resolver, value: Expression | undefined, from: Entity): string {
  let path = written(resolver, value, from, 0).replace(/\\([\\$])/g, '$1');
  while (PLACEHOLDER.test(path)) path = path.replace(PLACEHOLDER, (_, usual?: string) => usual ?? COMPUTED);
  return path.replace(/…+/g, COMPUTED);
}
