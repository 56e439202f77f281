import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { readText } from '../../../../servers/code-graph/discovery/read.ts';
import { Evaluator } from '../../../../servers/code-graph/resolve/evaluator.ts';
import { memberOf } from '../../../../servers/code-graph/resolve/members.ts';
import {
  edges,
  engine,
  files,
  indexed,
  newEngine,
  newFolder,
  nodes,
  problems,
  wholeGraph,
  write,
} from '../../../support/code-graph/engine.ts';

const GOOD = { 'good.ts': 'function f() {}\nfunction g() { f(); }' };
const posix = test.skipIf(process.platform === 'win32');

test('ignore files apply without git, the nearest one winning', async () => {
  const repository = await indexed({
    '.gitignore': '\uFEFF*.gen.ts\r\n/build/\r\n',
    '.git/info/exclude': 'mine.ts',
    '.mcpgateignore': 'vendor',
    'src/.gitignore': '!kept.gen.ts',
    'env/pyvenv.cfg': '',
    ...Object.fromEntries(
      [
        'a.gen.ts',
        'src/b.gen.ts',
        'src/kept.gen.ts',
        'build/c.ts',
        'src/build/d.ts',
        'mine.ts',
        'vendor/e.ts',
        'node_modules/f/g.js',
        'env/h.py',
      ].map((path) => [path, '']),
    ),
  });
  expect(files(repository)).toEqual(['src/build/d.ts', 'src/kept.gen.ts']);
});

test('a file without an extension counts only if it is a script', async () => {
  const repository = await indexed({
    'bin/run': '#!/usr/bin/env python3\ndef main(): pass',
    LICENSE: 'def no(): pass',
    program: '\0',
  });
  expect([nodes(repository), problems(repository)]).toEqual([['function main'], []]);
});

test('an ignore pattern with many stars does not stall the scan', async () => {
  const name = `${'a'.repeat(200)}.ts`;
  expect(files(await indexed({ '.gitignore': `${'*a'.repeat(20)}*b`, [name]: '' }))).toEqual([name]);
});

test('a bad file costs only itself, and status lists it', async () => {
  const repository = await indexed({
    ...GOOD,
    'binary.py': 'a\0b',
    'huge.c': '//\n'.repeat(1_500_000),
    'bundle.js': 'f();'.repeat(5000),
    'package.json': '{ "name": [',
    'broken.py': 'def ok(): pass\ndef (:',
    'broken.ts':
      'export function before() {}\nexport function typing() {\n  if (\n}\nexport function after() { before(); }\n',
  });
  expect(problems(repository)).toEqual([
    'binary.py binary',
    'broken.py syntax',
    'broken.ts syntax',
    'bundle.js minified',
    'huge.c huge',
  ]);
  expect(edges(repository, 'CALLS')).toEqual(['after > before', 'g > f']);
  expect(nodes(repository)).toContain('function ok');
});

test('a base class that the parser left without its class does not stop the index', async () => {
  const repository = await indexed({
    ...GOOD,
    'a.cc': 'class A : public B {\nbool C::f()\n{\nvoid D::g(E& e)\n{\n}\n',
  });
  expect(problems(repository)).toEqual(['a.cc syntax']);
  expect(edges(repository, 'CALLS')).toEqual(['g > f']);
});

test('a macro for a C++ specifier hides no method', async () => {
  const repository = await indexed({
    'a.cc': 'void g() {}\nclass A {\nvirtual void e() const Q_DECL_OVERRIDE;\nvoid f() X_NOEXCEPT\n{ g(); }\n};\n',
  });
  expect(problems(repository)).toEqual([]);
  expect(edges(repository, 'CALLS')).toEqual(['A.f > g']);
});

test('a fault in the resolver costs one reference, and status lists the file until it is resolved without', async () => {
  const spy = vi.spyOn(Evaluator.prototype, 'member').mockImplementation(function (value, name, ...rest) {
    if (name === 'odd') throw new TypeError('unforeseen');
    return memberOf(this, value, name, ...rest);
  });
  const source = "import { a } from './a';\nfunction f() {}\nfunction g() { a.odd(); f(); }";
  const root = write(newFolder(), { 'a.ts': 'export const a = {};', 'b.ts': source });
  const repository = engine.open(root);
  await repository.refresh();
  spy.mockRestore();
  expect(problems(repository)).toEqual(['b.ts unlinked']);
  expect(edges(repository, 'CALLS')).toEqual(['g > f']);

  write(root, { 'a.ts': 'export class a { static odd() {} }' });
  await repository.refresh();
  expect(problems(repository)).toEqual([]);
  expect(edges(repository, 'CALLS')).toEqual(['g > a.ts:a.odd', 'g > f']);
});

test('a byte order mark and CRLF change nothing', async () => {
  const clean = {
    'a.py': 'def f():\n    pass\ndef g():\n    f()\n',
    'b.ts': '// 日本語 😀\nfunction f() {}\n\nf();\n',
  };
  const saved = Object.fromEntries(
    Object.entries(clean).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]),
  );
  const graph = wholeGraph(await indexed(saved));
  expect(graph).toEqual(wholeGraph(await indexed(clean)));
  expect(graph.edges).toContain('b.ts:b.ts:1 CALLS b.ts:f:2 scope 4 ');
});

posix('no link, pipe or import leads to reading outside the repository', async () => {
  const outside = write(newFolder(), { 'secret.ts': 'export function secret() {}', rules: '*.ts' });
  const root = write(newFolder(), {
    'a.ts': `import { secret } from '${outside}/secret'; import './out/secret'; secret();`,
  });
  symlinkSync(outside, join(root, 'out'));
  symlinkSync(join(outside, 'secret.ts'), join(root, 'secret.ts'));
  symlinkSync(join(outside, 'rules'), join(root, '.gitignore'));
  symlinkSync('.', join(root, 'loop'));
  execFileSync('mkfifo', [join(root, 'pipe.ts'), join(root, '.ignore')]);
  const repository = engine.open(root);
  await repository.refresh();
  expect(files(repository)).toEqual(['a.ts']);
  expect(problems(repository)).toEqual(['.gitignore link', 'loop link', 'out link', 'secret.ts link']);
  for (const path of ['secret.ts', 'out/secret.ts'])
    expect(readText(root, path)).toEqual({ problem: 'unreadable', detail: 'it leads out of the repository' });
});

test('a damaged graph is refused until it is dropped', async () => {
  const home = newFolder();
  const first = newEngine({ home });
  const { root, databaseFile } = await indexed(GOOD, first);
  await first.close();
  for (const ending of ['-wal', '-shm']) rmSync(databaseFile + ending, { force: true });
  writeFileSync(databaseFile, 'noise'.repeat(1000));
  const second = newEngine({ home });
  await expect(second.open(root).refresh()).rejects.toThrow(databaseFile);
  expect(await second.drop(root)).toBe(true);
  expect(await second.open(root).refresh()).toMatchObject({ parsed: 1 });
});

const MANY = Object.fromEntries(
  Array.from({ length: 150 }, (_, file) => [
    `m${file}.ts`,
    Array.from({ length: 100 }, (_, at) => `function f${at}() { f0(); }`).join('\n'),
  ]),
);

test('cancelling leaves the last good graph, and the next refresh catches up', async () => {
  const repository = await indexed(GOOD, newEngine({ watch: true }));
  const before = wholeGraph(repository);
  write(repository.root, MANY);
  const controller = new AbortController();
  const onProgress = ({ phase, done }) => phase !== 'scan' && done > 0 && controller.abort(new Error('enough'));
  await expect(repository.refresh({ signal: controller.signal, onProgress })).rejects.toThrow('enough');
  expect(wholeGraph(repository)).toEqual(before);
  expect(await repository.refresh()).toMatchObject({ parsed: 150 });
});

test('a kill during indexing leaves the last good graph', async () => {
  const home = newFolder();
  const repository = await indexed(GOOD, newEngine({ home }));
  const before = wholeGraph(repository);
  write(repository.root, MANY);
  const program = fileURLToPath(new URL('fixtures/stall-while-indexing.ts', import.meta.url));
  const child = spawn(process.execPath, ['--import', 'tsx', program, home, repository.root], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await once(child.stdout, 'data');
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(wholeGraph(repository)).toEqual(before);
  expect(await repository.refresh()).toMatchObject({ parsed: 150 });
});

test.each(['*', '/*\n!/debian/'])('the ignore rule %j gets a message and no empty graph', async (rule) => {
  const root = write(newFolder(), { '.gitignore': rule, 'src/a.ts': '', 'debian/control': 'Source: a' });
  const repository = newEngine({ watch: true }).open(root);
  await expect(repository.refresh()).rejects.toThrow('excludes everything');
  await expect(repository.refresh()).rejects.toThrow('excludes everything');
  write(root, { '.mcpgateignore': '!/*\n!*.ts' });
  await repository.refresh();
  expect(files(repository)).toEqual(['src/a.ts']);
});
