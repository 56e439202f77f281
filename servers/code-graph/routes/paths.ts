// The paths, methods and handlers that JavaScript and Python terms stand for.
import { isCompound, isFunction, lastName, template, textOf } from '../facts/facts.ts';
import { FORMATS, formatted } from '../requests/urls.ts';
import type { Resolver } from '../resolve/values.ts';
import { constantText, handlersOf, methodsIn, receiverOf, verbOf } from './arguments.ts';
import { defaultOf } from './javascript/default-settings.ts';
import { asComputed, namesSetting, SETTING, withoutSetting } from './setting-marks.ts';
import { beside, declarationOf, oneOrMany, operandsOf, resultOf, rowsOf, settle, tagOf, type Term } from './terms.ts';
import { ANY_METHOD, COMPUTED, joinRoute, type RouteCall } from './types.ts';

const MAX_DEPTH = 8;
/** Python's `strip` and its kind are taken to be given a slash. */
const STRING_METHODS: [name: RegExp, apply: (text: string) => string][] = [
  [/^(?:trim|toString)$/, (text) => text.trim()],
  [/^(?:toLowerCase|lower)$/, (text) => text.toLowerCase()],
  [/^(?:toUpperCase|upper)$/, (text) => text.toUpperCase()],
  [/^strip$/, (text) => text.replace(/^\/|\/$/g, '')],
  [/^lstrip$/, (text) => text.replace(/^\//, '')],
  [/^rstrip$/, (text) => text.replace(/\/$/, '')],
];

type Place = Pick<RouteCall, 'resolver' | 'routing'> & { reference: { line: number } };

/** Whether a value is read from something named like a configuration, as in `process.env.BASE` or `config.get(…)`. */
function isSetting(resolver: Resolver, term: Term, depth: number): boolean {
  const { value } = term;
  if (depth > MAX_DEPTH || textOf(value) !== undefined) return false;
  const declared = declarationOf(resolver, term);
  if (namesSetting(lastName(value) ?? declared?.entity.name ?? '')) return true;
  const inner = isCompound(value) ? operandsOf(term)[0] : undefined;
  const held =
    declared && (term.bound?.get(declared.entity) ?? { value: declared.entity.value, from: declared.entity });
  return [inner, held].some((one) => one && isSetting(resolver, one, depth + 1));
}

function textOfCall(resolver: Resolver, call: Term, depth: number): string | undefined {
  const [{ value: target }, ...values] = operandsOf(call) as [Term, ...Term[]];
  const name = lastName(target) ?? '';
  const read = (term: Term): string => spell(resolver, term, depth + 1);
  const given = values.map(({ value }) => value);
  if (FORMATS.test(name)) return read(beside(call, template(formatted(target, given))));
  const apply = STRING_METHODS.find(([names]) => names.test(name))?.[1];
  if (apply) return apply(read(beside(call, receiverOf({ target }))));
  if (/^(?:url)?join$/i.test(name) && values.length > 1) return values.map(read).reduce(joinRoute);
  const result = resultOf(resolver, call);
  return result && read(result);
}

function spell(resolver: Resolver, written: Term, depth: number): string {
  if (depth > MAX_DEPTH) return COMPUTED;
  const term = settle(resolver, written);
  const parts = (): string[] => operandsOf(term).map((part) => spell(resolver, part, depth + 1));
  const tag = tagOf(term);
  if (tag === 'template') return parts().join('');
  // Of `process.env.PREFIX ?? '/api'`, the default is known.
  const known =
    tag === 'either'
      ? parts().find((text) => text !== COMPUTED && text !== SETTING)
      : tag === 'call'
        ? textOfCall(resolver, term, depth)
        : term.entity
          ? undefined
          : constantText({ resolver }, term.value, term.from);
  if (known !== undefined && known !== COMPUTED) return known;
  // A member of Python's enum.
  if (lastName(term.value) === 'value')
    return spell(resolver, beside(term, receiverOf({ target: term.value })), depth + 1);
  return isSetting(resolver, written, 0) ? SETTING : COMPUTED;
}

/** A path that takes too many steps to read must not cost the route. */
function spellWhole(resolver: Resolver, term: Term): string {
  return resolver.project.tracker.attempt(() => spell(resolver, term, 0)) ?? COMPUTED;
}

/** A string, with `COMPUTED` for each part that is not known. */
export function textAt(resolver: Resolver, term: Term): string {
  return asComputed(spellWhole(resolver, term));
}

export function prefixAt({ resolver, routing, reference }: Place, term: Term | undefined): string {
  return term ? withoutSetting(routing, spellWhole(resolver, term), reference.line) : '';
}

/** Like a prefix, except that a setting which is all of it stands for its default. */
export function pathAt(place: Place, term: Term): string {
  const { resolver } = place;
  if (spellWhole(resolver, term) !== SETTING) return prefixAt(place, term);
  const usual = resolver.project.tracker.attempt(() => defaultOf(resolver, settle(resolver, term)));
  const path = usual ? textAt(resolver, usual) : '';
  return path.startsWith('/') ? path : COMPUTED;
}

/** The HTTP methods that a string or a list names. One that is not known may be any. */
export function methodsAt(resolver: Resolver, term: Term | undefined): string[] {
  const methods = oneOrMany(resolver, term).flatMap((item) => {
    const text = textAt(resolver, item);
    const known = verbOf(text === 'del' ? 'delete' : text) ?? methodsIn(item.value)[0];
    return known ?? (/^(?:\*|all|any|…)$/i.test(text) ? ANY_METHOD : []);
  });
  return [...new Set(methods)];
}

/** The node ids of a handler. Of a list, it is the last item. */
export function handlersAt(resolver: Resolver, term: Term | undefined, depth = 0): number[] {
  if (!term || depth > MAX_DEPTH) return [];
  const inner = (one: Term | undefined): number[] => handlersAt(resolver, one, depth + 1);
  const settled = settle(resolver, term);
  if (settled.entity?.node && isFunction(settled.entity)) return [settled.entity.node];
  if (tagOf(settled) === 'element') return inner(rowsOf(resolver, operandsOf(settled)[0]!)?.at(-1));
  if (tagOf(settled) === 'list') return inner(operandsOf(settled).at(-1));
  const wrapped = term.bound && tagOf(term) === 'call' ? operandsOf(term).slice(1).flatMap(inner) : [];
  if (wrapped.length > 0) return wrapped.slice(0, 1);
  const given = term.bound?.get(declarationOf(resolver, term)?.entity ?? term.from);
  if (given && typeof term.value === 'number') return inner(given);
  const own = handlersOf({ resolver, from: term.from }, term.value);
  return own.length > 0 ? own : handlersOf({ resolver, from: settled.from }, settled.value);
}
