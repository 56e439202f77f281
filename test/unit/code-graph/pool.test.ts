import { expect, test, vi } from 'vitest';
import { indexed, newEngine, problems } from '../../support/code-graph/engine.ts';

// No known input kills a parser thread, so the real worker is loaded behind a hook that does it at certain file names.
vi.mock('node:worker_threads', async (original) => {
  const threads = await original<typeof import('node:worker_threads')>();
  class Worker extends threads.Worker {
    constructor(file, options) {
      const code = `
        const fs = require('node:fs');
        const { openSync } = fs;
        fs.openSync = (path, ...rest) => (/crash/.test(path) ? process.exit(1) : openSync(path, ...rest));
        require('node:module').syncBuiltinESMExports();
        import(${JSON.stringify(file.href)});`;
      super(code, { ...options, eval: true });
    }
  }
  return { ...threads, Worker };
});

test('a file that ends its thread fails alone, wherever it is among the files sent with it', async () => {
  const crashing = [0, 17, 18, 39];
  const names = Array.from({ length: 40 }, (_, at) => `f${100 + at}${crashing.includes(at) ? 'crash' : ''}`);
  const files = Object.fromEntries(names.map((name) => [`${name}.js`, `function ${name}() {}`]));
  const repository = await indexed(files, newEngine());

  expect(problems(repository)).toEqual(crashing.map((at) => `${names[at]}.js failed`));
  const functions = repository.database
    .prepare("SELECT name, file FROM nodes WHERE kind = 'function' ORDER BY 1")
    .all();
  expect(functions).toEqual(
    names.filter((name) => !name.endsWith('crash')).map((name) => ({ name, file: `${name}.js` })),
  );
});
