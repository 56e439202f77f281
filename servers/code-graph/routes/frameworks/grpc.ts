import { type Expression, isCompound, isFunction, lastName, textOf } from '../../facts/facts.ts';
import { joinNamespace } from '../../facts/globals.ts';
import { ownerOf } from '../../resolve/members.ts';
import { enclosingNode, type Entity, membersOf } from '../../resolve/unit.ts';
import { entitiesIn } from '../../resolve/values.ts';
import { handlersOf, receiverOf } from '../arguments.ts';
import { operationKey } from '../operations.ts';
import type { RouteFile } from '../types.ts';
import { lineageOf } from './lineage.ts';

/** The base types that each language's code generator writes for a service. The group is the service's name. */
const GENERATED_BASE: Record<string, RegExp | undefined> = {
  go: /\.(?:Unimplemented|Unsafe)(\w+)(?:Server|Handler)$/,
  python: /\.(\w+)Servicer$|_pb2_grpc\.(\w+)(?<!Servicer)$/,
  java: /\.(\w+)ImplBase$/,
  kotlin: /\.(\w+?)(?:Coroutine)?ImplBase$/,
  csharp: /\.(\w+)\.\1Base$/,
  c: /\.(\w+)\.(?:Callback)?Service$/,
  ruby: /\.(\w+)\.Service$/,
  rust: /_server\.(\w+)$/,
};

function dotted(expression: Expression): string {
  if (isCompound(expression) && expression[0] === 'member') return `${dotted(expression[1])}.${expression[2]}`;
  return typeof expression === 'string' ? `.${expression}` : '';
}

function servicesOf({ unit, bases = [] }: Entity, base: RegExp): string[] {
  return bases.flatMap(({ target }) => {
    // Only its import tells a Rust trait of tonic's from any other.
    const isImported = unit.family === 'rust' && typeof target === 'string';
    const match = base.exec(dotted(isImported ? (unit.file.members?.get(target)?.[0]?.value ?? null) : target));
    return match?.[1] ?? match?.[2] ?? [];
  });
}

function implement({ routing }: RouteFile, service: string, name: string, handlers: number[]): void {
  routing.implementations.push({ operation: operationKey(`grpc ${service}`, name), handlers });
}

/** The type that a method belongs to. In Go it may be declared in another file. */
function holderOf({ resolver, unit }: RouteFile, method: Entity): Entity | undefined {
  if (unit.family !== 'go') return method.parent;
  const owner = method.owner === null ? undefined : ownerOf(resolver, method);
  if (owner?.is === 'instance') resolver.project.dependOn(owner.of);
  return owner?.is === 'instance' ? owner.of : undefined;
}

/** Go's `pb.RegisterCartServer(server, cart)` and Node's `server.addService(proto.Cart.service, { … })`. */
function findRegistered(file: RouteFile): void {
  const { resolver, unit } = file;
  for (const use of file.uses) {
    if (!use.arguments || use.arguments.length < 2) continue;
    const name = lastName(use.target) ?? '';
    if (name !== 'addService' && !name.startsWith('Register')) continue;
    const [first = null, served = null] = use.arguments;
    const written =
      lastName(first) === 'service'
        ? lastName(receiverOf({ ...use, target: first }))
        : lastName(first)?.replace(/Service$/, '');
    const service = name === 'addService' ? written : /^Register(\w+)Server$/.exec(name)?.[1];
    if (!service) continue;
    const value = resolver.dereference(resolver.evaluate(served, unit.entities[use.scope]!, 'value'));
    const type = value?.is === 'instance' ? value.of : entitiesIn(value)[0];
    // Nothing would tell this file that another one has gained a method.
    if (type?.unit !== unit) continue;
    const members =
      unit.family === 'go'
        ? unit.entities.filter((one) => one.kind === 'method' && holderOf(file, one) === type)
        : membersOf(type);
    for (const member of members) {
      const handlers = isFunction(member)
        ? [enclosingNode(member).node]
        : handlersOf({ resolver, from: member }, member.value);
      implement(file, service, member.name, handlers);
    }
  }
}

function findInMethod(file: RouteFile, method: Entity, base: RegExp | undefined): void {
  const holder = base && holderOf(file, method);
  const services =
    holder?.bases &&
    file.resolver.project.tracker.memoize(holder, '<services>', () =>
      lineageOf(file.resolver, holder).flatMap((type) => servicesOf(type, base!)),
    );
  for (const service of services ?? []) implement(file, service, method.name, [method.node]);
  for (const { target, arguments: [of, name] = [] } of file.decoratorsOf(method)) {
    if (/^Grpc\w*(?:Method|Call)$/.test(lastName(target) ?? ''))
      implement(file, textOf(of) ?? method.parent!.name, textOf(name) ?? method.name, [method.node]);
  }
}

export function findGrpcRoutes(file: RouteFile): void {
  const { unit, routing } = file;
  if (unit.family === 'go' || unit.family === 'javascript') findRegistered(file);
  for (const method of unit.entities) {
    const { kind, name, line, node, parent } = method;
    if (kind !== 'method' || !node) continue;
    if (unit.family === 'proto') {
      const path = `${joinNamespace(unit.namespace, parent!.name)}/${name}`;
      const operation = operationKey(`grpc ${parent!.name}`, name);
      routing.routes.push({ framework: 'grpc', router: '', method: 'RPC', path, line, handlers: [], operation });
    } else file.resolver.project.tracker.attempt(() => findInMethod(file, method, GENERATED_BASE[unit.family]));
  }
}
