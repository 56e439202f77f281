import { CONSTRUCTOR, type Declaration, DECLARATION_KINDS, Flag, isClassLike, type Reference } from '../facts/facts.ts';
import { isLocal } from '../facts/bind.ts';
import { forEachGlobal, isOutOfLine } from '../facts/globals.ts';
import { hashText } from '../facts/hash.ts';
import { type PackedDeclarations, unpackReference } from '../facts/pack.ts';
import type { Language } from '../languages/language.ts';
import { familyOf } from '../languages/registry.ts';
import { SLOTS_PER_FILE } from '../store/schema.ts';
import type { Memos } from './tracker.ts';

/** A declaration, linked to its parent and its members. */
export interface Entity extends Declaration, Memos {
  unit: Unit;
  parent: Entity | undefined;
  /** The id of its node, or 0. */
  node: number;
  /** The name in its dependency key: its own, or that of its nearest named ancestor. */
  label: string;
  /** That key, or -1 until it is first needed. */
  key: number;
  members: Map<string, Entity[]> | undefined;
  parameters: Entity[] | undefined;
  typeParameters: Entity[] | undefined;
  bases: Reference[] | undefined;
}

/** The declarations of one file. */
export class Unit {
  readonly entities: Entity[] = [];
  readonly namespace: string;
  readonly family: string;
  readonly pathHash: number;
  /** The dependency key of the name `*`, which lookups read at every scope. */
  readonly wildcardKey: number;
  hasImports = false;
  private globalsByKey: Map<string, Entity[]> | undefined;

  constructor(
    readonly id: number,
    readonly path: string,
    readonly language: Language,
    packed: string,
  ) {
    const [declarations, bases, namespace] = JSON.parse(packed) as PackedDeclarations;
    this.namespace = namespace;
    this.family = familyOf(language);
    this.pathHash = hashText(path);
    this.wildcardKey = hashText('*', this.pathHash);
    for (const row of declarations) {
      const parent = this.entities[row[2]];
      const entity: Entity = {
        kind: DECLARATION_KINDS[row[0]]!,
        name: row[1],
        scope: row[2],
        line: row[3],
        endLine: row[3] + row[4],
        flags: row[5],
        type: row[7] ?? null,
        value: row[8] ?? null,
        owner: row[9] ?? null,
        unit: this,
        parent,
        // Were it a small integer from the start, V8 would drop the resolver's optimized code at the first large id.
        node: undefined!,
        label: row[1] || (parent?.label ?? ''),
        key: -1,
        members: undefined,
        parameters: undefined,
        typeParameters: undefined,
        bases: undefined,
        memo: undefined,
        memosByName: undefined,
      };
      entity.node = row[6] < 0 ? 0 : id * SLOTS_PER_FILE + row[6];
      this.entities.push(entity);
    }
    this.entities.forEach((entity) => this.link(entity));
    for (const base of bases.map(unpackReference)) (this.entities[base.scope]!.bases ??= []).push(base);
  }

  get file(): Entity {
    return this.entities[0]!;
  }

  get globals(): Map<string, Entity[]> {
    if (!this.globalsByKey) {
      const globals = (this.globalsByKey = new Map<string, Entity[]>());
      forEachGlobal(this.entities, this.namespace, this.language, (key, index) =>
        append(globals, key, this.entities[index]!),
      );
    }
    return this.globalsByKey;
  }

  private link(entity: Entity): void {
    const { kind, name, flags, parent } = entity;
    if (!parent) return;
    if (kind === 'import') this.hasImports = true;
    if (kind === 'parameter') (parent.parameters ??= []).push(entity);
    else if (kind === 'typeParameter') (parent.typeParameters ??= []).push(entity);
    else if (name || kind === 'import') {
      const holder = this.holderOf(entity, parent);
      if (!holder) return;
      holder.members ??= new Map();
      if (flags & Flag.constructor) append(holder.members, CONSTRUCTOR, entity);
      // Only Python and Swift call a constructor by its own name.
      if (!(flags & Flag.constructor) || this.family === 'python' || this.family === 'swift')
        append(holder.members, name, entity);
    }
  }

  private holderOf(entity: Entity, parent: Entity): Entity | undefined {
    if (entity.flags & Flag.assigned) return enclosingClass(parent);
    if (!isOutOfLine(entity, parent) || isClassLike(parent)) return isLocal(entity, parent) ? undefined : parent;
    // JavaScript can assign a method to any object. Other languages find out-of-line methods through the global index.
    if (this.family !== 'javascript') return undefined;
    const { owner } = entity;
    return typeof owner === 'number' ? this.entities[owner] : this.file.members?.get(owner as string)?.[0];
  }
}

export function append<Key, Item>(map: Map<Key, Item[]>, key: Key, item: Item): void {
  const items = map.get(key);
  if (items) items.push(item);
  else map.set(key, [item]);
}

export function enclosingClass(from: Entity | undefined): Entity | undefined {
  let entity = from;
  while (entity && !isClassLike(entity)) entity = entity.parent;
  return entity;
}

export function holdsValue({ kind, flags }: Entity): boolean {
  return kind === 'variable' || kind === 'field' || kind === 'parameter' || (flags & Flag.getter) > 0;
}

export function receiverParameter({ parameters }: Entity): Entity | undefined {
  return parameters?.find(({ flags }) => flags & Flag.receiver);
}

export function enclosingNode(from: Entity): Entity {
  let entity = from;
  while (!entity.node) entity = entity.parent!;
  return entity;
}

export function membersOf(holder: Entity | undefined): Entity[] {
  return [...(holder?.members?.values() ?? [])].flat();
}
