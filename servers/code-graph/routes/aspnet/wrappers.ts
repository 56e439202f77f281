// Gives the calls of a repository's own extension methods, such as `MapGetAndPost("/a", Handle)`, the statements that they stand for.
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { itemsOf } from '../arguments.ts';
import { findGroupedRoutes } from '../frameworks/groups.ts';
import {
  nearestTo,
  statementsNamed,
  statementsOf,
  type StoredStatement,
  subjectOf,
} from '../frameworks/stored-statements.ts';
import { markedText } from '../marked-text.ts';
import type { RouteFile } from '../types.ts';
import { nameOf } from './syntax.ts';

/** A `call NAME ARGUMENT...` holds the mounts of its method, and what is added to its result. */
function expanded(file: RouteFile, statement: StoredStatement): StoredStatement[] {
  const children = statement.children.flatMap((child) => expanded(file, child));
  if (statement.name !== 'call') return [{ ...statement, children }];
  const [name, ...passed] = statement.values;
  const made = (kind: string, values: Expression[], inner = children): StoredStatement => ({
    ...statement,
    name: kind,
    values,
    children: inner,
  });
  const overloads = nearestTo(file.unit, statementsNamed(file.resolver, `@wrapper ${textOf(name)}`));
  const wrapper = overloads.find(({ values }) => itemsOf(values[1]).length >= passed.length);
  const method = wrapper && subjectOf(wrapper);
  if (!wrapper || !method) return [made('group', [['text', '']])];

  const parameters = itemsOf(wrapper.values[1]);
  const argumentFor = (parameter: string | undefined): Expression | undefined => {
    const found = passed.find((one, at) => (nameOf(one) ?? nameOf(parameters[at])) === parameter);
    return isCompound(found) && found[0] === 'keyword' ? found[1] : found;
  };
  const given = new Map(
    parameters.map((one) => {
      const argument = argumentFor(nameOf(one));
      return [
        nameOf(one)!,
        argument === undefined ? markedText(file, one, method) : markedText(file, argument, statement.entity),
      ];
    }),
  );
  const pathOf = (value: Expression | undefined): Expression => [
    'text',
    markedText(file, value, method, given).replace(/\/+/g, '/'),
  ];
  const prefixOf = (kind: string): Expression =>
    pathOf(wrapper.children.find((one) => one.name === kind)?.values[0] ?? ['text', '']);
  const routes = wrapper.children
    .filter((one) => one.name === 'route')
    .map(({ values: [methods, path, handler] }) =>
      made('route', [methods!, pathOf(path), argumentFor(textOf(handler)) ?? null], []),
    );
  const [mounts, guards] = ['mount', 'guard'].map((kind) =>
    children.filter((one) => one.name === kind && (kind === 'guard' || one.values[1])),
  );
  const added = children.filter((one) => !mounts!.includes(one) && !guards!.includes(one));
  const inner = [
    ...guards!,
    ...routes,
    made('group', [prefixOf('prefix')], mounts),
    made('group', [prefixOf('returns')], added),
  ];
  return [made('group', [['text', '']], inner)];
}

export function findEndpoints(file: RouteFile): void {
  const groups = statementsOf(file.resolver, file.unit).filter(({ name }) => name === 'group');
  findGroupedRoutes(
    file,
    'aspnet',
    groups.flatMap((one) => expanded(file, one)),
  );
}
