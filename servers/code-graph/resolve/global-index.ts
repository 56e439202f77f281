import type { Database } from '../../../src/state/database.ts';
import { byPath } from '../discovery/paths.ts';
import type { FileCatalog, FileEntry } from '../store/catalog.ts';
import { SLOTS_PER_FILE } from '../store/schema.ts';
import { append } from './unit.ts';

/** A larger table is not loaded whole, so that memory does not grow with the repository. */
const MAX_LOADED_ROWS = 300_000;
const FILE_IDS = `json_group_array(id / ${SLOTS_PER_FILE})`;
const NONE: FileEntry[] = [];

/** Finds the files that declare a global key. It records no dependency. */
export class GlobalIndex {
  private readonly known = new Map<string, FileEntry[]>();
  private isWhole = false;
  private readonly statements;

  constructor(
    private readonly database: Database,
    private readonly catalog: FileCatalog,
  ) {
    this.statements = {
      files: database.prepare(`SELECT ${FILE_IDS} AS ids FROM globals WHERE key = ?`),
      any: database.prepare('SELECT 1 FROM globals WHERE key = ? LIMIT 1'),
    };
  }

  /** Reads the whole table. When most files are to be resolved, that is quicker than a query for each key. */
  load(): void {
    const { count } = this.database.prepare('SELECT count(*) AS count FROM globals').get() as { count: number };
    if (count > MAX_LOADED_ROWS) return;
    const { keys, ids } = this.database
      .prepare(`SELECT json_group_array(key) AS keys, ${FILE_IDS} AS ids FROM globals`)
      .get() as { keys: string; ids: string };
    const files = this.filesOf(ids);
    this.clear();
    (JSON.parse(keys) as string[]).forEach((key, at) => append(this.known, key, files[at]!));
    for (const sharing of this.known.values()) if (sharing.length > 1) sharing.sort(byPath);
    this.isWhole = true;
  }

  has(key: string): boolean {
    return this.isWhole ? this.known.has(key) : this.statements.any.get(key) !== undefined;
  }

  /** Sorted by path. */
  filesWith(key: string): FileEntry[] {
    let files = this.known.get(key);
    if (files || this.isWhole) return files ?? NONE;
    const { ids } = this.statements.files.get(key) as { ids: string };
    this.known.set(key, (files = this.filesOf(ids).sort(byPath)));
    return files;
  }

  /** Drops the results of queries. A whole table is within its own limit, and stays. */
  trim(): void {
    if (!this.isWhole) this.clear();
  }

  clear(): void {
    this.known.clear();
    this.isWhole = false;
  }

  private filesOf(ids: string): FileEntry[] {
    return (JSON.parse(ids) as number[]).map((id) => this.catalog.byId.get(id)!);
  }
}
