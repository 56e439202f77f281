import { parse as parseJson } from 'jsonc-parser';
import { baseName } from './paths.ts';

/** What a manifest, such as package.json, says about resolving imports. A pattern holds at most one `*`. */
export interface Manifest {
  /** The name of an npm package, a Go module or a Rust crate. */
  name?: string;
  /** A package's `exports` and `imports`, or a tsconfig's `paths`. */
  aliases?: [pattern: string, targets: string[]][];
  baseUrl?: string;
  extends?: string[];
  references?: string[];
  /** The package's dependencies that turn files into routes. */
  routers?: string[];
  /** The namespaces that a C# project imports into all of its sources. */
  usings?: string[];
}

/** The frameworks that turn files into routes, each with the package that shows it. */
const FILE_ROUTERS = {
  next: 'next',
  nuxt: 'nuxt',
  astro: 'astro',
  remix: '@remix-run/dev',
  'react-router': '@react-router/dev',
};

const MANIFEST = /^(?:package\.json|[tj]sconfig[\w.-]*\.json|go\.mod|Cargo\.toml|.+\.csproj|Directory\.Build\.props)$/;

export function isManifest(path: string): boolean {
  return MANIFEST.test(baseName(path));
}

/** The tools whose `NAME.config.js` may declare import aliases. */
export const BUNDLERS = ['svelte', 'nuxt', 'astro', 'vite', 'vitest', 'webpack', 'vue'];
const BUNDLER_CONFIG = new RegExp(`(?:^|/)(?:${BUNDLERS.join('|')})\\.config\\.[cm]?[jt]s$`);

export function isBundlerConfig(path: string): boolean {
  return BUNDLER_CONFIG.test(path);
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** Every string in a value, at any depth. Conditional `exports` nest their targets. */
function stringsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(fieldsOf(value)).flatMap(stringsIn);
}

function aliasesIn(value: unknown): [string, string[]][] {
  return Object.entries(fieldsOf(value)).map(([pattern, targets]) => [pattern, stringsIn(targets)]);
}

function packageManifest(json: Record<string, unknown>): Manifest {
  const subpaths = aliasesIn(json.exports).filter(([pattern]) => pattern.startsWith('.'));
  const entries = stringsIn([subpaths.length > 0 ? [] : json.exports, json.source, json.types, json.module, json.main]);
  return {
    name: stringsIn(json.name)[0],
    routers: Object.entries(FILE_ROUTERS)
      .filter(([, name]) => name in fieldsOf(json.dependencies) || name in fieldsOf(json.devDependencies))
      .map(([framework]) => framework),
    aliases: [
      ...subpaths,
      ...aliasesIn(json.imports),
      ['.', [...entries, 'src/index', 'index']],
      ['./*', ['*', 'src/*']],
    ],
  };
}

function usingsIn(xml: string): string[] {
  return [...xml.matchAll(/<!--[^]*?(?:-->|$)|<Using\s([^<>]*)>/g)].flatMap(([, attributes = '']) => {
    const names = /\b(?:Alias|Static)\s*=/.test(attributes)
      ? undefined
      : /\bInclude\s*=\s*["']([^"']*)/.exec(attributes)?.[1];
    return names?.split(';').map((name) => name.trim()) ?? [];
  });
}

export function readManifest(path: string, text: string): Manifest {
  const name = baseName(path);
  if (name === 'go.mod') return { name: /^module[ \t]+"?([^\s"]+)/m.exec(text)?.[1] };
  if (/\.(?:csproj|props)$/.test(name)) return { usings: usingsIn(text).filter(Boolean) };
  if (name === 'Cargo.toml') {
    const section = (title: string): string => text.split(/^\[/m).find((part) => part.startsWith(`${title}]`)) ?? '';
    return {
      name: /^name[ \t]*=[ \t]*["']([\w-]+)/m.exec(section('lib') + section('package'))?.[1]?.replaceAll('-', '_'),
    };
  }
  const json = fieldsOf(parseJson(text));
  if (name === 'package.json') return packageManifest(json);
  const { paths, baseUrl } = fieldsOf(json.compilerOptions);
  return {
    aliases: paths === undefined ? undefined : aliasesIn(paths),
    baseUrl: stringsIn(baseUrl)[0],
    extends: stringsIn(json.extends),
    references: stringsIn(json.references),
  };
}
