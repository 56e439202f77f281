// Routers and plugins that are loaded from a folder.
import { baseName, folderOf, resolvePath } from '../../discovery/paths.ts';
import { textOf } from '../../facts/facts.ts';
import type { Resolver } from '../../resolve/values.ts';
import type { FileEntry } from '../../store/catalog.ts';
import { textAt } from '../paths.ts';
import { beside, declarationOf, operandsOf, optionOf, settle, tagOf, type Term } from '../terms.ts';
import { COMPUTED, type RouteCall } from '../types.ts';

const INDEX = /\/index\.[cm]?[jt]s$/;
const NOT_A_PLUGIN = /(?:\.d|auto_?hooks)\.[cm]?[jt]s$/i;

function moduleOf({ project }: Resolver, file: FileEntry): Term {
  return { value: ['module', `./${baseName(file.path)}`], from: project.unit(file).file };
}

/** The modules that a `require` with a computed name loads. If the name is not known, they are all in its folder. */
export function requiredBy(resolver: Resolver, written: Term): Term[] | undefined {
  const term = settle(resolver, written);
  const [callee, name] = tagOf(term) === 'call' ? operandsOf(term) : [];
  if (callee?.value !== 'require' || !name) return undefined;
  // A computed start is taken for `__dirname`.
  const path = textAt(resolver, name).replace(/^…\//, './');
  if (!path.includes(COMPUTED)) return [beside(term, ['module', path])];
  const [, folder] = /^(\.[^…]*)\/…[^/]*$/.exec(path) ?? [];
  if (folder === undefined) return undefined;
  const { unit } = term.from;
  const root = resolvePath(folderOf(unit.path), folder);
  const files = resolver.project.filesUnder(root).filter((file) => folderOf(file.path) === root && file.id !== unit.id);
  return files.map((file) => moduleOf(resolver, file));
}

/** The plugins that Fastify's autoload registers, each with the prefix that its subfolder gives. */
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
      const module = moduleOf(resolver, file);
      const stated = declarationOf(resolver, beside(module, ['member', module.value, 'autoPrefix']));
      const folder = folderOf(file.path).slice(root.length).replaceAll('/_', '/:');
      return [module, stated ? textAt(resolver, stated) : folder];
    });
}
