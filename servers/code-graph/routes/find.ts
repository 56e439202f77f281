import { lastName, type Reference } from '../facts/facts.ts';
import { keepsArguments } from '../facts/route-calls.ts';
import { append, type Entity, type Unit } from '../resolve/unit.ts';
import type { Resolver } from '../resolve/values.ts';
import { isOnRouter } from './arguments.ts';
import { findSymfonyRoutes } from './php/attributes.ts';
import { findFrameworkRoutes } from './frameworks/index.ts';
import { findJavaScriptRoutes } from './javascript/find.ts';
import { attemptRoutes, noteStoredLimits } from './limits.ts';
import { findPythonRoutes } from './python/find.ts';
import { leaveOutSettings } from './setting-marks.ts';
import type { RouteCall, Routing } from './types.ts';
import { noteUnread } from './unread.ts';

const FINDERS: Record<string, ((call: RouteCall) => void) | undefined> = {
  javascript: findJavaScriptRoutes,
  python: findPythonRoutes,
  php: findSymfonyRoutes,
};

export function findRouting(resolver: Resolver, unit: Unit, uses: Reference[]): Routing | undefined {
  const find = FINDERS[unit.family];
  const routing: Routing = {
    routes: [],
    mounts: [],
    guards: [],
    prefixes: [],
    implementations: [],
    called: [],
    gaps: [],
  };
  const decorators = new Map<Entity, Reference[]>();
  for (const use of uses) if (use.kind === 'decorator') append(decorators, unit.entities[use.scope]!, use);
  const decoratorsOf = (entity: Entity): Reference[] => decorators.get(entity) ?? [];

  for (const use of find ? uses : []) {
    if (!use.arguments && use.kind !== 'decorator') continue;
    const name = lastName(use.target) ?? '';
    const reference = { ...use, arguments: use.arguments ?? [] };
    const call = { resolver, reference, name, from: unit.entities[use.scope]!, decoratorsOf, routing };
    // In JavaScript, any function may be passed a router or a path.
    if (keepsArguments(name) || (unit.family === 'javascript' && use.arguments))
      attemptRoutes(call, use.line, () => find!(call), isOnRouter(reference));
  }
  if (find || unit.family === 'go') noteUnread(unit, routing);
  const file = { resolver, unit, uses, decoratorsOf, routing };
  findFrameworkRoutes(file);
  noteStoredLimits(file);
  leaveOutSettings(routing);
  return Object.values(routing).some((entries: unknown[]) => entries.length > 0) ? routing : undefined;
}
