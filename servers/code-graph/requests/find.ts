import { type Expression, Flag, isCompound, isFunction, lastName, type Reference, textOf } from '../facts/facts.ts';
import { methodInName, URL_NAME } from '../facts/request-calls.ts';
import { calleesOf, withoutTypeArguments } from '../resolve/references.ts';
import { enclosingNode, type Entity, type Unit } from '../resolve/unit.ts';
import type { Resolver } from '../resolve/values.ts';
import { methodsIn, option, positional, receiverOf } from '../routes/arguments.ts';
import type { Route } from '../routes/types.ts';
import { clientOf, nameOf } from './clients.ts';
import { joinUrl } from './paths.ts';
import { procedureFinder } from './procedures.ts';
import { PASSED_IN, type Request, UNKNOWN } from './types.ts';
import { UrlReader } from './urls.ts';

/** Functions that send a GET to the URL as it is written, unless an option says otherwise. */
const FETCH = /^(?:\$?fetch|use(?:Lazy)?Fetch|ofetch|Request|EventSource|urlopen|useSWR)$/;
/** Methods of a client that are not named for an HTTP method. */
const SEND = /^(?:request|ajax|inject|visit|json|call|open|exchange|uri)$/i;
/** These name a method and a path too, but to describe requests rather than send one. */
const DESCRIBES = /intercept|mock|stub|match|expect|assert|route$|^when/i;
const MAKES_REQUEST = /^(?:NewRequest(?:WithContext)?|HttpRequestMessage)$/;
const URL_OPTIONS = ['url', 'uri', 'path', 'endpoint'];

/** As in `url`, `this.baseUrl` and `routes.users`. */
function hasUrlName(value: Expression): boolean {
  return (
    URL_NAME.test(lastName(value) ?? '') ||
    (isCompound(value) && value[0] === 'member' && URL_NAME.test(lastName(value[1]) ?? ''))
  );
}

/** A quick test, without resolving anything, since most calls of `get` are on maps. */
function mayBeUrl(value: Expression | undefined, { unit }: Entity): boolean {
  if (isCompound(value) && value[0] !== 'member') {
    if (value[0] === 'call') return /^(?:sprintf|format)$/i.test(lastName(value[1]) ?? '') || hasUrlName(value[1]);
    return value[0] === 'text' || value[0] === 'template' || value[0] === 'either';
  }
  if (typeof value !== 'number') return hasUrlName(value ?? null);
  const { name, value: held } = unit.entities[value]!;
  return URL_NAME.test(name) || (isCompound(held) && held[0] === 'template') || textOf(held)?.startsWith('/') === true;
}

function isHandler(resolver: Resolver, value: Expression, from: Entity): boolean {
  const found = resolver.evaluate(value, from, 'value');
  return found?.is === 'named' && isFunction(found.entities[0]!) && !(found.entities[0]!.flags & Flag.getter);
}

/** Whether an argument may carry a method that cannot be read, as `init` does in `fetch(url, init)`. */
function hidesMethod(value: Expression, from: Entity): boolean {
  const entity = typeof value === 'number' ? from.unit.entities[value]! : undefined;
  if (entity?.kind !== 'object') return textOf(value) === undefined;
  return entity.value !== null || entity.members?.has('method') === true;
}

/** Most strings are no paths. A bare word needs a client with a base URL, and only in JavaScript is one called itself. */
function isBareWord(value: Expression, from: Entity): boolean {
  return from.unit.family !== 'javascript' && textOf(value)?.includes('/') === false;
}

/** A quick test that most calls fail: whether an argument may be a URL, or options that hold one. */
function mayHaveUrl({ target, arguments: values = [] }: Reference, from: Entity): boolean {
  let hasWord = false;
  for (const value of values) {
    if (isBareWord(value, from)) hasWord = true;
    else if (isCompound(value) && value[0] === 'keyword' ? URL_OPTIONS.includes(value[2]) : mayBeUrl(value, from))
      return true;
    else if (typeof value === 'number' && from.unit.entities[value]!.members) return true;
  }
  if (!hasWord) return false;
  const name = nameOf(withoutTypeArguments(target), from);
  return methodInName(name) !== undefined || SEND.test(name);
}

function requestsOf(resolver: Resolver, reference: Reference, from: Entity): Request[] {
  const { line, arguments: values = [] } = reference;
  const listed = positional(values);
  const at = listed.findIndex((value, index) => index < 3 && mayBeUrl(value, from) && methodsIn(value).length === 0);
  const written = at >= 0 ? listed[at]! : option(values.slice(0, 2), from, ...URL_OPTIONS);
  if (written === null) return [];

  const target = withoutTypeArguments(reference.target);
  const name = nameOf(target, from);
  if (DESCRIBES.test(name)) return [];
  const receiver = receiverOf({ ...reference, target });
  // In `client.get().uri("/users")`, the method is the previous call.
  const named = methodInName(name === 'uri' && isCompound(receiver) ? (lastName(receiver[1] ?? null) ?? '') : name);
  // Go passes a context first.
  if (named && at > (from.unit.family === 'go' ? 1 : 0)) return [];
  const isMethod = receiver !== null && (named !== undefined || SEND.test(name));
  if (!named && !isMethod && isBareWord(written, from)) return [];
  const [given] = [option(values, from, 'method', 'type'), ...listed.slice(0, 3)].flatMap(methodsIn);
  const source = enclosingNode(from);
  const isTest = (source.flags & Flag.test) > 0;
  const isFetch = FETCH.test(name) || MAKES_REQUEST.test(name);
  const [callee] = calleesOf(resolver, resolver.evaluate(target, from, 'callee'), reference, from);
  const isOwn = callee !== undefined && isFunction(callee.entity);

  const client = clientOf(resolver, isMethod ? receiver : target, from);
  const isDirect =
    named ?? given ?? (isFetch || (client.sendsRequests && (!isMethod || !/^(?:json|call|open)$/.test(name))));
  if ((client.sendsRequests === false && !isFetch) || !(isOwn || isDirect)) return [];
  // `router.get('/users', handler)` of a framework that is not read declares a route.
  if (named && listed.slice(1).some((value) => isHandler(resolver, value, from))) return [];

  const isSure =
    isFetch || client.sendsRequests || (isTest && (named ?? given) !== undefined) || (given !== undefined && at < 0);
  const isPlain = listed.every((value, index) => index === at || !hidesMethod(value, from));
  return new UrlReader(resolver).read(written, from).flatMap((url): Request | [] => {
    // Unit tests of a handler make a request for `/` that no router sees.
    if (url === '/' && MAKES_REQUEST.test(name)) return [];
    // A bare word, as in `get('users')`, is a path only for what is known to be a client.
    const isPath = url.includes('/') || url.endsWith(PASSED_IN) || client.base !== undefined;
    const evidence =
      !isDirect || !(isPath || (client.sendsRequests && named && !client.mayBeIncoming))
        ? undefined
        : isSure
          ? 'sure'
          : 'likely';
    if (url === UNKNOWN || /^[^?]*\s/.test(url) || !(evidence || (isOwn && (isPath || named)))) return [];
    return {
      source: source.node,
      line,
      url: joinUrl(client.base ?? '', url),
      method: named ?? given,
      defaultMethod: isPlain ? 'GET' : undefined,
      callee: isOwn ? callee.entity.node : undefined,
      evidence: isOwn && !named && !given ? undefined : evidence,
      client: isFetch && !isOwn ? undefined : client.key,
      isTest: isTest || undefined,
    };
  });
}

/** The calls of a file that may send an HTTP request. `routes` are those that it declares, often with the same words. */
export function findRequests(resolver: Resolver, unit: Unit, uses: Reference[], routes: Route[]): Request[] {
  const declaring = new Set(routes.map(({ line }) => line));
  const requests: Request[] = [];
  const proceduresOf = procedureFinder(resolver, unit);
  const add = (find: (use: Reference, from: Entity) => Request[], use: Reference, from: Entity): void => {
    const found = resolver.project.tracker.attempt(() => find(use, from));
    if (found?.length) requests.push(...found);
  };
  const urlsOf = (use: Reference, from: Entity): Request[] => requestsOf(resolver, use, from);
  for (const use of uses) {
    if (!use.arguments && !proceduresOf) continue;
    if ((use.kind !== 'call' && use.kind !== 'new') || declaring.has(use.line)) continue;
    const from = unit.entities[use.scope]!;
    if (use.arguments && mayHaveUrl(use, from)) add(urlsOf, use, from);
    if (proceduresOf) add(proceduresOf, use, from);
  }
  return requests;
}
