import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { brotliDecompressSync } from 'node:zlib';
import { Language as Grammar, Parser, Query } from 'web-tree-sitter';
import { builtFile } from '../assets.ts';
import type { Language } from '../languages/language.ts';
import { compileAlone } from './compile-lock.ts';

export interface LoadedGrammar {
  parser: Parser;
  /** Absent for a language that walks its tree. */
  query: Query | undefined;
}

/** Node's types leave this global out. */
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

const loaded = new Map<string, Promise<LoadedGrammar>>();
let runtime: Promise<void> | undefined;

/**
 * A grammar's lexer is one function of up to 600 KB. Once it is hot, V8 optimizes it in the background. For Swift or
 * Vim that takes minutes on Node 20 and gigabytes on Node 24, and ending the thread does not stop it. A module that is
 * compiled with tiering off is never optimized. The flags apply to the whole process, hence the lock.
 *
 * Measured gain in CPU time (first index of 200 Vim files, Node 24): at least 80%. It takes 1.2 s and 150 MB with the
 * flags; without them it was stopped unfinished after 6 s, at over 2.5 GB.
 */
function compileWithoutOptimizer(bytes: Uint8Array): object {
  return compileAlone(() => {
    setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering --no-wasm-lazy-compilation');
    try {
      return new WebAssembly.Module(bytes);
    } finally {
      setFlagsFromString('--wasm-lazy-compilation --wasm-dynamic-tiering --wasm-tier-up');
    }
  });
}

async function load(language: Language): Promise<LoadedGrammar> {
  await (runtime ??= Parser.init());
  const bytes = brotliDecompressSync(readFileSync(builtFile(`grammars/${language.grammar ?? language.name}.wasm.br`)), {
    chunkSize: 2 ** 23,
  });
  // The lexers of most cross-file languages are small enough to be worth optimizing.
  const grammar =
    language.crossFile && !language.hasLargeLexer
      ? await Grammar.load(bytes)
      : Grammar.loadSync(compileWithoutOptimizer(bytes));
  const query = language.walk
    ? undefined
    : new Query(grammar, readFileSync(builtFile(`grammars/${language.name}.scm`), 'utf8'));
  return { parser: new Parser().setLanguage(grammar), query };
}

export function loadGrammar(language: Language): Promise<LoadedGrammar> {
  let grammar = loaded.get(language.name);
  if (!grammar) loaded.set(language.name, (grammar = load(language)));
  return grammar;
}
