import { DatabaseSync } from '@photostructure/sqlite';
import { join } from 'node:path';
import type { Database } from '../../../src/state/database.ts';
import { readText } from '../discovery/read.ts';
import { IN_GRAPH, SLOTS_PER_FILE, type NodeKind } from '../store/schema.ts';

export interface GraphNode {
  id: number;
  kind: NodeKind;
  name: string;
  qualified: string;
  file: string;
  line: number;
  end_line: number;
  parent: number | null;
  exported: number;
  test: number;
  signature: string | null;
}

/** The columns of a GraphNode, from `nodes n`. */
export const NODE =
  'n.id, n.kind, n.name, n.qualified, n.file, n.line, n.end_line, n.parent, n.exported, n.test, n.signature';

type Statement = ReturnType<Database['prepare']>;

const SHOWN = 'NOT IN temp.hidden';
const VIEWS = {
  files: `id ${SHOWN}`,
  nodes: `id / ${SLOTS_PER_FILE} ${SHOWN}`,
  edges: `source / ${SLOTS_PER_FILE} ${SHOWN} AND target / ${SLOTS_PER_FILE} ${SHOWN} AND origin ${SHOWN}`,
  packages: `file_id ${SHOWN}`,
};

/**
 * A read-only view of a repository's graph, without the files that the policy hides.
 *
 * Processes with different policies share the stored graph. So this connection shadows each table with a temporary view
 * of the same name, which filters the hidden files out of every tool and query.
 */
export class Graph {
  readonly database: Database;
  private readonly statements = new Map<string, Statement>();
  private readonly verdicts = new Map<string, boolean>();
  private version: number | undefined;

  constructor(
    readonly root: string,
    databaseFile: string,
    private readonly isHidden: (absolute: string) => boolean,
  ) {
    this.database = new DatabaseSync(databaseFile, { readOnly: true, timeout: 10_000 });
    this.database.exec('PRAGMA temp_store = MEMORY; PRAGMA cache_size = -32000');
    this.database.exec('CREATE TEMP TABLE hidden (id INTEGER PRIMARY KEY)');
  }

  /** Runs `work` in a read transaction, so that concurrent updates do not show. */
  read<Result>(work: (graph: Graph) => Result): Result {
    this.database.exec('BEGIN');
    try {
      const { data_version: version } = this.get<{ data_version: number }>('PRAGMA main.data_version')!;
      if (version !== this.version) this.hideFiles();
      this.version = version;
      return work(this);
    } finally {
      if (this.database.isTransaction) this.database.exec('COMMIT');
      else this.version = undefined;
    }
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.prepared(sql).all(...parameters) as Row[];
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.prepared(sql).get(...parameters) as Row | undefined;
  }

  /** Selects nodes. `rest` is the SQL that follows `FROM nodes n`. */
  nodes(rest: string, ...parameters: unknown[]): GraphNode[] {
    return this.all<GraphNode>(`SELECT ${NODE} FROM nodes n ${rest}`, ...parameters);
  }

  /** A file's nodes. The file's own comes first, and each declaration comes before those inside it. */
  nodesIn(file: string): GraphNode[] {
    return this.nodes("WHERE file = ? ORDER BY kind <> 'file', line, end_line DESC, length(qualified)", file);
  }

  /** The text of a file of the graph, read without leaving the repository. */
  source(file: string): string | undefined {
    const text = this.get(`SELECT 1 FROM files WHERE path = ? AND ${IN_GRAPH}`, file) && readText(this.root, file);
    return typeof text === 'string' ? text.replace(/\r\n?/g, '\n') : undefined;
  }

  hides(file: string): boolean {
    let verdict = this.verdicts.get(file);
    if (verdict === undefined) this.verdicts.set(file, (verdict = this.isHidden(join(this.root, file))));
    return verdict;
  }

  /** The path of a hidden source file that the stored graph holds, if there is one. */
  hiddenSource(): string | undefined {
    return this.get<{ path: string }>(`SELECT path FROM main.files WHERE id IN temp.hidden AND ${IN_GRAPH}`)?.path;
  }

  close(): void {
    this.database.close();
  }

  private prepared(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.database.prepare(sql)));
    return statement;
  }

  private hideFiles(): void {
    const files = this.all<{ id: number; path: string }>('SELECT id, path FROM main.files');
    const hidden = files.filter(({ path }) => this.hides(path)).map(({ id }) => id);
    this.database.exec('DELETE FROM temp.hidden');
    if (hidden.length === 0) return;
    this.database.prepare('INSERT INTO temp.hidden SELECT value FROM json_each(?)').run(JSON.stringify(hidden));
    for (const [table, condition] of Object.entries(VIEWS)) {
      this.database.exec(`CREATE TEMP VIEW IF NOT EXISTS ${table} AS SELECT * FROM main.${table} WHERE ${condition}`);
    }
    this.statements.clear();
  }
}
