import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { partOfType, parts } from '../../syntax/expressions.ts';
import { type Source, type Statement, statement } from '../statements/statement.ts';
import { addRouteAnnotations } from './attributes.ts';
import { readRouters } from './read-routers.ts';
import { readConfigurator } from './read-symfony-code.ts';
import { Values } from './syntax.ts';

const CONFIG_FILE = /(?:^|\/)config\/([\w-]+)\.php$/i;
/** Some applications commit the packages that Composer installs. */
const PACKAGE_FILE = /(?:^|\/)vendor\/[a-z\d_.-]+\/[a-z\d_.-]+\//;
const PATH_SETTING = /prefix|path|uri|route|url|version/i;

/** `@config FILE SETTING...` has those settings of one of Laravel's config files that may be part of a path. */
function readConfig(source: Source): Statement[] {
  const name = CONFIG_FILE.exec(source.path)?.[1];
  const returned = name ? partOfType(source.root, 'return_statement') : undefined;
  if (!name || !returned) return [];
  const known = new Values(source);
  const settingsIn = (node: Node | undefined, above: string): Expression[] =>
    known.entries(node).flatMap(([key, value]): Expression[] => {
      if (value.type === 'array_creation_expression') return settingsIn(value, `${above}.${key}`);
      return PATH_SETTING.test(`${above}.${key}`) ? [['keyword', known.of(value), `${above}.${key}`]] : [];
    });
  const settings = settingsIn(parts(returned)[0], name);
  return settings.length > 0 ? [statement(`@config ${name}`, returned, settings)] : [];
}

export function readPhp(source: Source): Statement[] {
  addRouteAnnotations(source.facts, source.text);
  if (PACKAGE_FILE.test(source.path)) return [];
  if (source.text.includes('RoutingConfigurator')) return readConfigurator(source);
  return [...readConfig(source), ...readRouters(source)];
}
