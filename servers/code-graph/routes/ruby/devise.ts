// `devise_for` adds routes for each module that the model turns on.
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import type { Resolver } from '../../resolve/values.ts';
import { itemsOf, positional, textsIn } from '../arguments.ts';
import { nearestTo, statementsNamed, type StoredStatement } from '../frameworks/stored-statements.ts';
import { singular } from '../inflection.ts';
import { optionsOf } from './mapper.ts';

/** Each route is `METHODS PATH ACTION`. Every part of a path can be renamed by `path_names`. */
const MODULES: [module: string, controller: string, routes: string[]][] = [
  ['database_authenticatable', 'sessions', ['get sign_in new', 'post sign_in create', 'out sign_out destroy']],
  [
    'recoverable',
    'passwords',
    ['get password/new new', 'get password/edit edit', 'patch,put password update', 'post password create'],
  ],
  [
    'registerable',
    'registrations',
    [
      'get registration/cancel cancel',
      'get registration/sign_up new',
      'get registration/edit edit',
      'patch,put registration update',
      'delete registration destroy',
      'post registration create',
    ],
  ],
  ['confirmable', 'confirmations', ['get confirmation/new new', 'get confirmation show', 'post confirmation create']],
  ['lockable', 'unlocks', ['get unlock/new new', 'get unlock show', 'post unlock create']],
];

function routesFor(resolver: Resolver, { values, entity }: StoredStatement, resource: string): StoredStatement[] {
  const options = optionsOf(values);
  const nearest = (name: string): Expression[] =>
    nearestTo(entity.unit, statementsNamed(resolver, name))[0]?.values ?? [];
  const model =
    textOf(options.class_name)?.replace(/.*::/, '') ??
    singular(resource).replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  const settings = nearest(`@devise ${model}`);
  const modules = positional(settings).flatMap(textsIn);
  // Two-factor authentication takes the place of the usual module.
  if (modules.includes('two_factor_authenticatable')) modules.push('database_authenticatable');
  const names = optionsOf(itemsOf(options.path_names));
  const signOut = textsIn(options.sign_out_via ?? nearest('@sign out')[0] ?? ['text', 'delete']);
  const providers = textsIn(optionsOf(settings).omniauth_providers).flatMap((name) => [
    `post auth/${name} passthru`,
    `get,post auth/${name}/callback ${name}`,
  ]);
  const has = (value: Expression | undefined, controller: string): boolean =>
    textsIn(value).some((one) => one === 'all' || singular(one) === singular(controller));

  return [...MODULES, ['omniauthable', 'omniauth_callbacks', providers] as const].flatMap(([module, name, routes]) => {
    if (!modules.includes(module) || has(options.skip, name) || (options.only && !has(options.only, name))) return [];
    const controller =
      textOf(optionsOf(itemsOf(options.controllers))[name]) ?? `${textOf(options.module) ?? 'devise'}/${name}`;
    return routes.map((route): StoredStatement => {
      const [methods, path, action] = route.split(' ') as [string, string, string];
      const pieces = path.split('/').map((piece) => textOf(names[piece]) ?? (piece === 'registration' ? '' : piece));
      const whole = [textOf(options.path_prefix) ?? '', textOf(options.path) ?? resource, ...pieces].join('/');
      const via = (methods === 'out' ? signOut : methods.split(',')).map((one): Expression => ['text', one]);
      const to: Expression = ['keyword', ['text', `/${controller}#${action}`], 'to'];
      return {
        name: 'match',
        values: [['text', whole], to, ['keyword', ['list', ...via], 'via']],
        entity,
        children: [],
      };
    });
  });
}

export function isDevise({ value }: Entity): boolean {
  return isCompound(value) && value[2] === 'devise_for';
}

export function deviseRoutes(resolver: Resolver, statement: StoredStatement): StoredStatement[] {
  return positional(statement.values)
    .flatMap(textsIn)
    .flatMap((resource) => routesFor(resolver, statement, resource));
}
