import type { Database } from '../../../src/state/database.ts';
import type { FoundFile } from '../discovery/tree.ts';
import type { ParsedFile } from '../engine/parse-file.ts';
import { FIRST_ROUTE_SLOT } from '../facts/pack.ts';
import type { NodeRow } from '../facts/rows.ts';
import type { Edge } from '../resolve/edge-set.ts';
import type { ResolvedFile } from '../resolve/link.ts';
import { Batch } from './batch.ts';
import { createIndexes, EDGE_INDEXES, type EdgeType, NODE_INDEXES, type Resolution, SLOTS_PER_FILE } from './schema.ts';

const MAX_LINES_LISTED = 200;
const KEYS_PER_SEARCH = 200;

export type EdgeRow = [
  source: number,
  type: EdgeType,
  target: number,
  origin: number,
  resolution: Resolution,
  line: number,
  moreLines: string | null,
];

/** Writes the rows of files. It is used inside one transaction. */
export class Writer {
  private readonly nodes: Batch;
  private readonly edges: Batch;
  private readonly globals: Batch;
  private readonly packages: Batch;
  private readonly statements = new Map<string, ReturnType<Database['prepare']>>();
  hasChangedRouting = false;

  constructor(private readonly database: Database) {
    this.nodes = new Batch(database, 'nodes', 12);
    this.edges = new Batch(database, 'edges', 7);
    this.globals = new Batch(database, 'globals', 2);
    this.packages = new Batch(database, 'packages', 2);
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
    for (const row of JSON.parse(rows.nodes) as NodeRow[]) {
      const {
        0: slot,
        1: kind,
        2: name,
        3: qualified,
        4: line,
        5: end,
        6: parent,
        7: exported,
        8: test,
        9: signature,
      } = row;
      const parentId = parent < 0 ? null : first + parent;
      this.nodes.add([
        first + slot,
        kind,
        name,
        qualified,
        path,
        line,
        end,
        language,
        parentId,
        exported,
        test,
        signature,
      ]);
    }
    rows.globals.forEach((key, at) => this.globals.add([first + at, key]));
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
    for (const edge of edges.sort((a, b) => a.source - b.source))
      this.edges.add(edgeRow(edge, originOf(edge.source, id)));
    for (const name of packages) this.packages.add([id, name]);
    this.run('INSERT INTO dependencies (rowid, keys) VALUES (?,?)', id, dependencies.join(' '));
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
    this.packages.flush();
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

export function edgeRow({ source, type, target, resolution, line, otherLines }: Edge, origin: number): EdgeRow {
  if (!otherLines) return [source, type, target, origin, resolution, line, null];
  const lines = [...new Set(otherLines).add(line)].sort((a, b) => a - b);
  return [source, type, target, origin, resolution, lines[0]!, lines.slice(1, MAX_LINES_LISTED).join()];
}

export function originOf(source: number, fileId: number): number {
  return Math.floor(source / SLOTS_PER_FILE) === fileId ? 0 : fileId;
}
