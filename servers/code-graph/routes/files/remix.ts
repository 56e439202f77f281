// Remix and React Router's framework mode. Routes are listed in `app/routes.ts`, or follow from the names in `app/routes/`.
import { folderOf, inFolder, resolvePath } from '../../discovery/paths.ts';
import { lastName, textOf } from '../../facts/facts.ts';
import type { Unit } from '../../resolve/unit.ts';
import { cutIf } from '../limits.ts';
import { textAt } from '../paths.ts';
import { operandsOf, rowsOf, settle, tagOf, type Term } from '../terms.ts';
import { joinRoute, type RouteFile } from '../types.ts';
import { addRoute, applicationOf, exportOf, scriptsAt } from './file-routes.ts';

const FRAMEWORK = 'remix';
const CANDIDATE = /(?:^|\/)(?:app|src)\/routes(?:\/|\.[jt]s$)/;
const ROUTE_FILE = /^(app|src)\/routes\/(.*)\.[jt]sx?$/;
const NOT_ROUTED = /\.(?:server|client|d|test|spec)$|(?:^|\/)(?:\+|__[^/]*$)/;
const MAX_DEPTH = 16;

/** A module serves GET with its component and its `loader`, and POST with its `action`. */
function addModule(file: RouteFile, unit: Unit, path: string, line?: number): void {
  for (const [method, names] of [
    ['GET', ['default', 'loader']],
    ['POST', ['action']],
  ] as const) {
    const found = names.flatMap((name) => exportOf(file, unit, name) ?? []);
    const handlers = found.flatMap((one) => one.handlers);
    if (found.length > 0) addRoute(file, FRAMEWORK, method, path, { line: line ?? found[0]!.line, handlers });
  }
}

/** `route(path, file, children)`, `index(file)`, `layout(file, children)` and `...prefix(path, children)`. */
function addListed(file: RouteFile, list: Term | undefined, above: string, depth: number): void {
  const { resolver, unit, uses } = file;
  const rows = list && rowsOf(resolver, list);
  if (!rows || cutIf(resolver, depth >= MAX_DEPTH)) return;
  for (const row of rows) {
    const entry = settle(resolver, tagOf(row) === 'element' ? operandsOf(row)[0]! : row);
    const [callee, ...values] = tagOf(entry) === 'call' ? operandsOf(entry) : [];
    const name = lastName(callee?.value ?? null);
    const own = name === 'route' || name === 'prefix' ? values.shift() : undefined;
    const path = joinRoute(above, own ? textAt(resolver, own) : '');
    const children = values.at(-1);
    const written = (name === 'route' || name === 'index') && values[0] ? textAt(resolver, values[0]) : '';
    const module = written && resolver.project.file(resolvePath(folderOf(unit.path), written));
    const line = uses.find((use) => use.arguments?.some((value) => textOf(value) === written))?.line;
    if (module) addModule(file, resolver.project.unit(module), path, line ?? 1);
    addListed(file, children, path, depth + 1);
  }
}

/** Reads `_layout.users.$id_.($lang).[a.b]`. Undefined for a layout without a path. */
function pathOfName(name: string): string | undefined {
  const segments = name.replace(/\/(?:route|_layout)$/, '').match(/(?:\[[^\]]*\]|[^./])+/g) ?? [];
  if (/^_(?!index$)/.test(segments.at(-1) ?? '')) return undefined;
  const shown = segments
    .filter((segment, at) => !segment.startsWith('_') && !(segment === 'index' && at === segments.length - 1))
    .map((segment) =>
      segment
        .replace(/_?\+?$/, '')
        .replace(/^\((.*)\)$/, '$1?')
        .replace(/^\$$/, '*')
        .replace(/^\$/, ':')
        .replace(/[[\]]/g, ''),
    );
  return `/${shown.join('/')}`;
}

export function findRemixRoutes(file: RouteFile): void {
  const { resolver, unit } = file;
  const application =
    CANDIDATE.test(unit.path) && (applicationOf(file, 'react-router') ?? applicationOf(file, 'remix'));
  if (!application) return;
  const listOf = ({ file: from }: Unit): Term => ({
    value: resolver.project.membersNamed(from, 'default')?.[0]?.value ?? null,
    from,
  });
  if (/^(?:app|src)\/routes\.[jt]s$/.test(application.path)) return addListed(file, listOf(unit), '/', 0);
  const [, source, name] = ROUTE_FILE.exec(application.path) ?? [];
  if (name === undefined || NOT_ROUTED.test(name)) return;
  // A list may leave the folder to a function such as `flatRoutes`.
  const [config] = scriptsAt(file, inFolder(application.root, `${source}/routes`));
  if (config && !/Routes(?:OptionAdapter)?"/.test(JSON.stringify(listOf(config).value))) return;
  // The other files beside a `route.tsx` are its parts.
  const isPart = ['tsx', 'ts', 'jsx', 'js'].some((end) => resolver.project.file(`${folderOf(unit.path)}/route.${end}`));
  const path = isPart && name.includes('/') && !name.endsWith('/route') ? undefined : pathOfName(name);
  if (path) addModule(file, unit, path);
}
