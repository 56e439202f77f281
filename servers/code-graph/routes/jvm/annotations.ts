// The annotations on a Java or Kotlin declaration of any file, with those that they are composed of.
import { type Expression, isCompound, lastName } from '../../facts/facts.ts';
import { append, type Entity, type Unit } from '../../resolve/unit.ts';
import { entitiesIn, type Resolver } from '../../resolve/values.ts';
import { itemsOf, methodsIn, option, positional } from '../arguments.ts';
import { statementsOf, subjectOf } from '../frameworks/stored-statements.ts';
import { cutIf, keptItems } from '../limits.ts';
import type { RouteFile } from '../types.ts';
import { jvmPath } from './paths.ts';

const MAX_COMPOSITION_DEPTH = 4;
const PATH_OPTIONS = ['value', 'path', 'url', 'uri', 'uris', 'urlPatterns'];

export interface Annotation {
  name: string;
  line: number;
  values: Expression[];
  /** The declaration that it is written on. */
  on: Entity;
  /** For a part of a composed annotation, the use of the whole. */
  through?: Annotation;
}

interface Written {
  target: Expression;
  line: number;
  arguments?: Expression[];
}

function storedIn(resolver: Resolver, unit: Unit): Map<Entity | undefined, Written[]> | undefined {
  const statements = statementsOf(resolver, unit);
  if (statements.length === 0) return undefined;
  return resolver.project.tracker.memoize(unit, '<annotations>', () => {
    const stored = new Map<Entity | undefined, Written[]>();
    for (const one of statements) {
      const [, target = null, ...values] = one.values;
      if (one.name === 'annotation')
        append(stored, subjectOf(one), { target, line: one.entity.line, arguments: values });
    }
    return stored;
  });
}

/** The annotations that are stored for other files to see. */
export function storedOn(resolver: Resolver, entity: Entity): Written[] {
  return storedIn(resolver, entity.unit)?.get(entity) ?? [];
}

/** Annotations may annotate themselves, or one another. */
function isPartOf(type: Entity, { on, through }: Annotation): boolean {
  return on === type || (through !== undefined && isPartOf(type, through));
}

function expanded(resolver: Resolver, all: Written[], on: Entity, through?: Annotation, depth = 0): Annotation[] {
  return all.flatMap(({ target, line, arguments: values = [] }) => {
    const own = { name: lastName(target) ?? '', line: through?.line ?? line, values, on, through };
    const [type] = entitiesIn(resolver.evaluate(target, on.unit.file, 'type'));
    const parts = type && !isPartOf(type, own) ? storedOn(resolver, type) : [];
    if (parts.length === 0 || cutIf(resolver, depth >= MAX_COMPOSITION_DEPTH)) return [own];
    return [...expanded(resolver, parts, type!, own, depth + 1), own];
  });
}

export function annotationsOn({ resolver, unit, decoratorsOf }: RouteFile, entity: Entity): Annotation[] {
  return expanded(resolver, entity.unit === unit ? decoratorsOf(entity) : storedOn(resolver, entity), entity);
}

/** The paths that an annotation names. Those of a composed annotation replace those of its parts. */
export function pathsOf(resolver: Resolver, annotation: Annotation | undefined): string[] {
  if (!annotation) return [''];
  const { values, on, through } = annotation;
  const given = positional(values);
  const items = (given.length > 0 ? given : [option(values, on, ...PATH_OPTIONS)])
    .flatMap((value) => (value === null && given.length > 0 ? [null] : keptItems(resolver, itemsOf(value))))
    // Kotlin's `[]` is parsed as `[0]`.
    .filter((item) => !(isCompound(item) && item[0] === 'instance' && item[1] === 'Int'));
  const outer = pathsOf(resolver, through);
  // The whole's `value` may also be something else, such as a bean's name.
  const isReplaced = items.length === 0 || outer.some((path) => path.startsWith('/'));
  return isReplaced ? outer : items.map((item) => jvmPath(resolver, item, on));
}

/** The HTTP methods in an annotation's `method`, or in that of the composed annotation that it is a part of. */
export function methodsOf(annotation: Annotation | undefined): string[] {
  if (!annotation) return [];
  const outer = methodsOf(annotation.through);
  return outer.length > 0 ? outer : methodsIn(option(annotation.values, annotation.on, 'method'));
}
