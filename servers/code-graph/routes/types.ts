import type { Reference } from '../facts/facts.ts';
import type { Entity, Unit } from '../resolve/unit.ts';
import type { Resolver } from '../resolve/values.ts';

/** What a route or a mount says about the guards, such as middleware, in front of it. */
export interface Guarded {
  /** The node ids of the guards that it names itself. `guardsOf` finds them. */
  guards?: number[];
  /** Further keys whose `Guard`s apply to it, besides its router's: a group of routes, a controller, an alias. */
  groups?: string[];
  line?: number;
  /** The key of the function whose parameters it depends on. It does not count once a call of that function is read. */
  unlessCalled?: string;
}

/** Guards that run before every route of a router, and of the routers mounted on it. `addGuards` records them. */
export interface Guard {
  /** A router's key, one of a route's `groups`, or a framework's name for all of its routes. */
  router: string;
  nodes: number[];
  /** Only for the routes at or below this path, which is relative to the router. */
  path?: string;
  /** Where order matters, as with `app.use(auth)`: what the same file declares above this line is not guarded. */
  fromLine?: number;
}

/** A route as declared in its own file. `router` is the key by which other files can mount it under a prefix. */
export interface Route extends Guarded {
  framework: string;
  router: string;
  method: string;
  path: string;
  line: number;
  /** Node ids. */
  handlers: number[];
  /** A test declares it, even if its file is not all tests. */
  isTest?: boolean;
  /** For an operation that a schema declares, the key by which code implements it. */
  operation?: string;
  /** The key of its class, where that is mounted apart: those prefixes come after the router's and the version. */
  holder?: string;
  /** It exists only where its holder, or else its router, is mounted. */
  ifMounted?: boolean;
  /** It stands in for routes that other code may spell out, and is dropped if that code mounts this key. */
  unlessMounted?: string;
  /** The key that stands in for `router` if nothing mounts that. */
  otherwise?: string;
  /** The versions of the API that it serves. An empty one means all, without a version in the path. */
  versions?: string[];
}

/** Code that serves an operation of a GraphQL schema or a gRPC service. */
export interface Implementation {
  operation: string;
  handlers: number[];
  /** The route to list when no schema in the repository declares the operation. */
  route?: Route;
}

export interface Mount extends Guarded {
  parent: string;
  child: string;
  prefix: string;
  /** Whether `prefix` replaces the child's own prefix, as it does for a Flask blueprint. */
  replaces?: boolean;
  /** The child's own paths that do not get the prefix. One may end in a wildcard. */
  except?: string[];
  /** The child's paths start with a version, such as `v1`. `defaults` are for the routes that name none. */
  versioning?: { prefix: string; defaults: string[] };
  /** For a holder, the versions of its routes that name none. */
  versions?: string[];
  /** It counts only if no other mount has this child. */
  byDefault?: boolean;
  /** For a child with parameters, what the call gives for them, and the handlers that it passes: see `parameters.ts`. */
  values?: Record<string, string>;
  handlers?: number[];
  /** It counts only if its parent is mounted. */
  ifMounted?: boolean;
}

/** A reason to think that the routes shown are not all, or not whole. */
export interface Gap {
  /** A prefix that a setting gives, a router that must be mounted, a framework that is not read, or a limit. */
  kind: 'setting' | 'part' | 'unread' | 'limit';
  line: number;
  router?: string;
}

export interface Routing {
  routes: Route[];
  mounts: Mount[];
  guards: Guard[];
  /** The prefixes that routers were created with, as in `APIRouter(prefix='/v1')`. */
  prefixes: [router: string, prefix: string][];
  implementations: Implementation[];
  /** The keys of the functions whose routes were read with the arguments of a call in this file. */
  called: string[];
  gaps: Gap[];
}

/** A file whose routes follow from its place or its declarations, rather than from single calls. */
export interface RouteFile {
  resolver: Resolver;
  unit: Unit;
  uses: Reference[];
  decoratorsOf: (entity: Entity) => Reference[];
  routing: Routing;
}

export interface RouteCall {
  resolver: Resolver;
  reference: Reference;
  /** The last part of the callee's name. */
  name: string;
  /** The declaration that contains the call, or that the call decorates. */
  from: Entity;
  /** The decorators on a declaration of this file. */
  decoratorsOf: (entity: Entity) => Reference[];
  routing: Routing;
}

export const HTTP_METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'];
const METHOD_NAME = new RegExp(`\\b(?:${HTTP_METHODS.join('|')}|TRACE|CONNECT)\\b`, 'g');
export const ANY_METHOD = 'ANY';
/** Stands for a part of a path that is known only at run time. */
export const COMPUTED = '…';

/** A router that has more prefixes than this shows its routes under the first ones, and under `MORE_PREFIXES`. */
export const MAX_PREFIXES = 512;
export const MORE_PREFIXES = `${COMPUTED}more`;

/** The HTTP methods that a piece of code names, in any case. */
export function methodsNamedIn(code = ''): string[] {
  return code.toUpperCase().match(METHOD_NAME) ?? [];
}

export function joinRoute(prefix: string, path: string): string {
  return prefix && path ? `${prefix.replace(/\/$/, '')}/${path.replace(/^\//, '')}` : prefix || path;
}
