import { mayRequest } from './request-calls.ts';

const ROUTE_CALL = new RegExp(
  '^(?:get|post|put|patch|delete|head|options|all|any|route|use|register|controller|basepath|setglobalprefix|version|enableversioning' +
    '|api_route|websocket|add_url_rule|add_api_route|blueprint|register_blueprint|apirouter|include_router' +
    '|add_(?:(?:\\w+_)?resource|namespace|subapp|view|get|post|put|patch|delete|head)|init_app|api_operation' +
    '|view|litestar|starlette|openapi|fp|fastifyplugin|path|url|mount|handle|handlefunc|handlerfunc|group|addservice' +
    '|(?:get|post|put|patch|delete|request|query|mutation|subscription)mapping)$' +
    // Guards.
    '|^(?:depends|security|fastapi|(?:add_)?middleware|before_(?:app_)?request|addhook|definepagemeta|use(?:global)?(?:guard|interceptor|pipe)s)$' +
    // Functions that may receive a router, and those that wrap a handler.
    '|register|route|blueprint$|handler$|^catchasync$|^wrap',
  'i',
);
/** Go's routers, Flask's extensions and NestJS. In another case, these words name many other calls. */
const CASED_ROUTE_CALL =
  /^(?:Api|NinjaAPI|Elysia|(?:Json|Rest|Api)Controller|http(?:Get|Post|Put|Patch|Delete)|[nN]amespace|Module|Sse|With|Method(?:s|Func)?|(?:Path|Strip)Prefix)$/;

/** Whether a call starts an application of routing-controllers or Inversify, whose options may give a prefix. */
export function servesControllers(name: string): boolean {
  return /^(?:create|use|Inversify)(?:Express|Koa)Server$/.test(name);
}

/** Whether a call with this name may declare, mount or request a route. Other calls' arguments are dropped to save space. */
export function keepsArguments(name: string | undefined): boolean {
  return (
    name !== undefined &&
    (ROUTE_CALL.test(name) || CASED_ROUTE_CALL.test(name) || servesControllers(name) || mayRequest(name))
  );
}

/** Whether a function of this name may build a tRPC router, as `router`, `createTRPCRouter` and `mergeRouters` do. */
export function makesRouter(name: string | undefined): boolean {
  return name !== undefined && /^(?:router|mergeRouters|create\w*Router)$/.test(name);
}

/** The usual names of the function of `fastify-plugin`. */
export function wrapsPlugin(name: string | undefined): boolean {
  return name === 'fp' || name === 'fastifyPlugin';
}

/** Whether a decorator of this name may take the name of a GraphQL or gRPC operation as an argument. */
export function namesOperation(name: string | undefined): boolean {
  return name !== undefined && /^(?:Query|Mutation|Subscription|Grpc\w*(?:Method|Call))$/.test(name);
}

/** A list of routes, routers or controllers keeps this many of its items. */
export const MAX_TABLE_ROWS = 256;

/** The keyword under which a call such as `router[method](…)` keeps the name of its method. */
export const COMPUTED_NAME = '[]';

/** Whether a variable or field of this name may hold a router, although nothing in its file shows that. */
export function mayPassRouter(name: string | undefined): boolean {
  return name !== undefined && /^(?:app|api|admin|server|fastify|v\d+)$|[rR]oute[rs]$/.test(name);
}

/** Whether this is the name of a router's type, or of a function that makes one. */
export function isRouterType(name: string | undefined): boolean {
  return (
    name !== undefined &&
    /(?:Router|Hono|Blueprint)$|^(?:[eE]xpress|[fF]astify(?:Instance)?|Application|Koa|Elysia|FastAPI|Flask)$/.test(
      name,
    )
  );
}
