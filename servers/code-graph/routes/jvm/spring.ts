// Spring's functional routers: `RouterFunctions` and its builder, and Kotlin's `router { … }` and `coRouter { … }`.
import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { ANY_METHOD } from '../types.ts';
import { callIn, handlerIn, isLambda, isReference, mountOf, readFunctions, type Step } from './calls.ts';
import { kotlinCall } from './kotlin-calls.ts';
import { descend, LoopLimit, type Source, type Statement, statement, texts } from '../statements/statement.ts';

const USES_ROUTERS = /\borg\.springframework\.web\.(?:reactive\.function\.server|servlet\.function)\b/;
const DECLARES_ROUTES = /RouterFunction|\b(?:router|coRouter)\s*[({]/;
const VERB = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;
const GUARD = /^(?:filter|before|after)$/;
const JOIN = /^(?:and|andOther|add)$/;
const OTHER_STEP = /^(?:route|andRoute|nest|andNest|path|build|resources|onError|withAttributes?)$/;
const PREDICATE =
  /^(?:accept|contentType|headers|(?:queryP|p)aram|version|path(?:Extension)?|methods?|all|and|or|negate)$/;
const MAX_MATCHES = 64;

/** One kind of request that a predicate accepts. Its path is made of `paths`, outermost first. */
interface Match {
  method?: string;
  paths: Expression[];
}

const EVERY_REQUEST: Match[] = [{ paths: [] }];

/** A call, or what Kotlin's routers use like one. */
function stepIn(node: Node): Step | undefined {
  if (node.type === 'infix_expression') {
    const [receiver, name, value] = parts(node) as [Node, Node, Node];
    return { name: name.text, receiver, values: [value] };
  }
  const call = callIn(node);
  if (!call || node.type !== 'call_expression') return call;
  // A call of a predicate, as in `"/users" { … }`, gives it a handler.
  if (runOn(node.firstChild) && !call.receiver)
    return { name: 'invoke', receiver: node.firstChild, values: call.values.slice(-1) };
  return /^["(]/.test(call.name) ? { name: 'invoke', receiver: kotlinCall(node).callee, values: call.values } : call;
}

/** Kotlin's grammar takes a statement that starts with a parenthesis for a call of the statement before it. This gives both. */
function runOn(node: Node | null): { previous: Node; predicate: Node | undefined } | undefined {
  if (node?.type !== 'call_expression') return undefined;
  const [previous, suffix] = [node.firstChild!, node.lastChild!];
  if (suffix.startPosition.row === previous.endPosition.row || !suffix.text.startsWith('(')) return undefined;
  return { previous, predicate: suffix.firstChild!.firstNamedChild?.lastNamedChild ?? undefined };
}

function isStep(name: string): boolean {
  return [VERB, GUARD, JOIN, OTHER_STEP].some((step) => step.test(name));
}

function isPredicate(node: Node): boolean {
  return PREDICATE.test(stepIn(node)?.name ?? '');
}

/** Whether a receiver may be a router or its builder. Java's HTTP client also has a `POST`, after other calls. */
function mayBeRouter(receiver: Node | null): boolean {
  const name = receiver ? stepIn(receiver)?.name : undefined;
  return name === undefined || isStep(name);
}

/** Follows the routes that one function declares. */
class RouterReader {
  /** The routers that local variables hold, and those of them that are a part of another. */
  private readonly locals = new Map<string, Statement[]>();
  private readonly included = new Set<string>();
  private readonly limit = new LoopLimit();

  constructor(private readonly source: Source) {}

  readFunction(body: Node): Statement[] {
    const found = this.read(body, ANY_METHOD);
    return [
      ...found,
      ...[...this.locals].flatMap(([name, held]) =>
        this.included.has(name) || held.length === 0 ? [] : statement('group', body, [], held),
      ),
    ];
  }

  private read(root: Node, method: string): Statement[] {
    const found: Statement[] = [];
    descend(root, (node) => {
      if (node.type === 'variable_declarator' || node.type === 'property_declaration') {
        const name = parts(node).find(({ type }) => type === 'identifier' || type === 'variable_declaration');
        this.locals.set((name?.firstNamedChild ?? name ?? node).text, this.read(node.lastNamedChild!, method));
        return true;
      }
      const call = stepIn(node);
      const previous = runOn(call?.receiver ?? null)?.previous;
      if (previous) found.push(...this.read(previous, method));
      if (call) found.push(...this.call(node, call, method));
      return call !== undefined || node.type === 'method_declaration' || node.type === 'function_declaration';
    });
    return found;
  }

  /** Where a router is expected, a name stands for a local variable, and an unknown call for the function that makes one. */
  private router(node: Node, method: string): Statement[] {
    const held = this.locals.get(node.text);
    if (held) {
      this.included.add(node.text);
      return [statement('group', node, [], held)];
    }
    const found = this.read(node, method);
    const given = node.type === 'lambda_expression' ? node.childForFieldName('body')! : node;
    const call = callIn(given);
    const isMade = isReference(given) || call !== undefined;
    if (found.length === 0 && isMade)
      return [call ? mountOf(this.source, given, call) : statement('mount', given, [this.source.read(given)])];
    // The group keeps a router's filters to itself.
    return [statement('group', node, [], found)];
  }

  /** What a predicate accepts. One that tests neither the method nor the path, such as `accept(JSON)`, accepts all. */
  private matches(node: Node | null | undefined): Match[] {
    if (!node) return EVERY_REQUEST;
    if (node.type === 'parenthesized_expression') return this.matches(node.firstNamedChild);
    if (runOn(node)) return this.matches(runOn(node)!.predicate);
    const call = stepIn(node);
    if (!call) return node.type === 'prefix_expression' ? EVERY_REQUEST : [{ paths: [this.source.read(node)] }];
    const { name, receiver, values } = call;
    const [first] = values;
    if (name === 'or') return this.limited(node, [...this.matches(receiver), ...this.matches(first)]);
    if (name === 'and') {
      const others = this.matches(first);
      const pairs = this.matches(receiver).flatMap((a) =>
        others.map((b) => ({ ...a, ...b, paths: [...a.paths, ...b.paths] })),
      );
      return this.limited(node, pairs);
    }
    if (/^methods?$/.test(name)) return values.map(({ text }) => ({ method: text.replace(/.*\./, ''), paths: [] }));
    if (!first || !(name === 'path' || VERB.test(name))) return EVERY_REQUEST;
    return [{ ...(name === 'path' ? {} : { method: name }), paths: [this.source.read(first)] }];
  }

  private limited(predicate: Node, matches: Match[]): Match[] {
    return this.source.cutIf(predicate, matches.length > MAX_MATCHES) ? matches.slice(0, MAX_MATCHES) : matches;
  }

  /** A whole predicate that some other function makes may test any path. */
  private prefixes(node: Node | null): Match[] {
    const name = node && !runOn(node) ? stepIn(node)?.name : undefined;
    return name === undefined || PREDICATE.test(name) || VERB.test(name) ? this.matches(node) : [{ paths: [null] }];
  }

  private routes(matches: Match[], handler: Node, outer: string): Statement[] {
    const handles = handlerIn(this.source, handler);
    return matches.flatMap(({ method = outer, paths }) => {
      const route = statement('route', handler, [texts([method]), paths.at(-1) ?? ['text', ''], handles]);
      return below(paths.slice(0, -1), handler, [route]);
    });
  }

  private nested(matches: Match[], body: Node, outer: string): Statement[] {
    // The body is read once for each kind of request, so nested alternatives multiply.
    return matches.flatMap(({ method = outer, paths }) => {
      this.limit.turn(body);
      return below(paths, body, this.router(body, method));
    });
  }

  private call(node: Node, { name, receiver, values }: Step, method: string): Statement[] {
    const [first, second] = values;
    // Kotlin puts the predicate first: `"/users".nest { … }`, and `"/users" { … }` for a handler.
    if (name === 'nest' && first && !second) return this.nested(this.prefixes(receiver), first, method);
    if (name === 'invoke' && first && receiver) return this.routes(this.matches(receiver), first, method);
    if (/^(?:router|coRouter)$/.test(name) && first) return [statement('group', node, [], this.read(first, method))];
    const before = receiver ? this.chained(receiver, method) : [];
    // Routes may be added in the body of a loop, as in `years.forEach { … }`.
    if (!isStep(name)) return [...before, ...values.filter(isLambda).flatMap((body) => this.read(body, method))];
    if (!first || !mayBeRouter(receiver)) return before;
    if (VERB.test(name)) {
      // A predicate or a constant that holds one may come before the handler, and springdoc's description after it.
      const others = isLambda(first) || isReference(first) ? values : values.slice(1);
      const handler = others.find((one) => !isPredicate(one) && !/^[A-Z_]+$/.test(one.text)) ?? values.at(-1)!;
      const written = isPredicate(first) ? this.matches(first) : [{ paths: [this.source.read(first)] }];
      const matches = handler === first ? EVERY_REQUEST : written;
      // Without a receiver or a handler, as in `GET("/users")`, it is a predicate.
      if (!receiver && !second && !isLambda(first) && !isReference(first)) return [];
      return [...before, ...this.routes(matches, handler, name)];
    }
    if (second && /^(?:route|andRoute)$/.test(name))
      return [...before, ...this.routes(this.prefixes(first), second, method)];
    if (second && /^(?:nest|andNest|path)$/.test(name))
      return [...before, ...this.nested(this.prefixes(first), second, method)];
    if (JOIN.test(name)) return [...before, ...this.router(first, method)];
    return GUARD.test(name) ? [...before, statement('guard', first, [handlerIn(this.source, first)])] : before;
  }

  private chained(receiver: Node, method: string): Statement[] {
    const isHeld = this.locals.get(receiver.text)?.length && !this.included.has(receiver.text);
    return isHeld ? this.router(receiver, method) : this.read(receiver, method);
  }
}

function below(paths: Expression[], at: Node, inner: Statement[]): Statement[] {
  return paths.reduceRight((children, path) => [statement('group', at, [path], children)], inner);
}

export function readSpring(source: Source): Statement[] {
  if (!USES_ROUTERS.test(source.text)) return [];
  return readFunctions(source, 'spring', (body, { text, startIndex }) => {
    const found = DECLARES_ROUTES.test(text) ? new RouterReader(source).readFunction(body) : [];
    // Spring serves a bean as it is. A router that is got through an interface is put in its place by other code.
    const head = text.slice(0, body.startIndex - startIndex);
    const isUnplaced = found.length > 0 && /@Override\b|\boverride\b/.test(head) && !head.includes('@Bean');
    return isUnplaced ? [...found, statement('unplaced', body)] : found;
  });
}
