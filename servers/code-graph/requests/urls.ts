import { type Expression, isCompound, isFunction, lastName, textOf } from '../facts/facts.ts';
import { URL_NAME } from '../facts/request-calls.ts';
import type { Entity } from '../resolve/unit.ts';
import { entitiesIn, type Resolver } from '../resolve/values.ts';
import { PASSED_IN, UNKNOWN } from './types.ts';

const MAX_DEPTH = 8;
const MAX_ALTERNATIVES = 4;
export const FORMATS = /^(?:Sprintf|sprintf|[fF]ormat|formatted)$/;
const PLACEHOLDER = /%(?:\(\w+\))?[a-z]|\{\w*\}/;
/** Calls that give back their first argument, as far as its path goes. */
const CONVERSIONS = /^(?:URL|Uri|url|encodeURI)$/;
/** Functions that put the server's address before a path, as `apiUrl('/users')` does. */
const ADDS_BASE = /endpoint|^(?:get)?api/i;

/** Whether an entity is a parameter, or is destructured from one. */
function isPassedIn({ kind, value, unit }: Entity): boolean {
  const whole = isCompound(value) && value[0] === 'member' ? value[1] : null;
  return kind === 'parameter' || (typeof whole === 'number' && unit.entities[whole]!.kind === 'parameter');
}

/** The parts of `Sprintf("/users/%d", id)` or `"/users/{}".format(id)`. */
export function formatted(callee: Expression, values: Expression[]): Expression[] {
  const own = isCompound(callee) && callee[0] === 'member' ? textOf(callee[1]) : undefined;
  const pieces = (own ?? textOf(values[0]) ?? UNKNOWN).split(PLACEHOLDER);
  const filled = own === undefined ? values.slice(1) : values;
  return pieces.flatMap((piece, at): Expression[] => [...(at > 0 ? [filled[at - 1] ?? null] : []), ['text', piece]]);
}

/** Reads the URLs that an expression may hold, through constants, variables and functions that return one. */
export class UrlReader {
  constructor(private readonly resolver: Resolver) {}

  read(value: Expression, from: Entity, depth = 0): string[] {
    if (value === null || depth > MAX_DEPTH) return [UNKNOWN];
    if (!isCompound(value) || value[0] === 'member') return this.heldBy(value, from, depth);
    switch (value[0]) {
      case 'text':
        return [value[1]];
      case 'template':
        return this.joined(value.slice(1), from, depth);
      case 'either':
        return [...new Set(value.slice(1).flatMap((one) => this.read(one, from, depth + 1)))].slice(
          0,
          MAX_ALTERNATIVES,
        );
      case 'call':
        return this.returnedBy(value[1], value.slice(2), from, depth);
      default:
        return [UNKNOWN];
    }
  }

  private joined(parts: Expression[], from: Entity, depth: number): string[] {
    let urls = [''];
    for (const part of parts) {
      const isWritten = isCompound(part) && part[0] !== 'member' && part[0] !== 'call';
      // A variable that starts as a plain word, like an id, may have changed by the time that it is used.
      const isConstant = (text: string): boolean =>
        isWritten || /[/?]/.test(text) || text.includes(PASSED_IN) || /^[A-Z]/.test(lastName(part) ?? '');
      const texts = this.read(part, from, depth + 1).map((text) => (isConstant(text) ? text : UNKNOWN));
      urls = urls.flatMap((url) => texts.map((text) => url.replace(PASSED_IN, UNKNOWN) + text));
      urls = [...new Set(urls)].slice(0, MAX_ALTERNATIVES);
    }
    return urls;
  }

  private heldBy(value: Expression, from: Entity, depth: number): string[] {
    const found = this.resolver.evaluate(value, from, 'value');
    if (found?.is !== 'named') return [UNKNOWN];
    const [entity] = found.entities as [Entity];
    this.resolver.project.dependOn(entity);
    if (isPassedIn(entity)) return [URL_NAME.test(entity.name) && !/base/i.test(entity.name) ? PASSED_IN : UNKNOWN];
    const urls = this.read(entity.value, entity, depth + 1);
    // A field that a constructor fills from its parameter is not this caller's to supply.
    return entity.kind === 'field' ? urls.map((url) => url.replace(PASSED_IN, UNKNOWN)) : urls;
  }

  private returnedBy(callee: Expression, values: Expression[], from: Entity, depth: number): string[] {
    const name = lastName(callee) ?? '';
    if (FORMATS.test(name)) return this.joined(formatted(callee, values), from, depth);
    if (name === 'toString' && isCompound(callee) && callee[0] === 'member')
      return this.read(callee[1], from, depth + 1);
    const given = (): string[] => this.read(values[0] ?? null, from, depth + 1);
    const found = this.resolver.evaluate(callee, from, 'callee');
    const [entity] = entitiesIn(found);
    if (!entity && CONVERSIONS.test(name)) return given();
    if (entity) this.resolver.project.dependOn(entity);
    const urls = entity && isFunction(entity) ? this.read(entity.value, entity, depth + 1) : [UNKNOWN];
    const addsBase = ADDS_BASE.test(name) && textOf(values[0])?.includes('/') && !urls[0]?.endsWith(PASSED_IN);
    return (addsBase ? [UNKNOWN + PASSED_IN] : urls)
      .flatMap((url) => (url.endsWith(PASSED_IN) ? given().map((rest) => url.slice(0, -1) + rest) : url))
      .slice(0, MAX_ALTERNATIVES);
  }
}
