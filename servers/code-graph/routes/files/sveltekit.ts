import { folderOf, foldersAbove, inFolder, isWithin } from '../../discovery/paths.ts';
import { membersOf } from '../../resolve/unit.ts';
import { handlersOf } from '../arguments.ts';
import { ANY_METHOD, type RouteFile } from '../types.ts';
import {
  addMethodExports,
  addRoute,
  exportedHandlers,
  exportedObject,
  exportOf,
  scriptsAt,
  urlOf,
} from './file-routes.ts';

const ROUTE_FILE = /(?:^|\/)routes\/((?:.*\/)?)\+(server\.[jt]s|page(?:@[^/]*)?\.svelte|page(?:\.server)?\.[jt]s)$/;

/** A page has up to three files. The component declares its route, or else the first file with a `load`. */
function findPage(file: RouteFile, path: string): void {
  const { resolver, unit } = file;
  const folder = folderOf(unit.path);
  const loaders = scriptsAt(file, `${folder}/+page.server`, `${folder}/+page`);
  const handlers = loaders.flatMap((loader) => exportedHandlers(file, loader, 'load'));
  if (unit.path.endsWith('.svelte'))
    return addRoute(file, 'sveltekit', 'GET', path, { line: 1, handlers: [unit.file.node, ...handlers] });
  // `+page@.svelte` and `+page@(group).svelte` are pages too, with fewer layouts.
  const suffixes = ['', '@', ...folder.split('/').map((segment) => `@${segment}`)];
  if (suffixes.some((suffix) => resolver.project.file(`${folder}/+page${suffix}.svelte`))) return;
  const first = loaders.find((loader) => exportOf(file, loader, 'load'));
  if (first === unit) addRoute(file, 'sveltekit', 'GET', path, { ...exportOf(file, unit, 'load')!, handlers });
}

/** The `handle` hook runs before every route. A layout's `load` runs for the pages below it, but not for actions. */
function addHooks(file: RouteFile, folder: string, isPage: boolean): void {
  const { path } = file.unit;
  const routes = path.slice(0, path.lastIndexOf('+') - folder.length - 1);
  const hooks = scriptsAt(file, inFolder(folderOf(routes), 'hooks.server'));
  const layouts = foldersAbove(path)
    .filter((one) => isPage && isWithin(one, routes))
    .flatMap((one) => scriptsAt(file, `${one}/+layout.server`, `${one}/+layout`));
  const handle = hooks.flatMap((unit) => exportedHandlers(file, unit, 'handle'));
  const loads = layouts.flatMap((unit) => exportedHandlers(file, unit, 'load'));
  for (const route of file.routing.routes) route.guards = route.method === 'GET' ? [...handle, ...loads] : handle;
}

function findEndpoint(file: RouteFile, path: string): void {
  addMethodExports(file, 'sveltekit', path);
  const fallback = exportOf(file, file.unit, 'fallback');
  if (fallback) addRoute(file, 'sveltekit', ANY_METHOD, path, fallback);
}

export function findSvelteKitRoutes(file: RouteFile): void {
  const { resolver, unit } = file;
  const [, folder, name] = ROUTE_FILE.exec(unit.path.replace(/^.*?\/(?=src\/routes\/)/, '')) ?? [];
  if (folder === undefined || name === undefined) return;
  const path = urlOf(folder.split('/')).replace(/\[[xu]\+([\da-f]{2,5})\]/gi, (_, code: string) =>
    String.fromCodePoint(parseInt(code, 16)),
  );
  if (name.startsWith('server')) findEndpoint(file, path);
  else findPage(file, path);
  for (const action of name.startsWith('page.server') ? membersOf(exportedObject(file, unit, 'actions')) : []) {
    const found = action.node ? [action.node] : handlersOf({ resolver, from: action }, action.value);
    const handler = { line: action.line, handlers: found.length > 0 ? found : exportedHandlers(file, unit, 'actions') };
    addRoute(file, 'sveltekit', 'POST', action.name === 'default' ? path : `${path}?/${action.name}`, handler);
  }
  addHooks(file, folder, name.startsWith('page'));
}
