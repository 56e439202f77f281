// What the frameworks share whose routes follow from a file's path.
import { foldersAbove, inFolder } from '../../discovery/paths.ts';
import { Flag } from '../../facts/facts.ts';
import type { Entity, Unit } from '../../resolve/unit.ts';
import { entitiesIn, named } from '../../resolve/values.ts';
import { handlersOf } from '../arguments.ts';
import { type Guarded, HTTP_METHODS, type RouteFile } from '../types.ts';

const CONFIG_EXTENSIONS = ['js', 'ts', 'mjs', 'cjs', 'mts'];

export interface Application {
  root: string;
  /** The file's path within it. */
  path: string;
}

/** The nearest application around the file that depends on this package or has its config file. */
export function applicationOf({ resolver: { project }, unit }: RouteFile, name: string): Application | undefined {
  for (const root of foldersAbove(unit.path)) {
    const manifest = project.catalog.manifests.get(inFolder(root, 'package.json'));
    const hasConfig = CONFIG_EXTENSIONS.some((end) => project.file(inFolder(root, `${name}.config.${end}`)));
    if (hasConfig || manifest?.routers?.includes(name))
      return { root, path: unit.path.slice(root ? root.length + 1 : 0) };
  }
  return undefined;
}

/** The scripts that exist among these paths, which have no extension. */
export function scriptsAt({ resolver: { project } }: RouteFile, ...paths: string[]): Unit[] {
  const files = paths.map((path) => project.file(`${path}.ts`) ?? project.file(`${path}.js`));
  return files.flatMap((file) => (file ? [project.unit(file)] : []));
}

/** The object that a file exports under a name, if it is written in place. */
export function exportedObject({ resolver }: RouteFile, unit: Unit, name: string): Entity | undefined {
  const [holder] = resolver.project.membersNamed(unit.file, name) ?? [];
  return typeof holder?.value === 'number' ? unit.entities[holder.value] : undefined;
}

/** Drops `(group)` folders, and writes `[id]` as `:id`, `[[id]]` as `:id?` and `[...rest]` as `*rest`. */
export function urlOf(segments: string[]): string {
  const path = segments.filter((segment) => segment !== '' && !/^\(.*\)$/.test(segment)).join('/');
  return `/${path}`.replace(
    /\[(\[)?(\.\.\.)?([\w-]*)(?:=\w+)?\]\]?/g,
    (_, optional: string | undefined, rest: string | undefined, name: string) =>
      `${rest ? '*' : ':'}${name}${optional ? '?' : ''}`,
  );
}

/** The segments of a page's path, in which a last `index` stands for its folder. */
export function withoutIndex(path: string): string[] {
  return path.replace(/(?:^|\/)index$/, '').split('/');
}

export interface Export {
  line: number;
  handlers: number[];
}

/** What a file exports under a name. Where that is no function, as in `export default wrap(…)`, the file handles it. */
export function exportOf({ resolver }: RouteFile, unit: Unit, name: string): Export | undefined {
  const { file } = unit;
  const own = resolver.project
    .membersNamed(file, name)
    ?.find(({ kind, flags }) => kind === 'export' || flags & Flag.exported);
  const found = resolver.member(named([file], 'import'), name, 'callee', file);
  const [entity] = entitiesIn(found);
  if (entity?.node) return { line: own?.line ?? 1, handlers: [entity.node] };
  if (!own) return undefined;
  const wrapped = handlersOf({ resolver, from: entity ?? own }, (entity ?? own).value);
  return { line: own.line, handlers: wrapped.length > 0 ? wrapped : [file.node] };
}

/** The handlers among a file's exports of these names. */
export function exportedHandlers(file: RouteFile, unit: Unit, ...names: string[]): number[] {
  return names.flatMap((name) => exportOf(file, unit, name)?.handlers ?? []);
}

export function addRoute(
  { routing }: RouteFile,
  framework: string,
  method: string,
  path: string,
  to: Export & Guarded,
): void {
  routing.routes.push({ framework, router: '', method, path, ...to });
}

/** Adds a route for each export that is named after an HTTP method. */
export function addMethodExports(file: RouteFile, framework: string, path: string): void {
  for (const method of HTTP_METHODS) {
    const handler = exportOf(file, file.unit, method);
    if (handler) addRoute(file, framework, method, path, handler);
  }
}
