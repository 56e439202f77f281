import { openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';

/** Where each chunk is in the pack, in bytes: the text of a `ChunkBody`, then its bytecode, if it has any. */
export type PackIndex = Record<string, [start: number, length: number, bytecodeLength: number]>;

/** Bytecode is valid only in the runtime that made it. V8 checks its own version, but not Node's patches to it. */
export const RUNTIME = `${process.version} ${process.platform} ${process.arch}`;

type ChunkBody = (module: { exports: unknown }, require: (name: string) => unknown, meta: { url: string }) => void;

/**
 * Returns what the build puts in place of `import()`. The pack stays open, so a chunk that is first needed days later
 * takes no free descriptor, and is still there after a rebuild or an upgrade has removed the file.
 *
 * `started` holds the chunks that the program imported at its start. `builtIn` is the `RUNTIME` of the build.
 */
export function openPack(
  pack: URL,
  index: PackIndex,
  started: Record<string, unknown>,
  builtIn: string,
): (name: string) => Promise<unknown> {
  const descriptor = openSync(pack, 'r');
  const requirePackage = createRequire(pack);
  const chunks = new Map(Object.entries(started).map(([name, exports]) => [name, { exports }]));

  function read(start: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    readSync(descriptor, bytes, 0, length, start);
    return bytes;
  }

  function load(name: string): unknown {
    const known = chunks.get(name);
    if (known) return known.exports;
    if (!Object.hasOwn(index, name)) return requirePackage(name);
    const [start, length, bytecodeLength] = index[name]!;
    const text = read(start, length).toString();
    const cachedData = bytecodeLength > 0 && builtIn === RUNTIME ? read(start + length, bytecodeLength) : undefined;
    const url = new URL(name, pack).href;
    const chunk = { exports: {} };
    const run = new Script(text, { filename: url, cachedData }).runInThisContext() as ChunkBody;
    chunks.set(name, chunk);
    try {
      run(chunk, Object.assign(load, requirePackage), { url });
    } catch (error) {
      // Unlike Node's own `import()`, which remembers a failure, the next use tries again.
      chunks.delete(name);
      throw error;
    }
    return chunk.exports;
  }

  return (name) => Promise.resolve(name).then(load);
}
