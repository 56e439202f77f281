import { DatabaseSync } from '@photostructure/sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../src/errors.ts';
import { type Database, openDatabase } from '../../../src/state/database.ts';
import type { UpdateControl } from '../engine/update-control.ts';
import { MIGRATIONS } from './schema.ts';

const LOCK_RETRY_MS = 15;
/** Each page of a first index is written to the log and then to the file, so larger pages save system calls. */
const PAGE_SIZE = 16_384;

export interface Connections {
  writer: Database;
  reader: Database;
  generation: ReturnType<Database['prepare']>;
}

export function openReadOnly(file: string): Database {
  return new DatabaseSync(file, { readOnly: true, timeout: 10_000 });
}

export function connect(file: string): Connections {
  const writer = openDatabase(file, MIGRATIONS, PAGE_SIZE);
  // No busy timeout, which would block the event loop. `lock` waits for other processes, and can be cancelled.
  writer.exec('PRAGMA busy_timeout = 0; PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 16000000');
  const reader = openReadOnly(file);
  return { writer, reader, generation: reader.prepare("SELECT value FROM meta WHERE key = 'generation'") };
}

export async function lock(database: Database, control: UpdateControl): Promise<void> {
  for (;;) {
    try {
      return database.exec('BEGIN IMMEDIATE');
    } catch (error) {
      if (!messageOf(error).includes('locked')) throw error;
    }
    await sleep(LOCK_RETRY_MS);
    await control.step('scan', 0, 0);
  }
}
