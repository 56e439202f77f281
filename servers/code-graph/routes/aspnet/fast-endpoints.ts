// The routes of FastEndpoints, where a class is one endpoint.
import { type Expression, lastName } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import { entitiesIn, instance } from '../../resolve/values.ts';
import { nodesOf, textsIn, verbOf } from '../arguments.ts';
import { statementsOf, type StoredStatement, subjectOf } from '../frameworks/stored-statements.ts';
import { attemptRoutes } from '../limits.ts';
import { COMPUTED, joinRoute, type RouteFile } from '../types.ts';
import { markedText } from '../marked-text.ts';
import { settingOf } from './settings.ts';

const MAX_GROUPS = 8;

function valuesOf({ children }: StoredStatement, name: string): Expression[] {
  return children.find((one) => one.name === name)?.values ?? [];
}

function groupPrefix(file: RouteFile, written: Expression | undefined, from: Entity, depth = 0): string {
  if (!written) return '';
  const found = file.resolver.evaluate(written, from, 'type');
  const [type] = entitiesIn(found);
  const group =
    type && statementsOf(file.resolver, type.unit).find((one) => one.name === 'endpoint' && subjectOf(one) === type);
  if (!type || !group || depth > MAX_GROUPS) return COMPUTED;
  return joinRoute(
    groupPrefix(file, group.values[1], type, depth + 1),
    markedText(file, valuesOf(group, 'Configure')[0], type),
  );
}

function addEndpoint(file: RouteFile, endpoint: StoredStatement, type: Entity): void {
  const { resolver, routing } = file;
  const own = (name: string): string | undefined =>
    valuesOf(endpoint, name).map((value) => markedText(file, value, type))[0];
  for (const { name, values, entity } of endpoint.children) {
    const verb = verbOf(name.replace(/^Http/, ''));
    const methods = name === 'Routes' ? textsIn(valuesOf(endpoint, 'Verbs')[0]) : verb ? [verb] : [];
    if (methods.length === 0) continue;
    const number = own('Version') ?? settingOf(file, '@option DefaultVersion') ?? '0';
    const version = number === '0' ? '' : (settingOf(file, '@option Prefix') ?? 'v') + number;
    const isVersionFirst = settingOf(file, '@option PrependToRoute') === 'true';
    const prefix = own('RoutePrefixOverride') ?? settingOf(file, '@option RoutePrefix') ?? '';
    const group = groupPrefix(file, valuesOf(endpoint, 'Group')[0], type);
    const handlers = ['HandleAsync', 'ExecuteAsync'].flatMap((method) =>
      nodesOf(resolver, resolver.member(instance(type), method, 'callee', type), type),
    );
    // An attribute's first value is its type. After a path, a lambda may name its parameters.
    for (const value of values.slice(name.startsWith('Http') ? 1 : 0).filter((one, at) => one !== null || at === 0)) {
      const pieces = [group, markedText(file, value, type)];
      const path = [prefix, ...(isVersionFirst ? [version, ...pieces] : [...pieces, version])].reduce(joinRoute);
      const route = { framework: 'aspnet', router: '', path: path.replace(/(?<=.)\/$/, ''), line: entity.line };
      for (const method of methods) routing.routes.push({ ...route, method, handlers });
    }
  }
}

export function findFastEndpoints(file: RouteFile): void {
  for (const statement of statementsOf(file.resolver, file.unit)) {
    const type = subjectOf(statement);
    // A class that is read as a controller may instead be an endpoint, with `[HttpGet("/a")]` on the class itself.
    const isAttributed =
      statement.name === 'controller' && type?.bases?.some(({ target }) => lastName(target)?.startsWith('Endpoint'));
    if (type && (statement.name === 'endpoint' || isAttributed))
      attemptRoutes(file, type.line, () => addEndpoint(file, statement, type));
  }
}
