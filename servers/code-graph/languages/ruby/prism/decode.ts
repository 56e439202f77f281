// Reads Prism's serialized tree. The package's own reader builds every location, string and comment, and takes twice as
// long as the parse.
import { LAYOUTS, type Role, VERSION } from './layouts.ts';
import { Node, type Source } from './node.ts';

export interface Tree {
  root: Node;
  /** The offset of the first syntax error that Prism met. Later ones may point further up, at what it left unclosed. */
  firstError: number | undefined;
}

const NO_NODE = 0;
/** Precedes a method's body, with two 32-bit numbers that let a reader skip it. */
const SKIP_MARK = 255;
const VARIABLE_CALL = 1 << 3;
const ATTRIBUTE_WRITE = 1 << 4;

const TYPES = LAYOUTS.map(([type, fields, ...roles]) => ({ type, fields, roles: roles as Role[] }));

class Decoder {
  private at = 0;
  private poolStart = 0;
  private readonly names: (string | undefined)[] = [];
  /** Nodes come after their children, which wait here. */
  private readonly waiting: (Node | undefined)[] = [];
  private top = 0;
  private readonly listLengths: number[] = [];

  constructor(
    private readonly bytes: Buffer,
    private readonly source: Source,
  ) {}

  tree(): Tree {
    const firstError = this.header();
    this.poolStart = this.bytes.readUInt32LE(this.at);
    this.at += 4;
    this.skip(1);
    while (this.at < this.poolStart) this.next();
    if (this.at !== this.poolStart || this.top !== 1) throw new Error("the Ruby parser's answer could not be read");
    return { root: this.waiting[0]!, firstError };
  }

  private number(): number {
    let byte = this.bytes[this.at++]!;
    let value = byte & 127;
    for (let shift = 7; byte > 127; shift += 7) {
      byte = this.bytes[this.at++]!;
      value |= (byte & 127) << shift;
    }
    return value;
  }

  private skip(numbers: number): void {
    let { at } = this;
    for (let left = numbers; left > 0; left--) while (this.bytes[at++]! > 127);
    this.at = at;
  }

  private skipString(): void {
    const length = this.number();
    this.at += length;
  }

  private isPresent(): boolean {
    return this.bytes[this.at++] !== 0;
  }

  /** Reads a list of errors or warnings, and returns the offset of the first. */
  private diagnostics(): number | undefined {
    let first: number | undefined;
    for (let left = this.number(); left > 0; left--) {
      this.skip(1);
      this.skipString();
      const start = this.number();
      first ??= start;
      this.skip(2);
    }
    return first;
  }

  /** Keeps the line starts, and returns the offset of the first error. */
  private header(): number | undefined {
    const version = this.bytes.subarray(5, 8).join('.');
    if (version !== VERSION) throw new Error(`the Ruby parser is release ${version}, not ${VERSION}`);
    this.at = 9;
    // The encoding, the number of the first line, and a hash of the source.
    this.skipString();
    this.skip(1);
    this.at += 8;
    for (let left = this.number(); left > 0; left--) this.source.lineStarts.push(this.number());
    // Comments, the nodes that they belong to, magic comments, and the place of `__END__`.
    this.skip(3 * this.number());
    for (let left = this.number(); left > 0; left--) {
      this.skip(1);
      this.skip(this.number());
    }
    this.skip(4 * this.number());
    if (this.isPresent()) this.skip(2);
    const firstError = this.diagnostics();
    this.diagnostics();
    // Whether more input could mend the errors.
    this.at++;
    return firstError;
  }

  /** Names are numbered from 1. The pool has the offset and length of each. */
  private name(number: number): string {
    if (number === 0) return '';
    const known = this.names[number];
    if (known !== undefined) return known;
    const entry = this.poolStart + 8 * (number - 1);
    const start = this.bytes.readUInt32LE(entry);
    return (this.names[number] = this.bytes.toString('utf8', start, start + this.bytes.readUInt32LE(entry + 4)));
  }

  private next(): void {
    const code = this.bytes[this.at++]!;
    if (code === NO_NODE) this.waiting[this.top++] = undefined;
    else if (code === SKIP_MARK) this.at += 8;
    else {
      const { type, fields, roles } = TYPES[code - 1]!;
      this.skip(1);
      const start = this.number();
      const node = new Node(this.source, type, start, start + this.number());
      const flags = this.number();
      const listed = this.readFields(node, fields);
      if (type === 'call' && flags & VARIABLE_CALL) node.form = 'lone';
      if (type === 'call' && flags & ATTRIBUTE_WRITE) node.form = 'setter';
      if (roles.length > 0) this.adopt(node, roles, roles.length + listed);
      this.waiting[this.top++] = node;
    }
  }

  /** Returns how many more children than roles the node has. */
  private readFields(node: Node, fields: string): number {
    let lists = 0;
    let listed = 0;
    for (let at = 0; at < fields.length; at++) {
      const field = fields[at];
      if ((field === 'o' || field === 'O' || field === 'D') && !this.isPresent()) continue;
      switch (field) {
        case 'l':
        case 'o':
          this.skip(2);
          break;
        case 'N':
          node.name = this.name(this.number());
          break;
        case 'L':
        case 'O':
          node.innerStart = this.number();
          node.innerEnd = node.innerStart + this.number();
          break;
        case '*':
          listed += (this.listLengths[lists++] = this.number()) - 1;
          break;
        case 's':
          this.skipString();
          break;
        case 'D':
          node.form = 'dotted';
          this.skip(2);
          break;
        case 'v':
          this.skip(1);
          break;
        case 'c':
          this.skip(this.number());
          break;
        case 'i':
          this.skip(1);
          this.skip(this.number());
          break;
        default:
          this.at += 8;
      }
    }
    return listed;
  }

  private adopt(parent: Node, roles: Role[], count: number): void {
    const children: Node[] = [];
    let next = (this.top -= count);
    let list = 0;
    for (let at = 0; at < roles.length; at++) {
      const role = roles[at]!;
      for (let left = role === '*' ? this.listLengths[list++]! : 1; left > 0; left--) {
        const child = this.waiting[next++];
        if (!child) continue;
        child.role = role;
        children.push(child);
      }
    }
    parent.children = children;
  }
}

export function decode(bytes: Buffer, source: Source): Tree {
  return new Decoder(bytes, source).tree();
}
