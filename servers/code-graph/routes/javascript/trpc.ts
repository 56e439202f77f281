import { type Expression, isCompound, isFunction, lastName } from '../../facts/facts.ts';
import { makesRouter } from '../../facts/route-calls.ts';
import { enclosingNode, type Entity, membersOf } from '../../resolve/unit.ts';
import { entitiesIn } from '../../resolve/values.ts';
import { guardsOf } from '../guards.ts';
import { attemptRoutes, cutIf } from '../limits.ts';
import { routerKey } from '../routers.ts';
import { joinRoute, type RouteFile } from '../types.ts';

const MAX_ALIASES = 4;

/** `QUERY`, `MUTATION` or `SUBSCRIPTION`, if the value is a procedure. */
function kindOf(value: Expression): string | undefined {
  const isChain = isCompound(value) && value[0] === 'call' && isCompound(value[1]);
  return isChain ? /^(?:query|mutation|subscription)$/.exec(lastName(value[1]) ?? '')?.[0].toUpperCase() : undefined;
}

/** What a procedure is built on, such as `protectedProcedure`, and what it passes to `use`. */
function middlewareIn(chain: Expression): Expression[] {
  if (!isCompound(chain) || chain[0] !== 'call' || !isCompound(chain[1]) || chain[1][0] !== 'member') return [chain];
  return [...middlewareIn(chain[1][1]), ...(chain[1][2] === 'use' ? chain.slice(2) : [])];
}

/** The declaration that a router's entry names, after any `const alias = other`. */
function declarationOf(file: RouteFile, value: Expression, from: Entity, depth = 0): Entity | undefined {
  const { resolver } = file;
  const written = isCompound(value) && value[0] === 'call' ? value[1] : value;
  const found = resolver.evaluate(written, from, 'value');
  const [entity] = entitiesIn(found);
  if (entity) resolver.project.dependOn(entity);
  const isAlias = entity && !isFunction(entity) && lastName(entity.value) !== undefined;
  return isAlias && !cutIf(resolver, depth >= MAX_ALIASES)
    ? declarationOf(file, entity.value, entity, depth + 1)
    : entity;
}

function addEntries(file: RouteFile, router: string, path: string, value: Expression, from: Entity): void {
  const { unit, routing } = file;
  const object = typeof value === 'number' ? unit.entities[value]! : undefined;
  if (object?.kind === 'object') {
    addEntries(file, router, path, object.value, object);
    for (const member of membersOf(object))
      addEntries(file, router, joinRoute(path, member.name), member.value, member);
  } else if (isCompound(value) && (value[0] === 'either' || (value[0] === 'call' && makesRouter(lastName(value[1]))))) {
    for (const part of value.slice(value[0] === 'call' ? 2 : 1)) addEntries(file, router, path, part, from);
  } else {
    const entry = from.kind === 'method' ? from : declarationOf(file, value, from);
    const method = entry && kindOf(entry.value);
    if (method && path)
      routing.routes.push({
        framework: 'trpc',
        router,
        method,
        path,
        line: from.line,
        handlers: [enclosingNode(entry).node],
        guards: guardsOf({ resolver: file.resolver, from: entry }, middlewareIn(entry.value)),
      });
    else if (entry && entry !== from)
      routing.mounts.push({ parent: router, child: `trpc ${routerKey(entry)}`, prefix: path });
  }
}

function isRouter({ value, unit }: Entity): boolean {
  if (isCompound(value)) return value[0] === 'call' && makesRouter(lastName(value[1]));
  const object = typeof value === 'number' ? unit.entities[value]! : undefined;
  if (object?.kind !== 'object') return false;
  // A plain object is a router too.
  return membersOf(object).some(
    ({ kind, value: chain }) => kind === 'method' && kindOf(chain) && /procedure/i.test(JSON.stringify(chain)),
  );
}

export function findTrpcRoutes(file: RouteFile): void {
  for (const entity of file.unit.entities) {
    if ((entity.kind === 'variable' || entity.kind === 'function') && isRouter(entity))
      attemptRoutes(file, entity.line, () => addEntries(file, `trpc ${routerKey(entity)}`, '', entity.value, entity));
  }
}
