import {
  type Expression,
  Flag,
  isCompound,
  isFunction,
  lastName,
  type Reference,
  storedField,
} from '../facts/facts.ts';
import { globalKey } from '../facts/globals.ts';
import type { Resolution } from '../store/schema.ts';
import { wholeExport } from './calls.ts';
import { invokedOn } from './dialects/kotlin.ts';
import type { EdgeSet } from './edge-set.ts';
import { fittingOverloads, mayBeCalledWith } from './overloads.ts';
import { MAX_GUESSES } from './project.ts';
import { CORE_METHODS } from './ruby/library.ts';
import { enclosingNode, type Entity } from './unit.ts';
import type { MaybeValue, Resolver } from './values.ts';

export interface EdgeTarget {
  entity: Entity;
  via: Resolution;
}

const CALLABLE = new Set(['function', 'method', 'class', 'variable', 'file']);
/** Each call of a field gets an edge for each store, so a field name with more stores than this is not followed. */
const MAX_STORES = 200;

/** The functions that any code stores in a field of a Go struct. A call of the field may reach each. */
function functionsStoredIn(resolver: Resolver, field: Entity): EdgeTarget[] {
  const { project } = resolver;
  const key = globalKey.stored('go', field.name);
  const stores = project.filesWithGlobal(key).length > MAX_STORES ? [] : project.globals(key);
  return (stores.length > MAX_STORES ? [] : stores).flatMap((store): EdgeTarget[] => {
    const value = resolver.evaluate(store.value, store, 'value');
    const entity = value?.is === 'named' ? value.entities.find((one) => one.node && isFunction(one)) : undefined;
    const target = entity && resolver.evaluate(storedField(store), store, 'value');
    return target?.is === 'named' && target.entities.includes(field) ? [{ entity: entity!, via: 'ambiguous' }] : [];
  });
}

/** The nodes that a call of this value reaches. A local variable that holds a function resolves to that function. */
export function calleesOf(
  resolver: Resolver,
  written: MaybeValue,
  reference: Reference,
  from: Entity,
  depth = 0,
): EdgeTarget[] {
  if (!written || written.is === 'external') return [];
  const value = wholeExport(resolver, written);
  if (value?.is === 'either' && depth < 3) {
    const targets = value.items.flatMap((item) => calleesOf(resolver, item, reference, from, depth + 1));
    return targets.map(({ entity }) => ({ entity, via: 'ambiguous' }));
  }
  const operator = from.unit.language.crossFile?.callOperator;
  if (value?.is === 'instance' && operator)
    return calleesOf(resolver, resolver.member(value, operator, 'callee', from), reference, from, depth + 1);
  if (value?.is !== 'named') return [];
  const { entities, via } = value;
  const isKotlin = from.unit.language.name === 'kotlin';
  const invoked = isKotlin && depth < 3 && invokedOn(resolver, value, from);
  if (invoked) return calleesOf(resolver, invoked, reference, from, depth + 1);
  // `Runnable { … }` makes an instance of an interface.
  if (isKotlin && entities[0]!.kind === 'interface' && entities[0]!.node) return [{ entity: entities[0]!, via }];
  if (entities[0]!.unit.language.crossFile?.overloads && isFunction(entities[0]!)) {
    const fitting = fittingOverloads(resolver, entities, reference, from);
    // A Kotlin function may have the name of a class, whose constructor then takes the other calls.
    const type = isKotlin && fitting.length === 0 && typeNamed(resolver, reference.target, from);
    if (type) return [type];
    const isSure = fitting.length === 1 && via !== 'ambiguous';
    return fitting.slice(0, 2 * MAX_GUESSES).map((entity) => ({ entity, via: isSure ? via : 'ambiguous' }));
  }
  const nodes = entities.filter(({ node, kind }) => node && CALLABLE.has(kind));
  if (nodes.length > 0) return (via === 'ambiguous' ? nodes : nodes.slice(0, 1)).map((entity) => ({ entity, via }));
  if (entities[0]!.kind === 'field' && from.unit.family === 'go') return functionsStoredIn(resolver, entities[0]!);
  // A parameter's default is only one of its possible values, so the call is ambiguous.
  const isDefault =
    entities[0]!.kind === 'parameter' && entities[0]!.type === null && !(entities[0]!.flags & Flag.receiver);
  // To name a Ruby variable is never to call what it holds.
  const held = depth < 3 && from.unit.family !== 'ruby' ? resolver.dereference(value) : undefined;
  return held === value
    ? []
    : calleesOf(resolver, held, reference, from, depth + 1).map((target) => ({
        ...target,
        via: isDefault ? 'ambiguous' : target.via === 'scope' ? via : target.via,
      }));
}

function addCall(edges: EdgeSet, source: Entity, { entity, via }: EdgeTarget, line: number): void {
  if (via === 'ambiguous') return edges.add(source.node, 'MAY_CALL', entity.node, via, line);
  edges.add(source.node, 'CALLS', entity.node, via, line);
  if (source.flags & Flag.test && !(entity.flags & Flag.test)) edges.add(source.node, 'TESTS', entity.node, via, line);
}

export function withoutTypeArguments(target: Expression): Expression {
  return isCompound(target) && target[0] === 'generic' ? target[1] : target;
}

function guess(
  resolver: Resolver,
  edges: EdgeSet,
  { target, line, arguments: values = [] }: Reference,
  source: Entity,
): void {
  const name = lastName(target);
  if (name === undefined) return;
  const { family, language } = source.unit;
  const candidates = resolver.project.guesses(name, family);
  if (candidates.length === 0) return;
  const hasReceiver = typeof withoutTypeArguments(target) !== 'string';
  for (const candidate of candidates) {
    const { id, kind, test } = candidate;
    if (family === 'swift' && !mayBeCalledWith(resolver, resolver.project.entityOf(candidate), values)) continue;
    const isPlausible =
      !language.crossFile ||
      (family === 'ruby'
        ? kind !== 'class' && !CORE_METHODS.has(name)
        : hasReceiver
          ? kind === 'method' || family === 'javascript'
          : kind !== 'method');
    if (isPlausible && (!test || source.flags & Flag.test)) edges.add(source.node, 'MAY_CALL', id, 'name', line);
  }
}

export function typeNamed(resolver: Resolver, target: Expression, from: Entity): EdgeTarget | undefined {
  const value = wholeExport(resolver, resolver.evaluate(withoutTypeArguments(target), from, 'type'));
  if (value?.is === 'instance' && value.of.node) return { entity: value.of, via: 'scope' };
  if (value?.is !== 'named' || value.via === 'ambiguous') return undefined;
  const entity = value.entities.find(({ node, kind }) => node && kind !== 'file' && kind !== 'module');
  return entity && { entity, via: value.via };
}

/** Adds the edges of one reference, and returns the declarations they lead to. */
export function linkReference(resolver: Resolver, edges: EdgeSet, reference: Reference, from: Entity): EdgeTarget[] {
  const { kind, target, line } = reference;
  const source = enclosingNode(from);
  // A Java annotation or C# attribute is a use of a type, not a call.
  const isAnnotation = kind === 'decorator' && from.unit.language.crossFile?.modules === 'namespace';
  if (kind === 'type' || isAnnotation || (kind === 'new' && from.unit.family !== 'javascript')) {
    const type = typeNamed(resolver, target, from);
    if (!type) {
      if (kind === 'new' && !from.unit.language.crossFile) guess(resolver, edges, reference, source);
      return [];
    }
    if (kind === 'new') addCall(edges, source, type, line);
    else if (type.entity !== source) edges.add(source.node, 'USES_TYPE', type.entity.node, type.via, line);
    return [type];
  }

  const scope = kind === 'decorator' ? (from.parent ?? from) : from;
  const value = resolver.evaluate(withoutTypeArguments(target), scope, kind === 'value' ? 'value' : 'callee');
  if (kind === 'value') {
    if (value?.is !== 'named') return [];
    // To read a Swift computed property is to call it.
    const getter = from.unit.family === 'swift' ? value.entities[0] : undefined;
    if (getter?.node && getter.flags & Flag.getter) addCall(edges, source, { entity: getter, via: value.via }, line);
    const entity = value.entities.find((one) => one.node && isFunction(one) && !(one.flags & Flag.getter));
    if (entity) edges.add(source.node, 'MAY_CALL', entity.node, value.via, line);
    return [];
  }
  if (!value) guess(resolver, edges, reference, source);
  const targets = calleesOf(resolver, value, reference, from);
  for (const callee of targets) addCall(edges, source, callee, line);
  return targets;
}
