// A limit that leaves routes out, or their prefixes, becomes a gap that the answer of `routes` names. One that only makes
// a part of a path computed needs none, since the path shows it.
import { type Expression, isCompound, isLeftOut } from '../facts/facts.ts';
import type { Resolver } from '../resolve/values.ts';
import { LIMIT_REACHED } from './statements/statement.ts';
import type { Mount, RouteFile, Routing } from './types.ts';

export function noteLimit({ gaps }: Routing, line: number): void {
  if (!gaps.some((gap) => gap.kind === 'limit' && gap.line === line)) gaps.push({ kind: 'limit', line });
}

/** The limits that were reached while the file's statements were read. Those are the last of its declarations. */
export function noteStoredLimits({ unit: { entities }, routing }: RouteFile): void {
  for (let at = entities.length - 1; entities[at]!.kind === 'route'; at--) {
    const { value, line } = entities[at]!;
    if (isCompound(value) && value[0] === 'keyword' && value[2] === LIMIT_REACHED) noteLimit(routing, line);
  }
}

/**
 * Whether a limit applies, which the `attemptRoutes` around the call then notes. Memoized work must not call it, since
 * that runs for only one of the files that use its result.
 */
export function cutIf({ project }: Resolver, isBeyond: boolean): boolean {
  project.tracker.isCut ||= isBeyond;
  return isBeyond;
}

/** The items of a list, without the mark for those that the facts have left out. */
export function keptItems(resolver: Resolver, items: Expression[]): Expression[] {
  return cutIf(resolver, isLeftOut(items.at(-1))) ? items.slice(0, -1) : items;
}

/** Any call of a function may get a mount for what it passes or returns, in case that is a router. */
function isStated({ byDefault, replaces, line }: Mount): boolean {
  return !byDefault && (line !== undefined || !replaces);
}

/**
 * Runs `work` with a step budget of its own, and notes a gap if it runs out or a limit cuts it. Unless it `isSure` to be
 * about routes, that counts only if it has found some.
 */
export function attemptRoutes<T>(
  { resolver, routing }: Pick<RouteFile, 'resolver' | 'routing'>,
  line: number,
  work: () => T,
  isSure = true,
): T | undefined {
  const { tracker } = resolver.project;
  const outer = tracker.isCut;
  const routes = routing.routes.length;
  const mounts = routing.mounts.length;
  tracker.isCut = false;
  const done = tracker.attempt(() => ({ result: work() }));
  if (!done || tracker.isCut) {
    const hasFound = routing.routes.length > routes || routing.mounts.slice(mounts).some(isStated);
    if (isSure || hasFound) noteLimit(routing, line);
  }
  tracker.isCut = outer;
  return done?.result;
}
