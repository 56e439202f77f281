// Completes the statements of `read-routers.ts` with what other files say, and then finds their routes.
import { foldersAbove, resolvePath } from '../../discovery/paths.ts';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { findGroupedRoutes } from '../frameworks/groups.ts';
import { nearestTo, statementsNamed, statementsOf, type StoredStatement } from '../frameworks/stored-statements.ts';
import { SETTING } from '../setting-marks.ts';
import type { RouteFile } from '../types.ts';

/** Gives `config('app.prefix')` the value that the setting has by default. */
function configured(file: RouteFile, value: Expression): Expression {
  if (!isCompound(value)) return value;
  if (value[0] === 'template') return ['template', ...value.slice(1).map((part) => configured(file, part))];
  const key = value[0] === 'call' && value[1] === 'config' ? textOf(value[2]) : undefined;
  if (key === undefined) return value;
  const setting = nearestTo(file.unit, statementsNamed(file.resolver, `@config ${key.split('.')[0]}`))
    .flatMap(({ values }) => values)
    .find((one) => isCompound(one) && one[0] === 'keyword' && one[2] === key);
  return ['text', textOf(isCompound(setting) ? setting[1] : value[3]) ?? SETTING];
}

/** The files that a path with `*` stands for, written as that path is. */
function matching({ resolver: { project }, unit }: RouteFile, pattern: string): string[] {
  const start = pattern.slice(0, pattern.lastIndexOf('/', pattern.indexOf('*')) + 1);
  const rest = pattern.slice(start.length).split('/');
  const fits = (name: string, at: number): boolean => {
    const pieces = rest[at]!.split('*');
    return pieces.length === 1 ? name === pieces[0] : name.startsWith(pieces[0]!) && name.endsWith(pieces.at(-1)!);
  };
  const folders = foldersAbove(unit.path).map((above) => resolvePath(above, start).replace(/\/$/, ''));
  const folder = folders.find((one) => project.hasFolder(one));
  if (!folder) return [];
  return project
    .filesUnder(folder)
    .map(({ path }) => path.slice(folder.length + 1).split('/'))
    .filter((names) => names.length === rest.length && names.every(fits))
    .map((names) => start + names.join('/'));
}

function completed(file: RouteFile, statement: StoredStatement): StoredStatement[] {
  const { name, values, children } = statement;
  const path = name === 'mount' ? textOf(values[0]) : undefined;
  if (path?.includes('*')) return matching(file, path).map((one) => ({ ...statement, values: [['text', one]] }));
  return [
    {
      ...statement,
      values: values.map((value) => configured(file, value)),
      children: children.flatMap((child) => completed(file, child)),
    },
  ];
}

export function findPhpRoutes(file: RouteFile): void {
  const groups = statementsOf(file.resolver, file.unit).filter(({ name }) => name === 'group');
  findGroupedRoutes(
    file,
    'laravel',
    groups.flatMap((one) => completed(file, one)),
  );
}
