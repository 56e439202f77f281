import type { Database } from '../../../src/state/database.ts';

type Cell = string | number | null;
type Statement = ReturnType<Database['prepare']>;

const ROWS = 64;

/** Inserts many rows with one statement, which halves the cost of each. */
export class Batch {
  private readonly cells: Cell[];
  private count = 0;
  private readonly one: Statement;
  private readonly many: Statement;

  constructor(
    database: Database,
    table: string,
    private readonly width: number,
  ) {
    this.cells = Array<Cell>(ROWS * width).fill(null);
    const row = `(${Array(width).fill('?').join()})`;
    // With OR FAIL a statement needs no journal of its own; any failure ends the whole transaction anyway.
    this.one = database.prepare(`INSERT OR FAIL INTO ${table} VALUES ${row}`);
    this.many = database.prepare(`INSERT OR FAIL INTO ${table} VALUES ${Array(ROWS).fill(row).join()}`);
  }

  add(row: Cell[]): void {
    for (let at = 0; at < this.width; at++) this.cells[this.count++] = row[at]!;
    if (this.count < this.cells.length) return;
    this.count = 0;
    this.many.run(...this.cells);
  }

  flush(): void {
    for (let at = 0; at < this.count; at += this.width) this.one.run(...this.cells.slice(at, at + this.width));
    this.count = 0;
  }
}
