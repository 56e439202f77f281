import { build, transform, type Metafile, type OutputFile } from 'esbuild';
import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { type PackIndex, RUNTIME } from '../src/cli/chunk-loader.ts';

/** Bundled CommonJS packages still call require() for Node's own modules. */
const REQUIRE = "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);\n";
const CHUNK_IMPORT = /\bimport\((?="\.\/[\w.-]+-[A-Z\d]{8}\.js"\))/g;

const loader = await build({
  entryPoints: ['src/cli/chunk-loader.ts'],
  bundle: true,
  platform: 'node',
  format: 'iife',
  globalName: 'chunkLoader',
  write: false,
});

/** The chunks that load with `entry`, before any of its code runs. */
function startupChunks(entry: string, { outputs }: Metafile): string[] {
  const found = new Set([entry]);
  for (const file of found)
    for (const { path, kind, external } of outputs[file]!.imports)
      if (kind === 'import-statement' && !external) found.add(path);
  return [...found].slice(1).map((path) => `./${basename(path)}`);
}

async function toCommonJs(text: string): Promise<Buffer> {
  const { code } = await transform(text, {
    format: 'cjs',
    banner: '(function (module, require, importMeta) {"use strict";',
    footer: '})',
    define: { 'import.meta': 'importMeta' },
    supported: { 'dynamic-import': false },
  });
  // esbuild puts all exports behind one more getter, which V8 cannot optimize. Every call between chunks would pass it.
  const exports = 'Object.defineProperty(stdin_exports, "__esModule", { value: true })';
  return Buffer.from(code.replace('__toCommonJS(stdin_exports)', exports));
}

/** Compiles every function now, rather than at its first call. */
function bytecodeOf(text: Buffer, filename: string): Buffer {
  setFlagsFromString('--no-lazy');
  // Stack traces show the name that is saved with the bytecode, not the one given when it is loaded.
  const script = new Script(text.toString(), { filename });
  // V8 accepts bytecode only under the flags that it was saved with.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** The chunks that hold a source below `folder`, and those that they load with them. */
function chunksOf(folder: string, metafile: Metafile): string[] {
  return Object.entries(metafile.outputs)
    .filter(([, { inputs }]) => Object.keys(inputs).some((input) => input.startsWith(folder)))
    .flatMap(([path]) => [`./${basename(path)}`, ...startupChunks(path, metafile)]);
}

/**
 * The files of a split bundle, by name. What its `entries` load at their start stays ES modules. All that they load on
 * first need goes into one pack, which `src/cli/chunk-loader.ts` reads. The code of the `precompiled` folders is
 * packed with its bytecode, which loads faster but takes more memory.
 */
export async function packed(
  entries: string[],
  { outputFiles, metafile }: { outputFiles: OutputFile[]; metafile: Metafile },
  precompiled: string[],
): Promise<Map<string, string | Buffer>> {
  const texts = new Map(
    outputFiles.map(({ path, text }) => [`./${basename(path)}`, text.replace(CHUNK_IMPORT, 'globalThis.importChunk(')]),
  );
  const startups = new Map(entries.map((entry) => [`./${entry}.js`, startupChunks(`dist/${entry}.js`, metafile)]));
  const lazy = [...texts.keys()].filter(
    (name) => !startups.has(name) && [...startups.values()].some((chunks) => !chunks.includes(name)),
  );
  const bodies = await Promise.all(lazy.map((name) => toCommonJs(texts.get(name)!)));
  const withBytecode = new Set(precompiled.flatMap((folder) => chunksOf(folder, metafile)));
  const parts: Buffer[] = [];
  const index: PackIndex = {};
  let start = 0;
  for (const [at, body] of bodies.entries()) {
    const bytecode = withBytecode.has(lazy[at]!) ? bytecodeOf(body, lazy[at]!) : Buffer.alloc(0);
    index[lazy[at]!] = [start, body.length, bytecode.length];
    parts.push(body, bytecode);
    start += body.length + bytecode.length;
  }
  const pack = Buffer.concat(parts);
  const packName = `./chunks-${hash('sha256', pack).slice(0, 12)}.pack`;

  const files = new Map<string, string | Buffer>([[packName, pack]]);
  for (const name of [...startups.values()].flat()) files.set(name, REQUIRE + texts.get(name)!);
  for (const [entry, chunks] of startups) {
    const imports = chunks.map((name, at) => `import * as startupChunk${at} from "${name}";\n`);
    const started = chunks.map((name, at) => `"${name}": startupChunk${at}`);
    const open = `globalThis.importChunk = chunkLoader.openPack(new URL("${packName}", import.meta.url), ${JSON.stringify(index)}, {${started.join()}}, ${JSON.stringify(RUNTIME)});\n`;
    // The entry's own imports come first, so that its chunks run in the order that esbuild chose.
    files.set(entry, REQUIRE + loader.outputFiles[0]!.text + open + texts.get(entry)! + imports.join(''));
  }
  return files;
}
