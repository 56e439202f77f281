// Which of the extension functions and properties in scope apply to a receiver.
import { COMPANION, isClassLike } from '../../facts/facts.ts';
import { expand } from '../calls.ts';
import { allBasesOf, basesOf, derivesFrom } from '../members.ts';
import { type Entity, receiverParameter } from '../unit.ts';
import { instance, type MaybeValue, type Named, named, type Resolver, type Value } from '../values.ts';

/** How well a receiver fits. `possible` means that too little is known about one of the two types. */
const Fit = { never: 0, possible: 1, anyType: 2, subtype: 3, same: 4 } as const;
const BASIC_TYPE = /^(?:string|int|long|double|float|boolean|char)$/;

export function isExtension(resolver: Resolver, entity: Entity): boolean {
  resolver.project.dependOn(entity);
  return receiverParameter(entity) !== undefined;
}

function outsideBases(resolver: Resolver, type: Entity): string[] {
  return allBasesOf(resolver, type)
    .filter((base) => base?.is !== 'instance')
    .map((base) => (base?.is === 'external' ? base.name : ''));
}

/** As a receiver, the name of a class stands for its companion object. */
function objectOf(resolver: Resolver, type: Entity): Value {
  const companion = resolver.project.membersNamed(type, COMPANION);
  const held = companion && expand(resolver, named(companion, 'receiver'));
  return instance(held?.is === 'named' ? held.entities[0]! : type);
}

/** Adds to `bindings` what the extension's type parameters stand for. */
function fitOf(resolver: Resolver, written: MaybeValue, declared: MaybeValue, bindings: Map<Entity, Value>): number {
  let given = expand(resolver, written);
  const wanted = expand(resolver, declared);
  if (given?.is === 'either') [given] = given.items;
  if (given?.is === 'named' && isClassLike(given.entities[0]!)) given = objectOf(resolver, given.entities[0]!);
  if (wanted?.is === 'parameter') {
    const [bound] = basesOf(resolver, wanted.of);
    const fit = bound?.is === 'instance' ? fitOf(resolver, given, bound, bindings) : Fit.anyType;
    if (given && fit) bindings.set(wanted.of, given);
    return Math.min(fit, given ? Fit.anyType : Fit.possible);
  }
  if (!given || !wanted) return Fit.possible;
  if (wanted.is === 'external' && wanted.name === 'Any') return Fit.anyType;
  if (given.is === 'instance' || given.is === 'parameter') {
    if (wanted.is === 'instance')
      return given.of === wanted.of ? Fit.same : derivesFrom(resolver, given.of, wanted.of) ? Fit.subtype : Fit.never;
    const bases = outsideBases(resolver, given.of);
    if (wanted.is === 'external' && bases.includes(wanted.name)) return Fit.subtype;
    return bases.some((name) => name !== 'Any') ? Fit.possible : Fit.never;
  }
  if (given.is === 'container' && wanted.is === 'container')
    return fitOf(resolver, given.element, wanted.element, bindings);
  if (wanted.is === 'instance') return Fit.never;
  const [a, b] = [given, wanted].map((type) => (type.is === 'external' ? type.name.toLowerCase() : type.is));
  if (a === b) return Fit.same;
  return BASIC_TYPE.test(b!) && (BASIC_TYPE.test(a!) || a === 'container') ? Fit.never : Fit.possible;
}

/** The extensions that fit a receiver best, and whether that is sure. `candidates` are in order of precedence. */
export function extensionsFor(
  resolver: Resolver,
  receiver: MaybeValue,
  candidates: Named[],
): { found: Named; isSure: boolean } | undefined {
  if (candidates.length === 0) return undefined;
  const bindings = new Map<Entity, Value>();
  const rated = candidates.flatMap(({ entities, via }) =>
    entities
      .filter((entity) => isExtension(resolver, entity))
      .map((entity) => {
        const declared = resolver.dereference(named([receiverParameter(entity)!], via));
        return { entity, via, fit: fitOf(resolver, receiver, declared, bindings) };
      }),
  );
  const best = Math.max(Fit.never, ...rated.map(({ fit }) => fit));
  const fitting = rated.filter(({ fit }) => fit === best);
  if (best === Fit.never) return undefined;
  const entities = [...new Set(fitting.map(({ entity }) => entity))];
  return {
    found: named(entities, fitting[0]!.via, bindings.size > 0 ? bindings : undefined),
    isSure: best > Fit.possible,
  };
}
