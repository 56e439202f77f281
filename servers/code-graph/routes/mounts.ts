import { append } from '../resolve/unit.ts';
import { withImplementations } from './operations.ts';
import { withArguments } from './parameters.ts';
import {
  COMPUTED,
  type Guard,
  type Guarded,
  joinRoute,
  MAX_PREFIXES,
  MORE_PREFIXES,
  type Mount,
  type Route,
  type Routing,
} from './types.ts';

const MAX_NESTING = 16;

export interface MountedRoute extends Route {
  name: string;
  /** Its own guards, and those of every router above it. */
  guards: number[];
}

/** An entry of a file's routing, with the index of that file. */
type InFile<Entry> = Entry & { file: number };

/** For each guard's node and the full path below which it runs, a key of the form `node path`. */
type GuardSet = Set<string>;

function isBelow(path: string, prefix: string): boolean {
  return `${joinRoute('/', path)}/`.startsWith(joinRoute('/', prefix).replace(/\/?\*?$/, '/'));
}

function isExcepted({ path }: Route, { except = [] }: Mount): boolean {
  const plain = (text: string): string => text.replace(/^\/|\/$/g, '').replace(/:\w+/g, ':');
  return except.some((pattern) => {
    const [start, rest] = plain(pattern)
      .replace('{/', '/')
      .split(/\(\.\*\)|\{?\*/);
    return rest === undefined ? plain(path) === start : `${plain(path)}/`.startsWith(start!);
  });
}

/** What goes between a route's prefix and its path, for each of its versions. */
function versionsOf({ versions = [] }: Route, versioning: Mount['versioning']): string[] {
  const served = versions.length > 0 ? versions : (versioning?.defaults ?? []);
  return versioning && served.length > 0 ? served.map((version) => version && versioning.prefix + version) : [''];
}

/** These serve a mounted '/' at the prefix itself. */
const INDEX_AT_PREFIX =
  /^(?:express|fastify|hono|koa|hapi|elysia|litestar|axum|rocket|poem|loco|laravel|aspnet|rails|chi|fiber|ktor|vapor|hummingbird|javalin)$/;

function pathUnder(prefix: string, { framework, path }: Route): string {
  const whole = path === '/' && prefix !== '' && INDEX_AT_PREFIX.test(framework) ? prefix : joinRoute(prefix, path);
  if (framework === 'trpc' || framework === 'graphql') return whole.replaceAll('/', '.');
  return /^(?:\(?\/|\*$)/.test(whole) ? whole : `/${whole}`;
}

/** The routers that are mounted by a mount that counts. */
function mountedRouters(all: readonly Mount[]): Set<string> {
  const mounted = new Set<string>();
  const waiting = new Map<string, string[]>();
  for (const { parent, child, ifMounted } of all) {
    if (ifMounted) append(waiting, parent, child);
    else mounted.add(child);
  }
  // The loop also visits the routers that it adds.
  for (const router of mounted) for (const child of waiting.get(router) ?? []) mounted.add(child);
  return mounted;
}

/** Two branches of a condition may mount one router at the same place. */
function withoutRepeats(routes: MountedRoute[]): MountedRoute[] {
  const distinct = new Map<string, MountedRoute>();
  for (const route of routes) {
    const key = JSON.stringify([route.name, route.line, route.handlers]);
    const earlier = distinct.get(key);
    distinct.set(key, earlier ? { ...earlier, guards: [...new Set([...earlier.guards, ...route.guards])] } : route);
  }
  return [...distinct.values()];
}

/** Gives each file's routes their full paths and their guards, using the mounts and guards from all files. */
export function mountRoutes(declared: readonly Routing[]): MountedRoute[][] {
  const files = withArguments(declared);
  const mounts = new Map<string, InFile<Mount>[]>();
  const guards = new Map<string, InFile<Guard>[]>();
  const children = mountedRouters(files.flatMap((routing) => routing.mounts));
  const called = new Set(files.flatMap((file) => file.called));
  const counts = ({ unlessCalled }: Guarded): boolean => unlessCalled === undefined || !called.has(unlessCalled);
  files.forEach((routing, file) => {
    for (const mount of routing.mounts)
      if (mount.child !== mount.parent && counts(mount) && (!mount.ifMounted || children.has(mount.parent)))
        append(mounts, mount.child, { ...mount, file });
    for (const guard of routing.guards) append(guards, guard.router, { ...guard, file });
  });
  const versionings = new Map<string, Mount['versioning']>();
  for (const [child, all] of mounts) {
    versionings.set(child, all.find(({ versioning }) => versioning)?.versioning);
    const stated = all.filter(({ byDefault }) => !byDefault);
    if (stated.length > 0) mounts.set(child, stated);
  }
  const own = new Map(files.flatMap((file) => file.prefixes));
  const known = new Map<string, Map<string, GuardSet>>();

  /** The guards in front of a route or mount of a router whose full prefix is `prefix`. */
  const guardsOn = (entry: InFile<Guarded>, router: string, prefix: string): string[] => [
    ...(entry.guards ?? []).map((node) => `${node} `),
    ...[router, ...(entry.groups ?? [])]
      .flatMap((key) => guards.get(key) ?? [])
      .filter(({ file, fromLine = 0 }) => file !== entry.file || fromLine <= (entry.line ?? Infinity))
      .flatMap(({ nodes, path }) => nodes.map((node) => `${node} ${path ? joinRoute(prefix, path) : ''}`)),
  ];

  const prefixesOf = (router: string, depth: number): Map<string, GuardSet> => {
    const ownPrefix = own.get(router) ?? '';
    const outer = mounts.get(router);
    if (!outer || depth >= MAX_NESTING) return new Map([[outer ? COMPUTED : ownPrefix, new Set()]]);
    let prefixes = known.get(`${depth} ${router}`);
    if (!prefixes) {
      const all = new Map<string, GuardSet>();
      for (const mount of outer) {
        for (const [above, inherited] of prefixesOf(mount.parent, depth + 1)) {
          const prefix = joinRoute(joinRoute(above, mount.prefix), mount.replaces ? '' : ownPrefix);
          all.set(prefix, new Set([...(all.get(prefix) ?? []), ...inherited, ...guardsOn(mount, mount.parent, above)]));
        }
      }
      prefixes = new Map([...all].sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, MAX_PREFIXES));
      if (all.size > MAX_PREFIXES) prefixes.set(MORE_PREFIXES, new Set());
      known.set(`${depth} ${router}`, prefixes);
    }
    return prefixes;
  };

  /** The versions that the mounts which give a holder this prefix name. */
  const versionsBelow = (holder: string, prefix: string): string[] =>
    (mounts.get(holder) ?? []).flatMap(({ versions, parent, prefix: last }) =>
      versions?.length && [...prefixesOf(parent, 1).keys()].some((above) => joinRoute(above, last) === prefix)
        ? versions
        : [],
    );

  /** A route below each prefix of its holder. */
  const belowHolder = (route: Route): Route[] =>
    route.holder === undefined
      ? [route]
      : [...prefixesOf(route.holder, 0)].map(([prefix, inherited]) => ({
          ...route,
          path: joinRoute(prefix, route.path),
          versions: route.versions?.length ? route.versions : versionsBelow(route.holder!, prefix),
          guards: [...[...inherited].map((guard) => parseInt(guard)), ...(route.guards ?? [])],
        }));

  return withImplementations(files)
    .map((routes, file) =>
      routes
        .filter(({ ifMounted, router, holder }) => !ifMounted || mounts.has(holder ?? router))
        .filter(({ unlessMounted }) => unlessMounted === undefined || !mounts.has(unlessMounted))
        .filter(counts)
        .map((route) => (route.otherwise && !mounts.has(route.router) ? { ...route, router: route.otherwise } : route))
        .flatMap(belowHolder)
        .flatMap((route) =>
          [...prefixesOf(route.router, 0)].flatMap(([prefix, inherited]) =>
            versionsOf(route, versionings.get(route.router)).map((version) => {
              const isBare = mounts.get(route.router)?.some((mount) => isExcepted(route, mount));
              const path = pathUnder(joinRoute(isBare ? '' : prefix, version), route);
              const groups = [route.framework, ...(route.groups ?? [])];
              const nodes = [...inherited, ...guardsOn({ ...route, groups, file }, route.router, prefix)]
                .filter((guard) => isBelow(path, guard.slice(guard.indexOf(' ') + 1)))
                .map((guard) => parseInt(guard));
              const name = `${route.method} ${path}`;
              return { ...route, name, guards: [...new Set(nodes)] };
            }),
          ),
        ),
    )
    .map(withoutRepeats);
}
