// C# and Swift can add members to a library's types. The resolver does not know those types, nor what their own
// members return, so it finds such an extension by its name.
import { nearestFirst } from '../../discovery/paths.ts';
import { Flag } from '../../facts/facts.ts';
import { globalKey } from '../../facts/globals.ts';
import { words } from '../library.ts';
import { allBasesOf, ownerOf } from '../members.ts';
import { append, enclosingNode, type Entity } from '../unit.ts';
import { either, entitiesIn, type MaybeValue, named, type Resolver } from '../values.ts';

const MAX_CANDIDATES = 50;
/** Projects often add these to one library type although others already have them. */
const COMMON = words(
  'ToString ToList ToArray ToDictionary AddRange RemoveAll ForEach IndexOf TryGetValue TryAdd GetValue GetService ' +
    'StartsWith EndsWith WriteAsync ReadAsync SendAsync AddScoped AddSingleton AddTransient ' +
    'isEmpty forEach compactMap flatMap firstIndex removeAll hasPrefix hasSuffix addSubview',
);

/** A name of one word, such as `Add` or `font`, may as well be one of the library's own. */
function isDistinctive(name: string): boolean {
  return /.\p{Lu}/u.test(name) && !COMMON.has(name);
}

/** The names of the library types that a value is known to be. */
function libraryTypesOf(resolver: Resolver, value: MaybeValue): string[] {
  if (value?.is === 'external') return [value.name];
  if (value?.is === 'container') return ['Array', 'Sequence', 'Collection', 'Dictionary', 'Set'];
  const entity = value?.is === 'instance' ? value.of : entitiesIn(value)[0];
  const bases = entity ? allBasesOf(resolver, entity) : [];
  return bases.flatMap((base) => (base?.is === 'external' ? base.name : []));
}

/** The repository's extension members of this name whose type is a library's or generic, nearest first. */
export function libraryExtensions(resolver: Resolver, name: string, from: Entity): Entity[] {
  const { project } = resolver;
  const files = project.filesWithExtension(from.unit.family, name);
  if (files.length === 0) return [];
  const key = globalKey.extension(from.unit.family, name);
  return nearestFirst(files, from.unit.path)
    .slice(0, MAX_CANDIDATES)
    .flatMap((file) => project.globalsIn(file, key))
    .filter((member) => !(member.flags & Flag.private) || member.unit === from.unit)
    .filter((member) => ownerOf(resolver, member)?.is !== 'instance');
}

/** Whether every method of this name extends a library, so that an unknown receiver cannot have one of its own. */
function isOnlyAdded(resolver: Resolver, name: string, from: Entity): boolean {
  const namesakes = resolver.project.guesses(name, from.unit.family);
  const added = libraryExtensions(resolver, name, from);
  return namesakes.length > 0 && namesakes.every(({ id }) => added.some(({ node }) => node === id));
}

/** Which of `candidates` is meant on a receiver whose own type has no such member in the repository. */
export function extensionOn(resolver: Resolver, receiver: MaybeValue, candidates: Entity[], from: Entity): MaybeValue {
  const [first] = candidates;
  if (!first) return undefined;
  const byType = new Map<string, Entity[]>();
  for (const member of candidates) {
    const owner = ownerOf(resolver, member);
    append(byType, owner?.is === 'external' ? owner.name : (owner?.is ?? ''), member);
  }
  const exact = libraryTypesOf(resolver, receiver).flatMap((type) => byType.get(type) ?? []);
  if (exact.length > 0) return named(exact, 'receiver');
  // An extension that calls its own name on something else is wrapping the library's member.
  if (candidates.includes(enclosingNode(from))) return undefined;
  if (!receiver && !isOnlyAdded(resolver, first.name, from)) return undefined;
  const via = isDistinctive(first.name) ? 'receiver' : 'ambiguous';
  return either([...byType.values()].map((members) => named(members, via)));
}
