// The calls by which Ruby, Rails and RSpec define methods, mix modules in, or name a method with a symbol.
import { type Expression, Flag } from '../../facts/facts.ts';
import { singular } from '../../routes/inflection.ts';
import { underLib } from '../import-paths.ts';
import { type Call, type Context, declareMethod, SELF, visitBlock } from './context.ts';
import type { Node } from './prism/node.ts';
import { blockOf, literalOf } from './syntax.ts';

/** Returns true if it has visited the call's arguments and block itself. */
type Macro = (call: Call, context: Context) => boolean | void;

const AN_INSTANCE: Expression = ['instance', SELF];
const CALLBACK = /^(?:(?:prepend_|append_)?(?:before|after|around)_\w+|validate|helper_method|layout)$/;
/** In any call in a class body, these options name a method of the instance. */
const METHOD_OPTIONS = new Set(
  'if unless reject_if before_add after_add before_remove after_remove guard guards before after success'.split(' '),
);
const WITH_METHOD = new Set(['rescue_from', 'rate_limit']);

/** `admin/line_item` gives `Admin::LineItem`. */
export function constantNamed(name: string): Expression {
  const [first, ...rest] = name
    .replace(/(?:^|_|(?<=\/))([a-z\d])/g, (_, letter: string) => letter.toUpperCase())
    .split(/::|\//, 16);
  return rest.reduce<Expression>((outer, inner) => ['member', outer, inner], first || ['module', '']);
}

function option({ values }: Call, key: string): Node | undefined {
  return values.find((value) => value.type === 'assoc' && literalOf(value.child('key')) === key)?.child('value');
}

function symbolsIn(nodes: readonly (Node | undefined)[]): [name: string, node: Node][] {
  return nodes.flatMap((node): [string, Node][] => {
    if (node?.type === 'array') return symbolsIn(node.children);
    const name = node?.type === 'symbol' && literalOf(node);
    return name ? [[name, node]] : [];
  });
}

function referToMethods(nodes: readonly (Node | undefined)[], { facts, scope }: Context): void {
  for (const [name, node] of symbolsIn(nodes)) facts.refer('call', scope, node, ['member', AN_INSTANCE, name]);
}

/** Defines a method that only calls another. */
export function forward(name: string, target: Expression, node: Node, context: Context): void {
  const method = declareMethod(name, node, context);
  context.facts.declarations[method]!.value = target;
  context.facts.refer('call', method, node, target);
}

const mixIn: Macro = ({ name, values }, context) => {
  // `include A, B` puts A before B, as if B had been included first.
  for (const value of values.toReversed()) {
    const target = value.type === 'self' ? null : context.visit(value, context);
    if (target !== null) context.facts.refer('inherits', context.type, value, ['keyword', target, name]);
  }
  return true;
};

const attribute: Macro = ({ values }, { facts, type, flags }) => {
  for (const [name, node] of symbolsIn(values))
    for (const accessor of [name, `${name}=`])
      facts.declare('field', accessor, type, node, { value: `@${name}`, flags });
};

const association: Macro = (call, { facts, type }) => {
  const [name, node] = symbolsIn(call.values)[0] ?? [];
  if (!name || !node) return;
  const isMany = call.name.endsWith('many');
  const className = literalOf(option(call, 'class_name'));
  const model = constantNamed(className ?? singular(literalOf(option(call, 'source')) ?? name));
  const one: Expression = ['instance', isMany || className ? model : constantNamed(name)];
  const isKnown = !option(call, 'polymorphic');
  facts.declare('field', name, type, node, { value: isKnown ? (isMany ? ['list', one] : one) : null });
  if (isKnown) facts.refer('type', type, node, one[1]);
};

const delegate: Macro = (call, context) => {
  const to = option(call, 'to');
  const holder = literalOf(to);
  const prefix = option(call, 'prefix');
  const receiver = holder ?? (to?.type === 'constant_read' ? to.name : null);
  for (const [name, node] of symbolsIn(call.values)) {
    const target: Expression = ['member', receiver, name];
    if (!prefix) forward(name, target, node, context);
    else {
      // The prefixed name is written nowhere, so it gets no node.
      const prefixed = `${literalOf(prefix) ?? holder}_${name}`;
      context.facts.declare('field', prefixed, context.type, node, { value: target });
      context.facts.refer('call', context.scope, node, target);
    }
  }
};

const defineDelegators: Macro = ({ name, values }, context) => {
  const [holder, ...methods] = symbolsIn(values);
  const alias = name === 'def_delegator' ? methods.splice(1)[0] : undefined;
  for (const [method, node] of methods)
    forward(alias?.[0] ?? method, ['member', holder![0], method], alias?.[1] ?? node, context);
};

const aliasMethod: Macro = ({ values }, context) => {
  const [alias, original] = symbolsIn(values);
  if (alias && original) forward(alias[0], ['member', SELF, original[0]], alias[1], context);
};

/** `define_method(:name) { … }` and `scope :name, -> { … }`. */
function defineMethod(flags: number, result?: Expression): Macro {
  return ({ node, values: [first, second], block }, context) => {
    const name = literalOf(first);
    const body = block ?? (second?.type === 'lambda' ? second : blockOf(second));
    if (!name || !body) return false;
    const method = declareMethod(name, node, context, flags);
    const value = visitBlock(body, method, { ...context, method: name });
    context.facts.declarations[method]!.value = result ?? value;
    return true;
  };
}

/** A block whose statements act as if they were written in the class body. */
function classBody(flags: number): Macro {
  return (call, context) => {
    if (!call.block) return false;
    for (const value of call.values) context.visit(value, context);
    visitBlock(call.block, context.scope, { ...context, flags: context.flags | flags });
    return true;
  };
}

const visibility: Macro = ({ name, values }, context) => {
  const flags = name === 'private' ? context.flags & ~Flag.exported : context.flags | Flag.exported;
  if (values.length === 0) context.flags = flags;
  for (const value of values) context.visit(value, { ...context, flags });
  return true;
};

const load: Macro = ({ name, node, values }, { facts, scope }) => {
  const path = literalOf(values.at(-1));
  if (!path || values.at(-1)!.type !== 'string') return;
  // `require 'json'` searches the load path, so it does not mean just any `json.rb`.
  let source = path.endsWith('_helper') ? path : underLib(path);
  if (name === 'require_relative') source = path.startsWith('.') ? path : `./${path}`;
  facts.declare('import', '', scope, node, { value: ['module', source] });
};

const example: Macro = ({ node, values, block }, context) => {
  const title = literalOf(values[0]);
  if (!title || !block) return false;
  for (const value of values) context.visit(value, context);
  const flags = Flag.test | Flag.titled;
  visitBlock(block, context.facts.declare('function', title, context.scope, node, { flags }), context);
  return true;
};

const memoized: Macro = ({ name, node, values, block }, context) => {
  if (!block || context.scope === context.type) return false;
  const { facts, scope } = context;
  const variable = facts.declare('variable', literalOf(values[0]) ?? name, scope, node);
  facts.declarations[variable]!.value = visitBlock(block, variable, context);
  return true;
};

function table(entries: Record<string, Macro>): Map<string, Macro> {
  return new Map(Object.entries(entries).flatMap(([names, macro]) => names.split(' ').map((name) => [name, macro])));
}

const IN_CLASS = table({
  'include extend prepend': mixIn,
  'attr_reader attr_writer attr_accessor': attribute,
  'belongs_to has_one has_many has_and_belongs_to_many': association,
  delegate,
  'def_delegator def_delegators': defineDelegators,
  alias_method: aliasMethod,
  define_method: defineMethod(0),
  define_singleton_method: defineMethod(Flag.static),
  scope: defineMethod(Flag.static, ['member', SELF, 'all']),
  'included prepended with_options concerning': classBody(0),
  class_methods: classBody(Flag.static),
  'private protected public': visibility,
  'module_function private_constant': () => true,
});

const ANYWHERE = table({
  'require require_relative load autoload': load,
  'it test specify scenario': example,
  'let let! subject subject!': memoized,
});

/** Records what a call without a receiver declares or names. True if nothing of the call is left to visit. */
export function expandMacro(call: Call, context: Context): boolean {
  const { name, values } = call;
  const isInClass = context.type > 0 && context.scope === context.type;
  if (isInClass) {
    if (CALLBACK.test(name)) referToMethods(values, context);
    for (const pair of values.filter(({ type }) => type === 'assoc')) {
      const key = literalOf(pair.child('key')) ?? '';
      if (METHOD_OPTIONS.has(key) || (key === 'with' && WITH_METHOD.has(name)))
        referToMethods([pair.child('value')], context);
    }
  }
  const macro = (isInClass ? IN_CLASS.get(name) : undefined) ?? ANYWHERE.get(name);
  return macro?.(call, context) === true;
}
