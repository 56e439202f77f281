// What a Razor file gets from other files: its code-behind file, and the import files in the folders above it.
import { foldersAbove, inFolder } from '../../discovery/paths.ts';
import { globalKey, joinNamespace } from '../../facts/globals.ts';
import { folderNamespace, RAZOR_FILE } from '../../languages/templates/razor.ts';
import type { Project } from '../project.ts';
import type { Entity, Unit } from '../unit.ts';

function unitAt(project: Project, path: string): Unit | undefined {
  const file = project.file(path);
  const unit = file && project.unit(file);
  if (unit) project.dependOn(unit.file);
  return unit;
}

/** Nearest first. */
function importFilesOf(project: Project, { path }: Unit): { folder: string; unit: Unit }[] {
  if (!RAZOR_FILE.test(path)) return [];
  const name = path.endsWith('.razor') ? '_Imports.razor' : '_ViewImports.cshtml';
  return foldersAbove(path).flatMap((folder) => {
    const unit = unitAt(project, inFolder(folder, name));
    return unit ? [{ folder, unit }] : [];
  });
}

export function razorUsings(project: Project, unit: Unit): Entity[] {
  return importFilesOf(project, unit).flatMap((one) => project.membersNamed(one.unit.file, '*') ?? []);
}

/** The namespace that a Razor file is compiled into, where another file tells it. */
export function razorNamespace(project: Project, unit: Unit): string | undefined {
  if (!RAZOR_FILE.test(unit.path)) return undefined;
  const behind = unitAt(project, `${unit.path}.cs`);
  const block = behind?.entities.find(({ kind }) => kind === 'module');
  if (block) project.dependOn(block);
  if (behind) return block?.name ?? behind.namespace;
  const nearest = importFilesOf(project, unit).find((one) => one.unit.namespace);
  const below = nearest && unit.path.slice(nearest.folder.length).split('/').slice(0, -1).filter(Boolean);
  return below?.reduce(joinNamespace, nearest!.unit.namespace);
}

/** Whether a namespace may hold components that do not declare it. They are indexed by their folder. */
export function hasComponents(project: Project, namespace: string): boolean {
  const folder = folderNamespace(namespace);
  return folder !== namespace && project.hasGlobal(globalKey.namespace('csharp', folder));
}

/** The other half of a component: the class in `Name.razor` for that in `Name.razor.cs`, and the reverse. */
export function otherHalfOf(project: Project, { unit, name }: Entity): Entity[] {
  if (!unit.path.includes('.razor')) return [];
  const [, stem, behind] = /^(.*\.razor)(\.cs)?$/.exec(unit.path) ?? [];
  const other = stem === undefined ? undefined : unitAt(project, behind ? stem : `${stem}.cs`);
  if (!other) return [];
  const holders = other.entities.filter(({ kind }) => kind === 'file' || kind === 'module');
  return holders.flatMap((holder) => project.membersNamed(holder, name) ?? []);
}
