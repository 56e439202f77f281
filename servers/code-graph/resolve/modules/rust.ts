import { baseName, folderOf, foldersAbove, inFolder, withoutExtension } from '../../discovery/paths.ts';
import type { FileEntry } from '../../store/catalog.ts';
import type { Project } from '../project.ts';
import type { Entity } from '../unit.ts';
import { type MaybeValue, named } from '../values.ts';
import { firstFile, moduleOf } from './found.ts';

const CRATE_ROOT = /(?:^|\/)(?:(?:lib|main|build)|(?:src\/bin|^tests|^examples|^benches)\/[^/]+)\.rs$/;

function isCrateRoot(project: Project, path: string): boolean {
  const crate = foldersAbove(path).find((folder) => project.catalog.manifests.has(inFolder(folder, 'Cargo.toml')));
  return CRATE_ROOT.test(crate ? path.slice(crate.length + 1) : path);
}

/** The folder that holds the files of a file's submodules. */
function childFolder(project: Project, path: string): string {
  return baseName(path) === 'mod.rs' || isCrateRoot(project, path) ? folderOf(path) : withoutExtension(path);
}

function parentFile(project: Project, path: string): FileEntry | undefined {
  if (path === 'mod.rs' || isCrateRoot(project, path)) return undefined;
  const folder = folderOf(baseName(path) === 'mod.rs' ? folderOf(path) : path);
  return firstFile(project, [
    ...(folder ? [`${folder}.rs`] : []),
    ...['mod.rs', 'lib.rs', 'main.rs'].map((name) => inFolder(folder, name)),
  ]);
}

function enclosingModules(from: Entity): Entity[] {
  const modules: Entity[] = [];
  for (let scope: Entity | undefined = from; scope; scope = scope.parent) {
    if (scope.kind === 'module' || scope.kind === 'file') modules.push(scope);
  }
  return modules;
}

/** `specifier` is `self`, `super`, `crate`, or `./name` for `mod name;`. */
export function locateRustModule(project: Project, specifier: string, from: Entity): MaybeValue {
  const modules = enclosingModules(from);
  const { path, file: ownFile } = from.unit;
  if (specifier === 'self') return named([modules[0]!], 'import');
  if (specifier === 'super')
    return modules[1] ? named([modules[1]], 'import') : moduleOf(project, parentFile(project, path));
  if (specifier === 'crate') {
    let root: FileEntry | undefined;
    for (let file = parentFile(project, path); file; file = parentFile(project, file.path)) root = file;
    return moduleOf(project, root) ?? named([ownFile], 'import');
  }
  const names = [...modules.map(({ name }) => name).reverse(), specifier.slice(2)];
  const stem = names.reduce(inFolder, childFolder(project, path));
  return moduleOf(project, firstFile(project, [`${stem}.rs`, `${stem}/mod.rs`]));
}

/** Finds another crate of the workspace by its name. */
export function rustCrate(project: Project, name: string): MaybeValue {
  return project.tracker.memoizeCall(findCrate, project, project.tracker.shared, name, '');
}

function findCrate(project: Project, _: unknown, name: string): MaybeValue {
  const roots = [...project.catalog.manifests]
    .filter(([path, manifest]) => manifest.name === name && path.endsWith('Cargo.toml'))
    .map(([path]) => inFolder(folderOf(path), 'src/lib.rs'));
  return moduleOf(project, firstFile(project, roots.sort()));
}
