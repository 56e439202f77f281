import type { Node } from 'web-tree-sitter';
import { type Facts, isFunction } from '../../facts/facts.ts';
import { ANONYMOUS } from '../../facts/finish.ts';
import type { Language } from '../../languages/language.ts';
import { append } from '../../resolve/unit.ts';
import { expressionReader } from '../../syntax/expressions.ts';
import { readJvm } from '../jvm/read.ts';
import { readGo } from '../go/read.ts';
import { readRust } from '../rust/read.ts';
import { readDjango } from '../python/read-django.ts';
import { readSwift } from '../swift/read.ts';
import { readCases } from '../jvm/cases.ts';
import { readKtor } from '../jvm/ktor.ts';
import { readAspNet } from '../aspnet/read.ts';
import { readPhp } from '../php/read.ts';
import { LIMIT_REACHED, type Source, statement, type Statement, storeStatements } from './statement.ts';
import { readTornado } from '../python/read-tornado.ts';
import { readSymfonyConfig } from '../php/read-symfony-files.ts';

/** Each reader first checks the text, so that a file without routes costs no walk of its tree. */
const READERS: Record<string, ((source: Source) => Statement[]) | undefined> = {
  go: readGo,
  rust: readRust,
  csharp: readAspNet,
  php: readPhp,
  'route-config': readSymfonyConfig,
  python: (source) => [...readDjango(source), ...readTornado(source)],
  java: readJvm,
  kotlin: (source) => [...readKtor(source), ...readCases(source), ...readJvm(source)],
  swift: readSwift,
};

/** Adds a file's route statements to its facts. */
export function addStatements(facts: Facts, language: Language, root: Node, path: string, text: string): void {
  const reader = READERS[language.name];
  if (!reader) return;
  const { declarations } = facts;
  const byLine = new Map<number, number[]>();
  const startingAt = (line: number): number[] => {
    if (byLine.size === 0) declarations.forEach((declaration, index) => append(byLine, declaration.line, index));
    return byLine.get(line) ?? [];
  };
  const declarationOf = (node: Node): number | undefined => {
    // Kotlin's grammar has no fields.
    const name = node.childForFieldName('name') ?? node.namedChildren.find(({ type }) => type.endsWith('_identifier'));
    return startingAt(node.startPosition.row + 1).find((index) => {
      const one = declarations[index]!;
      return (
        one.name === (node.type === 'init_declaration' ? 'init' : name?.text.replace(/^.*::/, '')) &&
        one.kind !== 'parameter'
      );
    });
  };
  /** Declarations have no column, so an inline function is found by how many start before it on its line. */
  const inlineFunction = (node: Node): number | undefined => {
    const { row } = node.startPosition;
    const inline = startingAt(row + 1).filter(
      (index) => isFunction(declarations[index]!) && ['', ANONYMOUS].includes(declarations[index]!.name),
    );
    // Kotlin declares a function for a function type too.
    const types = language.name === 'kotlin' ? [node.type, 'function_type'] : node.type;
    const around = inline.length > 1 ? root.descendantsOfType(types, { row, column: 0 }, node.startPosition) : [];
    const before = around.filter((one) => one.startPosition.row === row && one.startIndex < node.startIndex);
    return inline.slice(before.length).find((index) => !declarations[index]!.name);
  };
  const handlers = new Map<number, number | undefined>();
  const limits = new Map<number, Statement>();
  const source: Source = {
    root,
    path,
    text,
    facts,
    read: expressionReader(language, new Map()),
    declarationOf,
    inlineHandler(node) {
      const index = handlers.get(node.id) ?? inlineFunction(node);
      handlers.set(node.id, index);
      if (index !== undefined) declarations[index]!.name = ANONYMOUS;
      return index ?? null;
    },
    cutIf(node, isBeyond) {
      if (isBeyond) limits.set(node.startPosition.row, statement(LIMIT_REACHED, node));
      return isBeyond;
    },
  };
  storeStatements(facts, () => [...reader(source), ...limits.values()]);
}
