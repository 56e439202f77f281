import type { Database } from '../../../src/state/database.ts';
import { VERSION } from '../../../src/version.ts';
import type { IndexedRepository } from '../engine/types.ts';
import { FACTS_VERSION } from '../facts/pack.ts';
import { IN_GRAPH } from './schema.ts';

/** Identifies the release that extracted the facts. Another release's may differ, so they are extracted again. */
export const EXTRACTOR = `${VERSION}/${FACTS_VERSION}`;

/** Raise this when the same facts give other edges or routes. Stored graphs are then rebuilt, but exports stay valid. */
const RESOLVER_VERSION = 3;
export const INDEXER = `${EXTRACTOR}/${RESOLVER_VERSION}`;

export interface Meta {
  root?: string;
  extractor?: string;
  updatedAt?: string;
  /** A new random value after each change to the graph, by which a process detects another process's updates. */
  generation?: string;
}

export function readMeta(database: Database): Meta {
  const rows = database.prepare('SELECT key, value FROM meta').all() as { key: string; value: string }[];
  return Object.fromEntries(rows.map(({ key, value }) => [key, value]));
}

export function writeMeta(database: Database, meta: Meta): void {
  database.exec('DELETE FROM meta');
  const insert = database.prepare('INSERT INTO meta VALUES (?, ?)');
  for (const [key, value] of Object.entries(meta) as [string, string][]) insert.run(key, value);
}

function count(database: Database, from: string): number {
  return (database.prepare(`SELECT count(*) AS count FROM ${from}`).get() as { count: number }).count;
}

export function readIndexedRepository(database: Database, root: string): IndexedRepository {
  return { root, updatedAt: readMeta(database).updatedAt, files: count(database, `files WHERE ${IN_GRAPH}`) };
}
