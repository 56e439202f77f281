import { readFileSync } from 'node:fs';
import { Language as Grammar, Parser, Query } from 'web-tree-sitter';
import { builtFile } from '../assets.ts';
import type { Language } from '../languages/language.ts';
import { compileWithoutOptimizer } from './compile-lock.ts';
import { readGrammar } from './grammar-file.ts';

export interface LoadedGrammar {
  parser: Parser;
  /** Absent for a language that walks its tree. */
  query: Query | undefined;
}

const loaded = new Map<string, Promise<LoadedGrammar>>();
let runtime: Promise<void> | undefined;

async function load(language: Language): Promise<LoadedGrammar> {
  await (runtime ??= Parser.init());
  const bytes = readGrammar(language.grammar ?? language.name);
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
