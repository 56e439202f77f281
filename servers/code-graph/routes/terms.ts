// Follows JavaScript and Python expressions to the values written for them, through variables, tables and calls.
import { type Expression, Flag, isCompound, isFunction, textOf } from '../facts/facts.ts';
import { declaredParameters, signaturesOf, wholeExport } from '../resolve/calls.ts';
import { type Entity, holdsValue } from '../resolve/unit.ts';
import { named, type Resolver } from '../resolve/values.ts';
import { itemsOf, positional, receiverOf } from './arguments.ts';
import { keptItems } from './limits.ts';

const MAX_DEPTH = 16;

/** What parameters and loop variables stand for. The entry of a method or class is its receiver. */
export type Bound = ReadonlyMap<Entity, Term>;

/** An expression, with all that is needed to read it away from where it is written. */
export interface Term {
  value: Expression;
  from: Entity;
  bound?: Bound;
  /** The declaration that it is known to refer to. */
  entity?: Entity;
}

export type Declared = Term & { entity: Entity };

/** Another expression that is written in the same place. */
export function beside({ from, bound }: Term, value: Expression | undefined): Term {
  return { value: value ?? null, from, bound };
}

export function tagOf({ value }: Term): string | undefined {
  return isCompound(value) ? value[0] : undefined;
}

/** The operands of a list, template or alternative. For a call, the callee and then its arguments. */
export function operandsOf(term: Term): Term[] {
  return isCompound(term.value) ? term.value.slice(1).map((value) => beside(term, value)) : [];
}

export function positionalOf(values: readonly Term[]): Term[] {
  return values.filter(({ value }) => positional([value]).length > 0);
}

/** The receiver that `this` or `self` stands for. */
function boundReceiver({ from, bound }: Term): Term | undefined {
  for (let scope: Entity | undefined = from; bound && scope; scope = scope.parent)
    if ((scope.kind === 'method' || scope.kind === 'class') && bound.has(scope)) return bound.get(scope);
  return undefined;
}

function lookedUp(resolver: Resolver, term: Term): Declared | undefined {
  const found = wholeExport(resolver, resolver.evaluate(term.value, term.from, 'qualifier'));
  if (found?.is !== 'named') return undefined;
  const [first] = found.entities as [Entity];
  // A field may be declared in one place and assigned in another.
  const entity = (first.kind === 'field' && found.entities.find(({ value }) => value !== null)) || first;
  resolver.project.dependOn(entity);
  return { ...term, entity };
}

function propertyOf(resolver: Resolver, object: Term, name: string, depth: number): Declared | undefined {
  if (object.entity?.kind !== 'object' || depth > MAX_DEPTH) return undefined;
  const { entity: holder, bound } = object;
  const entity = resolver.project.membersNamed(holder, name)?.[0];
  if (entity) return { value: null, from: entity, bound, entity };
  const spread = settle(resolver, { value: holder.value, from: holder, bound }, depth + 1);
  return propertyOf(resolver, spread, name, depth + 1);
}

/** The declaration that a name or a member refers to. */
export function declarationOf(resolver: Resolver, term: Term, depth = 0): Declared | undefined {
  const { value } = term;
  if (term.entity) return term as Declared;
  if (value === null || depth > MAX_DEPTH) return undefined;
  if (!isCompound(value) || value[0] === 'module') return lookedUp(resolver, term);
  if (value[0] !== 'member') return undefined;
  // A CommonJS file may use its own exports.
  if (value[1] === 'exports' || (isCompound(value[1]) && value[1][1] === 'module' && value[1][2] === 'exports'))
    return lookedUp(resolver, beside(term, ['member', 0, value[2]]));
  const owner = settle(resolver, beside(term, value[1]), depth + 1);
  const member = beside(owner, ['member', owner.value, value[2]]);
  const found =
    propertyOf(resolver, owner, value[2], depth) ??
    (owner.value === null ? undefined : lookedUp(resolver, member)) ??
    lookedUp(resolver, term);
  if (!found || owner.entity?.kind === 'object') return found;
  const { entity } = found;
  if (entity.kind !== 'field' && entity.kind !== 'method') return found;
  const made = tagOf(owner) === 'call' ? calleeOf(resolver, owner, depth + 1)?.bound : undefined;
  const holder = entity.kind === 'method' ? entity : entity.parent!;
  return { ...found, bound: new Map([...(made ?? []), [holder, owner]]) };
}

/** The function or constructor that a call runs, with its parameters bound to the arguments. */
export function calleeOf(resolver: Resolver, call: Term, depth = 0): Declared | undefined {
  const [target, ...values] = operandsOf(call) as [Term, ...Term[]];
  const callee = settle(resolver, target, depth + 1);
  const entity =
    callee.entity?.kind === 'class'
      ? signaturesOf(resolver, named([callee.entity], 'scope'))?.entities[0]
      : callee.entity;
  if (!entity || !isFunction(entity)) return undefined;
  resolver.project.dependOn(entity);
  const bound = new Map(callee.bound);
  const listed = positionalOf(values);
  declaredParameters(entity).forEach((parameter, at) => {
    const isRest = parameter.flags & Flag.rest;
    const given = isRest
      ? beside(call, ['list', ...listed.slice(at).map(({ value }) => value)])
      : (keywordOf(values, [parameter.name]) ?? listed[at]);
    if (given) bound.set(parameter, given);
  });
  return { value: null, from: entity, bound, entity };
}

/** Follows a term to a literal, a call, a function, class or object, or a declaration whose value is not known. */
export function settle(resolver: Resolver, term: Term, depth = 0): Term {
  const { value } = term;
  if (depth > MAX_DEPTH) return beside(term, null);
  resolver.project.tracker.step();
  const next = (other: Term | undefined): Term => (other ? settle(resolver, other, depth + 1) : term);
  if (isCompound(value) && !term.entity) {
    if (value[0] === 'unwrap') return next(beside(term, value[1]));
    if (value[0] === 'this') return next(boundReceiver(term));
    if (value[0] === 'item') return next(rowsOf(resolver, beside(term, value[1]), depth + 1)?.[value[2]]);
  }
  const found = declarationOf(resolver, term, depth);
  if (!found) return term;
  const { entity, bound } = found;
  if (!holdsValue(entity)) return found;
  const given = entity.kind === 'method' ? undefined : bound?.get(entity);
  if (given) return next(given);
  // A parameter's value is only its default.
  const isOpen = entity.kind === 'parameter' && !(entity.flags & Flag.receiver) && textOf(entity.value) === undefined;
  return isOpen || entity.value === null ? found : next({ value: entity.value, from: entity, bound });
}

/** What a call of one of the repository's functions returns. */
export function resultOf(resolver: Resolver, call: Term, depth = 0): Term | undefined {
  const callee = tagOf(call) === 'call' ? calleeOf(resolver, call, depth) : undefined;
  if (!callee || callee.entity.value === null || callee.entity.flags & Flag.constructor) return undefined;
  return beside(callee, callee.entity.value);
}

/** `Object.entries(table)` and `Object.values(table)`. */
function entriesOf(resolver: Resolver, call: Term, depth: number): Term[] | undefined {
  const [{ value: target }, table] = operandsOf(call) as [Term, Term?];
  if (!table || receiverOf({ target }) !== 'Object' || !isCompound(target)) return undefined;
  const { entity } = settle(resolver, table, depth);
  if (entity?.kind !== 'object') return undefined;
  return [...(entity.members?.keys() ?? [])].map((name) => {
    const cell: Expression = ['member', table.value, name];
    return beside(table, target[2] === 'entries' ? ['tuple', ['text', name], cell] : cell);
  });
}

/** The items of a list, with those of the lists that are spread in it. Undefined for what is not known to be a list. */
export function rowsOf(resolver: Resolver, term: Term, depth = 0): Term[] | undefined {
  if (depth > MAX_DEPTH) return undefined;
  const list = settle(resolver, term, depth);
  if (tagOf(list) === 'call') {
    const result = resultOf(resolver, list, depth + 1);
    return result ? rowsOf(resolver, result, depth + 1) : entriesOf(resolver, list, depth + 1);
  }
  if (tagOf(list) !== 'list' && tagOf(list) !== 'tuple') return undefined;
  const items = keptItems(resolver, itemsOf(list.value)).map((item) => beside(list, item));
  return items.flatMap(
    (item) => (tagOf(item) === 'element' && rowsOf(resolver, operandsOf(item)[0]!, depth + 1)) || item,
  );
}

/** The items of a list, or else the term alone. */
export function oneOrMany(resolver: Resolver, term: Term | undefined): Term[] {
  return term ? (rowsOf(resolver, term) ?? [term]) : [];
}

function keywordOf(values: readonly Term[], names: string[]): Term | undefined {
  const found = values.find(({ value }) => isCompound(value) && value[0] === 'keyword' && names.includes(value[2]));
  return found && operandsOf(found)[0];
}

/** A keyword argument, or a property of an object among the arguments. */
export function optionOf(resolver: Resolver, values: readonly Term[], ...names: string[]): Term | undefined {
  const keyword = keywordOf(values, names);
  if (keyword) return keyword;
  for (const value of values) {
    const object = value.from.unit.family === 'javascript' ? settle(resolver, value) : value;
    for (const name of names) {
      const property = propertyOf(resolver, object, name, 0);
      if (property) return isFunction(property.entity) ? property : beside(property, property.entity.value);
    }
  }
  return undefined;
}
