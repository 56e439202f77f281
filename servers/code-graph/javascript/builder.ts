import type { ArrowFunctionExpression, Function as FunctionNode, Node, Span } from 'oxc-parser';
import { type Declaration, type DeclarationKind, declare, type Expression, type Reference } from '../facts/facts.ts';

export type Visit = (builder: Builder, node: Node | null | undefined, expected?: Expression) => Expression;

/** Collects one file's facts during the AST walk, and tracks the current scope. */
export class Builder {
  readonly declarations: Declaration[];
  readonly references: Reference[] = [];
  /** The names that have been seen to hold a router, or a table of routers. */
  readonly routers = new Set<string>();
  scope = 0;
  /** The innermost function, or -1. */
  function = -1;
  /** What `this` means here. */
  self: Expression = null;
  private readonly lineStarts = [0];

  constructor(
    source: string,
    private readonly visitor: Visit,
  ) {
    for (let at = source.indexOf('\n'); at >= 0; at = source.indexOf('\n', at + 1)) this.lineStarts.push(at + 1);
    this.declarations = [declare('file', '', -1, 1, this.lineAt(source.length - 1))];
  }

  /** Records the facts in a node and returns its expression. `expected` is the type that its context requires. */
  visit(node: Node | null | undefined, expected?: Expression): Expression {
    return this.visitor(this, node, expected);
  }

  lineAt(offset: number): number {
    let low = 1;
    for (let high = this.lineStarts.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.lineStarts[middle]! <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  at(index: number): Declaration {
    return this.declarations[index]!;
  }

  add(kind: DeclarationKind, name: string, { start, end }: Span, flags = 0, scope = this.scope): number {
    const declaration = declare(kind, name, scope, this.lineAt(start), this.lineAt(Math.max(start, end - 1)));
    declaration.flags = flags;
    return this.declarations.push(declaration) - 1;
  }

  refer(kind: Reference['kind'], target: Expression, offset: number, values?: Expression[]): void {
    if (target === null) return;
    const line = this.lineAt(offset);
    this.references.push({ kind, scope: this.scope, line, target, argumentCount: -1, arguments: values });
  }

  /** Enters a scope, and returns the previous one for the caller to restore. */
  enter(scope: number): number {
    const outer = this.scope;
    this.scope = scope;
    return outer;
  }
}

export function literalText(node: Node | null | undefined): string | undefined {
  if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  return node?.type === 'TemplateLiteral' && node.expressions.length === 0 ? node.quasis[0]?.value.raw : undefined;
}

/** The name of a property, or an empty string when it is computed at run time. */
export function keyName(key: Node, computed = false): string {
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  return key.type === 'Identifier' && !computed ? key.name : (literalText(key) ?? '');
}

export function isFunctionLiteral(node: Node | null | undefined): node is ArrowFunctionExpression | FunctionNode {
  return node?.type === 'ArrowFunctionExpression' || node?.type === 'FunctionExpression';
}
