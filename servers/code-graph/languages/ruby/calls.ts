import { isConstantName } from '../../facts/constants.ts';
import { type Expression, lastName } from '../../facts/facts.ts';
import { keepsArguments } from '../../facts/route-calls.ts';
import { localNamed } from '../../syntax/walker.ts';
import { type Call, type Context, SELF, visitBlock } from './context.ts';
import { constantNamed, expandMacro } from './macros.ts';
import type { Node } from './prism/node.ts';
import { argumentsOf, blockOf, isOperator, literalOf } from './syntax.ts';

/** Methods that pass their receiver itself to the block. */
const YIELDS_SELF = new Set(['tap', 'then', 'yield_self']);
/** Methods whose block does not start with an element of the receiver. */
const YIELDS_OTHER = /^(?:inject|reduce|each_slice|each_cons|\w*in_batches|transaction|chunk_while)$/;
/** Methods whose first argument is the name of another method of the receiver. */
const SENDS = new Set(['send', 'public_send', '__send__', 'try', 'try!', 'method']);
/** FactoryBot and Fabrication name a factory after its class. */
const FACTORIES = new Set(['create', 'create!', 'build', 'build_stubbed', 'Fabricate']);

function yielded(name: string, receiver: Expression): Expression {
  if (receiver === null || YIELDS_OTHER.test(name)) return null;
  return YIELDS_SELF.has(name) ? receiver : ['element', receiver];
}

/** `&:name` calls that method of what the block is given. */
function visitPassedBlock(node: Node, first: Expression, context: Context): null {
  const symbol = literalOf(node.child('value'));
  if (symbol) context.facts.refer('call', context.scope, node, ['member', first, symbol]);
  else context.visit(node, context);
  return null;
}

function visitTrailingBlock({ name, block }: Call, values: Expression[], first: Expression, context: Context): number {
  const { facts } = context;
  const scope = facts.declare('function', '', context.scope, block!);
  if (name === 'describe' && isConstantName(lastName(values[0] ?? null) ?? '')) {
    facts.declare('variable', 'described_class', scope, block!, { value: values[0] });
    facts.declare('variable', 'subject', scope, block!, { value: ['instance', values[0]!] });
  }
  visitBlock(block!, scope, context, first);
  return scope;
}

function callOf(node: Node): Call {
  return { node, name: node.name, values: argumentsOf(node), block: blockOf(node) };
}

/** Returns the value of each argument, and last that of the block. `first` is what the block is given. */
function visitArguments(call: Call, first: Expression, context: Context): Expression[] {
  const given = call.values.map((value) => context.visit(value, context));
  const passed = call.node.child('block');
  if (passed)
    given.push(call.block ? visitTrailingBlock(call, given, first, context) : visitPassedBlock(passed, first, context));
  return given;
}

export function visitSuper(node: Node, context: Context): Expression {
  const { facts, scope, method } = context;
  visitArguments(callOf(node), null, context);
  const target: Expression = method === undefined ? null : ['member', ['super'], method];
  facts.refer('call', scope, node, target);
  return target;
}

/** `a[b]`, also where it is assigned to. Only a class's own `[]` is followed. */
export function visitIndex(node: Node, context: Context): Expression {
  const receiver = node.child('receiver');
  const object = context.visit(receiver, context);
  context.visit(node.child('arguments'), context);
  const isClass = receiver?.type === 'constant_read' || object === SELF;
  if (isClass) context.facts.refer('call', context.scope, node, ['member', object, '[]']);
  return isClass || object === null ? null : ['member', object, 'at'];
}

/** `a.b = c` and `a[b] = c`, where Prism has `c` as the last argument. */
function visitSetter(node: Node, context: Context): Expression {
  const receiver = node.child('receiver');
  const values = node.child('arguments')?.children.map((value) => context.visit(value, context));
  const object = context.visit(receiver, context);
  if (node.name !== '[]=' || receiver?.type === 'constant_read' || object === SELF)
    context.facts.refer('call', context.scope, node, ['member', object, node.name]);
  return values?.at(-1) ?? null;
}

/** A call is written as its callee alone: in Ruby, to name a method is to call it. */
export function visitCall(node: Node, context: Context): Expression {
  const { facts, scope } = context;
  const { name, form } = node;
  if (form === 'setter') return visitSetter(node, context);
  if (isOperator(node)) {
    if (name === '[]') return visitIndex(node, context);
    for (const operand of node.children) context.visit(operand, context);
    return null;
  }
  const receiverNode = node.child('receiver');
  const call = callOf(node);
  if (!receiverNode && expandMacro(call, context)) return null;
  if (form === 'lone') {
    facts.refer('call', scope, node, name);
    return name;
  }

  const receiver = context.visit(receiverNode, context);
  const given = visitArguments(call, node.child('block') ? yielded(name, receiver) : null, context);
  const symbol = call.values[0]?.type === 'symbol' ? literalOf(call.values[0]) : undefined;
  const sent = SENDS.has(name) ? symbol : undefined;
  const isBare = !receiverNode && !sent && localNamed(name, context.locals) === undefined;
  const target: Expression = isBare ? name : ['member', receiverNode ? receiver : SELF, sent ?? name];
  facts.refer('call', scope, node.inner, target, keepsArguments(name) ? given : undefined);
  if (symbol && FACTORIES.has(name) && (!receiverNode || receiver === 'FactoryBot'))
    return ['instance', constantNamed(symbol)];
  return name === 'method' || isConstantName(name) ? null : target;
}
