import type { Language } from '../languages/language.ts';
import { bindLocals } from './bind.ts';
import {
  type Declaration,
  type Expression,
  type Facts,
  type Reference,
  Flag,
  isCompound,
  isFunction,
  lastName,
  textOf,
} from './facts.ts';
import { prune } from './prune.ts';
import { mayPassRouter } from './route-calls.ts';
import { declareWrappedCalls } from './route-wrappers.ts';

export const ANONYMOUS = '<anonymous>';

const MAX_NESTING = 500;
const NODE_KINDS = new Set(['module', 'class', 'interface', 'type', 'function', 'method']);
const TEST_DECORATOR = /^(?:test|Test|ParameterizedTest|Fact|Theory|TestMethod|TestCase)$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|e2e|[\w.]+\.(?:Unit|Integration)?Tests?)\//;
const TEST_FILE = /(?:^|\/)(?:test_[^/]*|tests?|conftest|[^/]*(?:[._-](?:test|spec|unittest)s?|[a-z0-9]Tests?))\.\w+$/;

function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

export function isNode(declaration: Declaration, declarations: readonly Declaration[]): boolean {
  if (declaration.kind === 'file') return true;
  if (!declaration.name || declaration.flags & Flag.hidden) return false;
  if (declaration.kind !== 'variable') return NODE_KINDS.has(declaration.kind);
  const { kind } = declarations[declaration.scope]!;
  return kind === 'file' || kind === 'module';
}

/** Hides duplicates, so that a function and its signatures share one node, as do all assignments to a variable. */
function hideRepeats(declarations: Declaration[], language: Language): void {
  const first = new Map<string, Declaration>();
  for (const declaration of declarations) {
    const counts = isFunction(declaration) ? !language.crossFile?.overloads : declaration.kind === 'variable';
    if (!counts || !isNode(declaration, declarations)) continue;
    const key = `${declaration.scope} ${declaration.kind} ${declaration.name}`;
    const earlier = first.get(key);
    if (earlier && (declaration.kind === 'variable' || declaration.flags & Flag.signature)) {
      declaration.flags |= Flag.hidden;
      continue;
    }
    if (earlier && earlier.flags & Flag.signature) earlier.flags |= Flag.hidden;
    first.set(key, declaration);
  }
}

/** Wrappers, as in `wrap(() => …)`, are looked through. */
function lastInlineFunction(values: readonly Expression[], declarations: Declaration[]): Declaration | undefined {
  for (let at = values.length - 1; at >= 0; at--) {
    const value = values[at];
    const inner =
      isCompound(value) && value[0] === 'call' ? lastInlineFunction(value.slice(2), declarations) : undefined;
    const found = typeof value === 'number' ? declarations[value] : inner;
    if (found?.kind === 'function') return found;
  }
  return undefined;
}

/** Names inline handlers and middleware, as in `app.get('/', () => …)`, because an edge needs a node to start from. */
function nameInlineHandlers({ declarations, references }: Facts): void {
  for (const { target, arguments: values } of references) {
    if (!values) continue;
    const handler = lastInlineFunction(values, declarations);
    if (!handler || handler.name || !isCompound(target)) continue;
    if (target[0] === 'element' && textOf(values[0])?.startsWith('/')) handler.name = ANONYMOUS;
    if (target[0] !== 'member') continue;
    const isChained =
      isCompound(target[1]) &&
      target[1][0] === 'call' &&
      (values.length === 1 || /^(?:route|all|get|post|put|patch|delete)$/.test(lastName(target[1][1]) ?? ''));
    const isVerb = /^(?:get|post|put|patch|del(?:ete)?|head|options|all|any|ws|handler?(?:func)?)$/i.test(target[2]);
    const isMiddleware = /^(?:use|addhook)$/i.test(target[2]) && !isCompound(target[1]);
    const isPath = isCompound(values[0]) && (values[0][0] === 'text' || values[0][0] === 'template');
    const isOnRouter =
      values.length > 1 && (mayPassRouter(lastName(target[1])) || (isCompound(values[0]) && values[0][0] === 'list'));
    if (isMiddleware || target[2] === 'openapi' || (isVerb && (isChained || isPath || isOnRouter)))
      handler.name = ANONYMOUS;
  }
}

function markTests({ declarations, references }: Facts): void {
  for (const { kind, scope, target } of references) {
    if (kind === 'decorator' && TEST_DECORATOR.test(lastName(target) ?? '')) declarations[scope]!.flags |= Flag.test;
  }
  for (const declaration of declarations) {
    declaration.flags |= (declarations[declaration.scope]?.flags ?? 0) & Flag.test;
  }
}

/** Drops duplicate references: a query for type names also matches the `C` in `q.C` and in `new C()`. */
function dropTypeParts(references: Reference[]): void {
  references.forEach(({ kind, target, line }, at) => {
    if (kind === 'call' || kind === 'value' || (kind === 'type' && !isCompound(target))) return;
    const name = lastName(target);
    for (let later = at + 1; later < references.length && later < at + 5; later++) {
      const next = references[later]!;
      if (next.kind === 'type' && next.line === line && lastName(next.target) === name) next.target = null;
    }
  });
}

/** Reduces `List<T>` to `List` and `T[]` to `T`. Type arguments have references of their own. */
function namedType(type: Expression): Expression {
  return isCompound(type) && (type[0] === 'generic' || type[0] === 'list') ? namedType(type[1] ?? null) : type;
}

/** The resolver walks outwards through the scopes of every reference, so deep nesting multiplies its work. */
export function isNestedTooDeeply(declarations: Declaration[]): boolean {
  const depths = new Uint16Array(declarations.length);
  return declarations.some(({ scope }, index) => (depths[index] = (depths[scope] ?? 0) + 1) > MAX_NESTING);
}

/** Runs every pass that needs only this file. It is called in the parser threads. */
export function finishFacts(facts: Facts, language: Language, path: string): Facts {
  const { declarations } = facts;
  if (isNestedTooDeeply(declarations)) throw new Error(`its scopes are nested more than ${MAX_NESTING} deep`);
  if (isTestPath(path)) declarations[0]!.flags |= Flag.test;
  for (const reference of facts.references)
    if (reference.kind === 'type') reference.target = namedType(reference.target);
  if (!language.parser) dropTypeParts(facts.references);
  markTests(facts);
  nameInlineHandlers(facts);
  hideRepeats(declarations, language);
  bindLocals(facts, language);
  if (language.name === 'python' || language.parser === 'oxc') declareWrappedCalls(facts);
  prune(facts, (declaration) => isNode(declaration, declarations));
  return facts;
}
