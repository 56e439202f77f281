// The routes of ASP.NET's controllers.
import { Flag, lastName } from '../../facts/facts.ts';
import { globalKey } from '../../facts/globals.ts';
import { namespaceOf } from '../../resolve/names.ts';
import type { Entity } from '../../resolve/unit.ts';
import { textsIn, verbOf } from '../arguments.ts';
import { lineageOf } from '../frameworks/lineage.ts';
import { statementsOf, type StoredStatement, subjectOf } from '../frameworks/stored-statements.ts';
import { guardsOf } from '../guards.ts';
import { attemptRoutes } from '../limits.ts';
import { ANY_METHOD, joinRoute, type RouteFile } from '../types.ts';
import { type Attribute, ROUTING_ATTRIBUTE, routingAttributes } from './attributes.ts';
import { conventionalRoutes, type Tokens } from './conventions.ts';
import { settingOf } from './settings.ts';

const FILTER_METHOD = /^On(?:Action|Result|PageHandler)Execut|^Dispose$/;

interface Controller {
  type: Entity;
  /** The templates of its `Route`, and Web API 2's `RoutePrefix`, which applies only to actions with a template. */
  templates: string[];
  prefixes: string[];
  area: string | undefined;
  isDerived: boolean;
  isWebApi: boolean;
}

interface Template {
  methods: string[];
  /** Undefined where the attribute has none. */
  path: string | undefined;
  line: number;
}

function partsOf({ resolver }: RouteFile, type: Entity): readonly Entity[] {
  const key = globalKey.name(type.unit.family, namespaceOf(type.parent!), type.name);
  return type.flags & Flag.partial ? resolver.project.globals(key) : [type];
}

/** The attributes and actions of a class, from all of its parts. */
function contentsOf(file: RouteFile, type: Entity): StoredStatement[] {
  return partsOf(file, type).flatMap(
    (part) =>
      statementsOf(file.resolver, part.unit).find(
        (one) => /^(?:controller|abstract)$/.test(one.name) && subjectOf(one) === part,
      )?.children ?? [],
  );
}

/** What an action's attributes say. A verb without a template applies to the templates that have no verb. */
function templatesOf(attributes: Attribute[], usual: string, line: number): Template[] {
  const all = attributes.flatMap(({ name, values, line }): Template[] => {
    if (name === 'AcceptVerbs') return [{ methods: values.flatMap((one) => verbOf(one) ?? []), path: undefined, line }];
    if (name === 'Route') return [{ methods: [], path: values[0] ?? '', line }];
    return name.startsWith('Http') ? [{ methods: [name.slice(4).toUpperCase()], path: values[0], line }] : [];
  });
  if (all.length === 0) return [{ methods: [usual], path: undefined, line }];
  if (all.every((one) => one.methods.length > 0)) return all;
  const bare = all.filter(({ path }) => path === undefined);
  const verbs = bare.flatMap((one) => one.methods);
  const methods = verbs.length > 0 ? verbs : [usual];
  return all.filter((one) => !bare.includes(one)).map((one) => (one.methods.length > 0 ? one : { ...one, methods }));
}

function valuesOf(attributes: Attribute[], name: string): string[] {
  return attributes.flatMap((one) => (one.name === name ? [one.values[0] ?? ''] : []));
}

/** An attribute of the repository's own may be a filter, or name one, as `ServiceFilter` does. */
function filtersOf({ resolver }: RouteFile, attributes: StoredStatement[], from: Entity): number[] {
  return attributes.flatMap(({ name, values }) => {
    if (name === 'action' || ROUTING_ATTRIBUTE.test(name)) return [];
    const types = /^(?:Service|Type)Filter$/.test(name) ? values.slice(1, 2) : [`${name}Attribute`, name];
    const nodes = guardsOf({ resolver, from }, types);
    // A class alone, with no method that the framework runs, is only metadata.
    return nodes.length > 1 ? nodes : [];
  });
}

function withTokens(file: RouteFile, template: string, tokens: Tokens): string {
  return template.replace(/\[(area|controller|action)\]/gi, (token, name: string) => {
    const value = tokens[name.toLowerCase() as keyof Tokens] ?? token;
    return settingOf(file, '@slugs') === undefined ? value : value.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
  });
}

function routesOf(file: RouteFile, controller: Controller, method: Entity, attributes: Attribute[]): Template[] {
  const { type, templates, prefixes, area, isDerived, isWebApi } = controller;
  const tokens = {
    area,
    controller: type.name.replace(/Controller$/, ''),
    action: valuesOf(attributes, 'ActionName')[0] ?? method.name.replace(/(?<=.)Async$/, ''),
  };
  const implied = /^(?:Get|Post|Put|Patch|Delete|Head|Options)/.exec(method.name)?.[0].toUpperCase() ?? 'POST';
  return templatesOf(attributes, isWebApi ? implied : ANY_METHOD, method.line).flatMap(({ methods, path, line }) => {
    if (path === undefined && templates.length === 0) {
      return (isDerived ? conventionalRoutes(file, tokens, method, isWebApi) : []).map((one) => {
        const allowed = one.methods.filter((verb) => methods.includes(verb) || methods.includes(ANY_METHOD));
        return { path: one.path, methods: one.methods.length > 0 ? allowed : methods, line };
      });
    }
    const above = templates.length > 0 ? templates : prefixes;
    const isAbsolute = /^~?\//.test(path ?? '');
    const shared = isAbsolute ? '' : (settingOf(file, '@prefix') ?? '');
    return (isAbsolute || above.length === 0 ? [''] : above).map((prefix) => {
      const whole = joinRoute(shared, joinRoute(prefix, path ?? '').replace(/^~|(?<=.)\/$/g, ''));
      return { path: withTokens(file, whole, tokens), methods, line };
    });
  });
}

/** The statements of a method and of those that it overrides, whose attributes it inherits. */
function overridden(action: StoredStatement, inherited: StoredStatement[]): StoredStatement[] {
  if (textsIn(action.values[1]).length === 0) return [action];
  const { name, parameters } = subjectOf(action)!;
  const bases = inherited.slice(inherited.indexOf(action) + 1).filter((one) => {
    const other = subjectOf(one);
    return other?.name === name && other.parameters?.length === parameters?.length;
  });
  return [action, ...bases];
}

function addActions(file: RouteFile, type: Entity, own: StoredStatement[]): void {
  const { resolver, unit, routing } = file;
  const { project } = resolver;
  // Only one part of a partial class need name its base.
  const types = [...new Set([type, ...partsOf(file, type).flatMap((part) => lineageOf(resolver, part).slice(1))])];
  const lineage = types.map((one) => {
    const contents = contentsOf(file, one);
    return { type: one, contents, attributes: routingAttributes(file, contents, one) };
  });
  if (lineage[0]!.contents.some(({ name }) => name === 'NonController')) return;
  const nearest = (name: string): string[] =>
    lineage.map((one) => valuesOf(one.attributes, name)).find((texts) => texts.length > 0) ?? [];
  const bases = types
    .flatMap((one) => partsOf(file, one))
    .flatMap((part) => part.bases?.map(({ target }) => lastName(target) ?? '') ?? []);
  const controller = {
    type,
    templates: nearest('Route'),
    prefixes: nearest('RoutePrefix'),
    area: nearest('Area')[0],
    isDerived: bases.some((name) => /Controller(?:Base)?$/.test(name)),
    isWebApi: bases.includes('ApiController') && !types.some(({ name }) => name === 'ApiController'),
  };
  const isController =
    type.name.endsWith('Controller') ||
    controller.isDerived ||
    lineage.some(({ contents }) => contents.some(({ name }) => name === 'ApiController'));
  const shared = lineage.flatMap((one) => filtersOf(file, one.contents, one.type));
  const isAction = ({ name }: StoredStatement): boolean => name === 'action';
  const inherited = lineage.slice(1).flatMap(({ contents }) => contents.filter(isAction));
  const replaced = new Set(
    [...lineage[0]!.contents.filter(isAction), ...inherited]
      .filter(subjectOf)
      .flatMap((one) => overridden(one, inherited).slice(1)),
  );

  for (const action of [...own.filter(isAction), ...(type.bases ? inherited : [])]) {
    const method = subjectOf(action);
    if (!method?.node || replaced.has(action) || FILTER_METHOD.test(method.name)) continue;
    const versions = overridden(action, inherited);
    if (versions.some(({ children }) => children.some(({ name }) => name === 'NonAction'))) continue;
    const written = versions.map((one) => routingAttributes(file, one.children, subjectOf(one)!));
    const attributes = written.find((list) => list.length > 0) ?? [];
    if (!isController && attributes.length === 0) continue;
    project.dependOn(method);
    const guards = [...shared, ...filtersOf(file, action.children, method)];
    const seen = new Set<string>();
    for (const one of attemptRoutes(file, type.line, () => routesOf(file, controller, method, attributes)) ?? []) {
      const line = method.unit !== unit ? type.line : attributes === written[0] ? one.line : method.line;
      const route = { framework: 'aspnet', router: '', path: one.path ?? '', line, handlers: [method.node], guards };
      for (const verb of one.methods) {
        if (!seen.has(verb + one.path)) routing.routes.push({ ...route, method: verb });
        seen.add(verb + one.path);
      }
    }
  }
}

export function findControllerRoutes(file: RouteFile): void {
  for (const statement of statementsOf(file.resolver, file.unit)) {
    const type = statement.name === 'controller' ? subjectOf(statement) : undefined;
    if (type) attemptRoutes(file, type.line, () => addActions(file, type, statement.children));
  }
}
