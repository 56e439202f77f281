import type { EdgeType, Resolution } from '../store/schema.ts';

export interface Edge {
  source: number;
  type: EdgeType;
  target: number;
  resolution: Resolution;
  /** The line at which it was found first, and any others. */
  line: number;
  otherLines: number[] | undefined;
  /** An earlier edge with the same hash. */
  next: Edge | undefined;
}

/** The edges found in one file. Those with the same source, target and type are merged. */
export class EdgeSet {
  readonly all: Edge[] = [];
  private readonly byHash = new Map<number, Edge>();

  add(source: number, type: EdgeType, target: number, resolution: Resolution, line: number): void {
    const hash = (Math.imul(source, 0x01000193) ^ target) & 0x3fffffff;
    const next = this.byHash.get(hash);
    for (let known = next; known; known = known.next) {
      if (known.source !== source || known.target !== target || known.type !== type) continue;
      if (known.line !== line) (known.otherLines ??= []).push(line);
      return;
    }
    const edge = { source, type, target, resolution, line, otherLines: undefined, next };
    this.byHash.set(hash, edge);
    this.all.push(edge);
  }
}
