import type { Database } from '../../../src/state/database.ts';
import type { Manifest } from '../discovery/manifests.ts';
import { byPath, foldersAbove } from '../discovery/paths.ts';
import { readSource } from '../discovery/read.ts';
import type { FoundFile, Scan } from '../discovery/tree.ts';
import { languageNamed } from '../languages/registry.ts';
import { Evaluator } from '../resolve/evaluator.ts';
import { linkFile } from '../resolve/link.ts';
import type { Project } from '../resolve/project.ts';
import type { FileCatalog, FileEntry } from '../store/catalog.ts';
import { writeRoutes } from '../store/routes.ts';
import { SnapshotReader } from '../store/snapshot.ts';
import { Writer } from '../store/writer.ts';
import { ChangedKeys } from './affected.ts';
import { collectLessOften } from './optimizer.ts';
import type { UpdateControl } from './update-control.ts';
import type { ParsedFile } from './parse-file.ts';
import type { ParserPool } from './pool.ts';
import type { UpdateSummary } from './types.ts';

/** How far parsing may run ahead of storing. */
const MAX_AHEAD = { files: 256, bytes: 16 * 2 ** 20 };
const LARGE_JOB_BYTES = 50 * 2 ** 20;

export interface Difference {
  gone: FileEntry[];
  /** Files that are new or whose stamp changed, sorted by path. */
  touched: FoundFile[];
}

export function differenceOf(catalog: FileCatalog, { files, covered, coversFolders }: Scan): Difference {
  const known = coversFolders
    ? [...catalog.byPath.values()]
    : [...covered].flatMap((path) => catalog.byPath.get(path) ?? []);
  const wasCovered = (path: string): boolean =>
    covered.has(path) || foldersAbove(path).some((folder) => covered.has(folder));
  return {
    gone: known.filter(({ path }) => !files.has(path) && wasCovered(path)),
    touched: [...files.values()]
      .filter(({ path, stamp }) => !stamp || stamp !== catalog.byPath.get(path)?.stamp)
      .sort(byPath),
  };
}

export interface UpdateDeps {
  root: string;
  database: Database;
  project: Project;
  pool: ParserPool;
  control: UpdateControl;
}

/** One update of the graph, inside a transaction that the caller holds. */
export class Update {
  readonly summary: UpdateSummary = { parsed: 0, imported: 0, removed: 0, resolved: 0 };
  private readonly writer: Writer;
  private readonly catalog: FileCatalog;
  private readonly rewritten = new Set<number>();
  /** Undefined when every file has to be resolved again. */
  private changes: ChangedKeys | undefined;
  private restoreCollector: (() => void) | undefined;

  constructor(private readonly deps: UpdateDeps) {
    this.writer = new Writer(deps.database);
    this.catalog = deps.project.catalog;
  }

  /** Returns false if no file's contents had changed. */
  async run({ gone, touched }: Difference, mayImport: boolean): Promise<boolean> {
    const isFirst = this.catalog.byPath.size === 0;
    const changed = await this.withChangedContents(touched);
    if (changed.length + gone.length === 0) return false;
    if (isFirst) this.writer.dropIndexes();
    else if (changed.length + gone.length < 100 + this.catalog.byPath.size / 2)
      this.changes = new ChangedKeys(this.deps.project);

    for (const file of gone) {
      this.replace(file.path);
      await this.deps.control.step('parse', 0, changed.length);
    }
    try {
      await this.parse(changed, isFirst, mayImport);
      this.writer.finishFiles();
      await this.resolve(isFirst);
    } finally {
      this.restoreCollector?.();
    }
    return true;
  }

  private async withChangedContents(touched: FoundFile[]): Promise<FoundFile[]> {
    const changed: FoundFile[] = [];
    for (const [at, file] of touched.entries()) {
      const known = this.catalog.byPath.get(file.path);
      const source = known?.hash && !file.problem ? readSource(this.deps.root, file.path) : undefined;
      if (known && source && 'hash' in source && source.hash === known.hash) {
        this.writer.restamp(known.id, (known.stamp = file.stamp));
      } else changed.push(file);
      if (known) await this.deps.control.step('scan', at, touched.length);
    }
    return changed;
  }

  private async parse(files: FoundFile[], isFirst: boolean, mayImport: boolean): Promise<void> {
    const { root, pool, control } = this.deps;
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    const snapshot = isFirst && mayImport ? new SnapshotReader(root, bytes) : undefined;
    const ahead: Promise<ParsedFile>[] = [];
    let bytesAhead = 0;
    if (files.length > 0) pool.grow(bytes);
    try {
      for (const [done, file] of files.entries()) {
        while (
          done + ahead.length < files.length &&
          ahead.length < MAX_AHEAD.files &&
          (ahead.length === 0 || bytesAhead < MAX_AHEAD.bytes)
        ) {
          const { path, size, problem } = files[done + ahead.length]!;
          const parsed = problem
            ? Promise.resolve({ ...problem, hash: '', lines: 0 })
            : pool.parse({ root, path, exported: await snapshot?.factsOf(path) }, size);
          // The promise is awaited later. This prevents an unhandled rejection if the update ends before that.
          parsed.catch(() => {});
          ahead.push(parsed);
          bytesAhead += size;
        }
        this.replace(file.path, file, await ahead.shift());
        bytesAhead -= file.size;
        // Not before a file is parsed: a thread that starts under changed flags cannot use its bytecode.
        if (isFirst && bytes <= LARGE_JOB_BYTES && this.summary.parsed > 0)
          this.restoreCollector ??= collectLessOften();
        await control.step('parse', done + 1, files.length);
      }
    } finally {
      await snapshot?.close();
      pool.shrink(bytes > LARGE_JOB_BYTES ? 0 : 1);
    }
    if (snapshot?.problem) this.summary.importProblem = snapshot.problem;
  }

  /** Replaces a file's rows. Without `found`, it removes the file. */
  private replace(path: string, found?: FoundFile, parsed?: ParsedFile): void {
    const { catalog, writer } = this;
    const { project } = this.deps;
    const known = catalog.byPath.get(path);
    const before = this.changes && known?.language && project.unit(known);
    if (JSON.stringify(catalog.manifests.get(path)) !== parsed?.manifest) this.changes = undefined;
    if (known) {
      writer.removeFile(known.id);
      catalog.remove(known);
      project.evict(known);
      this.rewritten.add(known.id);
    }
    let file: FileEntry | undefined;
    if (found && parsed) {
      const language = parsed.rows && languageNamed(parsed.language!);
      file = { id: known?.id ?? catalog.lastId + 1, path, stamp: found.stamp, hash: parsed.hash, language };
      writer.addFile(file.id, found, parsed);
      catalog.add(file);
      if (parsed.manifest) catalog.manifests.set(path, JSON.parse(parsed.manifest) as Manifest);
      if (parsed.rows) this.summary[parsed.wasImported ? 'imported' : 'parsed']++;
      this.rewritten.add(file.id);
    } else this.summary.removed++;
    this.changes?.note(before, file?.language && project.unit(file));
    project.trim();
  }

  private async resolve(isFirst: boolean): Promise<void> {
    const { catalog, writer } = this;
    const { project, control, database } = this.deps;
    project.clearCaches();
    const others = this.changes ? writer.dependents(this.changes.keys()) : catalog.byId.keys();
    const ids = [...new Set([...this.rewritten, ...others])].sort((a, b) => a - b);
    for (const id of isFirst ? [] : ids) {
      writer.removeLinks(id);
      await control.step('resolve', 0, ids.length);
    }
    if (!this.changes) project.globalIndex.load();
    const evaluator = new Evaluator(project);
    for (const [done, id] of ids.entries()) {
      const file = catalog.byId.get(id);
      if (!file?.language) continue;
      writer.addLinks(id, linkFile(evaluator, project.unit(file)));
      this.summary.resolved++;
      project.trim();
      await control.step('resolve', done + 1, ids.length);
    }
    writer.finishLinks();
    if (writer.hasChangedRouting) writeRoutes(database);
    project.finishUpdate();
  }
}
