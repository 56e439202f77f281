import { inFolder } from '../../discovery/paths.ts';
import { ANY_METHOD, type RouteFile } from '../types.ts';
import {
  addMethodExports,
  addRoute,
  applicationOf,
  exportedHandlers,
  exportOf,
  scriptsAt,
  urlOf,
  withoutIndex,
} from './file-routes.ts';

const PAGE = /^src\/pages\/(.*)\.(astro|m?[jt]s)$/;

export function findAstroRoutes(file: RouteFile): void {
  const { unit, routing } = file;
  const application = unit.path.includes('src/pages/') && applicationOf(file, 'astro');
  const [, name, extension] = (application && PAGE.exec(application.path)) || [];
  if (!application || name === undefined || /(?:^|\/)_/.test(name)) return;
  const path = urlOf(withoutIndex(name));
  if (extension === 'astro') addRoute(file, 'astro', 'GET', path, { line: 1, handlers: [unit.file.node] });
  else addMethodExports(file, 'astro', path);
  const fallback = exportOf(file, unit, 'ALL');
  if (fallback) addRoute(file, 'astro', ANY_METHOD, path, fallback);
  const paths = ['src/middleware', 'src/middleware/index'].map((one) => inFolder(application.root, one));
  const guards = scriptsAt(file, ...paths).flatMap((one) => exportedHandlers(file, one, 'onRequest'));
  for (const route of routing.routes) route.guards = guards;
}
