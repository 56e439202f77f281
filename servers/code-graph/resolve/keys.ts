import { CONSTRUCTOR, type Expression, Flag, isCompound, isFunction, operandsEnd } from '../facts/facts.ts';
import { globalKey } from '../facts/globals.ts';
import { hashText } from '../facts/hash.ts';
import { baseName, withoutExtension } from '../discovery/paths.ts';
import { type Entity, type Unit } from './unit.ts';

/** Keys for what the resolution of a file can depend on. A file is resolved again when one of its keys changes. */
export const dependencyKey = {
  name: (unit: Unit, name: string) => hashText(name, unit.pathHash),
  path: (path: string) => hashText(withoutExtension(path), 1),
  baseName: (path: string) => hashText(baseName(path), 2),
  folder: (path: string) => hashText(path, 3),
  /** Which files are in a folder, at any depth. */
  listing: (path: string) => hashText(path, 21),
  global: (key: string) => hashText(key, 4),
  guess: (name: string) => hashText(name, 5),
};

/** For each name in a file, a digest of everything that other files can learn from it. Line numbers are left out. */
function digestsByName(unit: Unit): Map<string, string> {
  const identities: number[] = [];
  const repeats = new Map<number, number>();
  for (const { kind, name, scope } of unit.entities) {
    const hash = hashText(kind + name, identities[scope]);
    const repeat = repeats.get(hash) ?? 0;
    repeats.set(hash, repeat + 1);
    identities.push(hashText(String(repeat), hash));
  }
  const spell = (expression: Expression): string => {
    if (typeof expression === 'number') return `#${identities[expression]}`;
    if (!isCompound(expression)) return String(expression);
    const end = operandsEnd(expression);
    return `(${expression.map((part, at) => (at > 0 && at < end ? spell(part) : String(part))).join()})`;
  };
  const names = (entities: Entity[] | undefined): string =>
    entities?.map(({ name, flags }) => `${name} ${flags}`).join() ?? '';

  const digests = new Map<string, string>();
  const add = (name: string, digest: string): unknown => digests.set(name, (digests.get(name) ?? '') + digest);
  unit.entities.forEach((entity, index) => {
    const { kind, node, flags, type, value, owner, bases, members } = entity;
    const inherited = bases?.map((base) => base.kind + spell(base.target)).join() ?? '';
    const required = kind === 'interface' ? [...(members?.keys() ?? [])].join() : '';
    const digest =
      `${identities[index]} ${node} ${flags} ${spell(type)} ${spell(value)} ${spell(owner)} ${inherited} ${required}` +
      `${names(entity.parameters)};${names(entity.typeParameters)};${unit.namespace} ${unit.language.name}\n`;
    add(entity.label, digest);
    if (flags & Flag.constructor) add(CONSTRUCTOR, digest);
    if (unit.family === 'php' && isFunction(entity)) add(entity.label.toLowerCase(), digest);
  });
  return digests;
}

function callablesOf(unit: Unit | undefined): Map<string, Entity> {
  const callables = (unit?.entities ?? []).filter(
    (entity) => entity.node && (isFunction(entity) || entity.kind === 'class'),
  );
  return new Map(
    callables.map((one) => [`${one.name} ${one.node} ${one.kind} ${one.flags & Flag.test} ${one.unit.family}`, one]),
  );
}

/** The functions and classes that only one of a file's two versions has. They can change the guesses made by name. */
export function changedCallables(before: Unit | undefined, after: Unit | undefined): Entity[] {
  const [old, fresh] = [callablesOf(before), callablesOf(after)];
  return [...old, ...fresh].filter(([key]) => old.has(key) !== fresh.has(key)).map(([, entity]) => entity);
}

/** Adds to `changed` the keys that differ between two versions of a file. Either version may be absent. */
export function changedKeys(before: Unit | undefined, after: Unit | undefined, changed: Set<number>): void {
  const [old, fresh] = [before, after].map((unit) => (unit ? digestsByName(unit) : new Map<string, string>()));
  const unit = (before ?? after)!;
  for (const name of new Set([...old!.keys(), ...fresh!.keys()])) {
    if (old!.get(name) !== fresh!.get(name)) changed.add(dependencyKey.name(unit, name));
  }
  for (const key of new Set([...(before?.globals.keys() ?? []), ...(after?.globals.keys() ?? [])])) {
    if (before?.globals.get(key)?.length === after?.globals.get(key)?.length) continue;
    changed.add(dependencyKey.global(key));
    // A C# file that looks for a name in a namespace which lacks it depends on the name alone.
    if (unit.family === 'csharp')
      changed.add(dependencyKey.global(globalKey.anywhere('csharp', key.split(/[ .:]/).at(-1)!)));
  }
}
