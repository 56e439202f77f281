import { inFolder } from '../../discovery/paths.ts';
import { textOf } from '../../facts/facts.ts';
import { itemsOf } from '../arguments.ts';
import { ANY_METHOD, joinRoute, type RouteFile } from '../types.ts';
import {
  addMethodExports,
  addRoute,
  exportedHandlers,
  exportOf,
  applicationOf,
  exportedObject,
  scriptsAt,
  urlOf,
  withoutIndex,
} from './file-routes.ts';

const CANDIDATE = /(?:^|\/)(?:pages\/|app\/(?:.*\/)?(?:page|route|sitemap|robots|manifest|[\w-]*(?:icon|image)\d?)\.)/;
const APP_FILE = /^(?:src\/)?app\/(?:(.*)\/)?([\w-]+)\.[jt]sx?$/;
const PAGES_FILE = /^(?:src\/)?pages\/(.*?)(?:\.page|\.api)?\.[jt]sx?$/;
const NOT_A_PAGE = /^_(?:app|document|error)$|(?:^|\/)_middleware$|\.(?:d|test|spec|stories)$/;
/** A `_private` folder is not routed. A `(.)photo` folder only shows another page's URL in a different way. */
const NOT_ROUTED = /^_|^\(\.+\)/;
const METADATA_FILES = new Map([
  ['page', ''],
  ['sitemap', 'sitemap.xml'],
  ['robots', 'robots.txt'],
  ['manifest', 'manifest.webmanifest'],
]);
const GENERATED_IMAGE = /^(?:(?:apple-)?icon|(?:opengraph|twitter)-image)\d?$/;

function findAppRoutes(file: RouteFile, folder: string, name: string): void {
  const segments = folder.split('/');
  if (segments.some((segment) => NOT_ROUTED.test(segment))) return;
  const path = urlOf(segments.filter((segment) => !segment.startsWith('@'))).replaceAll('%5F', '_');
  if (name === 'route') return addMethodExports(file, 'nextjs', path);
  if (folder && (name === 'robots' || name === 'manifest')) return;
  const last = GENERATED_IMAGE.test(name) ? name : METADATA_FILES.get(name);
  const page = last === undefined ? undefined : exportOf(file, file.unit, 'default');
  if (page) addRoute(file, 'nextjs', 'GET', joinRoute(path, last!), page);
}

function findPagesRoute(file: RouteFile, name: string): void {
  const page = NOT_A_PAGE.test(name) ? undefined : exportOf(file, file.unit, 'default');
  if (!page) return;
  page.handlers.push(...exportedHandlers(file, file.unit, 'getServerSideProps', 'getStaticProps'));
  addRoute(file, 'nextjs', /^api(?:\/|$)/.test(name) ? ANY_METHOD : 'GET', urlOf(withoutIndex(name)), page);
}

/** Reads `/about`, `/admin/:path*` and `/((?!api|static).*)`. Of any other pattern, only its fixed start counts. */
function matches(matcher: string | undefined, path: string): boolean {
  if (matcher === undefined) return true;
  const [, start = '', excluded] = /^([^:(]*)(?:\(\(\?!([^)]*))?/.exec(matcher)!;
  if (start === matcher) return path === matcher;
  return `${path}/`.startsWith(start) && !excluded?.split('|').some((one) => one && path.startsWith(start + one));
}

function addMiddleware(file: RouteFile, root: string): void {
  const paths = ['middleware', 'proxy', 'src/middleware', 'src/proxy'].map((path) => inFolder(root, path));
  for (const unit of scriptsAt(file, ...paths)) {
    const nodes = exportedHandlers(file, unit, 'middleware', 'proxy', 'default');
    const config = exportedObject(file, unit, 'config');
    const [matcher] = (config && file.resolver.project.membersNamed(config, 'matcher')) ?? [];
    const patterns = itemsOf(matcher?.value).map(textOf);
    const isComplete = patterns.length > 0 && !patterns.includes(undefined);
    for (const route of file.routing.routes) {
      if (route.framework === 'nextjs' && (!isComplete || patterns.some((one) => matches(one, route.path))))
        (route.guards ??= []).push(...nodes);
    }
  }
}

export function findNextRoutes(file: RouteFile): void {
  const application = CANDIDATE.test(file.unit.path) && applicationOf(file, 'next');
  if (!application) return;
  const [, folder = '', name] = APP_FILE.exec(application.path) ?? [];
  if (name) findAppRoutes(file, folder, name);
  const [, page] = PAGES_FILE.exec(application.path) ?? [];
  if (page) findPagesRoute(file, page);
  addMiddleware(file, application.root);
}
