import { isNamespace, namesIn } from '../../facts/constants.ts';
import { type Expression, Flag, isCompound } from '../../facts/facts.ts';
import type { Entity } from '../unit.ts';
import { entitiesIn, type MaybeValue, type Resolver } from '../values.ts';
import { constantAt, partsOf, pathOf, representativeOf } from './constants.ts';

/** One place where Ruby looks for a method: the instance or singleton methods of one declaration of a class. */
export interface Ancestor {
  part: Entity;
  isStatic: boolean;
}

export interface Ancestry {
  /** In the order in which Ruby searches them. */
  ancestors: Ancestor[];
  /** The full names of the ancestors, each once. */
  paths: string[];
  /** The bases and mixins from outside the repository, such as `ActiveRecord::Base`. */
  libraries: string[];
}

const NONE: Ancestry = { ancestors: [], paths: [], libraries: [] };

/** Which methods of a class are meant. */
export type Side = 'singleton' | 'instance';

export function sideOf(isStatic: boolean): Side {
  return isStatic ? 'singleton' : 'instance';
}

export function typeIn(value: MaybeValue): Entity | undefined {
  const [entity] = entitiesIn(value);
  return entity && isNamespace(entity) ? entity : undefined;
}

function joined(all: Ancestry[]): Ancestry {
  const seen = [new Set<Entity>(), new Set<Entity>()];
  // A module that a superclass has already included keeps its later place.
  const ancestors = all
    .flatMap((one) => one.ancestors)
    .toReversed()
    .filter(({ part, isStatic }) => !seen[Number(isStatic)]!.has(part) && seen[Number(isStatic)]!.add(part));
  const distinct = (key: 'paths' | 'libraries'): string[] => [...new Set(all.flatMap((one) => one[key]))];
  return { ancestors: ancestors.toReversed(), paths: distinct('paths'), libraries: distinct('libraries') };
}

function baseNamed(resolver: Resolver, target: Expression, from: Entity, part: Entity): Entity | undefined {
  const base = typeIn(resolver.evaluate(target, from, 'qualifier'));
  if (!base || pathOf(resolver, base) !== pathOf(resolver, part)) return base;
  // In `module Admin; class User < User`, the inner class does not exist yet.
  const outer = typeIn(constantAt(resolver, '', part.name, part));
  return outer === base ? undefined : outer;
}

function mixedIn(resolver: Resolver, module: Entity, manner: string, isStatic: boolean): Ancestry[] {
  if (manner === 'extend') return isStatic ? [ancestryOf(resolver, module, false)] : [];
  if (!isStatic) return [ancestryOf(resolver, module, false)];
  // A concern also gives class methods to whatever includes it.
  const classMethods = typeIn(constantAt(resolver, pathOf(resolver, module), 'ClassMethods', module));
  return [ancestryOf(resolver, module, true), classMethods ? ancestryOf(resolver, classMethods, false) : NONE];
}

function findAncestry(resolver: Resolver, type: Entity, _: string, side: Side): Ancestry {
  const isStatic = side === 'singleton';
  const parts = partsOf(resolver, type);
  const [prepended, included, inherited]: [Ancestry[], Ancestry[], Ancestry[]] = [[], [], []];
  for (const part of parts) {
    resolver.project.dependOn(part);
    for (const { target } of part.bases ?? []) {
      const [written, manner] = isCompound(target) && target[0] === 'keyword' ? [target[1], target[2]] : [target];
      const base = baseNamed(resolver, written, manner ? part : part.parent!, part);
      if (!base) included.push({ ...NONE, libraries: [namesIn(written).filter(Boolean).join('::')] });
      else if (manner)
        (manner === 'prepend' ? prepended : included).unshift(...mixedIn(resolver, base, manner, isStatic));
      else if (inherited.length === 0 && !(base.flags & Flag.mixin))
        inherited.push(ancestryOf(resolver, base, isStatic));
    }
  }
  const own = {
    ancestors: parts.map((part) => ({ part, isStatic })),
    paths: [pathOf(resolver, type)],
    libraries: [],
  };
  const all = joined([...prepended, own, ...included, ...inherited]);
  resolver.project.tracker.step(all.ancestors.length);
  return all;
}

export function ancestryOf(resolver: Resolver, opened: Entity, isStatic: boolean): Ancestry {
  const type = representativeOf(resolver, opened);
  return resolver.project.tracker.memoizeCall(findAncestry, resolver, type, '', sideOf(isStatic)) ?? NONE;
}
