// The functions that the statements of `groups.ts` name: a route's handler, and a function whose routes are mounted.
import { folderOf, foldersAbove, nearestFirst, resolvePath } from '../../discovery/paths.ts';
import { type Expression, isCompound, lastName, textOf } from '../../facts/facts.ts';
import { calleesOf } from '../../resolve/references.ts';
import { enclosingNode, type Entity } from '../../resolve/unit.ts';
import { entitiesIn, named, type Resolver } from '../../resolve/values.ts';
import { handlersOf, nodesOf } from '../arguments.ts';
import type { RouteFile } from '../types.ts';

/** Laravel's `'Admin\UserController'` is relative to a namespace that another file may set, so its file is looked for. */
function classNamed({ resolver: { project }, unit }: RouteFile, written: string): Entity | undefined {
  const path = written.replace(/\\+/g, '/').replace(/^\/?(?:App\/)?/, '');
  const usual = project.filesEndingIn(`Http/Controllers/${path}.php`);
  // A namespace's first parts need not be folders, and its folders may be in lower case.
  const ending = `/${path.split('/').slice(-2).join('/')}.php`.toLowerCase();
  const namesakes = usual.length > 0 ? usual : project.filesEndingIn(`${path.replace(/.*\//, '')}.php`);
  const whole = namesakes.filter((one) => `/${one.path}`.endsWith(`/${path}.php`));
  const files = whole.length > 0 ? whole : namesakes.filter((one) => `/${one.path}`.toLowerCase().endsWith(ending));
  const [file] = usual.length > 0 || files.length === 1 ? nearestFirst(files, unit.path) : [];
  return file && project.membersNamed(project.unit(file).file, path.replace(/.*\//, ''))?.[0];
}

/**
 * A statement's names are looked up in its function, so a receiver that a lambda or a loop declares is not found. The file's
 * own reference to the function, on the same line, has it. It also tells overloads apart.
 */
function asUsed({ resolver, unit, uses }: RouteFile, value: Expression | undefined, from: Entity): number[] {
  if (unit.family !== 'java' || value === undefined || lastName(value) === undefined) return [];
  const use = uses.find(({ line, target }) => line === from.line && lastName(target) === lastName(value));
  if (!use) return [];
  const scope = unit.entities[use.scope]!;
  return calleesOf(resolver, resolver.evaluate(use.target, scope, 'callee'), use, scope).map(
    ({ entity }) => entity.node,
  );
}

export function handlerOf(file: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const { resolver } = file;
  if (!isCompound(value) || value[0] !== 'keyword') {
    const used = asUsed(file, value, from);
    return used.length > 0 ? used : handlersOf({ resolver, from }, value);
  }
  const written = textOf(value[1]);
  const found = written === undefined ? undefined : classNamed(file, written);
  const type = found ? named([found], 'import') : written ? undefined : resolver.evaluate(value[1], from, 'type');
  const method = nodesOf(resolver, resolver.member(type, value[2], 'callee', from), from);
  // A class that is a handler without `__invoke`, such as a Livewire component, handles the route as a whole.
  return method.length > 0 || value[2] !== '__invoke' ? method : nodesOf(resolver, type, from);
}

/** In Java and Kotlin, a handler may be an object with a `handle` method, or a field, whose code counts as its class's. */
export function routeHandlerOf(file: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const found = handlerOf(file, value, from);
  if (found.length > 0 || file.unit.family !== 'java' || value === undefined) return found;
  const method = handlerOf(file, ['member', value, 'handle'], from);
  const held = method.length > 0 ? undefined : file.resolver.evaluate(value, from, 'value');
  return held?.is === 'named' && held.entities[0]!.kind === 'field' ? [enclosingNode(held.entities[0]!).node] : method;
}

export function declaredIn({ project }: Resolver, type: Entity, wanted: string): number[] {
  project.membersNamed(type, wanted);
  return type.unit.entities
    .filter(({ parent, name, node }) => node && parent === type && name === wanted)
    .map(({ node }) => node);
}

/** An extension function that a class declares is no member of its instances, but `with(instance) { … }` can call it. */
function extensionsIn({ resolver }: RouteFile, value: Expression | undefined, from: Entity): number[] {
  if (!isCompound(value) || value[0] !== 'member') return [];
  const held = resolver.dereference(resolver.evaluate(value[1], from, 'value'));
  if (held?.is !== 'instance') return [];
  return declaredIn(resolver, held.of, value[2]);
}

/** The lambda that a Kotlin property holds. Its declared type hides that from the resolver. */
function blockIn({ resolver, unit }: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const found = unit.family === 'java' ? resolver.evaluate(value ?? null, from, 'value') : undefined;
  const [holder] = entitiesIn(found);
  return typeof holder?.value === 'number' ? handlersOf({ resolver, from: holder }, holder.value) : [];
}

/** The node of the function, or of the file, whose routes are mounted. */
export function mountedOf(file: RouteFile, value: Expression | undefined, from: Entity): number[] {
  const { project } = file.resolver;
  const path = textOf(value);
  if (path === undefined) {
    const found = handlerOf(file, value, from);
    return found.length > 0 ? found : [...extensionsIn(file, value, from), ...blockIn(file, value, from)];
  }
  const folders = path.startsWith('./') ? [folderOf(file.unit.path)] : foldersAbove(file.unit.path);
  const found = folders.map((folder) => project.file(resolvePath(folder, path))).find(Boolean);
  return found ? [project.unit(found).file.node] : [];
}
