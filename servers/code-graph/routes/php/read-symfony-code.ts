// Symfony's routes in PHP configuration, in the statements that its YAML gives.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { descend, type Link, linksOf, type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { ANY_METHOD, COMPUTED, joinRoute } from '../types.ts';
import { controllerNamed, FILE_LOADER } from './read-symfony-files.ts';
import { linkOf, Values } from './syntax.ts';

export function readConfigurator(source: Source): Statement[] {
  const known = new Values(source);
  const statements: Statement[] = [];
  /** The prefixes of each variable that holds the configurator or a collection. */
  const holders = new Map([...source.text.matchAll(/RoutingConfigurator\s+(\$\w+)/g)].map(([, name]) => [name, ['']]));
  const textsOf = (node: Node | undefined): string[] =>
    known.items(node).map((one) => textOf(known.of(one)) ?? COMPUTED);
  const below = (prefixes: string[], paths: string[]): string[] =>
    prefixes.flatMap((prefix) => paths.map((path) => joinRoute(prefix, path)));
  const handlerOf = (node: Node | undefined): Expression => {
    const [type = null, method] = known.items(node).map((one) => known.of(one));
    if (isCompound(type) && type[0] === 'template') return ['keyword', type[1]!, textOf(type[2])?.slice(2) ?? ''];
    const written = textOf(type);
    return written === undefined ? type && ['keyword', type, textOf(method) ?? '__invoke'] : controllerNamed(written);
  };

  /** Returns the prefixes of the collection that the chain makes. */
  const read = (links: Link[], outer: string[]): string[] => {
    const starts = links.filter(({ name }) => name === 'add' || name === 'import');
    const optionOf = (name: string, start: Link | undefined): Node | undefined => {
      const next = starts[start ? starts.indexOf(start) + 1 : 0];
      const own = links.slice(start ? links.indexOf(start) : 0, next && links.indexOf(next));
      return own.find((one) => one.name === name)?.values[0];
    };
    const prefixesOf = (start?: Link): string[] =>
      optionOf('prefix', start) ? textsOf(optionOf('prefix', start)) : [''];
    const prefixes = below(outer, prefixesOf());
    for (const start of starts) {
      const [first, second] = start.values;
      if (start.name === 'add') {
        const methods = textsOf(optionOf('methods', start)).map((one) => one.toUpperCase());
        const controller =
          optionOf('controller', start) ??
          known.entries(optionOf('defaults', start)).find(([key]) => key === '_controller')?.[1];
        const paths = texts(below(prefixes, textsOf(second)));
        const verbs = texts(methods.length > 0 ? methods : [ANY_METHOD]);
        statements.push(statement('route', start.at, [verbs, paths, handlerOf(controller)]));
      } else if (FILE_LOADER.test(textsOf(second)[0] ?? '')) {
        const resource = known.entries(first).find(([key]) => key === 'path')?.[1] ?? first;
        const written = resource?.text.startsWith('__DIR__') ? parts(resource)[1] : resource;
        const path: Expression = ['text', textOf(known.of(written))?.replace(/^\//, '') ?? ''];
        const renamed: Expression = ['text', textsOf(optionOf('namePrefix', start)).join()];
        statements.push(statement('import', start.at, [path, texts(below(prefixes, prefixesOf(start))), renamed]));
      }
    }
    return prefixes;
  };

  descend(source.root, (node) => {
    const isAssigned = node.type === 'assignment_expression';
    if (isAssigned) known.assign(node.firstChild!, node.lastChild);
    const links = linksOf(isAssigned ? node.lastChild! : node, linkOf);
    const outer = holders.get(links[0]?.receiver.text);
    if (!outer) return false;
    const prefixes = read(links, outer);
    if (isAssigned) holders.set(node.firstChild!.text, prefixes);
    return true;
  });
  return statements;
}
