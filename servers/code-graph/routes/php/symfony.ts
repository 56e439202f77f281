// The routes and prefixes in Symfony's configuration.
import { folderOf, resolvePath } from '../../discovery/paths.ts';
import { textOf } from '../../facts/facts.ts';
import type { FileEntry } from '../../store/catalog.ts';
import { textsIn } from '../arguments.ts';
import { routerKey } from '../routers.ts';
import type { RouteFile } from '../types.ts';
import { handlerOf } from '../frameworks/group-targets.ts';
import { statementsOf } from '../frameworks/stored-statements.ts';

/** A resource is a file or a folder, relative to the importing file or to a bundle. Of a glob, only the folder counts. */
function filesOf({ resolver: { project }, unit }: RouteFile, resource: string): FileEntry[] {
  const [, bundle, rest = resource] = /^@(\w+)\/(.*)/.exec(resource) ?? [];
  const beside = bundle ? project.filesEndingIn(`${bundle}.php`)[0]?.path : unit.path;
  if (beside === undefined || !resource) return [];
  const path = resolvePath(folderOf(beside), rest.replace(/[^/]*[*{].*/, ''));
  const file = project.file(path);
  return file ? [file] : project.filesUnder(path).filter((one) => /\.(?:php|ya?ml|xml)$/.test(one.path));
}

export function findSymfonyConfig(file: RouteFile): void {
  const { resolver, unit, routing } = file;
  const router = routerKey(unit.file);
  // Routes have names, so a later import of a file replaces an earlier one, unless it renames them.
  const imports = new Map<string, [child: string, prefixes: string[]]>();
  for (const { name, values, entity } of statementsOf(resolver, unit)) {
    const [first, second, third] = values;
    if (name === 'import') {
      for (const imported of filesOf(file, textOf(first) ?? '')) {
        const child = routerKey(resolver.project.unit(imported).file);
        imports.set(child + textOf(third), [child, textsIn(second)]);
      }
      continue;
    }
    if (name !== 'route') continue;
    const handlers = resolver.project.tracker.attempt(() => handlerOf(file, third, entity)) ?? [];
    for (const method of textsIn(first))
      for (const path of textsIn(second))
        routing.routes.push({ framework: 'symfony', router, method, path, line: entity.line, handlers });
  }
  for (const [child, prefixes] of imports.values())
    for (const prefix of prefixes.length > 0 ? prefixes : ['']) routing.mounts.push({ parent: router, child, prefix });
}
