import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratch } from './cli.ts';

/** With `env`, the built command records the text of its start-up modules and of each chunk that it takes from the pack. */
export function recordLoadedCode() {
  const [hook, start, log] = ['hook.mjs', 'start.mjs', 'log'].map((name) => join(scratch(), name));
  const note = `import { appendFileSync } from 'node:fs'; const note = (text) => appendFileSync(${JSON.stringify(log)}, text);`;
  writeFileSync(
    hook!,
    `${note}
    export async function load(url, context, next) {
      const loaded = await next(url, context);
      if (loaded.source) note(loaded.source);
      return loaded;
    }`,
  );
  writeFileSync(
    start!,
    `${note} import { register } from 'node:module'; import vm from 'node:vm';
    register(${JSON.stringify(pathToFileURL(hook!).href)});
    const { runInThisContext } = vm.Script.prototype;
    vm.Script.prototype.runInThisContext = function () {
      const body = runInThisContext.call(this);
      note(String(body));
      return body;
    };`,
  );
  return { env: { NODE_OPTIONS: `--import ${pathToFileURL(start!).href}` }, text: () => readFileSync(log!, 'utf8') };
}
