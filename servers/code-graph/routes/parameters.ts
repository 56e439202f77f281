// A function may get a path, or a block of routes, from its callers, as in `fun Route.crud(path: String)`. Its routing then
// has a mark for that parameter, and is copied here for each set of arguments that it is mounted with.
import { append } from '../resolve/unit.ts';
import { COMPUTED, type Mount, type Route, type Routing } from './types.ts';

const [OPEN, OR, CLOSE] = ['\uE000', '\uE001', '\uE002'];
const MARK = new RegExp(`${OPEN}(\\w*)${OR}([^${CLOSE}]*)${CLOSE}`, 'g');
const BLOCK = ' block ';
const MAX_COPIES = 20_000;
const MAX_COPIES_FOR_CALL = 1000;
const MAX_VALUE_LENGTH = 2000;
const MAX_DEPTH = 8;

/** Stands for a parameter's value, or for `absent` where a call gives none. */
export function parameterMark(name: string, absent = COMPUTED): string {
  return `${OPEN}${name}${OR}${absent}${CLOSE}`;
}

/** The key of the routes in a block that a function passes to another. They are copied with that function. */
export function blockKey(router: string, block: number): string {
  return `${functionOf(router)}${BLOCK}${block}`;
}

function functionOf(router: string): string {
  return router.split(BLOCK)[0]!;
}

function openFunctions(files: readonly Routing[]): Set<string> {
  const open = new Set<string>();
  for (const { routes, mounts } of files) {
    for (const { router, path } of routes) if (path.includes(OPEN)) open.add(functionOf(router));
    for (const { parent, child, prefix, values = {} } of mounts)
      if ([child, prefix, ...Object.values(values)].some((text) => text.includes(OPEN))) open.add(functionOf(parent));
  }
  return open;
}

class Copier {
  readonly files: Routing[];
  private readonly routes = new Map<string, [Routing, Route][]>();
  private readonly mounts = new Map<string, [Routing, Mount][]>();
  private readonly copied = new Set<string>();
  private lastCopy = MAX_COPIES;
  /** The functions that some call surely mounts. */
  private readonly called = new Set<string>();

  constructor(
    files: readonly Routing[],
    private readonly open: Set<string>,
  ) {
    this.files = files.map((file) => ({ ...file, routes: [], mounts: [] }));
    files.forEach(({ routes, mounts }, at) => {
      const file = this.files[at]!;
      for (const route of routes) {
        if (open.has(functionOf(route.router))) append(this.routes, functionOf(route.router), [file, route]);
        else file.routes.push(route);
      }
      for (const mount of mounts) {
        append(this.mounts, functionOf(mount.parent), [file, mount]);
        if (!mount.byDefault && !mount.ifMounted && mount.child !== functionOf(mount.parent))
          this.called.add(mount.child);
      }
    });
    for (const [parent, all] of this.mounts)
      if (!open.has(parent)) for (const [file, mount] of all) this.place(file, mount, 0);
    for (const router of open) if (!this.called.has(router)) this.copy(router, router, {}, 0);
  }

  private place(file: Routing, mount: Mount, depth: number): void {
    const { child, byDefault, ifMounted } = mount;
    if (depth === 0) this.lastCopy = Math.min(this.copied.size + MAX_COPIES_FOR_CALL, MAX_COPIES);
    if (!this.open.has(child) || !this.called.has(child)) file.mounts.push(mount);
    else if (!byDefault && !ifMounted) {
      // Beyond the limits, the arguments count as computed.
      const given: Partial<Mount> = depth < MAX_DEPTH && this.copied.size < this.lastCopy ? mount : {};
      const key = `${child} ${JSON.stringify([given.values, given.handlers]).replaceAll(BLOCK, '#')}`;
      file.mounts.push({ ...mount, child: key });
      this.copy(child, key, given, depth + 1);
    }
  }

  private copy(router: string, key: string, { values = {}, handlers = [] }: Partial<Mount>, depth: number): void {
    if (this.copied.has(key)) return;
    this.copied.add(key);
    const given = new Map(Object.entries(values).filter(([, value]) => value.length <= MAX_VALUE_LENGTH));
    const filled = (text: string): string =>
      text.replace(MARK, (_, name: string, absent: string) => given.get(name) ?? absent);
    const path = (text: string): string =>
      text.includes(OPEN)
        ? filled(text)
            .replace(/\/{2,}/g, '/')
            .replace(/(?<=.)\/$/, '')
        : text;
    const renamed = (text: string): string =>
      functionOf(text) === router ? key + text.slice(router.length) : filled(text);
    for (const [file, route] of this.routes.get(router) ?? [])
      file.routes.push({
        ...route,
        router: renamed(route.router),
        path: path(route.path),
        handlers: [...route.handlers, ...handlers],
      });
    for (const [file, mount] of this.mounts.get(router) ?? []) {
      const passed = Object.entries(mount.values ?? {}).map(([name, value]): [string, string] => [
        name,
        renamed(value),
      ]);
      const [parent, child] = [renamed(mount.parent), mount.child === router ? router : renamed(mount.child)];
      this.place(
        file,
        { ...mount, parent, child, prefix: path(mount.prefix), values: Object.fromEntries(passed) },
        depth,
      );
    }
  }
}

/** Each file's routing, without marks. */
export function withArguments(files: readonly Routing[]): readonly Routing[] {
  const open = openFunctions(files);
  return open.size > 0 ? new Copier(files, open).files : files;
}
