import fc from 'fast-check';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as projects from './projects.ts';
import {
  edges,
  engine,
  files,
  indexed,
  newEngine,
  newFolder,
  wholeGraph,
  write,
} from '../../../support/code-graph/engine.ts';
import { propertyRuns } from '../../../support/property-runs.ts';

const watching = newEngine({ watch: true });
const pick = (items, at) => items[at % items.length];
const NAME = /[A-Za-z_]\w*/g;

/** Each edit changes `state`, a map from path to text, by three numbers. */
const EDITS = {
  remove: (state, original, a) => state.delete(pick(Object.keys(original), a)),
  restore(state, original, a) {
    const path = pick(Object.keys(original), a);
    state.set(path, original[path]);
  },
  copy(state, original, a, b) {
    const path = pick(Object.keys(original), a);
    state.set(b % 2 ? path.replace(/(\.\w+)$/, '2$1') : `copy/${path}`, original[path]);
  },
  overwrite: (state, original, a, b) => state.set(pick(Object.keys(original), a), pick(Object.values(original), b)),
  dropLine: editText((text, b) =>
    text
      .split('\n')
      .toSpliced(b % text.split('\n').length, 1)
      .join('\n'),
  ),
  repeatLine: editText((text, b, c) =>
    text
      .split('\n')
      .toSpliced(c % text.split('\n').length, 0, pick(text.split('\n'), b))
      .join('\n'),
  ),
  shift: editText((text) => `\n${text}`),
  binary: editText((text) => `\0${text}`),
  rename: editText((text, b, c) => {
    const names = text.match(NAME) ?? ['x'];
    return text.replace(NAME, (name) => (name === pick(names, b) ? pick(names, c) : name));
  }),
  replaceOne: editText((text, b, c) => {
    const names = text.match(NAME) ?? ['x'];
    let at = 0;
    return text.replace(NAME, (name) => (at++ === b % names.length ? pick(names, c) : name));
  }),
};

function editText(change) {
  return (state, original, a, b, c) => {
    const path = pick(Object.keys(original), a);
    state.set(path, change(state.get(path) ?? original[path], b, c));
  };
}

const number = fc.nat(9999);
const edit = fc.tuple(fc.constantFrom(...Object.keys(EDITS)), number, number, number);
const series = fc.array(fc.array(edit, { minLength: 1, maxLength: 3 }), { minLength: 6, maxLength: 10 });

describe.each(Object.entries(projects))('%s', (_, original) => {
  test('after any series of edits the updated graph equals a fresh one', async () => {
    const property = fc.asyncProperty(series, async (saves) => {
      const updated = await indexed(original, watching);
      const fresh = engine.open(updated.root);
      const state = new Map(Object.entries(original));
      for (const edits of saves) {
        const before = new Map(state);
        for (const [name, ...numbers] of edits) EDITS[name](state, original, ...numbers);
        for (const path of before.keys()) if (!state.has(path)) rmSync(join(updated.root, path));
        write(updated.root, Object.fromEntries([...state].filter(([path, text]) => before.get(path) !== text)));
        await updated.refresh();
        await fresh.index({ force: true });
        expect(wholeGraph(updated)).toEqual(wholeGraph(fresh));
      }
    });
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 1),
      numRuns: propertyRuns(3),
      endOnFailure: true,
    });
  }, 900_000);
});

const SMALL = {
  'a.ts': 'export function a() {}',
  'b.ts': "import { a } from './a'; export function b() { a(); }",
  'c.ts': "import { later } from './a'; export function c() { later(); }",
};

test('an edit redoes its file and only the files that it affects', async () => {
  const repository = await indexed(SMALL, watching);
  write(repository.root, { 'a.ts': '\nexport function unused() {}\nexport function a() {}' });
  expect(await repository.refresh()).toMatchObject({ parsed: 1, resolved: 1 });
  write(repository.root, { 'a.ts': 'export function later() {}\nexport function a() {}' });
  expect(await repository.refresh()).toMatchObject({ parsed: 1, resolved: 2 });
  expect(edges(repository, 'CALLS')).toEqual(['b > a.ts:a', 'c > a.ts:later']);
});

test.each([
  ['a class', 'namespace # { class Mail { public static void Send() {} } }', 'Mail.Send()'],
  ['a namespace', 'namespace #.Inner { class Mail { public static void Send() {} } }', 'Inner.Mail.Send()'],
])('%s that moves into a C# namespace is found by the files that looked for it there', async (_, text, call) => {
  const repository = await indexed(
    { 'Mail.cs': text.replace('#', 'Old'), 'Job.cs': `namespace App { class Job { void Run() { ${call}; } } }` },
    watching,
  );
  expect(edges(repository, 'CALLS')).toEqual([]);
  // The namespace's own keys stay as they are, so only those of the name tell of the move.
  write(repository.root, { 'Mail.cs': `${text.replace('#', 'Old')} namespace App {}` });
  await repository.refresh();
  write(repository.root, { 'Mail.cs': `${text.replace('#', 'App')} namespace Old {}` });
  await repository.refresh();
  expect(edges(repository, 'CALLS')).toHaveLength(1);
});

test('a restart parses nothing, even when every file was saved again', async () => {
  const home = newFolder();
  const { root } = await indexed(SMALL, newEngine({ home }));
  const restarted = newEngine({ home }).open(write(root, SMALL));
  expect(await restarted.refresh()).toEqual({ parsed: 0, imported: 0, removed: 0, resolved: 0 });
  expect(edges(restarted, 'CALLS')).toEqual(['b > a.ts:a']);
});

describe.each([true, false])('with watch %s', (watch) => {
  test('an answer reflects each save at once, though size and time barely differ', async () => {
    const repository = await indexed(SMALL, watch ? watching : engine);
    for (let round = 0; round < 20; round++) {
      write(repository.root, { 'a.ts': `export function ${round % 2 ? 'a' : 'x'}() {}` });
      await repository.refresh();
      expect(edges(repository, 'CALLS')).toHaveLength(round % 2);
    }
  });

  test('follows folders that are moved, replaced and newly ignored', async () => {
    const repository = await indexed({ 'one/deep/a.ts': '' }, watch ? watching : engine);
    const at = (path) => join(repository.root, path);
    const current = async () => (await repository.refresh(), files(repository));
    renameSync(at('one'), at('two'));
    expect(await current()).toEqual(['two/deep/a.ts']);
    rmSync(at('two'), { recursive: true });
    mkdirSync(at('two/deep'), { recursive: true });
    expect(await current()).toEqual([]);
    writeFileSync(at('two/deep/b.ts'), '');
    expect(await current()).toEqual(['two/deep/b.ts']);
    writeFileSync(at('two/.gitignore'), 'deep/');
    expect(await current()).toEqual([]);
    rmSync(repository.root, { recursive: true });
    await expect(repository.refresh()).rejects.toThrow('no longer a directory');
    write(repository.root, { 'c.ts': '' });
    expect(await current()).toEqual(['c.ts']);
  });
});

test('two engines share one graph, and neither misses the work of the other', async () => {
  const home = newFolder();
  const root = write(newFolder(), SMALL);
  const [one, other] = [true, true].map((watch) => newEngine({ home, watch }).open(root));
  const summaries = await Promise.all([one.refresh(), other.refresh()]);
  expect(summaries[0].parsed + summaries[1].parsed).toBe(3);
  write(root, { 'a.ts': 'export function later() {}' });
  await one.refresh();
  write(root, { 'd.ts': "import { later } from './a'; function d() { later(); }" });
  await other.refresh();
  expect(edges(one, 'CALLS')).toEqual(['c > a.ts:later', 'd > a.ts:later']);

  expect(await newEngine({ home }).drop(root)).toBe(true);
  expect(newEngine({ home }).projects()).toEqual([]);
  expect(await one.refresh()).toMatchObject({ parsed: 4 });
  expect(newEngine({ home }).projects()).toMatchObject([{ root, files: 4 }]);
});
