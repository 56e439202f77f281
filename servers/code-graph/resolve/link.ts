import { type Expression, isCompound } from '../facts/facts.ts';
import { joinNamespace, sharesNamespaces } from '../facts/globals.ts';
import { findRequests } from '../requests/find.ts';
import type { Request } from '../requests/types.ts';
import { findRouting } from '../routes/find.ts';
import type { Routing } from '../routes/types.ts';
import { type Edge, EdgeSet } from './edge-set.ts';
import { linkBases, linkMethod } from './hierarchy.ts';
import { follow } from './names.ts';
import { linkReference, type EdgeTarget } from './references.ts';
import { enclosingNode, type Entity, type Unit } from './unit.ts';
import { entitiesIn, type MaybeValue, type Resolver } from './values.ts';

/** The result of resolving one file. */
export interface ResolvedFile {
  edges: Edge[];
  packages: Set<string>;
  routing: Routing | undefined;
  requests: Request[];
  dependencies: number[];
  /** An error of the resolver's own, which cost the file some of its edges or routes. */
  fault: string | undefined;
}

function sourceOf(expression: Expression): Expression {
  return isCompound(expression) && expression[0] === 'member' ? sourceOf(expression[1]) : expression;
}

function dottedName(expression: Expression): string {
  if (!isCompound(expression)) return typeof expression === 'string' ? expression : '';
  if (expression[0] === 'member') return joinNamespace(dottedName(expression[1]), expression[2]);
  return expression[0] === 'module' ? expression[1] : '';
}

function linkImport(resolver: Resolver, edges: EdgeSet, alias: Entity, packages: Set<string>): void {
  const { unit, line, value } = alias;
  const source = sourceOf(value);
  const isPath = unit.family === 'rust' || unit.language.crossFile?.modules === 'namespace';
  if (!isPath && !(isCompound(source) && source[0] === 'module')) return;
  const add = (found: MaybeValue, filesOnly: boolean): void => {
    const entity = entitiesIn(found).at(0);
    if (!entity || entity.unit === unit || (filesOnly && entity.kind !== 'file')) return;
    edges.add(unit.file.node, 'IMPORTS', entity.unit.file.node, 'import', line);
  };
  const module = isPath ? undefined : resolver.evaluate(source, alias, 'qualifier');
  add(module, true);
  // `from package import module` also imports the module's file. A Java import names a file only by its last part.
  const meant = isPath || unit.family === 'python' ? follow(resolver, alias, 'qualifier') : undefined;
  add(meant, !isPath);
  const isOutside = isPath ? meant?.is === 'external' : !module || module.is === 'external';
  const name = isOutside && dottedName(isPath && unit.family !== 'rust' ? value : source);
  if (name && !name.startsWith('.')) packages.add(name);
}

export function linkFile(resolver: Resolver, unit: Unit): ResolvedFile {
  const { project } = resolver;
  const { tracker } = project;
  const edges = new EdgeSet();
  const packages = new Set<string>();
  const importsNamespaces = sharesNamespaces(unit.language) && unit.family !== 'c';
  const imported = new Set<Unit>();
  // Importing a namespace names no file, so each file that is used through the import counts as imported.
  const noteImports = (targets: EdgeTarget[] | undefined, line: number): void => {
    if (!importsNamespaces || !targets) return;
    for (const { entity, via } of targets) {
      if (via !== 'import' || entity.unit === unit || imported.has(entity.unit)) continue;
      imported.add(entity.unit);
      edges.add(unit.file.node, 'IMPORTS', entity.unit.file.node, 'import', line);
    }
  };

  for (const entity of unit.entities) {
    const { kind, node, parent, line } = entity;
    if (node && parent) edges.add(enclosingNode(parent).node, 'DEFINES', node, 'syntax', line);
    if (kind === 'import' || kind === 'export') tracker.attempt(() => linkImport(resolver, edges, entity, packages));
    else if (kind === 'method' && node) tracker.attempt(() => linkMethod(resolver, edges, entity));
    if (entity.bases)
      noteImports(
        tracker.attempt(() => linkBases(resolver, edges, entity)),
        line,
      );
  }
  const uses = project.uses(unit);
  for (const reference of uses) {
    const targets = tracker.attempt(() => linkReference(resolver, edges, reference, unit.entities[reference.scope]!));
    if (targets?.length) noteImports(targets, reference.line);
  }
  const routing = findRouting(resolver, unit, uses);
  const requests = findRequests(resolver, unit, uses, routing?.routes ?? []);
  return {
    edges: edges.all,
    packages,
    routing,
    requests,
    dependencies: tracker.collect(unit.id),
    fault: tracker.takeFault(),
  };
}
