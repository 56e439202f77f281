import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import { messageOf, StateError } from '../errors.ts';

export type Database = DatabaseSyncInstance;
export type Statement = ReturnType<Database['prepare']>;

export const BUSY_TIMEOUT_MS = 10_000;

/** Runs `work` holding the write lock, and undoes all of it if it throws. */
export function transaction<T>(database: Database, work: () => T): T {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    // A full disk makes SQLite roll back by itself.
    if (database.isTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

/** Blocks the thread for 5 ms. For retrying a lock to which the busy timeout does not apply. */
export function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
}

export function isLocked(error: unknown): boolean {
  return messageOf(error).includes('locked');
}

export function formatVersion(database: Database): number {
  return (database.prepare('PRAGMA user_version').get() as { user_version: number }).user_version;
}

export function checkFormat(version: number, migrations: readonly string[]): void {
  if (version > migrations.length)
    throw new Error(`it has format ${version} and this release reads up to ${migrations.length}; upgrade mcpgate`);
}

export function cannotOpen(file: string, error: unknown): StateError {
  return new StateError(`Cannot open ${file}: ${messageOf(error)}. The file is left as it is.`);
}

/** The write-ahead log of a database, and that log's index. */
export function sidecarsOf(file: string): [log: string, index: string] {
  return [`${file}-wal`, `${file}-shm`];
}

/**
 * A process that still has a deleted database open keeps its log's index alive, and a new database of the same name
 * would trust that index. The lock ensures that no other process has begun to use the new file.
 */
function dropStaleSidecars(database: Database, file: string): void {
  if (statSync(file).size > 0) return;
  database.exec('BEGIN IMMEDIATE');
  try {
    if (statSync(file).size === 0) for (const path of sidecarsOf(file)) rmSync(path, { force: true });
  } finally {
    database.exec('ROLLBACK');
  }
}

/** Retries, because several processes may open a new file at once and this pragma ignores the busy timeout. */
function enterWalMode(database: Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
    try {
      database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
      return;
    } catch (error) {
      if (!isLocked(error) || Date.now() > deadline) throw error;
      pause();
    }
  }
}

/**
 * Opens a private SQLite file that many processes share, and applies the `migrations` that it lacks. The file's format
 * version is the number applied. A released migration never changes: append a new one. `pageSize` applies to a new file.
 */
export function openDatabase(file: string, migrations: readonly string[], pageSize = 4096): Database {
  let database: Database | undefined;
  try {
    // Only a new file is opened here: closing any descriptor of an existing one would drop this process's locks on it.
    closeSync(openSync(file, 'wx', 0o600));
  } catch {
    // SQLite reports whatever is wrong with the path.
  }
  try {
    const opened = (database = new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS }));
    const version = formatVersion(opened);
    checkFormat(version, migrations);
    opened.exec(`PRAGMA page_size = ${pageSize}`);
    dropStaleSidecars(opened, file);
    enterWalMode(opened);
    if (version < migrations.length) {
      transaction(opened, () => {
        for (const migration of migrations.slice(formatVersion(opened))) opened.exec(migration);
        opened.exec(`PRAGMA user_version = ${migrations.length}`);
      });
    }
    return opened;
  } catch (error) {
    database?.close();
    throw cannotOpen(file, error);
  }
}
