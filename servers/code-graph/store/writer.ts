import type { Database } from '../../../src/state/database.ts';
import type { FoundFile } from '../discovery/tree.ts';
import type { ParsedFile } from '../engine/parse-file.ts';
import { FIRST_ROUTE_SLOT } from '../facts/pack.ts';
import type { NodeRow } from '../facts/rows.ts';
import type { ResolvedFile } from '../resolve/link.ts';
import { Batch } from './batch.ts';
import { createIndexes, EDGE_INDEXES, NODE_INDEXES, SLOTS_PER_FILE } from './schema.ts';

const MAX_LINES_LISTED = 200;
const KEYS_PER_SEARCH = 200;

/** Writes the rows of files. It is used inside one transaction. */
export class Writer {
  private readonly nodes: Batch;
  private readonly edges: Batch;
  private readonly globals: Batch;
  private readonly statements = new Map<string, ReturnType<Database['prepare']>>();
  hasChangedRouting = false;

  constructor(private readonly database: Database) {
    this.nodes = new Batch(database, 'nodes', 12);
    this.edges = new Batch(database, 'edges', 7);
    this.globals = new Batch(database, 'globals', 2);
  }

  clear(): void {
    for (const table of ['files', 'nodes', 'edges', 'packages', 'facts', 'globals', 'routing']) {
      this.database.exec(`DELETE FROM ${table}`);
    }
    this.database.exec("INSERT INTO dependencies (dependencies) VALUES ('delete-all')");
  }

  dropIndexes(): void {
    for (const name of Object.keys({ ...NODE_INDEXES, ...EDGE_INDEXES })) this.database.exec(`DROP INDEX ${name}`);
  }

  restamp(id: number, stamp: string): void {
    this.run('UPDATE files SET stamp = ? WHERE id = ?', stamp, id);
  }

  addFile(id: number, { path, size, stamp }: FoundFile, parsed: ParsedFile): void {
    const { language = null, lines, problem = null, detail = null, hash, rows, manifest } = parsed;
    this.run(
      'INSERT INTO files VALUES (?,?,?,?,?,?,?,?,?)',
      id,
      path,
      language,
      size,
      lines,
      problem,
      detail,
      stamp,
      hash,
    );
    const declarations = rows?.declarations ?? manifest;
    if (declarations !== undefined) this.run('INSERT INTO facts VALUES (?,?,?)', id, declarations, rows?.uses ?? '');
    if (!rows) return;
    const first = id * SLOTS_PER_FILE;
    for (const [slot, kind, name, qualified, line, end, parent, exported, test, signature] of JSON.parse(
      rows.nodes,
    ) as NodeRow[]) {
      this.nodes.add(
        first + slot,
        kind,
        name,
        qualified,
        path,
        line,
        end,
        language,
        parent < 0 ? null : first + parent,
        exported,
        test,
        signature,
      );
    }
    rows.globals.forEach((key, at) => this.globals.add(first + at, key));
  }

  /** Removes a file's rows. Edges into it from other files stay until those files are resolved again. */
  removeFile(id: number): void {
    const first = id * SLOTS_PER_FILE;
    this.run('DELETE FROM files WHERE id = ?', id);
    this.run('DELETE FROM facts WHERE file_id = ?', id);
    this.run('DELETE FROM nodes WHERE id >= ? AND id < ?', first, first + FIRST_ROUTE_SLOT);
    this.run('DELETE FROM globals WHERE id >= ? AND id < ?', first, first + SLOTS_PER_FILE);
  }

  removeLinks(id: number): void {
    const first = id * SLOTS_PER_FILE;
    this.run('DELETE FROM edges WHERE source >= ? AND source < ? AND origin = 0', first, first + SLOTS_PER_FILE);
    this.run('DELETE FROM edges WHERE origin = ? AND origin > 0', id);
    this.run('DELETE FROM packages WHERE file_id = ?', id);
    this.run('DELETE FROM dependencies WHERE rowid = ?', id);
    this.run("UPDATE files SET problem = NULL, detail = NULL WHERE id = ? AND problem = 'unlinked'", id);
    if (this.run('DELETE FROM routing WHERE file_id = ?', id) === 0) return;
    this.hasChangedRouting = true;
    this.run('DELETE FROM nodes WHERE id >= ? AND id < ?', first + FIRST_ROUTE_SLOT, first + SLOTS_PER_FILE);
    this.run('DELETE FROM edges WHERE target >= ? AND target < ?', first + FIRST_ROUTE_SLOT, first + SLOTS_PER_FILE);
  }

  addLinks(id: number, { edges, packages, routing, requests, dependencies, fault }: ResolvedFile): void {
    for (const { source, type, target, resolution, lines } of edges.sort((a, b) => a.source - b.source)) {
      this.edges.add(source, type, target, originOf(source, id), resolution, ...lineColumns(lines));
    }
    for (const name of packages) this.run('INSERT INTO packages VALUES (?,?)', id, name);
    this.run('INSERT INTO dependencies (rowid, keys) VALUES (?,?)', id, [...dependencies].join(' '));
    if (fault) this.run("UPDATE files SET problem = 'unlinked', detail = ? WHERE id = ?", fault, id);
    if (!routing && requests.length === 0) return;
    this.hasChangedRouting = true;
    this.run('INSERT INTO routing VALUES (?,?)', id, JSON.stringify({ routing, requests }));
  }

  finishFiles(): void {
    this.nodes.flush();
    this.globals.flush();
    this.database.exec(createIndexes(NODE_INDEXES));
  }

  finishLinks(): void {
    this.edges.flush();
    this.database.exec(createIndexes(EDGE_INDEXES));
  }

  /** The ids of the files whose resolution read one of these keys. */
  dependents(keys: ReadonlySet<number>): number[] {
    const search = this.database.prepare('SELECT rowid AS id FROM dependencies WHERE dependencies MATCH ?');
    const all = [...keys];
    const ids = new Set<number>();
    for (let at = 0; at < all.length; at += KEYS_PER_SEARCH) {
      for (const { id } of search.all(all.slice(at, at + KEYS_PER_SEARCH).join(' OR ')) as { id: number }[])
        ids.add(id);
    }
    return [...ids];
  }

  private run(sql: string, ...cells: (string | number | null)[]): number {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.database.prepare(sql)));
    return Number(statement.run(...cells).changes);
  }
}

/** An edge's `line` and `more_lines`. */
export function lineColumns(lines: number[]): [number, string | null] {
  if (lines.length === 1) return [lines[0]!, null];
  const [line, ...more] = [...new Set(lines)].sort((a, b) => a - b).slice(0, MAX_LINES_LISTED);
  return [line!, more.length > 0 ? more.join() : null];
}

export function originOf(source: number, fileId: number): number {
  return Math.floor(source / SLOTS_PER_FILE) === fileId ? 0 : fileId;
}
