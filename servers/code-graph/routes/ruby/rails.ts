import { nearestFirst } from '../../discovery/paths.ts';
import { ancestryOf } from '../../resolve/ruby/ancestors.ts';
import { constantPath } from '../../facts/constants.ts';
import type { Entity, Unit } from '../../resolve/unit.ts';
import { instance, type Resolver } from '../../resolve/values.ts';
import { nodesOf, positional, textsIn } from '../arguments.ts';
import { noteLimit } from '../limits.ts';
import type { RouteFile } from '../types.ts';
import { markedText } from '../marked-text.ts';
import { deviseRoutes, isDevise } from './devise.ts';
import { allows, Mapper, optionsOf, type RailsRoute } from './mapper.ts';
import { statementsOf, type StoredStatement, subjectOf } from '../frameworks/stored-statements.ts';

function statementsAt(resolver: Resolver, path: string): StoredStatement[] {
  const file = resolver.project.file(path);
  return file ? statementsOf(resolver, resolver.project.unit(file)) : [];
}

/** The routes of a file and of those that it draws, for which it is run only once. */
function routesFrom(resolver: Resolver, root: string, unit: Unit): Pick<Mapper, 'routes' | 'limits'> | undefined {
  return resolver.project.tracker.memoize(unit, '<routes>', () => {
    const isApiOnly = statementsAt(resolver, `${root}config/application.rb`).some(({ name }) => name === 'api_only');
    const mapper = new Mapper({
      isApiOnly,
      drawn: (name) => statementsAt(resolver, `${root}config/routes/${name}.rb`),
      pathOf: (value, from) => markedText({ resolver }, value, from),
      expanded: (statement) => (isDevise(statement.entity) ? deviseRoutes(resolver, statement) : undefined),
    });
    mapper.run(statementsOf(resolver, unit));
    return { routes: mapper.routes, limits: mapper.limits };
  });
}

function controllerOf({ resolver, unit }: RouteFile, name: string, engine = ''): Entity | undefined {
  const { project } = resolver;
  const modules = engine.split('/').filter(Boolean);
  const paths = [...modules, ''].map((_, at) => [...modules.slice(0, modules.length - at), name].join('/'));
  const files = paths.map((path) => project.filesEndingIn(`controllers/${path}_controller.rb`));
  // An application may load controllers from a further folder.
  const elsewhere = project.filesEndingIn(`${name}_controller.rb`);
  const isAlone = elsewhere.length === 1 && /controllers\//.test(elsewhere[0]!.path);
  const [file] = nearestFirst(files.find((found) => found.length > 0) ?? (isAlone ? elsewhere : []), unit.path);
  // Acronyms make the case of the class's name unknown.
  const expected = `${name.replace(/.*\/|_/g, '')}controller`.toLowerCase();
  const types = file ? statementsOf(resolver, project.unit(file)).map(subjectOf) : [];
  const type = types.find((one) => one?.name.toLowerCase() === expected);
  if (!type) return undefined;
  project.dependOn(type);
  const isNested = constantPath(type.unit.entities, type).length > name.split('/').length;
  return isNested && files.every((found) => found.length === 0) ? undefined : type;
}

/** The names of the `before_action` callbacks that apply to an action. */
function callbacksOf(resolver: Resolver, type: Entity, action: string): Set<string> {
  const names = new Set<string>();
  for (const { part: one } of ancestryOf(resolver, type, false).ancestors.toReversed()) {
    const callbacks = statementsOf(resolver, one.unit).find((statement) => subjectOf(statement) === one)?.children;
    for (const { name, values } of callbacks ?? []) {
      const options = optionsOf(values);
      const isSkipped = name.startsWith('skip_');
      if (isSkipped && ('if' in options || 'unless' in options)) continue;
      for (const callback of positional(values).flatMap(textsIn)) {
        if (!allows(options, action)) continue;
        if (isSkipped) names.delete(callback);
        else names.add(callback);
      }
    }
  }
  return names;
}

function servedBy(
  file: RouteFile,
  { controller, action, engine }: RailsRoute,
): { handlers: number[]; guards: number[] } | undefined {
  const { resolver } = file;
  const type = controller && action ? controllerOf(file, controller, engine) : undefined;
  if (!type) return undefined;
  const method = (name: string): number[] =>
    nodesOf(resolver, resolver.member(instance(type), name, 'callee', type), type);
  const handlers = method(action!);
  // An action needs no method if it has a template.
  const views = handlers.length > 0 ? [] : resolver.project.filesEndingIn(`${controller}/${action}.html.erb`);
  for (const view of views.slice(0, 1)) if (view.language) handlers.push(resolver.project.unit(view).file.node);
  return { handlers, guards: [...callbacksOf(resolver, type, action!)].flatMap(method) };
}

export function findRailsRoutes(file: RouteFile): void {
  const { resolver, unit, routing } = file;
  const { project } = resolver;
  const own = statementsOf(resolver, unit);
  if (!/(?:^|\/)config\/routes/.test(unit.path) && !own.some(({ name }) => name === 'routes')) return;
  const root = /^(.*\/)?config\/routes/.exec(unit.path)?.[1] ?? '';
  const main = unit.path.startsWith(`${root}config/routes/`) && project.file(`${root}config/routes.rb`);
  const isOwn = ({ statement }: RailsRoute): boolean => statement.unit === unit;
  const ofMain = main ? routesFrom(resolver, root, project.unit(main)) : undefined;
  const found = ofMain?.routes.some(isOwn) ? ofMain : routesFrom(resolver, root, unit);
  const limit = ofMain?.limits.get(unit) ?? found?.limits.get(unit);
  if (limit) noteLimit(routing, limit);
  for (const route of found?.routes.filter(isOwn) ?? []) {
    const {
      router,
      method,
      path,
      mounted,
      statement: { line },
    } = route;
    const served = project.tracker.attempt(() => servedBy(file, route));
    const framework = isDevise(route.statement) ? 'devise' : 'rails';
    routing.routes.push({ framework, router, method, path, line, handlers: [], ...served });
    if (mounted) routing.mounts.push({ parent: router, child: mounted, prefix: path, line });
  }
}
