// What is known of a value while the steps of a function are run.
import { type Expression, isFunction, lastName } from '../../facts/facts.ts';
import { expand } from '../../resolve/calls.ts';
import { enclosingNode, type Entity } from '../../resolve/unit.ts';
import { entitiesIn, type MaybeValue, type Resolver } from '../../resolve/values.ts';
import { nodesOf } from '../arguments.ts';
import { guardsOf } from '../guards.ts';
import { namesBehind, namesSetting } from '../setting-marks.ts';
import { COMPUTED } from '../types.ts';

/** How many calls around a handler are looked through. */
export const MAX_WRAPPERS = 6;

const MAX_TEXT = 1000;

export interface Router {
  /** What mounts refer to it by. A group has the key of the router that it was made from. */
  key: string;
  prefix: string;
  guards: number[];
  /** The keys of the groups that it is in, outermost first. */
  groups: string[];
  /** Set by gorilla's `Methods`, and by its `Path`, for the handler that follows. */
  methods?: Value[];
  path?: Value;
  /** The package that made it, if known. */
  package?: string;
}

/** Where a value comes from, as seen from the function whose routes are being found. */
export interface Origin {
  /** From a parameter of that function, so only its callers know it. */
  open?: boolean;
  /** That function has passed it to the one that is running. */
  given?: boolean;
}

export interface Value extends Origin {
  expression: Expression;
  from: Entity;
  /** The line that passed it, or that has its row of a table. */
  line?: number;
  /** The declaration that holds it, or the call that made it. */
  key?: string;
  holder?: Entity;
  text?: string;
  router?: Router;
  fields?: Map<string, Value>;
  items?: Value[];
  /** Written as `list...`, of a list whose items are not known. */
  isSpread?: boolean;
  /** A library for configuration gave it. */
  isSetting?: boolean;
  /** A setting was left out at its start. */
  lacksSetting?: boolean;
  /** What the resolver has made of its expression. */
  found?: MaybeValue;
  /** Its key in a map. */
  index?: Value;
  /** The struct type of the table that it is a row or a cell of, when the rows are not in sight. */
  table?: Entity;
  /** For `a.b`. */
  receiver?: Value;
  /** For the result of a call. */
  callee?: Value;
  arguments?: Value[];
  /** Runs a function literal where it was written. */
  enter?: (values: Value[]) => Value | undefined;
  /** Set on the result of a call that declared a route. */
  setMethods?: (methods: Value[]) => void;
}

/** A value as the start of a path, where a setting counts as empty. */
export function startOf(value: Value): string {
  if (value.text !== undefined) return value.text;
  for (let part: Value | undefined = value; part && !value.table; part = part.receiver ?? part.callee)
    if (part.isSetting || namesSetting(...namesBehind(part.expression, part.from), part.holder?.name ?? ''))
      return value.arguments?.find(({ text }) => text?.startsWith('/'))?.text ?? '';
  return COMPUTED;
}

export const PATH = /^(?:[A-Z]+ +)?\//;

export function isKnown({ text, router, items, fields }: Value): boolean {
  return (text ?? router ?? items ?? fields) !== undefined;
}

/** Whether the left side of a dot names a package. */
export function isPackage({ expression, holder }: Value): boolean {
  return typeof expression === 'string' && !holder;
}

/** Whether a handler is a parameter, or is made from one. */
export function isPassedIn(value: Value | undefined, depth = 0): boolean {
  if (!value || depth > MAX_WRAPPERS) return false;
  const made = value.callee?.receiver?.callee ? [value.callee.receiver] : [];
  return value.open === true || [...made, ...(value.arguments ?? [])].some((inner) => isPassedIn(inner, depth + 1));
}

export function originOf(values: readonly Origin[]): Origin {
  return { open: values.some(({ open }) => open), given: values.some(({ given }) => given) };
}

/** Strings joined into one. With a slash between them, they are joined as `path.Join` does. */
export function joined(like: Value, values: Value[], separator: '' | '/'): Value {
  let text = '';
  let lacksSetting = false;
  for (const value of values) {
    const part = /^(?:[A-Z…]+ +)?$/.test(text) && value !== values.at(-1) ? startOf(value) : (value.text ?? COMPUTED);
    lacksSetting ||= value.lacksSetting === true || (value.text === undefined && part !== COMPUTED);
    text += text && part ? separator + part : part;
  }
  if (text.length > MAX_TEXT) text = COMPUTED;
  if (separator) text = text.replace(/\/+/g, '/').replace(/(?<=.)\/$/, '');
  const { expression, from } = like;
  const [line, table] = [values.findLast((one) => one.line)?.line, values.at(-1)?.table];
  return { expression, from, text, line, table, lacksSetting, ...originOf(values) };
}

export function resolved(resolver: Resolver, { expression, from, receiver, found: known }: Value): MaybeValue {
  if (known) return known;
  // The caller's own expression may tell which type stands behind an interface.
  const name = receiver?.given ? lastName(expression) : undefined;
  const own = name && resolver.member(resolved(resolver, receiver!), name, 'callee', from);
  const found = own || resolver.evaluate(expression, from, 'callee');
  // A call stands for the first of its results.
  return found?.is === 'tuple' ? found.items[0] : found;
}

export function entityOf(resolver: Resolver, value: Value): Entity | undefined {
  const found = resolved(resolver, value);
  return entitiesIn(found)[0];
}

/** The repository's type of a value. */
export function typeOf(resolver: Resolver, value: Value): Entity | undefined {
  const held = resolver.dereference(resolved(resolver, value));
  return held?.is === 'instance' ? held.of : undefined;
}

export function mayHandle(resolver: Resolver, value: MaybeValue, from: Entity): boolean {
  const held = expand(resolver, value);
  if (held?.is === 'external') return /Handle/.test(held.name);
  if (held?.is === 'instance') return resolver.member(held, 'ServeHTTP', 'callee', from) !== undefined;
  if (held?.is !== 'named' || !isFunction(held.entities[0]!)) return false;
  // Middleware returns a handler.
  resolver.project.dependOn(held.entities[0]!);
  return !/Handler(?:Func)?$/.test(lastName(held.entities[0]!.type) ?? '');
}

/** The node ids of a handler. Wrappers are looked through. Unless `isSure`, only a value that has a handler's type counts. */
export function handlersIn(resolver: Resolver, value: Value | undefined, isSure: boolean, depth = 0): number[] {
  if (!value || value.text !== undefined || depth > MAX_WRAPPERS) return [];
  const { from, callee } = value;
  if (value.enter) return [enclosingNode(entityOf(resolver, value)!).node];
  // A function literal that was not taken for a handler is only an option, as in `list(func() bool { … })`.
  for (const inner of value.arguments ?? []) {
    const found = inner.enter && !entityOf(resolver, inner)!.node ? [] : handlersIn(resolver, inner, false, depth + 1);
    if (found.length > 0) return found;
  }
  const found = resolved(resolver, value);
  if (!isSure && !mayHandle(resolver, found, from)) return [];
  const held = resolver.dereference(found);
  const served =
    held?.is === 'instance' && held.of.kind === 'class' && resolver.member(held, 'ServeHTTP', 'callee', from);
  if (served && served.is === 'named') return nodesOf(resolver, served, from);
  // What is not a wrapper, as in `listUsers(db)`, makes the handler.
  const nodes = nodesOf(resolver, callee ? resolved(resolver, callee) : found, from);
  return nodes.length > 0
    ? nodes
    : handlersIn(
        resolver,
        value.arguments?.find((one) => one.enter),
        true,
      );
}

/** The node ids of the functions that these values name. Of a call, both the callee and the arguments count. */
export function guardsIn(resolver: Resolver, values: readonly Value[], depth = 0): number[] {
  return values.flatMap(({ expression, from, text, router, callee, arguments: inner = [], items }) => {
    const isRouter = router && !inner.some((one) => one.router);
    if (text !== undefined || isRouter || depth > MAX_WRAPPERS) return [];
    if (callee) return guardsIn(resolver, [callee, ...inner], depth + 1);
    return items ? guardsIn(resolver, items, depth + 1) : guardsOf({ resolver, from }, [expression]);
  });
}
