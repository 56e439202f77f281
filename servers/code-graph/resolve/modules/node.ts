import type { Manifest } from '../../discovery/manifests.ts';
import { folderOf, foldersAbove, inFolder, nearestFirst, resolvePath } from '../../discovery/paths.ts';
import { languageOf } from '../../languages/registry.ts';
import type { FileEntry } from '../../store/catalog.ts';
import type { Project } from '../project.ts';
import { append } from '../unit.ts';
import type { MaybeValue } from '../values.ts';
import { asPatterns, bundlerAliases, packageFolderOf } from './bundlers.ts';
import { firstFile, moduleOf } from './found.ts';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.cts', '.mjs', '.cjs', '.d.ts'];
const WRITTEN_EXTENSION = /(?:\.d)?\.[cm]?[jt]sx?$/;
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|lib|build|out)\/(?:(?:esm|cjs|dts|types)\/)?/;

interface Aliases {
  /** The folder that targets are relative to. */
  base: string;
  patterns: NonNullable<Manifest['aliases']>;
}

/** Finds a module's file. TypeScript imports use the compiled name, so `a.js` may mean `a.ts`. */
function fileAt(project: Project, path: string, isTypeScript: boolean): FileEntry | undefined {
  const stem = path.replace(WRITTEN_EXTENSION, '');
  const compiledFrom = isTypeScript && stem !== path ? [path.replace(/js(x?)$/, 'ts$1')] : [];
  return (
    firstFile(project, [...compiledFrom, path]) ??
    firstFile(
      project,
      [...EXTENSIONS, '.vue'].map((extension) => stem + extension),
    ) ??
    firstFile(
      project,
      EXTENSIONS.map((extension) => inFolder(path, `index${extension}`)),
    )
  );
}

function throughAliases(project: Project, specifier: string, { base, patterns }: Aliases): FileEntry | undefined {
  const specificFirst = patterns.toSorted(([a], [b]) => `${b}*`.indexOf('*') - `${a}*`.indexOf('*'));
  for (const [pattern, targets] of specificFirst) {
    const [before = '', after] = pattern.split('*');
    if (after === undefined ? specifier !== pattern : !specifier.startsWith(before) || !specifier.endsWith(after))
      continue;
    const middle = specifier.slice(before.length, specifier.length - (after?.length ?? 0));
    for (const target of targets.map((one) => one.replace('*', () => middle))) {
      // package.json points at build output, which is seldom in the repository, so `src/` is tried first.
      for (const path of new Set([target.replace(BUILD_FOLDER, 'src/'), target])) {
        const file = fileAt(project, resolvePath(base, path), true);
        if (file) return file;
      }
    }
  }
  return undefined;
}

function packageFolders(project: Project, name: string): { path: string }[] {
  const byName = project.tracker.memoize(project.catalog, 'packages', () => {
    const packages = new Map<string | undefined, { path: string }[]>();
    for (const [path, manifest] of project.catalog.manifests) {
      if (path.endsWith('package.json')) append(packages, manifest.name, { path });
    }
    return packages;
  });
  return byName?.get(name) ?? [];
}

function splitPackage(specifier: string): [name: string, subpath: string] {
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  return [name, `.${specifier.slice(name.length)}`];
}

/** A tsconfig and those that it extends, in order of precedence. */
function configChain(project: Project, first: string): string[] {
  const { manifests } = project.catalog;
  const chain = new Set([first]);
  for (const path of chain) {
    for (const specifier of manifests.get(path)?.extends?.toReversed() ?? []) {
      const [name, subpath] = splitPackage(specifier);
      const packageJson = nearestFirst(packageFolders(project, name), path)[0];
      const target = packageJson
        ? resolvePath(folderOf(packageJson.path), subpath)
        : resolvePath(folderOf(path), specifier);
      const found = [target, `${target}.json`, inFolder(target, 'tsconfig.json')].find((one) => manifests.has(one));
      if (found) chain.add(found);
    }
  }
  return [...chain];
}

function configAliases(project: Project, config: string): Aliases[] {
  const { manifests } = project.catalog;
  const chain = configChain(project, config);
  const withBase = chain.find((path) => manifests.get(path)?.baseUrl !== undefined);
  const withPaths = chain.find((path) => manifests.get(path)?.aliases);
  const base = withBase === undefined ? undefined : resolvePath(folderOf(withBase), manifests.get(withBase)!.baseUrl!);
  const aliases: Aliases[] = [];
  if (withPaths) aliases.push({ base: base ?? folderOf(withPaths), patterns: manifests.get(withPaths)!.aliases! });
  if (base !== undefined) aliases.push({ base, patterns: [['*', ['*']]] });
  return aliases;
}

function nearestManifest(project: Project, from: string, names: string[]): string | undefined {
  const paths = foldersAbove(from).flatMap((folder) => names.map((name) => inFolder(folder, name)));
  return paths.find((path) => project.catalog.manifests.has(path));
}

/** The aliases of the tsconfig that applies to a file, and of those beside it that it refers to. */
function aliasesFor(project: Project, from: string): Aliases[] {
  const { tracker, catalog } = project;
  const config = tracker.memoize(aliasesFor, folderOf(from), () =>
    nearestManifest(project, from, ['tsconfig.json', 'jsconfig.json']),
  );
  if (config === undefined) return [];
  return tracker.memoize(configAliases, config, () => {
    const referenced = (catalog.manifests.get(config)!.references ?? [])
      .map((path) => resolvePath(folderOf(config), path))
      .filter((path) => folderOf(path) === folderOf(config));
    return [config, ...referenced].flatMap((path) => configAliases(project, path));
  })!;
}

/** A module of a package in the repository, or one that the file's own package names with `#`. */
function inPackage(project: Project, specifier: string, from: string): FileEntry | undefined {
  const isPrivate = specifier.startsWith('#');
  const [name, subpath] = splitPackage(specifier);
  const packages = packageFolders(project, name);
  if (!isPrivate && packages.length === 0) return undefined;
  const packageJson = isPrivate
    ? nearestManifest(project, from, ['package.json'])
    : nearestFirst(packages, from)[0]!.path;
  if (!packageJson) return undefined;
  const patterns = project.catalog.manifests.get(packageJson)!.aliases!;
  return throughAliases(project, isPrivate ? specifier : subpath, { base: folderOf(packageJson), patterns });
}

function throughBundler(project: Project, specifier: string, from: string): FileEntry | undefined {
  const base = packageFolderOf(project, from);
  const aliases = bundlerAliases(project, base);
  return project.tracker.memoize(aliases, specifier, () =>
    throughAliases(project, specifier, { base, patterns: aliases.flatMap(asPatterns) }),
  );
}

export function locateNodeModule(project: Project, specifier: string, from: string): MaybeValue {
  if (specifier.startsWith('.')) {
    const path = resolvePath(folderOf(from), specifier);
    const patterns = project.catalog.manifests.get(inFolder(path, 'package.json'))?.aliases ?? [];
    return moduleOf(
      project,
      fileAt(project, path, languageOf(from)?.name === 'typescript') ??
        throughAliases(project, '.', { base: path, patterns }),
    );
  }
  for (const aliases of aliasesFor(project, from)) {
    const file = project.tracker.memoize(aliases, specifier, () => throughAliases(project, specifier, aliases));
    if (file) return moduleOf(project, file);
  }
  return moduleOf(project, inPackage(project, specifier, from) ?? throughBundler(project, specifier, from));
}
