import type { Node } from 'web-tree-sitter';
import { type Declaration, declare, type Expression, type Facts, isCompound } from '../../facts/facts.ts';
import type { ReadExpression } from '../../languages/language.ts';

/**
 * One step in declaring routes, with the steps nested in it. Calls in the facts keep neither their nesting nor long
 * chains, so frameworks that need those are read into statements, which are stored as declarations of kind `route`.
 *
 * Laravel, the routers of Rust, Java, Kotlin and Swift, and ASP.NET's minimal APIs share these:
 *   group PREFIX FRAMEWORK        Its children are below the prefix. The outermost may name a framework other than the usual.
 *   route METHODS PATH HANDLER
 *   offer METHODS PATH HANDLER    A route that exists only where its function is mounted.
 *   through FUNCTION ARGUMENT...  Its children are in the group that the function returns.
 *   returns DECLARATION           Its children are the steps from the router that a function gets to the one it returns.
 *   mount FUNCTION ARGUMENT...    The routes that the function declares belong here. A `keyword` without a name is a handler
 *                                 for them. Its children are a block that is passed to the function.
 *   collection FUNCTION           The same. If the function is not known, it may be any `boot` that nothing else mounts.
 *   yield                         The routes of the block that this function is passed belong here.
 *   unplaced                      If nothing is seen to mount this function, its prefix is computed.
 *   path DECLARATION PATH PARENT  A constant, or one of Ktor's typed resources, stands for this path.
 *   setting, part, unread         A `Gap` of this kind.
 *   guard GUARD...                Runs before the routes of its parent.
 */
export interface Statement {
  name: string;
  values: Expression[];
  line: number;
  children: Statement[];
  /** For an outermost statement, the function in whose body its names are looked up. The default is the file. */
  scope?: number;
  /** Instead of `scope`, the very declaration that it is in, such as a block. */
  parent?: number;
}

export interface Source {
  root: Node;
  path: string;
  text: string;
  facts: Facts;
  read: ReadExpression;
  /** The index of the declaration that a node with a name makes. */
  declarationOf(node: Node): number | undefined;
  /** Gives an inline function a node, so that it can handle a route, and returns its index. */
  inlineHandler(node: Node): Expression;
  /** Whether a limit applies. If so, the answer of `routes` names the node's line. */
  cutIf(node: Node, isBeyond: boolean): boolean;
}

export function statement(
  name: string,
  node: Pick<Node, 'startPosition'>,
  values: Expression[] = [],
  children: Statement[] = [],
): Statement {
  return { name, values, line: lineOf(node), children };
}

/** A statement as it is stored in the facts, without its children. */
function statementDeclaration(name: string, values: Expression[], scope: number, line: number): Declaration {
  return { ...declare('route', '', scope, line), value: ['keyword', ['tuple', ...values], name] };
}

/** The outermost group of a function, or without `scope` of a file. */
export function outermost(framework: string, node: Node, scope: number | undefined, children: Statement[]): Statement {
  const values = ['', framework].map((text): Expression => ['text', text]);
  return { ...statement('group', node, values, children), scope };
}

export function texts(items: readonly string[]): Expression {
  return ['list', ...items.map((item): Expression => ['text', item])];
}

/** A path in which a computed start is marked like any other computed part. */
export function marked(path: Expression): Expression {
  if (isCompound(path) && path[0] === 'text') return path;
  return ['template', ['text', ''], ...(isCompound(path) && path[0] === 'template' ? path.slice(1) : [path])];
}

/** One call of a chain such as `a.b().c()`. */
export interface Link {
  name: string;
  /** The node of the name. */
  at: Node;
  receiver: Node;
  values: Node[];
}

/** The calls of a chain, first to last. `linkOf` reads the last call of a node. */
export function linksOf(node: Node, linkOf: (node: Node) => Link | undefined): Link[] {
  const links: Link[] = [];
  for (let link = linkOf(node); link; link = linkOf(link.receiver)) links.push(link);
  return links.reverse();
}

/** Visits nodes in source order. Where `visit` returns true, it has dealt with what is inside. */
export function descend(root: Node, visit: (node: Node) => boolean): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!visit(node)) for (const child of node.namedChildren.toReversed()) pending.push(child);
  }
}

/** The name of a statement that stands where a limit has left others out. */
export const LIMIT_REACHED = '<limit>';
export const MAX_STATEMENTS = 100_000;
const MAX_TURNS = 10_000;

/** Ends the reading of a file's routes. The rest of the file stays in the graph. */
export class TooManySteps extends Error {
  constructor(readonly line = 1) {
    super('reading the routes takes too many steps');
  }
}

/** Adds the statements that `read` gives to a file's declarations. */
export function storeStatements({ declarations }: Facts, read: () => Statement[]): void {
  const start = declarations.length;
  const add = ({ name, values, line, children }: Statement, scope: number): void => {
    if (declarations.length >= start + MAX_STATEMENTS) throw new TooManySteps(line);
    const index = declarations.length;
    declarations.push(statementDeclaration(name, values, scope, line));
    for (const child of children) add(child, index);
  };
  try {
    for (const one of read()) {
      const { scope = 0 } = one;
      const body = scope && declarations.findIndex((block) => block.scope === scope && block.kind === 'block');
      add(one, one.parent ?? (body > 0 ? body : scope));
    }
  } catch (error) {
    if (!(error instanceof TooManySteps)) throw error;
    declarations.splice(start, Infinity, statementDeclaration(LIMIT_REACHED, [], 0, error.line));
  }
}

export function lineOf(node: Pick<Node, 'startPosition'>): number {
  return node.startPosition.row + 1;
}

/** A loop over a literal list is read once for each item, so loops within loops multiply. */
export class LoopLimit {
  private turns = 0;

  turn(loop?: Node): void {
    if (++this.turns > MAX_TURNS) throw new TooManySteps(loop && lineOf(loop));
  }
}
