import { SLOTS_PER_FILE } from '../store/schema.ts';
import { DECLARATION_KINDS, type Expression, type Facts, type Reference, REFERENCE_KINDS } from './facts.ts';
import { isNode } from './finish.ts';
import { hashText } from './hash.ts';

/** Raise this when extraction gives different results for a file. Stored graphs and exports are then parsed again. */
export const FACTS_VERSION = 9;

/** The slots from here up belong to routes. */
export const FIRST_ROUTE_SLOT = SLOTS_PER_FILE - 2 ** 16;
const MAX_NODES = 250_000;

export type PackedDeclaration = [
  kind: number,
  name: string,
  scope: number,
  line: number,
  furtherLines: number,
  flags: number,
  /** -1 for a declaration that is not a graph node. */
  slot: number,
  type?: Expression,
  value?: Expression,
  owner?: Expression,
];

export type PackedReference = [
  kind: number,
  scope: number,
  line: number,
  target: Expression,
  argumentCount?: number,
  values?: Expression[],
];

/** The part of a file's facts that is needed to resolve other files. */
export type PackedDeclarations = [
  declarations: PackedDeclaration[],
  bases: PackedReference[],
  namespace: string,
  syntaxErrorLine: number,
];

/** Facts as stored: two JSON texts, so that the declarations can be loaded without the uses. */
export interface PackedFacts {
  declarations: string;
  uses: string;
}

/**
 * Gives each node its slot, the part of its id within the file. The slot is a hash of the node's qualified name, so
 * edges from other files stay valid when the code around it is edited.
 */
export function assignSlots({ declarations }: Facts): number[] {
  const taken = new Set<number>();
  const repeats = new Map<number, number>();
  const hashes: number[] = [];
  return declarations.map((declaration, index) => {
    const { name, kind, scope } = declaration;
    const hash = (hashes[index] = name ? hashText(name, (hashes[scope] ?? 0) + kind.length) : (hashes[scope] ?? 0));
    if (index === 0) return 0;
    if (!isNode(declaration, declarations)) return -1;
    if (taken.size >= MAX_NODES) throw new Error(`it has more than ${MAX_NODES} definitions`);
    let repeat = repeats.get(hash) ?? 0;
    let slot;
    do slot = 1 + ((hash + repeat++ * 7919) % (FIRST_ROUTE_SLOT - 1));
    while (taken.has(slot));
    repeats.set(hash, repeat);
    taken.add(slot);
    return slot;
  });
}

function packReference({ kind, scope, line, target, argumentCount, arguments: values }: Reference): PackedReference {
  const code = REFERENCE_KINDS.indexOf(kind);
  if (values) return [code, scope, line, target, argumentCount, values];
  return argumentCount < 0 ? [code, scope, line, target] : [code, scope, line, target, argumentCount];
}

export function unpackReference(packed: PackedReference): Reference {
  const kind = REFERENCE_KINDS[packed[0]]!;
  return {
    kind,
    scope: packed[1],
    line: packed[2],
    target: packed[3],
    argumentCount: packed[4] ?? -1,
    arguments: packed[5],
  };
}

export function packFacts(facts: Facts, slots: number[]): PackedFacts {
  const declarations = facts.declarations.map(({ kind, name, scope, line, endLine, flags, type, value, owner }, at) => {
    const code = DECLARATION_KINDS.indexOf(kind);
    const packed: PackedDeclaration = [code, name, scope, line, endLine - line, flags, slots[at]!, type, value, owner];
    while (packed.at(-1) === null) packed.pop();
    return packed;
  });
  const bases: PackedReference[] = [];
  const uses: PackedReference[] = [];
  for (const reference of facts.references) {
    (reference.kind === 'inherits' || reference.kind === 'implements' ? bases : uses).push(packReference(reference));
  }
  const head: PackedDeclarations = [declarations, bases, facts.namespace ?? '', facts.syntaxErrorLine ?? 0];
  return { declarations: JSON.stringify(head), uses: JSON.stringify(uses) };
}
