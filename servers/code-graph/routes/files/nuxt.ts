import { lastName } from '../../facts/facts.ts';
import { option, textsIn } from '../arguments.ts';
import { ANY_METHOD, type RouteFile } from '../types.ts';
import { addRoute, applicationOf, exportedHandlers, exportOf, urlOf, withoutIndex } from './file-routes.ts';

const CANDIDATE = /(?:^|\/)(?:pages|middleware|server\/(?:api|routes))\//;
/** The sources may be in a folder of their own, and a folder of `layers/` is part of the application. */
const ROOT = String.raw`^(?:layers/[^/]+/)?(?:(?:app|src|client)/)?`;
const PAGE = new RegExp(String.raw`${ROOT}pages/(.*?)(?:\.client|\.server)?\.(vue|[jt]sx?)$`);
const SERVER_FILE = new RegExp(
  String.raw`${ROOT}server/(?:routes/|(?=api/))(.*?)(?:\.(get|post|put|patch|delete|head|options))?(?:\.dev|\.prod)?\.m?[jt]s$`,
);
const MIDDLEWARE = new RegExp(String.raw`${ROOT}(server/)?middleware/(.*?)(\.global)?\.m?[jt]s$`);
const IGNORED = /(?:^|\/)-[^/]*$|\.(?:d|test|spec|stories)$/;

/** The middleware that a page names in `definePageMeta`. */
function namedMiddleware({ unit, uses }: RouteFile): string[] {
  const meta = uses.find(({ target }) => lastName(target) === 'definePageMeta');
  return textsIn(option(meta?.arguments, unit.file, 'middleware'));
}

export function findNuxtRoutes(file: RouteFile): void {
  const { unit, routing } = file;
  const application = CANDIDATE.test(unit.path) && applicationOf(file, 'nuxt');
  if (!application) return;
  const { root, path } = application;
  const group = (name: string): string => `nuxt ${root} ${name}`;
  const [, isServer, middleware, isGlobal] = MIDDLEWARE.exec(path) ?? [];
  if (middleware) {
    const router = group(isServer ? '<all>' : isGlobal ? '<pages>' : middleware);
    routing.guards.push({ router, nodes: exportedHandlers(file, unit, 'default') });
  }
  const [, page, extension] = PAGE.exec(path) ?? [];
  const [, endpoint, method = ANY_METHOD] = SERVER_FILE.exec(path) ?? [];
  const name = page ?? endpoint;
  if (name === undefined || IGNORED.test(name)) return;
  // `admin.vue` beside `admin/index.vue` only wraps the pages in that folder.
  if (page && file.resolver.project.file(unit.path.replace(/\.\w+$/, `/index.${extension}`))) return;
  const handler = extension === 'vue' ? { line: 1, handlers: [unit.file.node] } : exportOf(file, unit, 'default');
  // A folder named `index` holds the children of `index.vue`. Nuxt 2 writes a page's parameter as `_id`.
  const segments = (page ? name.split('/').filter((one) => one !== 'index') : withoutIndex(name)).map((one) =>
    page ? one.replace(/^_$/, '*').replace(/^_(?=\w)/, ':') : one,
  );
  const groups = ['<all>', ...(page ? ['<pages>', ...namedMiddleware(file)] : [])].map(group);
  if (handler) addRoute(file, 'nuxt', page ? 'GET' : method.toUpperCase(), urlOf(segments), { ...handler, groups });
}
