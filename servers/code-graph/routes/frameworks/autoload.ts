// Fastify's autoload registers each file of a folder as a plugin, below the path of its subfolder.
import { folderOf, resolvePath } from '../../discovery/paths.ts';
import { textOf } from '../../facts/facts.ts';
import { textAt } from '../paths.ts';
import { beside, declarationOf, operandsOf, optionOf, settle, type Term } from '../terms.ts';
import type { RouteCall } from '../types.ts';

const INDEX = /\/index\.[cm]?[jt]s$/;
const NOT_A_PLUGIN = /(?:\.d|auto_?hooks)\.[cm]?[jt]s$/i;

/** The plugins that a call of `register` loads, each with its prefix. */
export function autoloaded({ resolver }: RouteCall, plugin: Term, options: Term[]): [plugin: Term, prefix: string][] {
  const loader = resolver.dereference(resolver.evaluate(plugin.value, plugin.from, 'value'));
  const written = loader?.is === 'external' && /fastify.autoload/.test(loader.package ?? '');
  const option = written ? optionOf(resolver, options, 'dir') : undefined;
  if (!option) return [];
  // It is written as `join(__dirname, 'routes')` or `${import.meta.dirname}/routes`.
  const dir = settle(resolver, option);
  const parts = operandsOf(dir).flatMap(({ value }) => textOf(value) ?? []);
  if (parts.length === 0) return [];
  const root = resolvePath(folderOf(dir.from.unit.path), `./${parts.join('/')}`);
  const files = resolver.project.filesUnder(root).filter(({ path }) => !NOT_A_PLUGIN.test(path));
  const indexed = new Set(files.filter(({ path }) => INDEX.test(path)).map(({ path }) => folderOf(path)));
  return files
    .filter(({ path }) => INDEX.test(path) || !indexed.has(folderOf(path)))
    .map((file) => {
      const { file: from } = resolver.project.unit(file);
      const module: Term = { value: ['module', `./${file.path.split('/').at(-1)!}`], from };
      const stated = declarationOf(resolver, beside(module, ['member', module.value, 'autoPrefix']));
      const folder = folderOf(file.path).slice(root.length).replaceAll('/_', '/:');
      return [module, stated ? textAt(resolver, stated) : folder];
    });
}
