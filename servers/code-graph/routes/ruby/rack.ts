// The routes of Sinatra and Grape, and the paths at which `config.ru` runs them. The class or file handles its routes.
import { constantPath } from '../../facts/constants.ts';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { ancestryOf } from '../../resolve/ruby/ancestors.ts';
import type { Entity } from '../../resolve/unit.ts';
import { entitiesIn } from '../../resolve/values.ts';
import { itemsOf, positional, verbOf } from '../arguments.ts';
import { statementsNamed, statementsOf, type StoredStatement, subjectOf } from '../frameworks/stored-statements.ts';
import { attemptRoutes, cutIf } from '../limits.ts';
import { markedText } from '../marked-text.ts';
import { ownPath, SETTING } from '../setting-marks.ts';
import { ANY_METHOD, joinRoute, MAX_PREFIXES, type RouteFile } from '../types.ts';
import { mountKey, optionsOf } from './mapper.ts';

const MAX_MOUNTS = 8;

/** Where Grape serves a route. A class's own prefix and version replace those that it inherits. */
interface Place {
  router: string;
  mountPath: string;
  prefix: string;
  versions: string[];
  namespace: string;
}

type Visit = (statement: StoredStatement, place: Place, paths: string[]) => void;

function keyOf(type: Entity): string {
  return mountKey(constantPath(type.unit.entities, type));
}

function applicationsIn({ resolver }: RouteFile, { unit }: Entity): StoredStatement[] {
  return statementsOf(resolver, unit).filter(({ name }) => name === 'application');
}

function withSetting(file: RouteFile, place: Place, { name, values }: StoredStatement, from: Entity): Place {
  if (name !== 'prefix' && name !== 'version') return place;
  const given = positional(values)
    .flatMap(itemsOf)
    .map((value) => markedText(file, value, from));
  if (name === 'prefix') return { ...place, prefix: given[0] ?? '' };
  return { ...place, versions: (textOf(optionsOf(values).using) ?? 'path') === 'path' ? given : [''] };
}

function walk(file: RouteFile, statements: StoredStatement[], start: Place, from: Entity, visit: Visit): void {
  let place = start;
  for (const statement of statements) {
    const { name, values, children } = statement;
    const inner = withSetting(file, place, statement, from);
    if (inner !== place) {
      if (children.length === 0) place = inner;
      walk(file, children, inner, from, visit);
      continue;
    }
    const written = name === 'mount' || name === 'run' ? undefined : positional(values)[name === 'route' ? 1 : 0];
    const paths = (written ? itemsOf(written) : written === null ? [null] : []).map((one) =>
      markedText(file, one, from),
    );
    visit(statement, place, paths.length > 0 ? paths : ['']);
    const namespace = joinRoute(place.namespace, (name === 'route_param' ? ':' : '') + (paths[0] ?? ''));
    walk(file, children, { ...place, namespace }, from, visit);
  }
}

/** The class that `mount` or `run` names, and the path that `mount` gives it. */
function mountedBy(
  file: RouteFile,
  { values: [first = null] }: StoredStatement,
  from: Entity,
): [Entity | undefined, string] {
  const [target, path]: Expression[] = isCompound(first) && first[0] === 'tuple' ? first.slice(1) : [first];
  const found = file.resolver.evaluate(target ?? null, from, 'type');
  return [entitiesIn(found)[0], path === undefined ? '' : markedText(file, path, from)];
}

/** The places at which a class starts: one for each class that mounts it, with the settings of its bases and mixins. */
function placesOf(file: RouteFile, type: Entity, depth = 0): Place[] {
  const { resolver } = file;
  const all = type.name ? statementsNamed(resolver, `@mount ${type.name}`) : [];
  const mounting = cutIf(resolver, all.length > 0 && depth >= MAX_MOUNTS) ? [] : all;
  const places: Place[] = [];
  for (const application of new Set(mounting.flatMap(({ entity }) => applicationsIn(file, entity)))) {
    const parent = subjectOf(application)!;
    const mounts = new Map<StoredStatement, string>();
    walk(file, application.children, topOf(parent), parent, (statement) => {
      const [mounted, path] =
        statement.name === 'mount' && String(statement.values[0]).includes(type.name)
          ? mountedBy(file, statement, parent)
          : [];
      if (mounted && keyOf(mounted) === keyOf(type)) mounts.set(statement, path!);
    });
    for (const start of mounts.size > 0 ? placesOf(file, parent, depth + 1) : [])
      walk(file, application.children, start, parent, (statement, place) => {
        if (mounts.has(statement))
          places.push({ ...place, mountPath: joinRoute(place.mountPath, mounts.get(statement)!) });
      });
  }
  const inherited = ancestryOf(resolver, type, false)
    .ancestors.map(({ part }) => part)
    .filter((part) => part !== type)
    .toReversed()
    .flatMap((base) => applicationsIn(file, base).find((one) => subjectOf(one) === base)?.children ?? []);
  cutIf(resolver, places.length > MAX_PREFIXES);
  return (places.length > 0 ? places.slice(0, MAX_PREFIXES) : [topOf(type)]).map((start) =>
    inherited.reduce((place, statement) => withSetting(file, place, statement, type), start),
  );
}

function topOf(type: Entity): Place {
  return { router: keyOf(type), mountPath: '', prefix: '', versions: [''], namespace: '' };
}

function addApplication(file: RouteFile, application: StoredStatement, holder: Entity): void {
  const { resolver, routing } = file;
  const libraries = holder.kind === 'file' ? [] : ancestryOf(resolver, holder, false).libraries;
  const bases = libraries.map((name) => name.split('::')[0]);
  const isGrape = bases.includes('Grape');
  for (const start of isGrape ? placesOf(file, holder) : [topOf(holder)]) {
    walk(file, application.children, start, holder, (statement, place, paths) => {
      const { name, values, entity } = statement;
      const { router, mountPath, prefix, versions, namespace } = place;
      const [mounted] = name === 'run' ? mountedBy(file, statement, holder) : [];
      if (mounted) routing.mounts.push({ parent: '', child: keyOf(mounted), prefix: namespace, line: entity.line });
      if (!optionsOf(values).block) return;
      const verbs =
        name === 'route' ? itemsOf(values[0]).map((one) => verbOf(textOf(one) ?? '') ?? ANY_METHOD) : [verbOf(name)];
      const route = { framework: isGrape ? 'grape' : 'sinatra', router, line: entity.line, handlers: [holder.node] };
      for (const method of verbs.flatMap((one) => one ?? []))
        for (const own of paths)
          for (const version of versions) {
            const whole = [mountPath, prefix, version, namespace, ownPath(own)].reduce(joinRoute);
            // Other libraries have such calls too, so without Grape's base only a path counts.
            if (isGrape) routing.routes.push({ ...route, method, path: whole.replace(/\/$/, '') });
            else if (/^[/*]/.test(whole.replace(SETTING, '')) || bases.includes('Sinatra'))
              routing.routes.push({ ...route, method, path: whole });
          }
    });
  }
}

export function findRackRoutes(file: RouteFile): void {
  for (const application of applicationsIn(file, file.unit.file)) {
    const holder = subjectOf(application);
    if (holder) attemptRoutes(file, holder.line, () => addApplication(file, application, holder));
  }
}
