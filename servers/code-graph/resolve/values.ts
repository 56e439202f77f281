import type { UseKind } from '../facts/bind.ts';
import type { Expression } from '../facts/facts.ts';
import type { Resolution } from '../store/schema.ts';
import type { Project } from './project.ts';
import type { Entity } from './unit.ts';

/** What type parameters stand for. */
export type Bindings = ReadonlyMap<Entity, Value>;

/** The declarations that a name resolves to. Overloads and merged declarations give several. */
export interface Named {
  is: 'named';
  entities: Entity[];
  via: Resolution;
  bindings: Bindings | undefined;
}

export interface Instance {
  is: 'instance';
  of: Entity;
  bindings: Bindings | undefined;
}

/** From the standard library or from a package outside the repository. */
export interface External {
  is: 'external';
  name: string;
  package?: string;
}

/** What the resolver knows about an expression's value. A type is represented by a value of that type. */
export type Value =
  | Named
  | Instance
  | External
  | { is: 'namespace'; path: string }
  /** A Python package without an `__init__.py`. */
  | { is: 'folder'; path: string }
  /** A standard list, map, promise or option. With `awaited`, `await` or Rust's `?` gives its element. */
  | { is: 'container'; element: MaybeValue; awaited: boolean }
  /** A method of a container. */
  | { is: 'operation'; element: MaybeValue; result: MaybeValue }
  /** A standard function type, such as Java's `Consumer<T>`. `element` is its first argument. */
  | { is: 'callback'; element: MaybeValue }
  | { is: 'tuple' | 'either'; items: MaybeValue[] }
  /** A type parameter, or the bases of a class. */
  | { is: 'parameter' | 'super'; of: Entity };

export type MaybeValue = Value | undefined;

/** What a name is looked up as. `qualifier` is the left side of a dot, as `a` is in `a.b`. */
export type LookupKind = UseKind | 'qualifier';

/** The resolver's modules call each other through this interface, which avoids import cycles. */
export interface Resolver {
  readonly project: Project;
  evaluate(expression: Expression, from: Entity, lookupKind: LookupKind): MaybeValue;
  typeOf(expression: Expression, from: Entity): MaybeValue;
  member(value: MaybeValue, name: string, lookupKind: LookupKind, from: Entity): MaybeValue;
  /** Replaces a variable, field, parameter or getter with the value that it holds. */
  dereference(value: MaybeValue): MaybeValue;
}

export function named(entities: Entity[], via: Resolution, bindings?: Bindings): Named {
  return { is: 'named', entities, via, bindings };
}

/** The declarations that a value names, the likeliest first. */
export function entitiesIn(value: MaybeValue): Entity[] {
  return value?.is === 'named' ? value.entities : [];
}

export function instance(of: Entity, bindings?: Bindings): Instance {
  return { is: 'instance', of, bindings };
}

export function reachedBy(value: MaybeValue, via: Resolution): MaybeValue {
  return value?.is === 'named' && value.via !== via && value.via !== 'ambiguous'
    ? named(value.entities, via, value.bindings)
    : value;
}

function identityOf(value: Value): object {
  if (value.is === 'named') return value.entities[0]!;
  return value.is === 'instance' ? value.of : value;
}

/** The union of several values. Unknown ones are dropped, and so are external ones if any is from the repository. */
export function either(options: MaybeValue[]): MaybeValue {
  const known = options.flatMap((option) => (option?.is === 'either' ? option.items : [option])).filter((one) => !!one);
  const own = known.filter((option) => option.is !== 'external');
  const distinct = own.filter((one, at) => own.findIndex((other) => identityOf(other) === identityOf(one)) === at);
  return distinct.length > 1 ? { is: 'either', items: distinct.slice(0, 8) } : (distinct[0] ?? known[0]);
}

const MAX_TYPE_DEPTH = 4;

function compose(inner: Bindings | undefined, outer: Bindings, depth: number): Bindings {
  if (!inner) return outer;
  const bindings = new Map(outer);
  for (const [parameter, value] of inner) {
    const replaced = substitute(value, outer, depth + 1);
    if (replaced) bindings.set(parameter, replaced);
    else bindings.delete(parameter);
  }
  return bindings;
}

export function substitute(value: MaybeValue, bindings: Bindings | undefined, depth = 0): MaybeValue {
  if (!value || !bindings) return value;
  if (depth > MAX_TYPE_DEPTH) return undefined;
  switch (value.is) {
    case 'parameter':
      return bindings.get(value.of) ?? value;
    case 'instance':
      // An inline object can use the type parameters around it. A class can use only its own.
      if (value.of.kind !== 'object')
        return value.bindings ? instance(value.of, within(value.bindings, bindings, depth)) : value;
      return instance(value.of, compose(value.bindings, bindings, depth));
    case 'named':
      return named(value.entities, value.via, compose(value.bindings, bindings, depth));
    case 'container':
    case 'callback':
      return { ...value, element: substitute(value.element, bindings, depth + 1) };
    case 'operation':
      return {
        ...value,
        element: substitute(value.element, bindings, depth + 1),
        result: substitute(value.result, bindings, depth + 1),
      };
    case 'tuple':
    case 'either':
      return { ...value, items: value.items.map((item) => substitute(item, bindings, depth + 1)) };
    default:
      return value;
  }
}

function within(inner: Bindings, outer: Bindings, depth: number): Bindings {
  const bindings = new Map<Entity, Value>();
  for (const [parameter, value] of inner) {
    const replaced = substitute(value, outer, depth + 1);
    if (replaced) bindings.set(parameter, replaced);
  }
  return bindings;
}

export function bind(generic: Entity, values: MaybeValue[], outer?: Bindings): Bindings | undefined {
  if (!generic.typeParameters || values.length === 0) return outer;
  const bindings = new Map(outer);
  generic.typeParameters.forEach((parameter, at) => values[at] && bindings.set(parameter, values[at]));
  return bindings;
}
