/**
 * Records what the run of one function declares. The run also enters the functions that it calls, but each of those has
 * a run of its own. So of what happens there, only what depends on this function's arguments is recorded here.
 */
import { Flag, lastName } from '../../facts/facts.ts';
import { declaredParameters } from '../../resolve/calls.ts';
import type { Entity } from '../../resolve/unit.ts';
import { instance, type Resolver } from '../../resolve/values.ts';
import { ANY_METHOD, COMPUTED, joinRoute, type Mount, type Route, type Routing } from '../types.ts';
import {
  entityOf,
  guardsIn,
  handlersIn,
  type Origin,
  originOf,
  type Router,
  startOf,
  typeOf,
  type Value,
} from './values.ts';

export const ROUTER_PACKAGE =
  /^net\/http$|gin-gonic|labstack\/echo|go-chi|gofiber|mux|route|hertz|huma|fuego|iris|macaron|flamego|goji|pocketbase|zeromicro|beego/;
const ROUTER_TYPE = /(?:Router|Routes|Group|Mux|Engine|Echo|App|API|Party)$/;
/** The types that may stand for a router below a prefix. */
const GROUP_TYPE = /(?:Router|Routes|Group|Party)$/;
const METHOD =
  /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|CONNECT|TRACE|PROP[A-Z]+|MKCOL|COPY|MOVE|(?:UN)?LOCK|REPORT)$/;

/** A call that is being run. */
export interface Site {
  key: string;
  line: number;
  /** Whether it is in a function that the run has entered. */
  isCalled: boolean;
  /** If so, the keys of the calls that led to it, and the arguments of the first. */
  callers: string[];
  passed: Value[];
}

/** A route whose methods may still be set, as gorilla's `Methods` does afterwards. */
export interface Declared {
  site: Site;
  router: Router;
  methods: Value[];
  path: Value;
  handlers: number[];
  guards: number[];
  /** Its handler is a parameter, so it is only a wrapper that others declare routes with. */
  isWrapper?: boolean;
  /** It is a row of a table, and exists only where a loop over such rows declares them. */
  isRow?: boolean;
}

export function plainRouter(key: string): Router {
  return { key, prefix: '', guards: [], groups: [] };
}

export function methodsOf(value: Value | undefined): string[] {
  const texts = (value?.items ?? [value]).flatMap((item) => item?.text?.toUpperCase().split(/, ?/) ?? []);
  return texts.filter((text) => METHOD.test(text));
}

export function keyOf(entity: Entity): string {
  return entity.node ? `go ${entity.node}` : `${keyOf(entity.parent!)}/${entity.name}`;
}

/** The key under which the routers in a field, or in any field of a struct, are mounted. */
function contentsKey(key: string): string {
  return `${key} holds`;
}

function resultKey({ name }: Entity): string {
  return `go ${name} result`;
}

export function rowsKey(type: Entity): string {
  return `${keyOf(type)} rows`;
}

/** A call through an interface reaches the methods of this name, and one of a function value those of this shape. */
function indirectKey(name: string, parameters: Entity[], position: number): string {
  return `go ${name}(${parameters.map(({ type }) => lastName(type)).join()}) ${position}`;
}

export function isRouterType({ type }: Entity): boolean {
  return ROUTER_TYPE.test(lastName(type) ?? '');
}

export class Recorder {
  private readonly declared: Declared[] = [];
  /** In the body of `m.Group("/a", func() { … })`, the router `m` stands for the group. */
  readonly entered = new Map<string, Router>();
  /** The keys of the routers that the run has made, in order, and of those that it has mounted. */
  readonly made: string[] = [];
  readonly mounted = new Set<string>();
  /** How many routes with a known path this run has got so far. */
  count = 0;

  constructor(
    readonly resolver: Resolver,
    readonly routing: Routing,
    readonly root: Entity,
  ) {}

  routerOf(value: Value): Router {
    const router = value.router ?? plainRouter(value.key ?? '');
    return this.entered.get(router.key + router.prefix) ?? router;
  }

  isRouter({ router, holder, receiver }: Value, parameter?: Entity): boolean {
    const declarations = [holder, parameter, receiver?.holder];
    return (router ?? receiver?.router) !== undefined || declarations.some((one) => one && isRouterType(one));
  }

  /** Whether a handler is a router, or a struct that embeds one or passes its requests to one. */
  holdsRouter(value: Value): boolean {
    if (value.router || (value.holder && isRouterType(value.holder) && !typeOf(this.resolver, value))) return true;
    const type = value.text === undefined ? typeOf(this.resolver, value) : undefined;
    if (type?.kind !== 'class') return false;
    this.resolver.project.dependOn(type);
    const serves = this.resolver.member(instance(type), 'ServeHTTP', 'callee', type) !== undefined;
    const holds = type.bases?.some(({ target }) => /(?:Router|Mux|Engine|Echo)$/.test(lastName(target) ?? ''));
    return holds || (serves && [...(value.fields?.values() ?? [])].some(({ router }) => router));
  }

  /** A handler may be given the router that it is on, to send a request through it again. */
  isOrHolds(value: Value, { key }: Router): boolean {
    const type = typeOf(this.resolver, value);
    if (type && key.startsWith(`${keyOf(type)}/`)) return true;
    return [value, ...(value.fields?.values() ?? [])].some((one) => this.routerOf(one).key === key);
  }

  owns({ isCalled }: Site, ...values: Origin[]): boolean {
    const { open, given } = originOf(values);
    return !isCalled || (given === true && !open);
  }

  mount(site: Site, { key, prefix, guards, groups }: Router, child: string, more?: Partial<Mount>): void {
    if (child) this.routing.mounts.push({ parent: key, child, prefix, guards, groups, line: site.line, ...more });
  }

  /** A test may serve one of the application's routers on its own. That gives its routes no second path. */
  mayMount(entity: Entity): boolean {
    return !(this.root.flags & Flag.test) || (entity.flags & Flag.test) > 0;
  }

  /** The router below a path. If the path is a parameter, the group gets a key, which each caller mounts. */
  below(site: Site, outer: Router, path: Value | undefined, guards: number[]): Router {
    const prefix = path ? joinRoute(outer.prefix, startOf(path)) : outer.prefix;
    if (path) this.noteSetting(site, path);
    const groups = [...outer.groups, `${site.key} group`];
    const router = { ...outer, path: undefined, prefix, guards: [...outer.guards, ...guards], groups };
    if (path?.open) {
      const key = [...site.callers, site.key].join();
      this.mount(site, router, key, { byDefault: true });
      return { ...plainRouter(key), package: outer.package };
    }
    // The run of each function on the way here has a key of its own for the group.
    if (path?.given && !(this.root.flags & Flag.test))
      site.callers.forEach((_, at) => this.mount(site, router, [...site.callers.slice(at + 1), site.key].join()));
    return router;
  }

  /** Mounts a router, a struct that holds one, or whatever a field holds. */
  mountValue(site: Site, parent: Router, child: Value, path: Value | undefined): void {
    const { resolver } = this;
    const type = child.router ? undefined : typeOf(resolver, child);
    const key = child.router?.key ?? child.key ?? '';
    this.mounted.add(key);
    // A field is the same for every caller, even that of a parameter.
    const origin: Origin = child.holder?.kind === 'field' ? {} : child;
    if (origin.open || (path?.open && origin.given) || !this.owns(site, origin, path ?? {})) return;
    if (!this.mayMount(type ?? (child.callee && entityOf(resolver, child.callee)) ?? this.root)) return;
    const router = this.below({ ...site, callers: [] }, parent, path, []);
    const maker = child.callee && !child.router ? entityOf(resolver, child.callee) : undefined;
    // Which implementation of an interface's method belongs below which prefix is not known.
    if (maker && maker.flags & Flag.signature && router.prefix.length > 1)
      this.mount(site, { ...router, prefix: joinRoute(parent.prefix, COMPUTED) }, resultKey(maker));
    if (type?.kind === 'class') this.mount(site, router, contentsKey(keyOf(type)));
    if (child.holder && !child.router) {
      this.mount(site, router, contentsKey(key));
      this.mount(site, plainRouter(contentsKey(key)), key, { byDefault: true });
    } else this.mount(site, router, key);
  }

  /** The routes that are added to a field or a package variable belong to the router that is stored there. */
  store(site: Site, place: Entity, value: Value): void {
    if (site.isCalled || !this.isRouter(value, place) || !this.mayMount(place)) return;
    const router = this.routerOf(value);
    this.mount(site, router, keyOf(place));
    if (!value.router || router.prefix) return;
    for (const holder of place.kind === 'field' ? [place, place.parent!] : [place])
      this.mount(site, plainRouter(contentsKey(keyOf(holder))), router.key, { ifMounted: true });
  }

  /** `users.Setup(v1.Group("/users"))` mounts the routes that the function adds to its parameter. */
  pass(site: Site, callee: Entity, values: Value[]): void {
    if (site.isCalled || !this.mayMount(callee)) return;
    const parameters = declaredParameters(callee);
    values.forEach((value, position) => {
      const parameter = parameters[position];
      if (!parameter || value.text !== undefined || !this.isRouter(value, parameter)) return;
      // A method value, such as `api.Handle`, stands for its router.
      const isMethod = value.receiver && !value.holder && !value.router && !value.callee;
      const isDirect = callee.node && !(callee.flags & Flag.signature);
      const key = isDirect ? keyOf(parameter) : indirectKey(callee.name, parameters, position);
      this.mount(site, this.routerOf(isMethod ? value.receiver! : value), key);
    });
  }

  /** A function that nothing calls directly gets the routers that are passed through interfaces or function values. */
  acceptIndirectCalls(site: Site): void {
    const parameters = declaredParameters(this.root);
    parameters.forEach((parameter, position) => {
      if (!isRouterType(parameter)) return;
      for (const name of ['', this.root.name]) {
        const parent = plainRouter(indirectKey(name, parameters, position));
        this.mount(site, parent, keyOf(parameter), { byDefault: true, ifMounted: true });
      }
    });
  }

  /** The router that a method returns may be mounted through an interface. */
  offerResult(site: Site, { router }: Value): void {
    if (router && this.root.kind === 'method')
      this.mount(site, plainRouter(resultKey(this.root)), router.key, { byDefault: true, ifMounted: true });
  }

  private noteSetting(site: Site, path: Value): void {
    const lacks = path.lacksSetting || (path.text === undefined && startOf(path) !== COMPUTED);
    const { gaps } = this.routing;
    if (lacks && this.owns(site, path) && gaps.every(({ kind }) => kind !== 'setting'))
      gaps.push({ kind: 'setting', line: site.line });
  }

  declare(route: Declared): void {
    const { isCalled, passed } = route.site;
    // A wrapper may check the method itself, and call the handler that it is given from a function of its own.
    if (isCalled && route.methods.length === 0 && route.path.text?.startsWith('/'))
      route.methods = passed.filter((one) => methodsOf(one).length > 0).slice(0, 1);

    const named =
      isCalled && route.path.given
        ? passed.map((one) => handlersIn(this.resolver, one, false)).filter((found) => found.length > 0)
        : [];
    const isNamed = named.length === 0 || named.some((found) => found.some((node) => route.handlers.includes(node)));
    if (!isNamed) route.handlers = named.at(-1)!;
    if (isCalled && route.path.given) route.guards = [...route.guards, ...guardsIn(this.resolver, passed)];
    this.declared.push(route);
    if (this.owns(route.site, route.path) && !startOf(route.path).includes(COMPUTED)) this.count++;
  }

  finish(): void {
    const known = new Set<string>();
    for (const route of this.declared.flatMap((one) => this.routesOf(one))) {
      const { router, method, path, handlers } = route;
      const identity = JSON.stringify([router, method, path, handlers, route.line]);
      if (!known.has(identity)) this.routing.routes.push(route);
      known.add(identity);
    }
    this.noteParts();
  }

  /** Only its caller knows the prefix of a group in a parameter, and an injector such as fx calls by reflection. */
  private noteParts(): void {
    for (const parameter of declaredParameters(this.root)) {
      const router = keyOf(parameter);
      if (GROUP_TYPE.test(lastName(parameter.type) ?? '') && this.declared.some((one) => one.router.key === router))
        this.routing.gaps.push({ kind: 'part', line: this.root.line, router });
    }
  }

  private routesOf({ site, router, methods, path: written, handlers, guards, isWrapper, isRow }: Declared): Route[] {
    const { open, table } = { ...originOf([written, ...methods]), table: written.table };
    if (!this.owns(site, written, ...methods) || (open && isWrapper)) return [];
    const pattern = written.text ?? (startOf(written) || COMPUTED);
    const [, inPattern, path = pattern] = /^([A-Z…]+) +(.*)$/.exec(pattern) ?? [];
    this.noteSetting(site, written);
    const told = `${table ? rowsKey(table) : site.key} told`;
    if (table) this.mount(site, { ...router, prefix: joinRoute(router.prefix, path.slice(0, -1)) }, rowsKey(table));
    else if (isRow) this.mount(site, plainRouter(''), `${router.key} told`);
    else if (site.isCalled && !(this.root.flags & Flag.test)) this.mount(site, plainRouter(''), told);
    const framework = /chi|echo|fiber|gorilla|gin/.exec(router.package ?? '')?.[0] ?? router.package ?? 'net/http';
    const names = [...methods.flatMap(methodsOf), ...(inPattern && inPattern !== COMPUTED ? [inPattern] : [])];
    return (names.length > 0 ? names : [ANY_METHOD]).map((method) => ({
      framework,
      router: router.key,
      method,
      path: /chi|fiber/.test(framework) && path === '/' ? router.prefix || path : joinRoute(router.prefix, path),
      line: written.line ?? site.line,
      handlers,
      guards: [...router.guards, ...guards.filter((node) => !handlers.includes(node))],
      groups: router.groups,
      ifMounted: isRow,
      unlessMounted: open || table ? told : undefined,
    }));
  }
}
