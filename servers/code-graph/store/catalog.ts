import type { Database } from '../../../src/state/database.ts';
import type { Manifest } from '../discovery/manifests.ts';
import { baseName, foldersAbove } from '../discovery/paths.ts';
import type { Language } from '../languages/language.ts';
import { languageNamed } from '../languages/registry.ts';
import { IN_GRAPH } from './schema.ts';

export interface FileEntry {
  id: number;
  path: string;
  stamp: string;
  hash: string;
  /** Present when the file is in the graph. */
  language: Language | undefined;
}

type FileRow = [id: number, path: string, stamp: string, hash: string, language: string | null];

/** The files of the graph, held in memory because the list is small and import resolution reads it constantly. */
export class FileCatalog {
  readonly byPath = new Map<string, FileEntry>();
  readonly byId = new Map<number, FileEntry>();
  readonly manifests = new Map<string, Manifest>();
  /** These two cover only the files in the graph. */
  readonly byBaseName = new Map<string, Set<FileEntry>>();
  readonly folderSizes = new Map<string, number>();
  lastId = 0;

  constructor(database: Database) {
    const files = database.prepare(`SELECT id, path, stamp, hash, iif(${IN_GRAPH}, language, NULL) FROM files`);
    files.setReturnArrays(true);
    for (const [id, path, stamp, hash, name] of files.all() as FileRow[]) {
      this.add({ id, path, stamp, hash, language: name === null ? undefined : languageNamed(name) });
    }
    const manifests = database.prepare(
      'SELECT path, declarations FROM files CROSS JOIN facts ON file_id = id WHERE language IS NULL',
    );
    for (const { path, declarations } of manifests.all() as { path: string; declarations: string }[]) {
      this.manifests.set(path, JSON.parse(declarations) as Manifest);
    }
  }

  add(file: FileEntry): void {
    this.byPath.set(file.path, file);
    this.byId.set(file.id, file);
    this.lastId = Math.max(this.lastId, file.id);
    if (!file.language) return;
    const name = baseName(file.path);
    this.byBaseName.set(name, (this.byBaseName.get(name) ?? new Set<FileEntry>()).add(file));
    this.count(file.path, 1);
  }

  remove(file: FileEntry): void {
    this.byPath.delete(file.path);
    this.byId.delete(file.id);
    this.manifests.delete(file.path);
    if (!file.language) return;
    this.byBaseName.get(baseName(file.path))?.delete(file);
    this.count(file.path, -1);
  }

  private count(path: string, change: number): void {
    for (const folder of foldersAbove(path)) this.folderSizes.set(folder, (this.folderSizes.get(folder) ?? 0) + change);
  }
}
