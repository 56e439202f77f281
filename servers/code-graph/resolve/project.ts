import type { Database } from '../../../src/state/database.ts';
import { baseName, byPath, isWithin } from '../discovery/paths.ts';
import { type PackedReference, unpackReference } from '../facts/pack.ts';
import type { Reference } from '../facts/facts.ts';
import { globalKey } from '../facts/globals.ts';
import { familyOf, LANGUAGES } from '../languages/registry.ts';
import type { FileCatalog, FileEntry } from '../store/catalog.ts';
import { SLOTS_PER_FILE } from '../store/schema.ts';
import { GlobalIndex } from './global-index.ts';
import { dependencyKey } from './keys.ts';
import { DependencyTracker, type Memos } from './tracker.ts';
import { type Entity, Unit } from './unit.ts';

/** A name with more definitions than this is too common to guess from. */
export const MAX_GUESSES = 3;
/**
 * The limit on loaded entities and references, of about 250 bytes each. Beyond it all are released, so that memory does
 * not grow with the repository.
 */
const MAX_LOADED = 1_000_000;

export interface Guess {
  id: number;
  kind: string;
  test: number;
}

/** The resolver's view of the repository. Every lookup records a dependency key in the tracker. */
export class Project {
  tracker = new DependencyTracker();
  readonly globalIndex: GlobalIndex;
  private readonly units = new Map<number, Unit>();
  private loaded = 0;
  private readonly statements;

  constructor(
    database: Database,
    readonly catalog: FileCatalog,
    /** The name of the root folder, which is a package name when the root is a Python package. */
    readonly rootName: string,
  ) {
    this.globalIndex = new GlobalIndex(database, catalog);
    this.statements = {
      declarations: database.prepare('SELECT declarations AS text FROM facts WHERE file_id = ?'),
      uses: database.prepare('SELECT uses AS text FROM facts WHERE file_id = ?'),
      // With a bare `LIMIT ?`, SQLite compiles the statement again at each run.
      guesses: database.prepare(
        `SELECT id, kind, test FROM nodes INDEXED BY nodes_by_name
         WHERE name = ? AND kind IN ('function', 'method', 'class') AND instr(?, ' ' || language || ' ') LIMIT +?`,
      ),
    };
  }

  /** The file must be in the graph. */
  unit(file: FileEntry): Unit {
    let unit = this.units.get(file.id);
    if (!unit) {
      const { text } = this.statements.declarations.get(file.id) as { text: string };
      this.units.set(file.id, (unit = new Unit(file.id, file.path, file.language!, text)));
      this.loaded += unit.entities.length;
    }
    return unit;
  }

  uses(unit: Unit): Reference[] {
    const { text } = this.statements.uses.get(unit.id) as { text: string };
    const uses = (JSON.parse(text) as PackedReference[]).map(unpackReference);
    // References count towards the limit, because the memoized results grow with them.
    this.loaded += uses.length;
    return uses;
  }

  /** Records a dependency on an entity. Call it before reading an entity that did not come from a lookup by name. */
  dependOn(entity: Entity): void {
    if (entity.key < 0) entity.key = dependencyKey.name(entity.unit, entity.label);
    this.tracker.depend(entity.unit.id, entity.key);
  }

  membersNamed(holder: Entity, name: string): Entity[] | undefined {
    this.tracker.depend(holder.unit.id, dependencyKey.name(holder.unit, name));
    return holder.members?.get(name);
  }

  /** The wildcard imports and exports of a scope. */
  wildcardsIn(holder: Entity): Entity[] | undefined {
    this.tracker.depend(holder.unit.id, holder.unit.wildcardKey);
    return holder.members?.get('*');
  }

  /** PHP finds a method whatever the case of its name. */
  methodsInAnyCase(holder: Entity, name: string): Entity[] | undefined {
    const folded = name.toLowerCase();
    this.tracker.depend(holder.unit.id, dependencyKey.name(holder.unit, folded));
    for (const [key, members] of holder.members ?? []) {
      if (key.length === name.length && members[0]!.kind === 'method' && key.toLowerCase() === folded) return members;
    }
    return undefined;
  }

  file(path: string): FileEntry | undefined {
    this.tracker.depend(0, dependencyKey.path(path));
    const file = this.catalog.byPath.get(path);
    return file?.language ? file : undefined;
  }

  filesEndingIn(suffix: string): FileEntry[] {
    this.tracker.depend(0, dependencyKey.baseName(suffix));
    const files = [...(this.catalog.byBaseName.get(baseName(suffix)) ?? [])];
    return files.filter(({ path }) => path === suffix || path.endsWith(`/${suffix}`)).sort(byPath);
  }

  /** The source files in a folder, at any depth. It reads the whole catalog, so memoize what it gives. */
  filesUnder(folder: string): FileEntry[] {
    this.tracker.depend(0, dependencyKey.listing(folder));
    if (!this.catalog.folderSizes.get(folder)) return [];
    return [...this.catalog.byPath.values()]
      .filter(({ path, language }) => language && isWithin(path, folder))
      .sort(byPath);
  }

  hasFolder(path: string): boolean {
    this.tracker.depend(0, dependencyKey.folder(path));
    return (this.catalog.folderSizes.get(path) ?? 0) > 0;
  }

  hasGlobal(key: string): boolean {
    return (
      this.tracker.memoize(this, key, () => {
        this.tracker.depend(0, dependencyKey.global(key));
        return this.globalIndex.has(key);
      }) ?? false
    );
  }

  /** The files that declare a global key, sorted by path. */
  filesWithGlobal(key: string): FileEntry[] {
    this.tracker.depend(0, dependencyKey.global(key));
    return this.globalIndex.filesWith(key);
  }

  /** The files that add a method of this name to any type, in C# or Swift. */
  filesWithExtension(family: string, name: string): FileEntry[] {
    return this.tracker.memoizeCall(findExtensions, this, this.tracker.shared, name, family)!;
  }

  globalsIn(file: FileEntry, key: string): Entity[] {
    const entities = this.unit(file).globals.get(key) ?? [];
    this.tracker.step(entities.length);
    for (const entity of entities) this.dependOn(entity);
    return entities;
  }

  globals(key: string): Entity[] {
    const files = this.filesWithGlobal(key);
    return files.length === 0 ? [] : this.globalsAmong(files, key);
  }

  globalsAmong(files: FileEntry[], key: string): Entity[] {
    if (files.length === 1) return this.globalsIn(files[0]!, key).slice();
    const entities: Entity[] = [];
    for (const file of files) for (const entity of this.globalsIn(file, key)) entities.push(entity);
    return entities;
  }

  /** Up to `limit` functions, methods and classes with this name. */
  callablesNamed(name: string, family: string, limit: number): Guess[] {
    return this.statements.guesses.all(name, languagesOf(family), limit) as Guess[];
  }

  guesses(name: string, family: string): Guess[] {
    return this.tracker.memoizeCall(findGuesses, this, this.tracker.shared, name, family)!;
  }

  /** The declaration of a node that `guesses` gave. */
  entityOf({ id }: Pick<Guess, 'id'>): Entity {
    const { entities } = this.unit(this.catalog.byId.get(Math.floor(id / SLOTS_PER_FILE))!);
    const entity = entities.find(({ node }) => node === id)!;
    this.dependOn(entity);
    return entity;
  }

  evict(file: FileEntry): void {
    this.units.delete(file.id);
  }

  clearCaches(): void {
    this.tracker.forget();
    this.globalIndex.clear();
  }

  /** Releases everything loaded if it is over the limit. Call it only between files. */
  trim(): void {
    if (this.loaded <= MAX_LOADED) return;
    this.release();
    this.globalIndex.trim();
  }

  /** Call after an update, so that a server does not keep the memory that a large one used. */
  finishUpdate(): void {
    if (this.loaded > MAX_LOADED / 4) this.release();
    this.clearCaches();
  }

  private release(): void {
    // The old one's results go with the units that they are kept on.
    this.tracker = new DependencyTracker();
    this.units.clear();
    this.loaded = 0;
  }
}

function findGuesses(project: Project, _: Memos, name: string, family: string): Guess[] {
  project.tracker.depend(0, dependencyKey.guess(name));
  const found = project.callablesNamed(name, family, MAX_GUESSES + 1);
  return found.length > MAX_GUESSES ? [] : found;
}

function findExtensions(project: Project, _: Memos, name: string, family: string): FileEntry[] {
  return project.filesWithGlobal(globalKey.extension(family, name));
}

const languageLists = new Map<string, string>();

function languagesOf(family: string): string {
  let list = languageLists.get(family);
  if (list === undefined) {
    const names = LANGUAGES.filter((language) => familyOf(language) === family).map(({ name }) => name);
    languageLists.set(family, (list = ` ${names.join(' ')} `));
  }
  return list;
}
