import { build, type BuildOptions } from 'esbuild';
import { copyFileSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import lock from '../package-lock.json' with { type: 'json' };
import { EXTERNALS } from './externals.ts';
import { writeGrammars } from './grammars.ts';
import { licenceNotices } from './licences.ts';
import { packed } from './pack.ts';
import { assertDeclared, packagesOf } from './packages.ts';
import { publish } from './publish.ts';
import { TREE_SITTER_WASM, treeSitterPatch } from './tree-sitter-patch.ts';

const workers = ['src', 'servers'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.worker.ts'))
    .map((file) => ({ in: join(folder, file), out: basename(file, '.ts') })),
);

// Every output sits directly in dist/, so `new URL('./x', import.meta.url)` means the same in each chunk.
const forNode = {
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: EXTERNALS,
  plugins: [treeSitterPatch],
  // Inside the worker's own file, QuickJS's code and its WebAssembly are always of one build.
  loader: { '.wasm': 'binary' },
  write: false,
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

const program = (name: string, out = name): { in: string; out: string } => ({ in: `src/cli/${name}.ts`, out });
/** Not the code graph's MCP server: the SDK's bytecode would take memory in both built-ins all day. */
const INDEXING = ['engine', 'syntax', 'javascript', 'languages'].map((folder) => `servers/code-graph/${folder}/`);
const bundles = [
  { entryPoints: [program('all-program'), ...workers], precompiled: INDEXING },
  { entryPoints: [program('serve-program')], chunkNames: 'serve-[name]-[hash]', precompiled: [] },
];
const programs = await Promise.all(
  bundles.map(async ({ precompiled, ...bundle }) => {
    const result = await build({ ...forNode, ...bundle });
    const entries = bundle.entryPoints.map(({ out }) => out);
    return { metafile: result.metafile, files: await packed(entries, result, precompiled) };
  }),
);
const main = await build({
  ...forNode,
  splitting: false,
  entryPoints: [program('main', 'mcpgate'), program('window-program')],
});

const page = await build({
  entryPoints: [
    { in: 'src/console/page/main.tsx', out: 'console-page' },
    { in: 'src/console/page/styles/page.css', out: 'console-page' },
  ],
  outdir: 'dist',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  write: false,
  metafile: true,
  logLevel: 'warning',
});

const bundled = packagesOf([...programs, main, page].flatMap(({ metafile }) => Object.keys(metafile.inputs)));
assertDeclared(bundled, lock);

const staged = mkdtempSync('.dist-');
try {
  for (const [name, contents] of programs.flatMap(({ files }) => [...files]))
    writeFileSync(join(staged, name), contents);
  for (const { path, contents } of page.outputFiles) writeFileSync(join(staged, basename(path)), contents);
  for (const { path, contents } of main.outputFiles)
    writeFileSync(join(staged, basename(path)), contents, { mode: path.endsWith('mcpgate.js') ? 0o755 : 0o644 });
  writeFileSync(join(staged, 'THIRD-PARTY-LICENSES.txt'), licenceNotices(bundled));
  copyFileSync(TREE_SITTER_WASM, join(staged, basename(TREE_SITTER_WASM)));
  await writeGrammars(join(staged, 'grammars'));
  publish(staged, 'dist');
} finally {
  rmSync(staged, { recursive: true, force: true });
}
