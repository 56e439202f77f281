import { type Expression, Flag, isCompound } from '../../facts/facts.ts';
import { globalKey } from '../../facts/globals.ts';
import type { Entity, Unit } from '../../resolve/unit.ts';
import type { Resolver } from '../../resolve/values.ts';

/** A `Statement`, read back from a file's facts. */
export interface StoredStatement {
  name: string;
  values: Expression[];
  entity: Entity;
  children: StoredStatement[];
}

function readStatements(unit: Unit): StoredStatement[] {
  const outermost: StoredStatement[] = [];
  const known = new Map<Entity | undefined, StoredStatement>();
  for (const entity of unit.entities) {
    const { kind, value } = entity;
    if (kind !== 'route' || !isCompound(value) || value[0] !== 'keyword' || !isCompound(value[1])) continue;
    const statement = { name: value[2], values: value[1].slice(1), entity, children: [] };
    (known.get(entity.parent)?.children ?? outermost).push(statement);
    known.set(entity, statement);
  }
  return outermost;
}

/** A file's outermost statements. Another file may rely on those that are outside any function. */
export function statementsOf({ project }: Resolver, unit: Unit): StoredStatement[] {
  project.dependOn(unit.file);
  // They are the last of a file's declarations.
  if (unit.entities.at(-1)!.kind !== 'route') return [];
  return project.tracker.memoize(unit, '<statements>', () => readStatements(unit)) ?? [];
}

/** The outermost statements of this name, which starts with `@`, from all files but tests. */
export function statementsNamed(resolver: Resolver, name: string): StoredStatement[] {
  const { project } = resolver;
  return project
    .filesWithGlobal(globalKey.statement(name))
    .flatMap((file) => statementsOf(resolver, project.unit(file)))
    .filter((one) => one.name === name && !(one.entity.unit.file.flags & Flag.test));
}

/** Of the statements that several applications in one repository make, those that share the most folders with a file. */
export function nearestTo<Found extends Pick<StoredStatement, 'entity'>>({ path }: Unit, all: Found[]): Found[] {
  const folders = path.split('/').slice(0, -1);
  const shared = all.map(({ entity }) => {
    const others = entity.unit.path.split('/');
    const differing = folders.findIndex((folder, at) => folder !== others[at]);
    return differing < 0 ? folders.length : differing;
  });
  const most = Math.max(...new Set(shared));
  return all.filter((_, at) => shared[at] === most);
}

/** The declaration that a statement such as `controller CLASS` is about. */
export function subjectOf({ values: [index], entity }: StoredStatement): Entity | undefined {
  return typeof index === 'number' ? entity.unit.entities[index] : undefined;
}

/** The statement of this name about the declaration that `value` refers to. */
export function statementAbout(
  resolver: Resolver,
  name: string,
  value: Expression,
  from: Entity,
  use: 'qualifier' | 'callee',
): StoredStatement | undefined {
  const found = resolver.evaluate(value, from, use);
  return found?.is === 'named' ? statementOn(resolver, name, found.entities) : undefined;
}

/** The first statement of this name about one of these declarations. */
export function statementOn(resolver: Resolver, name: string, subjects: Entity[]): StoredStatement | undefined {
  for (const subject of subjects) {
    const about = statementsOf(resolver, subject.unit).find((one) => one.name === name && subjectOf(one) === subject);
    if (about) return about;
  }
  return undefined;
}
