import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { singular } from '../inflection.ts';
import { type Statement, statement, texts } from '../statements/statement.ts';

/** The arguments of a chain's calls, such as `only`, by the name of the call. */
export type Attributes = Record<string, Expression[] | undefined>;

const ACTIONS: [action: string, methods: string[], isMember: boolean, suffix: string][] = [
  ['index', ['GET'], false, ''],
  ['create', ['GET'], false, '/create'],
  ['store', ['POST'], false, ''],
  ['show', ['GET'], true, ''],
  ['edit', ['GET'], true, '/edit'],
  ['update', ['PUT', 'PATCH'], true, ''],
  ['destroy', ['DELETE'], true, ''],
];

function hasAction(kind: string, action: string, { only, except, creatable, destroyable }: Attributes): boolean {
  if (except?.map(textOf).includes(action)) return false;
  if (/singleton/i.test(kind)) {
    if (action === 'index' || ((action === 'create' || action === 'store') && !creatable)) return false;
    if (action === 'destroy' && !creatable && !destroyable) return false;
  }
  return only
    ? only.map(textOf).includes(action)
    : !kind.startsWith('api') || (action !== 'create' && action !== 'edit');
}

function parameterOf(resource: string, { parameters = [], parameter = [] }: Attributes): string {
  const entry = parameters.find((one) => isCompound(one) && one[0] === 'keyword' && one[2] === resource);
  const given = isCompound(entry) ? entry[1] : textOf(parameter[0]) === resource ? parameter[1] : undefined;
  return `{${(textOf(given) ?? singular(resource)).replaceAll('-', '_')}}`;
}

/** The routes of `resource`, `apiResource`, `singleton` and `apiSingleton`. `photos.comments` is nested in `photos`. */
export function resourceRoutes(
  kind: string,
  name: string,
  controller: Expression,
  own: Attributes,
  at: Node,
): Statement[] {
  const prefix = name.slice(0, name.lastIndexOf('/') + 1);
  const names = name.slice(prefix.length).split('.');
  const last = names.pop()!;
  const collection = prefix + [...names.map((one) => `${one}/${parameterOf(one, own)}`), last].join('/');
  const member = /singleton/i.test(kind)
    ? collection
    : `${own.shallow ? prefix + last : collection}/${parameterOf(last, own)}`;
  return ACTIONS.filter(([action]) => hasAction(kind, action, own)).map(([action, methods, isMember, suffix]) =>
    statement('route', at, [
      texts(methods),
      ['text', (isMember ? member : collection) + suffix],
      ['keyword', controller, action],
    ]),
  );
}
