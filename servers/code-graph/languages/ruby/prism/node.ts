import type { NodeType, Role } from './layouts.ts';

const HEAD_BYTES = 200;
const NO_CHILDREN: readonly Node[] = [];

/** The text that was parsed. Prism's offsets count its bytes in UTF-8. */
export class Source {
  readonly bytes: Buffer;
  readonly isAscii: boolean;
  /** The offset at which each line starts. */
  readonly lineStarts: number[] = [];

  constructor(private readonly text: string) {
    this.bytes = Buffer.from(text);
    this.isAscii = this.bytes.length === text.length;
  }

  slice(start: number, end: number): string {
    return this.isAscii ? this.text.slice(start, end) : this.bytes.toString('utf8', start, end);
  }

  /** Both parts count from 0, and the column is in bytes. */
  positionAt(offset: number): { row: number; column: number } {
    const { lineStarts } = this;
    let row = 0;
    for (let after = lineStarts.length; after - row > 1;) {
      const middle = (row + after) >>> 1;
      if (lineStarts[middle]! > offset) after = middle;
      else row = middle;
    }
    return { row, column: offset - lineStarts[row]! };
  }
}

/** A node of Prism's tree, with only what the graph needs of it. */
export class Node {
  // The constructor sets these. As class fields they would be set twice.
  declare readonly source: Source;
  declare readonly type: NodeType;
  declare readonly start: number;
  declare readonly end: number;
  /** What this node is to its parent. */
  declare role: Role;
  declare children: readonly Node[];
  /** Of a variable, constant, parameter, definition or called method. Empty for other nodes. */
  declare name: string;
  /** Where a call's name, or a string's content, starts and ends. */
  declare innerStart: number;
  declare innerEnd: number;
  /** For a call, how it is written: as `a.b`, as a lone name that might be a variable, or as `a.b = c` or `a[b] = c`. */
  declare form: 'dotted' | 'lone' | 'setter' | undefined;

  constructor(source: Source, type: NodeType, start: number, end: number) {
    this.source = source;
    this.type = type;
    this.start = start;
    this.end = end;
    this.role = '*';
    this.children = NO_CHILDREN;
    this.name = '';
    this.innerStart = start;
    this.innerEnd = start;
    this.form = undefined;
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** The start of the text. Each call of a chain holds all those before it, so their whole texts add up quadratically. */
  get head(): string {
    return this.source.slice(this.start, Math.min(this.end, this.start + HEAD_BYTES));
  }

  get startPosition(): { row: number; column: number } {
    return this.source.positionAt(this.start);
  }

  get endPosition(): { row: number; column: number } {
    return this.source.positionAt(this.end);
  }

  /** A call's name or a string's content, as a place in the file. */
  get inner(): Node {
    return new Node(this.source, this.type, this.innerStart, this.innerEnd);
  }

  child(role: Role): Node | undefined {
    const { children } = this;
    for (let at = 0; at < children.length; at++) if (children[at]!.role === role) return children[at];
    return undefined;
  }
}
