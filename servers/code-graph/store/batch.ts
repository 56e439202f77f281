import type { Database, Statement } from '../../../src/state/database.ts';

type Cell = string | number | null;

const ROWS = 64;

/** Inserts many rows with one statement, which halves the cost of each. */
export class Batch {
  private readonly cells: Cell[];
  private count = 0;
  private one: Statement | undefined;
  private many: Statement | undefined;

  constructor(
    private readonly database: Database,
    private readonly table: string,
    private readonly width: number,
  ) {
    this.cells = Array<Cell>(ROWS * width).fill(null);
  }

  add(row: Cell[]): void {
    for (let at = 0; at < this.width; at++) this.cells[this.count++] = row[at]!;
    if (this.count < this.cells.length) return;
    this.count = 0;
    (this.many ??= this.prepare(ROWS)).run(...this.cells);
  }

  flush(): void {
    for (let at = 0; at < this.count; at += this.width)
      (this.one ??= this.prepare(1)).run(...this.cells.slice(at, at + this.width));
    this.count = 0;
  }

  private prepare(rows: number): Statement {
    const row = `(${Array(this.width).fill('?').join()})`;
    // With OR FAIL a statement needs no journal of its own; any failure ends the whole transaction anyway.
    return this.database.prepare(`INSERT OR FAIL INTO ${this.table} VALUES ${Array(rows).fill(row).join()}`);
  }
}
