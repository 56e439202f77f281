// Laravel's names for middleware, as `alias NAME GUARD...` statements.
import type { Node } from 'web-tree-sitter';
import { textOf } from '../../facts/facts.ts';
import { type Link, type Statement, statement } from '../statements/statement.ts';
import type { Values } from './syntax.ts';

function alias(known: Values, name: string, node: Node): Statement {
  return statement('alias', node, [['text', name], ...known.items(node).map((item) => known.of(item))]);
}

/** `$middleware->alias([…])`, `->append(…)`, `->web(append: […])` and `->group('name', […])`. */
export function aliasesOf(known: Values, { name, at, values }: Link): Statement[] {
  const [first, second] = values;
  if (name === 'alias') return known.entries(first).map(([key, value]) => alias(known, key, value));
  if (first && /^(?:append|prepend|use)$/.test(name)) return [alias(known, '', first)];
  if (second && /^group$|ToGroup$/.test(name)) return [alias(known, textOf(known.of(first)) ?? at.text, second)];
  const added =
    name === 'web' || name === 'api' ? values.filter(({ parent }) => !parent!.text.startsWith('remove')) : [];
  return added.map((value) => alias(known, name, value));
}

export function kernelAliasesOf(known: Values, property: Node): Statement[] {
  const value = property.lastNamedChild!;
  const name = property.firstChild!.text;
  if (name === '$middleware') return [alias(known, '', value)];
  const isTable = /^\$(?:routeMiddleware|middleware(?:Aliases|Groups))$/.test(name);
  return isTable ? known.entries(value).map(([key, entry]) => alias(known, key, entry)) : [];
}
