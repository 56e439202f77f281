import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { mcpgate } from '../../support/cli.ts';
import { newFolder, write } from '../../support/code-graph/tools.ts';

const SPY = `
import { appendFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { isMainThread } from 'node:worker_threads';
const { runInThisContext } = Script.prototype;
Script.prototype.runInThisContext = function () {
  if (this.cachedDataRejected !== undefined) {
    const outcome = this.cachedDataRejected ? 'refused' : 'accepted';
    appendFileSync(new URL('log', import.meta.url), (isMainThread ? 'main ' : 'parser ') + outcome + '\\n');
  }
  return runInThisContext.call(this);
};`;

/** Indexes a file with the built command. `outcomes` is what V8 did with the bytecode that each thread offered. */
async function index(preload = '', flags = '') {
  const folder = write(newFolder(), { 'spy.mjs': SPY + preload, log: '' });
  const cwd = write(newFolder(), { 'a.ts': 'function f() {}\nfunction g() { f(); }' });
  const env = { NODE_OPTIONS: `--import ${pathToFileURL(join(folder, 'spy.mjs')).href} ${flags}` };
  const { stdout, stderr } = await mcpgate(['code', 'index', cwd], { home: newFolder(), cwd, env });
  expect(stdout).toContain('1 file, 3 nodes, 3 edges');
  return { outcomes: [...new Set(readFileSync(join(folder, 'log'), 'utf8').match(/.+/g))].sort(), stderr };
}

test('the runtime that built the pack accepts its bytecode, in both threads', async () => {
  expect((await index()).outcomes).toEqual(['main accepted', 'parser accepted']);
});

test('another release of Node is offered no bytecode', async () => {
  const preload = "Object.defineProperty(process, 'version', { value: process.version + '-other' });";
  expect((await index(preload)).outcomes).toEqual([]);
});

test('under other flags V8 refuses the bytecode, and compiles the text', async () => {
  expect((await index('', '--disallow-code-generation-from-strings')).outcomes).toEqual([
    'main refused',
    'parser refused',
  ]);
});

test('a stack trace names the chunk that the bytecode is of', async () => {
  const preload = `
    const { parse } = JSON;
    JSON.parse = (...values) => (process.stderr.write(new Error().stack), parse(...values));`;
  const { stderr } = await index(preload);
  expect(stderr).toMatch(/-[A-Z\d]{8}\.js:\d+/);
  expect(stderr).not.toContain('evalmachine');
});
