import { isNamespace } from '../../facts/constants.ts';
import { type Expression, type Facts, Flag, isCompound, lastName, template } from '../../facts/facts.ts';
import { FactsBuilder, localNamed, oneOf } from '../../syntax/walker.ts';
import { visitCall, visitIndex, visitSuper } from './calls.ts';
import { bindParameters, type Context, declareMethod, SELF, visitBlock } from './context.ts';
import { forward } from './macros.ts';
import type { NodeType } from './prism/layouts.ts';
import type { Node } from './prism/node.ts';
import { argumentsOf, blockOf, itemsOf, literalOf, parametersOf } from './syntax.ts';

type Rule = (node: Node, context: Context) => Expression | void;
/** Stores a value in the variable or constant that a node names. */
type Assign = (node: Node, value: Expression, context: Context) => void;

const MAX_TEXT = 300;
const CLASS_MAKER = /^(?:(?:Class|Module|Struct)\.new|Data\.define)\b/;

function visitAll(nodes: readonly Node[], context: Context): Expression[] {
  return nodes.map((node) => visit(node, context));
}

/** Visits a node's children, and returns the value of the last. */
function last({ children }: Node, context: Context): Expression {
  let value: Expression = null;
  for (let at = 0; at < children.length; at++) value = visit(children[at], context);
  return value;
}

/** A constant's path, such as `A::B`. */
function pathOf(node: Node, context: Context): Expression {
  if (node.type === 'constant_read') return node.name;
  if (node.type !== 'constant_path' && node.type !== 'constant_path_target') return visit(node, context);
  const outer = node.child('receiver');
  return ['member', outer ? pathOf(outer, context) : ['module', ''], node.name];
}

function constant(node: Node, context: Context): Expression {
  const path = pathOf(node, context);
  context.facts.refer('type', context.scope, node, path);
  return path;
}

/** Declares a class or module, and returns the context of its body. */
function enterType(node: Node, path: Expression, base: Node | undefined, isModule: boolean, outer: Context): Context {
  const { facts } = outer;
  const owner = isCompound(path) && path[0] === 'member' ? path[1] : null;
  const flags = Flag.exported | (isModule ? Flag.mixin : 0);
  const type = facts.declare(isModule ? 'module' : 'class', lastName(path) ?? '', outer.scope, node, { owner, flags });
  if (base) facts.refer('inherits', type, base, pathOf(base, outer));
  return { ...outer, scope: type, type, locals: { values: new Map() }, method: undefined, flags: Flag.exported };
}

function typeDefinition(node: Node, context: Context): void {
  const path = pathOf(node.child('path')!, context);
  const body = enterType(node, path, node.child('superclass'), node.type === 'module', context);
  context.types.set(node, body.type);
  visit(node.child('body'), body);
}

function method(node: Node, outer: Context): void {
  const { name } = node;
  const scope = declareMethod(name, node, outer, node.child('receiver') ? Flag.static | Flag.exported : 0);
  const context = { ...outer, scope, method: name, locals: { values: new Map<string, Expression>() } };
  bindParameters(parametersOf(node), context);
  outer.facts.declarations[scope]!.value = visit(node.child('body'), context);
}

function startsWith(expression: Expression, name: string): boolean {
  if (!isCompound(expression)) return expression === name;
  return expression[0] === 'either'
    ? expression.some((option) => startsWith(option, name))
    : expression[0] === 'member' && startsWith(expression[1], name);
}

const assignLocal: Assign = (node, value, { facts, scope, locals }) => {
  locals.values.set(node.name, facts.hold(value, scope, node));
};

const assignField: Assign = (node, value, { facts, scope, type }) => {
  // `@page = @page.next` says nothing new, and would be a cycle for the resolver.
  if (!startsWith(value, node.name))
    facts.declare('field', node.name, type, node.inner, { value: facts.hold(value, scope, node) });
};

const assignConstant: Assign = (node, value, { facts, type }) => {
  facts.declare('variable', node.name, type, node, { value, flags: Flag.exported });
};

function write(assign: Assign): Rule {
  return (node, context) => {
    const value = last(node, context);
    assign(node, value, context);
    return value;
  };
}

/** `a ||= b`. */
function orWrite(assign: Assign): Rule {
  return (node, context) => {
    const before = localNamed(node.name, context.locals) ?? null;
    const value = oneOf([before, last(node, context)]);
    if (value !== null || assign === assignLocal) assign(node, value, context);
    return value;
  };
}

/** `a += b` and `a &&= b` leave in a local variable what it held. */
const updateLocal: Rule = (node, context) => {
  const before = localNamed(node.name, context.locals) ?? null;
  last(node, context);
  assignLocal(node, before, context);
  return before;
};

/** `a.b += c` calls both `b` and `b=`. */
const updateAttribute: Rule = (node, context) => {
  const receiver = visit(node.child('receiver'), context);
  for (const name of [node.name, `${node.name}=`])
    context.facts.refer('call', context.scope, node.inner, ['member', receiver, name]);
  const value = visit(node.child('value'), context);
  return node.type === 'call_or_write' ? value : null;
};

const updateIndex: Rule = (node, context) => {
  visitIndex(node, context);
  const value = visit(node.child('value'), context);
  return node.type === 'index_or_write' ? value : null;
};

const writeConstant = write(assignConstant);

const constantOrClass: Rule = (node, context) => {
  const value = node.child('value')!;
  if (value.type !== 'call' || !CLASS_MAKER.test(value.head)) return writeConstant(node, context);
  const maker = value.child('receiver')?.text;
  const body = enterType(
    node,
    node.name,
    maker === 'Class' ? argumentsOf(value)[0] : undefined,
    maker === 'Module',
    context,
  );
  return visit(blockOf(value)?.child('body'), body);
};

const named: Rule = (node) => node.name;

const branches: Rule = (node, context) =>
  oneOf(visitAll(node.children, context).filter((_, at) => node.children[at]!.role !== 'predicate'));

const text: Rule = (node) => {
  const literal = node.innerEnd - node.innerStart > MAX_TEXT ? undefined : literalOf(node);
  return literal === undefined ? null : ['text', literal];
};

/** Only a string with a slash keeps its parts, since only URLs are followed. */
const interpolated: Rule = (node, context) => {
  const pieces = visitAll(node.children, context);
  return node.end - node.start <= MAX_TEXT && node.text.includes('/') ? template(pieces) : null;
};

const RULES: Partial<Record<NodeType, Rule>> = {
  call: visitCall,
  super: visitSuper,
  forwarding_super: visitSuper,
  self: () => SELF,
  constant_read: constant,
  constant_path: constant,
  constant_path_target: constant,
  local_variable_read: (node, { locals }) => localNamed(node.name, locals),
  it_local_variable_read: (_, { locals }) => localNamed('it', locals),
  instance_variable_read: named,
  class_variable_read: named,

  class: typeDefinition,
  module: typeDefinition,
  singleton_class: (node, context) =>
    visit(node.child('body'), { ...context, flags: Flag.static | Flag.exported, locals: { values: new Map() } }),
  def: method,
  alias_method: (node, context) => {
    const [alias, original] = node.children.map(literalOf);
    if (alias && original) forward(alias, ['member', SELF, original], node, context);
  },
  lambda: (node, context) => {
    const scope = context.facts.declare('function', '', context.scope, node);
    visitBlock(node, scope, context);
    return scope;
  },

  // A target is a write without a value: in `a, b = c`, `rescue => a` or a pattern.
  local_variable_write: write(assignLocal),
  local_variable_target: write(assignLocal),
  local_variable_or_write: orWrite(assignLocal),
  local_variable_and_write: updateLocal,
  local_variable_operator_write: updateLocal,
  instance_variable_write: write(assignField),
  instance_variable_target: write(assignField),
  instance_variable_or_write: orWrite(assignField),
  class_variable_write: write(assignField),
  class_variable_target: write(assignField),
  class_variable_or_write: orWrite(assignField),
  constant_write: constantOrClass,
  constant_target: writeConstant,
  constant_or_write: orWrite(assignConstant),
  constant_path_write: last,
  global_variable_write: last,
  global_variable_or_write: last,
  call_target: (node, context) =>
    context.facts.refer('call', context.scope, node, ['member', last(node, context), node.name]),
  call_or_write: updateAttribute,
  call_and_write: updateAttribute,
  call_operator_write: updateAttribute,
  index_target: visitIndex,
  index_or_write: updateIndex,
  index_and_write: updateIndex,
  index_operator_write: updateIndex,
  multi_write: (node, context) => {
    const value = visit(node.children.at(-1), context);
    visitAll(node.children.slice(0, -1), context);
    return value;
  },
  for: (node, context) => {
    const variable = node.child('target')!;
    const element: Expression = ['element', visit(node.child('value'), context)];
    if (variable.type === 'local_variable_target') assignLocal(variable, element, context);
    else visit(variable, context);
    visit(node.child('body'), context);
  },

  string: text,
  symbol: text,
  interpolated_string: interpolated,
  embedded_statements: last,
  embedded_variable: last,
  array: (node, context) => ['list', ...visitAll(itemsOf(node), context).slice(0, 16)],
  assoc: (node, context) => {
    const key = node.child('key');
    const name = literalOf(key);
    if (name === undefined) visit(key, context);
    return ['keyword', visit(node.child('value'), context), name ?? ''];
  },
  // The value of `user:`, which is short for `user: user`.
  implicit: last,

  statements: last,
  parentheses: last,
  else: last,
  when: last,
  and: last,
  or: branches,
  if: branches,
  unless: branches,
  case: branches,
  begin: (node, context) =>
    visitAll(node.children, context).findLast((_, at) => /^(?:body|else)$/.test(node.children[at]!.role)),
};
const RULE_OF = new Map(Object.entries(RULES));

function visit(node: Node | undefined, context: Context): Expression {
  if (!node) return null;
  const rule = RULE_OF.get(node.type);
  if (rule) return rule(node, context) ?? null;
  last(node, context);
  return null;
}

/** A module that can be mixed in counts as a class. What a class holds are then its methods and fields. */
function settleKinds({ declarations, references }: Facts): void {
  const mixins = [
    ...declarations.filter(({ kind, name, flags }) => kind === 'function' && name && !(flags & Flag.static)),
    ...references.filter(({ kind }) => kind === 'inherits'),
  ];
  for (const { scope } of mixins) if (declarations[scope]!.kind === 'module') declarations[scope]!.kind = 'class';
  for (const declaration of declarations) {
    const { kind, name, scope, flags } = declaration;
    if (declarations[scope]?.kind !== 'class' || !name || flags & Flag.titled) continue;
    if (kind === 'function') declaration.kind = 'method';
    else if (kind === 'variable') declaration.kind = 'field';
  }
}

/** Marks the class bodies that add something to their class. Most only wrap another class, and need not be read. */
function markParts({ declarations, references }: Facts): void {
  const contents = [
    ...declarations.filter((one) => one.name && !isNamespace(one)),
    ...references.filter(({ kind }) => kind === 'inherits'),
  ];
  for (const { scope } of contents) if (isNamespace(declarations[scope]!)) declarations[scope]!.flags |= Flag.partial;
}

/** `types` is filled with the index of each `class` and `module`. */
export function walk(root: Node, types: Map<Node, number>): Facts {
  const facts = new FactsBuilder(root);
  const locals = { values: new Map<string, Expression>() };
  visit(root, { facts, types, visit, scope: 0, type: 0, locals, method: undefined, flags: Flag.exported });
  settleKinds(facts);
  markParts(facts);
  return facts;
}
