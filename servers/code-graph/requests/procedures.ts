import { type Expression, Flag, isCompound, type Reference } from '../facts/facts.ts';
import { enclosingNode, type Entity, type Unit } from '../resolve/unit.ts';
import type { Resolver } from '../resolve/values.ts';
import { operationKey } from '../routes/operations.ts';
import { originsOf } from './clients.ts';
import type { Request } from './types.ts';

const TRPC_CLIENT = /trpc|^(?:api|client|utils)$|caller$/i;
const TRPC_CALL =
  /^(?:query|mutate|subscribe|use(?:Suspense|Prefetch)?(?:Infinite)?Query|useMutation|useSubscription|(?:query|infiniteQuery|mutation|subscription)Options|(?:pre)?fetch(?:Infinite)?|ensureData)$/;
const GRPC_IMPORT = /grpc|proto|pb2?\b|connect/i;
/** The names that each language's code generator gives to a service's client. */
const GRPC_CLIENT =
  /(?:(\w+)Grpc\.new\w*Stub|\b(?:New)?(\w+?)(?:Blocking|Future|Coroutine|\.)?(?:Client|Stub))(?:\.(?:new|connect|with\w+))*$/;

/** The names in `a.b().c`, from the left. */
function namesIn(value: Expression, unit: Unit): string[] {
  if (typeof value === 'number') return [unit.entities[value]!.name];
  if (!isCompound(value)) return value === null ? [] : [value];
  if (value[0] === 'member') return [...namesIn(value[1], unit), value[2]];
  return /^(?:call|instance|unwrap|generic|item)$/.test(value[0]) ? namesIn(value[1] as Expression, unit) : [];
}

/** `trpc.post.list.useQuery()`, or on the server `caller.post.list()`. */
function trpcCall(resolver: Resolver, target: Expression, from: Entity): Partial<Request> | undefined {
  const names = namesIn(target, from.unit);
  const client = names.findIndex((name) => TRPC_CLIENT.test(name));
  if (client < 0) return undefined;
  const isHook = TRPC_CALL.test(names.at(-1)!);
  const path = names.slice(client + 1, isHook ? -1 : undefined);
  const isSure = path.length > 1 || /trpc|caller/i.test(names[client]!);
  if (path.length === 0 || !(isHook || isSure)) return undefined;
  if (resolver.evaluate(target, from, 'callee')?.is === 'named') return undefined;
  return { operation: path.join('.'), evidence: isSure ? 'sure' : 'likely' };
}

/** A call on a value that is made by, or declared as, a generated client. */
function grpcCall(resolver: Resolver, receiver: Expression, name: string, from: Entity): Partial<Request> | undefined {
  const written = [
    ...originsOf(resolver, receiver, from).flatMap(({ type, value, unit }) => [
      namesIn(type, unit),
      namesIn(value, unit),
    ]),
    isCompound(receiver) && receiver[0] !== 'member' ? namesIn(receiver, from.unit) : [],
  ];
  const match = written.map((names) => GRPC_CLIENT.exec(names.join('.'))).find(Boolean);
  const method = from.unit.family === 'csharp' ? name.replace(/Async$/, '') : name;
  return match ? { operation: operationKey(`grpc ${match[1] ?? match[2]}`, method), evidence: 'sure' } : undefined;
}

function isOfGrpc(imported: Expression | undefined): boolean {
  if (typeof imported === 'string') return GRPC_IMPORT.test(imported);
  return isCompound(imported) && imported.some((part, at) => at > 0 && isOfGrpc(part));
}

/** Returns a function that reads a call in this file as one of a tRPC procedure or a gRPC method. */
export function procedureFinder(resolver: Resolver, unit: Unit): ((use: Reference) => Request[]) | undefined {
  const usesGrpc = unit.entities.some(({ kind, value }) => kind === 'import' && isOfGrpc(value));
  if (!usesGrpc && unit.family !== 'javascript') return undefined;
  return ({ target, scope, line }) => {
    if (!isCompound(target) || target[0] !== 'member') return [];
    const from = unit.entities[scope]!;
    const found =
      (usesGrpc ? grpcCall(resolver, target[1], target[2], from) : undefined) ??
      (unit.family === 'javascript' ? trpcCall(resolver, target, from) : undefined);
    if (!found) return [];
    const { node, flags } = enclosingNode(from);
    return [{ ...found, source: node, line, url: '', isTest: (flags & Flag.test) > 0 || undefined }];
  };
}
