import { DECLARATION_KINDS, type Declaration, type Reference } from '../facts/facts.ts';
import { type PackedDeclarations, type PackedReference, unpackReference } from '../facts/pack.ts';
import { SLOTS_PER_FILE } from '../store/schema.ts';
import type { Graph } from './graph.ts';

/** What the extractor found in a file. It tells what edges cannot: the calls and bases that led to no definition. */
export interface StoredFacts {
  /** `node` is the id of the declaration's node, if it has one. */
  declarations: (Pick<Declaration, 'kind' | 'name' | 'scope' | 'line' | 'flags' | 'value'> & {
    node: number | undefined;
  })[];
  references: Reference[];
}

export function fileIdOf({ id }: { id: number }): number {
  return Math.floor(id / SLOTS_PER_FILE);
}

/** The policy does not filter this table, so `fileId` must come from `files` or `nodes`. */
export function factsOf(graph: Graph, fileId: number): StoredFacts {
  const sql = 'SELECT declarations, uses FROM facts WHERE file_id = ?';
  const stored = graph.get<{ declarations: string; uses: string }>(sql, fileId)!;
  const [declarations, bases] = JSON.parse(stored.declarations) as PackedDeclarations;
  return {
    declarations: declarations.map(([kind, name, scope, line, , flags, slot, , value = null]) => ({
      kind: DECLARATION_KINDS[kind]!,
      name,
      scope,
      line,
      flags,
      value,
      node: slot < 0 ? undefined : fileId * SLOTS_PER_FILE + slot,
    })),
    references: [...bases, ...(JSON.parse(stored.uses) as PackedReference[])].map(unpackReference),
  };
}
