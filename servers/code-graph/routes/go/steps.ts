import { type Expression, isFunction } from '../../facts/facts.ts';
import { append, type Entity, type Unit } from '../../resolve/unit.ts';
import type { Resolver } from '../../resolve/values.ts';
import { statementsOf } from '../frameworks/stored-statements.ts';

/** A step that read.ts stored. */
export interface Step {
  name: string;
  values: Expression[];
  entity: Entity;
  /** Names the step in every file that runs it. */
  key: string;
  children: Step[];
}

/** The function or package variable that a declaration is, or is in. */
export function outermost(entity: Entity): Entity {
  return entity.parent?.parent ? outermost(entity.parent) : entity;
}

function bodyOf(entity: Entity): Entity {
  return isFunction(entity) || !entity.parent?.parent ? entity : bodyOf(entity.parent);
}

function readSteps(resolver: Resolver, unit: Unit): Map<Entity, Step[]> {
  const bodies = new Map<Entity, Step[]>();
  const open = new Map<Entity, Step[]>();
  let count = 0;
  for (const { name, values, entity } of statementsOf(resolver, unit)) {
    const body = bodyOf(entity);
    const around = open.get(body);
    count = name === 'body' ? 0 : count + 1;
    const step: Step = { name, values, entity, key: `go ${outermost(entity).node}#${count}`, children: [] };
    if (name === 'end') around?.pop();
    else if (around?.length) around.at(-1)!.children.push(step);
    else append(bodies, body, step);
    if (/^(?:each|when|if|unless)$/.test(name)) append(open, body, step);
  }
  return bodies;
}

/** The steps of each function and package variable of a file. */
export function stepsIn(resolver: Resolver, unit: Unit): Map<Entity, Step[]> | undefined {
  return resolver.project.tracker.memoize(unit, '<steps>', () => readSteps(resolver, unit));
}

export function stepsOf(resolver: Resolver, entity: Entity): Step[] | undefined {
  resolver.project.dependOn(outermost(entity));
  return stepsIn(resolver, entity.unit)?.get(entity);
}
