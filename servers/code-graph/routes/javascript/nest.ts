import { foldersAbove, inFolder } from '../../discovery/paths.ts';
import { type Expression, isCompound, lastName, type Reference } from '../../facts/facts.ts';
import { servesControllers } from '../../facts/route-calls.ts';
import type { Entity } from '../../resolve/unit.ts';
import { entitiesIn } from '../../resolve/values.ts';
import { constantText, itemsOf, option, receiverOf, verbOf } from '../arguments.ts';
import { addGuards, guardsOf } from '../guards.ts';
import { pathAt, prefixAt } from '../paths.ts';
import { routerKey } from '../routers.ts';
import { oneOrMany, optionOf, settle } from '../terms.ts';
import { ANY_METHOD, COMPUTED, joinRoute, type Mount, type RouteCall } from '../types.ts';
import { lineageOf } from '../frameworks/lineage.ts';
import { cutIf, keptItems, noteLimit } from '../limits.ts';

const NEST = 'nestjs';
/** The keys for the controllers outside any application, and for the prefixes that are set outside any. */
const ANY_APPLICATION = `${NEST}:any`;
const SHARED = `${NEST}:shared`;
const MAX_DEPTH = 6;
/** routing-controllers, tsoa and Inversify mark their controllers in the same way. */
const CONTROLLER = /^(?:(?:Json|Rest|Api)?Controller|controller|Route)$/;
const GUARDS = /^Use(?:Guard|Interceptor|Pipe)s$/;
const GLOBAL_GUARDS = /^useGlobal(?:Guard|Interceptor|Pipe)s$/;

/** A repository may have several applications, each a folder with a `main` file and with its own prefix. */
function applicationKey({ resolver, from }: RouteCall): string | undefined {
  const root = foldersAbove(from.unit.path).find((folder) => resolver.project.file(inFolder(folder, 'main.ts')));
  return root === undefined ? undefined : `${NEST} ${root}`;
}

function mountApplication(call: RouteCall, mount: Omit<Mount, 'parent' | 'child'>): void {
  for (const child of [applicationKey(call) ?? SHARED, ANY_APPLICATION])
    call.routing.mounts.push({ ...mount, parent: '', child });
}

function versionsIn(call: RouteCall, value: Expression): string[] {
  return itemsOf(value).map((item) =>
    lastName(item) === 'VERSION_NEUTRAL' ? '' : (constantText(call, item, call.from) ?? COMPUTED),
  );
}

function pathsIn(call: RouteCall, values: Expression[] = [], read = pathAt): string[] {
  const { resolver, from } = call;
  const terms = values.slice(0, 1).map((value) => ({ value, from }));
  const isOptions = terms.some((term) => settle(resolver, term).entity?.kind === 'object');
  const paths = oneOrMany(resolver, isOptions ? optionOf(resolver, terms, 'path') : terms[0]);
  return paths.length > 0 ? paths.map((path) => read(call, path)) : [''];
}

function guardsAmong(call: RouteCall, decorators: Reference[]): number[] {
  return decorators
    .filter(({ target }) => GUARDS.test(lastName(target) ?? ''))
    .flatMap((one) => guardsOf(call, one.arguments ?? []));
}

function findRoute(call: RouteCall): void {
  const { reference, name, from, routing } = call;
  const method = name === 'All' ? ANY_METHOD : name === 'Sse' ? 'GET' : verbOf(name.replace(/^http/, ''));
  if (!method || !from.parent || !from.node) return;
  const decorators = [from.parent, from].flatMap((entity) => call.decoratorsOf(entity));
  const decorator = (wanted: string): Reference | undefined =>
    decorators.find(({ target }) => lastName(target) === wanted);
  const controller = decorators.find(({ target }) => CONTROLLER.test(lastName(target) ?? ''));
  const versions = versionsIn(
    call,
    decorator('Version')?.arguments?.[0] ?? option(controller?.arguments, from, 'version'),
  );
  const route = {
    framework: NEST,
    router: applicationKey(call) ?? ANY_APPLICATION,
    otherwise: SHARED,
    holder: controller ? routerKey(from.parent) : baseKey(from.parent),
    ifMounted: !controller,
    method,
    line: reference.line,
    handlers: [from.node],
    guards: guardsAmong(call, decorators),
    versions,
  };
  for (const prefix of pathsIn(call, controller?.arguments, prefixAt))
    for (const path of pathsIn(call, reference.arguments))
      routing.routes.push({ ...route, path: joinRoute(prefix, path) });
}

function baseKey(type: Entity): string {
  return `${routerKey(type)}base`;
}

/** A controller serves the routes that it inherits below its own prefix, and in its own versions. */
function mountBases(call: RouteCall): void {
  const { resolver, reference, from, routing } = call;
  for (const base of lineageOf(resolver, from).slice(1)) {
    resolver.project.dependOn(base);
    const guards = guardsAmong(call, call.decoratorsOf(from));
    const versions = versionsIn(call, option(reference.arguments, from, 'version'));
    for (const prefix of pathsIn(call, reference.arguments, prefixAt))
      routing.mounts.push({ parent: routerKey(from), child: baseKey(base), prefix, guards, versions });
  }
}

/** The classes and objects of a list, which may be held by a constant. */
function entriesOf(call: RouteCall, list: Expression, from: Entity, depth = 0): Entity[] {
  return keptItems(call.resolver, itemsOf(list)).flatMap((written) => {
    const item = isCompound(written) && written[0] === 'element' ? written[1] : written;
    const found = call.resolver.evaluate(item, from, 'value');
    const [entity] = entitiesIn(found);
    if (!entity || cutIf(call.resolver, depth > MAX_DEPTH)) return [];
    call.resolver.project.dependOn(entity);
    return entity.kind === 'variable' ? entriesOf(call, entity.value, entity, depth + 1) : [entity];
  });
}

function mountControllers(call: RouteCall): void {
  const { reference, from, routing } = call;
  for (const controller of entriesOf(call, option(reference.arguments, from, 'controllers'), from))
    routing.mounts.push({ parent: routerKey(from), child: routerKey(controller), prefix: '' });
}

/** It may be imported under another name, and is all in `@nestjs/core` that has a `register`. */
function isRouterModule({ resolver, reference, from }: RouteCall): boolean {
  const found = resolver.evaluate(receiverOf(reference), from, 'qualifier');
  return found?.is === 'external' && found.package === '@nestjs/core';
}

/** The tree that `RouterModule.register` takes. */
function mountModules(call: RouteCall, tree: Expression, from: Entity, prefix = '', depth = 0): void {
  if (tree === null) return;
  if (depth > MAX_DEPTH) return noteLimit(call.routing, call.reference.line);
  for (const entry of entriesOf(call, tree, from)) {
    const part = (name: string): Expression => call.resolver.project.membersNamed(entry, name)?.[0]?.value ?? null;
    if (entry.kind === 'class') call.routing.mounts.push({ parent: '', child: routerKey(entry), prefix });
    else {
      const below = joinRoute(
        prefix,
        part('path') === null ? '' : prefixAt(call, { value: part('path'), from: entry }),
      );
      for (const name of ['module', 'children']) mountModules(call, part(name), entry, below, depth + 1);
    }
  }
}

function findGlobalPrefix(call: RouteCall, [prefix, ...options]: Expression[]): void {
  const { from } = call;
  const except = itemsOf(option(options, from, 'exclude')).flatMap(
    (item) => constantText(call, option([item], from, 'path') ?? item, from) ?? [],
  );
  mountApplication(call, { prefix: prefixAt(call, { value: prefix ?? null, from }), except });
}

function findServerPrefix(call: RouteCall, values: Expression[]): void {
  const options = values.map((value) => ({ value, from: call.from }));
  const prefix = optionOf(call.resolver, options, 'routePrefix', 'rootPath');
  if (prefix) mountApplication(call, { prefix: prefixAt(call, prefix) });
}

/** Only versioning by URI, which is the default, changes paths. */
function findVersioning(call: RouteCall, options: Expression[]): void {
  const { from } = call;
  if ((lastName(option(options, from, 'type')) ?? 'URI') !== 'URI') return;
  const versioning = {
    prefix: constantText(call, option(options, from, 'prefix'), from) ?? 'v',
    defaults: versionsIn(call, option(options, from, 'defaultVersion')),
  };
  mountApplication(call, { prefix: '', byDefault: true, versioning });
}

/** Returns whether the call is a decorator or one of NestJS's settings, and so no other framework's. */
export function findNestRoutes(call: RouteCall): boolean {
  const { reference, name } = call;
  const values = reference.arguments!;
  const isDecorator = reference.kind === 'decorator';
  if (isDecorator && call.from.kind === 'class' && CONTROLLER.test(name)) mountBases(call);
  else if (isDecorator && name === 'Module') mountControllers(call);
  else if (isDecorator) findRoute(call);
  else if (name === 'register' && isRouterModule(call)) mountModules(call, values[0] ?? null, call.from);
  else if (GLOBAL_GUARDS.test(name)) addGuards(call, values, { router: NEST });
  else if (name === 'setGlobalPrefix') findGlobalPrefix(call, values);
  else if (servesControllers(name)) findServerPrefix(call, values);
  else if (name === 'enableVersioning') findVersioning(call, values);
  else return false;
  return true;
}
