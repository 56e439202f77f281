// Javalin, and Spark, whose routes are written alike: `app.get("/users", handler)`, or `get(…)` inside `path("/api", …)`.
import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { descend, type Source, type Statement, statement, texts } from '../statements/statement.ts';
import {
  callIn,
  FUNCTIONS,
  handlerIn,
  isLambda,
  isReference,
  mountOf,
  readFunctions,
  servedBy,
  type Step,
} from './calls.ts';

const USES_FRAMEWORK = /\bimport (?:static )?(?:io\.javalin\.|spark\.(?:Spark|Service)\b)/;
const IMPORTS_VERBS = /\bApiBuilder\.|\bimport (?:static )?spark\.Spark\./;
/** The names that a file declares with a router's type, or gives a new application. */
const ROUTER_NAME =
  /\b(?:Javalin|JavalinDefaultRouting(?:Api)?|RoutesConfig) (\w+)\b|\b(\w+)(?:: (?:Javalin|JavalinDefaultRouting(?:Api)?|RoutesConfig)\b| = (?:Javalin\s*\.create|Service\.ignite))/g;
/** The method of a `CrudHandler`, the HTTP method, and whether the path has the id. */
const CRUD = [
  ['getAll', 'GET', false],
  ['create', 'POST', false],
  ['getOne', 'GET', true],
  ['update', 'PATCH', true],
  ['delete', 'DELETE', true],
] as const;

class RouteReader {
  private readonly routers: Set<string>;
  private readonly importsVerbs: boolean;

  constructor(private readonly source: Source) {
    const names = [...source.text.matchAll(ROUTER_NAME)].map(([, typed, assigned]) => typed ?? assigned!);
    this.routers = new Set([...names, 'Javalin', 'ApiBuilder', 'Spark']);
    this.importsVerbs = IMPORTS_VERBS.test(source.text);
  }

  /** With `isNested`, any other call may be of a function that adds routes. */
  read(body: Node, isNested: boolean): Statement[] {
    const found: Statement[] = [];
    descend(body, (node) => {
      const call = callIn(node);
      if (call) found.push(...this.call(node, call, isNested));
      return call !== undefined || FUNCTIONS.includes(node.type);
    });
    return found;
  }

  private isRouter(receiver: Node | null): boolean {
    if (!receiver) return this.importsVerbs;
    const call = callIn(receiver);
    if (call) return call.receiver !== null && this.isRouter(call.receiver);
    return this.routers.has(receiver.text.replace(/^this\./, '')) || receiver.text.endsWith('.routes');
  }

  private crud(node: Node, values: Node[]): Statement[] {
    const [path, handler] = values[0]!.type === 'string_literal' ? values : [undefined, ...values];
    const whole = path?.text.slice(1, -1) ?? '';
    return CRUD.map(([name, method, hasId]) => {
      const own: Expression = path ? ['text', hasId ? whole : whole.replace(/\/?[^/]*$/, '')] : null;
      return statement('route', node, [texts([method]), own, ['member', this.source.read(handler), name]]);
    });
  }

  private call(node: Node, call: Step, isNested: boolean): Statement[] {
    const { source } = this;
    const { name, receiver, values } = call;
    const [first, second] = values;
    const before = receiver ? this.read(receiver, false) : [];
    const isInline = (one: Node): boolean => isLambda(one) || isReference(one);
    const method = servedBy(name);
    // The application may also be the unnamed receiver of a block, or its parameter.
    const isRouter = this.isRouter(receiver) || (first?.text.startsWith('"/') === true && values.some(isInline));
    if (first && isRouter && method && (second || (!receiver && first.type !== 'string_literal'))) {
      // Roles and Spark's transformers follow the handler. `ApiBuilder` may leave out the path.
      const hasPath = second && !isInline(first) && (receiver !== null || /"|^[\w.]*\b[A-Z_]+$/.test(first.text));
      const handler = values.find(isLambda) ?? (hasPath ? second : first);
      const path: Expression = hasPath ? source.read(first) : ['text', ''];
      return [...before, statement('route', node, [texts([method]), path, handlerIn(source, handler)])];
    }
    if (first && isRouter && name === 'crud') return this.crud(node, values);
    if (first && second && isRouter && name === 'path') {
      const inner = isLambda(second) ? this.read(second, true) : [statement('mount', second, [this.endpoints(second)])];
      return [...before, statement('group', node, [source.read(first)], inner)];
    }
    const inner = values.flatMap((value) => this.read(value, isNested && isLambda(value)));
    return [...before, ...inner, ...(isNested && inner.length === 0 ? [mountOf(source, node, call)] : [])];
  }

  /** The function of an `EndpointGroup`. */
  private endpoints(node: Node): Expression {
    const value = this.source.read(node);
    return isReference(node) ? value : ['member', value, 'addEndpoints'];
  }
}

export function readJavalin(source: Source): Statement[] {
  if (!USES_FRAMEWORK.test(source.text)) return [];
  const reader = new RouteReader(source);
  return readFunctions(source, source.text.includes('io.javalin') ? 'javalin' : 'spark', (body) => {
    const found = reader.read(body, false);
    // A function that uses `ApiBuilder` may be called inside a `path`, and so may those that it calls.
    return found.length > 0 && IMPORTS_VERBS.test(source.text) ? reader.read(body, true) : found;
  });
}
