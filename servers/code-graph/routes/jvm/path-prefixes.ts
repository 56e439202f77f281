// Spring's `addPathPrefix`, which puts a prefix before the controllers that a predicate selects. It is stored as
//   prefix PATH SELECTOR...    A selector is an annotation, a base type or a package. An empty one means every controller.
import type { Node } from 'web-tree-sitter';
import { Flag, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import { statementsOf } from '../frameworks/stored-statements.ts';
import { type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { itemsOf } from '../arguments.ts';
import { COMPUTED, type RouteFile } from '../types.ts';
import type { Annotation } from './annotations.ts';
import { callIn, callsNamed, functionAround } from './calls.ts';
import { jvmPath } from './paths.ts';

function selectorKey(selector: string): string {
  return `spring prefix ${selector}`;
}

/** Undefined for a predicate that is not understood. Of a package and an annotation, the package is taken to be narrower. */
function selectorsOf({ text }: Node): string[] | undefined {
  if (/->\s*true\s*$|^\{\s*true\s*\}$|forAnyHandlerType/.test(text)) return [''];
  if (/!|negate|forBasePackageClass|\b(?:contains|endsWith|match\w*)\(/.test(text)) return undefined;
  const packages = [...text.matchAll(/"(\w+(?:\.\w+)+)\.?"/g)];
  const found = packages.length > 0 ? packages : [...text.matchAll(/(\w+)(?:\.|::)class\b/g)];
  return found.length > 0 ? found.map(([, name]) => name!) : undefined;
}

export function readPathPrefixes(source: Source): Statement[] {
  return callsNamed(source, /\baddPathPrefix\(/g).flatMap((node) => {
    const [path, predicate] = callIn(node)!.values;
    if (!predicate) return [];
    const selectors = selectorsOf(predicate);
    const prefix = statement('prefix', node, [selectors ? source.read(path) : null, texts(selectors ?? [''])]);
    return [{ ...prefix, scope: functionAround(source, node) }];
  });
}

export function findPathPrefixes({ resolver, unit, routing }: RouteFile): void {
  for (const { name, values, entity } of statementsOf(resolver, unit)) {
    if (name !== 'prefix' || entity.flags & Flag.test) continue;
    const prefix = values[0] === null ? COMPUTED : jvmPath(resolver, values[0], entity);
    for (const selector of itemsOf(values[1]))
      routing.mounts.push({ parent: '', child: selectorKey(textOf(selector)!), prefix, line: entity.line });
  }
}

/** Mounts a controller below the prefix of each selector that it fits, if there is such a prefix. */
export function mountBelowPrefixes(file: RouteFile, child: string, lineage: Entity[], annotations: Annotation[]): void {
  const packages = file.unit.namespace.split('.').map((_, at, all) => all.slice(0, at + 1).join('.'));
  for (const selector of new Set(['', ...packages, ...[...lineage, ...annotations].map(({ name }) => name)]))
    file.routing.mounts.push({ parent: selectorKey(selector), child, prefix: '', ifMounted: true });
}
