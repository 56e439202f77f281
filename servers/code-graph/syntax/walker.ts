import type { Node } from 'web-tree-sitter';
import {
  type Declaration,
  type DeclarationKind,
  declare,
  type Expression,
  type Facts,
  type Reference,
} from '../facts/facts.ts';

/** A node of any parser. */
type Place = Pick<Node, 'startPosition' | 'endPosition'>;

const MAX_OPTIONS = 8;

export function lastLine(node: Place): number {
  const { row, column } = node.endPosition;
  return column === 0 && row > node.startPosition.row ? row : row + 1;
}

/** The value of a branching expression. Unknown branches are left out. */
export function oneOf(options: Expression[]): Expression {
  const known = options.filter((option) => option !== null);
  return known.length > 1 ? ['either', ...known.slice(0, MAX_OPTIONS)] : (known[0] ?? null);
}

/** The local variables of a function or block, with what each holds. A block also sees those around it. */
export interface Locals {
  values: Map<string, Expression>;
  outer?: Locals;
}

export function localNamed(name: string, locals: Locals | undefined): Expression | undefined {
  for (let at = locals; at; at = at.outer) if (at.values.has(name)) return at.values.get(name);
  return undefined;
}

/** Collects the facts of a language that walks its syntax tree, instead of running a query on it. */
export class FactsBuilder implements Facts {
  readonly declarations: Declaration[];
  readonly references: Reference[] = [];

  constructor(root: Place) {
    this.declarations = [declare('file', '', -1, 1, lastLine(root))];
  }

  /** Returns the index of the new declaration. */
  declare(kind: DeclarationKind, name: string, scope: number, node: Place, details?: Partial<Declaration>): number {
    const declaration = declare(kind, name, scope, node.startPosition.row + 1, lastLine(node));
    return this.declarations.push(Object.assign(declaration, details)) - 1;
  }

  /** Keeps a value for later use. The variable has no name, because its uses are bound during the walk. */
  hold(value: Expression, scope: number, node: Place): Expression {
    return value === null ? null : this.declare('variable', '', scope, node, { value });
  }

  refer(kind: Reference['kind'], scope: number, node: Place, target: Expression, values?: Expression[]): void {
    const line = node.startPosition.row + 1;
    this.references.push({ kind, scope, line, target, argumentCount: values?.length ?? -1, arguments: values });
  }
}
