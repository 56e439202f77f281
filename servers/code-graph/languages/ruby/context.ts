import { type Expression, Flag } from '../../facts/facts.ts';
import type { FactsBuilder, Locals } from '../../syntax/walker.ts';
import type { Node } from './prism/node.ts';
import { parametersOf } from './syntax.ts';

export const SELF: Expression = ['this'];

/** Where in a Ruby file the walk is. */
export interface Context {
  facts: FactsBuilder;
  /** The index of each `class` and `module` so far. */
  types: Map<Node, number>;
  /** Records the facts in a node, and returns its value. */
  visit(node: Node | undefined, context: Context): Expression;
  /** The index of the enclosing declaration. */
  scope: number;
  /** The index of the enclosing class or module; 0 outside any. */
  type: number;
  locals: Locals;
  /** The name of the enclosing method, which `super` calls. */
  method: string | undefined;
  /** The flags that the next method gets. `private` and `class << self` change them. */
  flags: number;
}

/** A call, taken apart. Its arguments and block have not been visited yet. */
export interface Call {
  node: Node;
  name: string;
  values: readonly Node[];
  block: Node | undefined;
}

export function declareMethod(name: string, node: Node, { facts, scope, flags }: Context, more = 0): number {
  const isConstructor = name === 'initialize' && scope > 0;
  return facts.declare('function', name, scope, node, { flags: flags | more | (isConstructor ? Flag.constructor : 0) });
}

/** Gives parameters their names, and the first one its value. */
export function bindParameters(parameters: readonly Node[], context: Context, first: Expression = null): void {
  parameters.forEach((parameter, at) => {
    if (parameter.type === 'multi_target' || parameter.type === 'splat')
      return bindParameters(parameter.children, context);
    context.visit(parameter.child('value'), context);
    const isFirst = at === 0 && parameter.type === 'required_parameter';
    context.locals.values.set(parameter.name, isFirst ? context.facts.hold(first, context.scope, parameter) : null);
  });
}

/** Visits a block or lambda as the body of the declaration at `scope`, and returns the value of its last statement. */
export function visitBlock(block: Node, scope: number, outer: Context, first: Expression = null): Expression {
  const context = { ...outer, scope, locals: { values: new Map<string, Expression>(), outer: outer.locals } };
  const written = block.child('parameters');
  if (written?.type === 'block_parameters') {
    bindParameters(parametersOf(block), context, first);
    // In `|a; b|`, `b` is the block's own variable.
    for (const { name } of written.children) if (name) context.locals.values.set(name, null);
  } else if (written)
    context.locals.values.set(written.type === 'it_parameters' ? 'it' : '_1', context.facts.hold(first, scope, block));
  return context.visit(block.child('body'), context);
}
