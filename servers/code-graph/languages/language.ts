import type { Node } from 'web-tree-sitter';
import type { Declaration, Expression, Facts } from '../facts/facts.ts';

/** Describes a language. Without `parser` it needs a grammar, and `<name>/queries.scm` unless it has `walk`. */
export interface Language {
  /** Lower case. Also the name of its folder. */
  name: string;
  /** With the dot, such as `.py`. */
  extensions: readonly string[];
  /** Whole file names, such as `Makefile`. */
  fileNames?: readonly string[];
  /** Programs that a `#!` line names, without their version. */
  interpreters?: readonly string[];
  /** Whether a file with one of these extensions is really in an unsupported language. It then gets no facts. */
  isForeign?(source: string): boolean;
  /** For a file that is one UI component, with JavaScript or TypeScript embedded in it. */
  component?: ComponentRules;
  /** The templates that embed this language. */
  template?: TemplateRules;
  /** Consecutive definitions of one name are clauses of one function, as in Erlang. */
  hasClauses?: boolean;
  /** Turns the `@source` of the `@import` node into a relative path, or the end of a path. */
  importPath?(source: string, node: Node): string;
  /** The language's own parser, which reads it in place of tree-sitter. `engine/parse-file.ts` loads it on first need. */
  parser?: 'oxc' | 'prism';
  /** The name of the tree-sitter grammar, if it differs from `name`. */
  grammar?: string;
  /** The grammar's lexer is too large for V8 to optimize. Only a language with `crossFile` need say so. */
  hasLargeLexer?: boolean;
  /** Languages of one family can call each other. The default is the language's own name. */
  family?: string;
  /** A bare name inside a method can mean a member of the class. */
  implicitThis?: boolean;
  /** Receivers that mean the current object. The default is `this` and `self`. */
  selfNames?: readonly string[];
  /** Present for the languages that are resolved across files. */
  crossFile?: CrossFileRules;
  /** For an extension that several languages share, such as `.h`: the name of the language that this file is in. */
  dialect?(source: string): string | undefined;
  /**
   * Reads the syntax tree in place of `queries.scm`. For a language whose meaning depends on what came before, such as
   * Swift, where `guard let` gives a name a new value from there on.
   */
  walk?: (root: Node) => Facts;
  /** Makes final corrections that a tree-sitter query cannot express. */
  refine?(facts: Facts, path: string, source: string): void;
}

export interface TemplateRules {
  path: RegExp;
  /** The template's code, with each piece on its line. */
  program(source: string, path: string): string;
}

/** Both programs keep each piece of code on its line. */
export interface ComponentRules {
  /** Tells the parser the programs' dialect. */
  extension: (source: string) => string;
  /** The scripts, with the template's code as further statements. */
  program(source: string): string;
  scripts(source: string): string;
}

export interface CrossFileRules {
  /** How an import finds its file or package: one of the strategies in `resolve/modules/`. */
  modules: 'node' | 'python' | 'go' | 'rust' | 'namespace' | 'include' | 'constants';
  /** Whether functions can be overloaded by their parameters. */
  overloads?: boolean;
  /** The method that runs when an object is called like a function. */
  callOperator?: string;
  /** Removes text that yields no facts, such as comments, before parsing. It must keep the line breaks. */
  preprocess?(source: string): string;
  /** For each type of syntax node, how to turn it into an expression. A leaf with no rule is read as a name. */
  expressions?: Readonly<Record<string, ExpressionRule>>;
  /** Completes a declaration from the node captured as its `@detail`, where a query alone is not enough. */
  describe?(declaration: Declaration, node: Node, read: ReadExpression): void;
  /** Reads the node captured as a call's `@arguments`, if its named children are not simply the arguments. */
  arguments?(node: Node, read: ReadExpression): Expression[];
  /** The names bound by an `@import` node that has no `@source` capture. */
  imports?(node: Node): ImportBinding[];
}

export type ReadExpression = (node: Node | null | undefined) => Expression;
export type ExpressionRule = (node: Node, read: ReadExpression) => Expression;

export interface ImportBinding {
  name: string;
  value: Expression;
}
