// What an application's start-up code says about the routes in other files.
import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { type Link, type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { methodsNamedIn } from '../types.ts';
import { argumentOf, linkOf, nodesAt, pathOf } from './syntax.ts';

const CALL =
  /(?<=\.)(?:Map(?:Area|Http|(?:Area|Default)?Controller)?Route|UseMvcWithDefaultRoute|Add(?:Area)?PageRoute)(?=\()/g;
const OPTION = /(?<=\.(?:Endpoints|Versioning)\.)(?:RoutePrefix|Prefix|PrependToRoute|DefaultVersion)(?=\s*=)/g;
const HAS_SETTINGS = /Route\(|\.Endpoints\.|\.Versioning\.|Convention/;
/** The usual transformer puts a dash between words. */
const SLUGS = /RouteTokenTransformerConvention\(\s*new \w*(?:Slug|Kebab|Dash|Hyphen|Spinal)/i;
const PREFIX_CONVENTION = /(?<=new )\w*Prefix\w*Convention(?=\()/g;

/** `@pattern PATTERN DEFAULTS METHODS KIND` is a conventional route. */
function patternOf(source: Source, link: Link): Statement[] {
  const { name, at } = link;
  if (name.includes('Default')) return [statement('@pattern', at, [['text', '{controller}/{action}']])];
  const start = name.includes('Area') ? 2 : 1;
  const pattern = argumentOf(link, start, 'pattern', 'template', 'routeTemplate', 'url');
  if (!pattern) return [];
  const object = argumentOf(link, start + 1, 'defaults');
  const members = object?.type === 'anonymous_object_creation_expression' ? parts(object) : [];
  const defaults = members.flatMap((member, index): Expression[] =>
    member.nextSibling?.type === '='
      ? [['keyword', pathOf(source, members[index + 1]), member.text.toLowerCase()]]
      : [],
  );
  if (start === 2) defaults.push(['keyword', pathOf(source, argumentOf(link, 1, 'areaName')), 'area']);
  const methods = texts(methodsNamedIn(argumentOf(link, start + 2, 'constraints')?.text));
  return [statement('@pattern', at, [pathOf(source, pattern), ['list', ...defaults], methods, ['text', name]])];
}

/** `@page PAGE ROUTE AREA` gives a Razor Page a further route. */
function settingOf(source: Source, call: Node): Statement[] {
  const link = linkOf(call);
  if (!link?.name.endsWith('PageRoute')) return link ? patternOf(source, link) : [];
  const start = link.name.includes('Area') ? 1 : 0;
  const values = [argumentOf(link, start, 'pageName'), argumentOf(link, start + 1, 'route')];
  if (start > 0) values.push(argumentOf(link, 0, 'areaName'));
  return [
    statement(
      '@page',
      link.at,
      values.map((value) => pathOf(source, value)),
    ),
  ];
}

export function readSettings(source: Source): Statement[] {
  if (!HAS_SETTINGS.test(source.text)) return [];
  const options = nodesAt(source, OPTION, 'assignment_expression').map((one) => {
    const value: Expression = one.lastChild!.text === 'true' ? ['text', 'true'] : pathOf(source, one.lastChild);
    return statement(`@option ${one.firstChild!.lastChild?.text}`, one, [value]);
  });
  const prefixes = nodesAt(source, PREFIX_CONVENTION, 'object_creation_expression').map((one) =>
    statement('@prefix', one, [pathOf(source, one.descendantsOfType('argument').at(-1)?.lastNamedChild)]),
  );
  return [
    ...nodesAt(source, CALL, 'invocation_expression').flatMap((call) => settingOf(source, call)),
    ...options,
    ...prefixes,
    ...(SLUGS.test(source.text) ? [statement('@slugs', source.root)] : []),
  ];
}
