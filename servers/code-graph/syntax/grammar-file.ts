import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { builtFile } from '../assets.ts';

/** The WebAssembly of a grammar that the build has put in `dist/`. */
export function readGrammar(name: string): Buffer {
  return brotliDecompressSync(readFileSync(builtFile(`grammars/${name}.wasm.br`)), { chunkSize: 2 ** 23 });
}
