// An application often merges its settings at run time, over defaults that it keeps in a file with a usual name.
import { foldersAbove, inFolder } from '../../discovery/paths.ts';
import { type Expression, isCompound, lastName, textOf } from '../../facts/facts.ts';
import type { Resolver } from '../../resolve/values.ts';
import { declarationOf, type Term } from '../terms.ts';

/** The names that Egg, node-config and others use. */
const FILES = ['config.default', 'config/config.default', 'config/default', 'config/defaults'].flatMap((name) =>
  ['js', 'ts', 'mjs', 'cjs'].map((extension) => `${name}.${extension}`),
);

/** `config.health.path` and `config.get('health.path')` both read `health`, then `path`. */
function keysOf(value: Expression): string[] {
  if (!isCompound(value)) return [];
  if (value[0] === 'member') return [...keysOf(value[1]), value[2]];
  return (value[0] === 'call' && lastName(value[1]) === 'get' && textOf(value[2])?.split('.')) || [];
}

/** What the nearest file of defaults has for a setting. */
export function defaultOf(resolver: Resolver, { value, from }: Term): Term | undefined {
  const { project } = resolver;
  const keys = from.unit.family === 'javascript' ? keysOf(value) : [];
  if (keys.length === 0) return undefined;
  const paths = foldersAbove(from.unit.path).flatMap((folder) => FILES.map((name) => inFolder(folder, name)));
  const nearest = paths.find((path) => project.file(path));
  if (!nearest) return undefined;
  const { file } = project.unit(project.file(nearest)!);
  project.dependOn(file);
  // The file exports one object, or each of its keys.
  return [['default', ...keys], keys]
    .map((names): Term => ({
      value: names.reduce<Expression>((owner, name) => ['member', owner, name], 0),
      from: file,
    }))
    .find((term) => declarationOf(resolver, term));
}
