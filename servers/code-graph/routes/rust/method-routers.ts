// What serves one path, as in `get(list).post(create).layer(…)`: its methods, their handlers and their guards.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, lastName } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { type Link, linksOf, type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { ANY_METHOD, methodsNamedIn } from '../types.ts';
import type { PathReader } from './paths.ts';
import { calleeOf, linkOf } from './syntax.ts';

/** A layer wraps only the routes that were added before it, and the others wrap all of their router's. */
export const LAYER = /^(?:(?:route_)?layer|with|around)$/;
export const WRAP = /^(?:wrap(?:_fn)?|hoop|attach)$/;
/** Besides `get` and `get_service`, this takes wrappers that are named for their method, such as `get_cached`. */
export const METHOD = /^(?:(get|post|put|patch|delete|head|options|trace|connect|any)(?:_\w+)?|(on)(?:_service)?)$/;
/** Of method routers that are held by variables, merged or wrapped. */
const MAX_DEPTH = 4;

export class MethodRouterReader {
  constructor(
    private readonly source: Source,
    private readonly paths: PathReader,
    /** The variables of the function that is being read. */
    private readonly variables: ReadonlyMap<string, unknown>,
  ) {}

  /** In `let api = …; api::routes()`, the path does not mean the variable. */
  item(path: Expression): Expression {
    if (typeof path === 'string') return this.variables.has(path) ? ['member', ['module', 'self'], path] : path;
    return isCompound(path) && path[0] === 'member' ? ['member', this.item(path[1]), path[2]] : path;
  }

  nameOf(call: Node): string {
    return lastName(this.source.read(calleeOf(call))) ?? '';
  }

  handler(node: Node | undefined): Expression {
    const inner = node && (linksOf(node, linkOf)[0]?.receiver ?? node);
    if (inner?.type === 'closure_expression') return this.source.inlineHandler(inner);
    if (!inner) return null;
    const callee = calleeOf(inner);
    const own = this.item(this.source.read(callee ?? inner));
    // A function that is passed to a wrapper, as in `Logged(list)`, is the handler.
    const [wrapped] = callee ? parts(inner.lastChild) : [];
    const isNamed = wrapped?.type.endsWith('identifier') && !this.variables.has(wrapped.text);
    return isNamed && /^[a-z]/.test(lastName(this.source.read(wrapped)) ?? '')
      ? ['call', own, this.source.read(wrapped)]
      : own;
  }

  /** `from_fn(auth)` and `AuthLayer::new(…)` name their middleware. */
  guard({ at, values: [layer] }: Link): Statement {
    const links = layer ? linksOf(layer, linkOf) : [];
    const inner = links.filter(({ name }) => LAYER.test(name)).flatMap((link) => this.guard(link).values);
    const first = links[0]?.receiver ?? layer;
    const wraps = first && /^(?:from_fn|map_request|map_response)/.test(this.nameOf(first));
    return statement('guard', at, [this.handler(wraps ? parts(first.lastChild).at(-1) : first), ...inner]);
  }

  /** Reads `get(list).post(create).layer(…)`, and Actix's `web::get().to(list)`. */
  routes(at: Node, path: Expression, written: Node, allowed: string[] = [], depth = 0): Statement[] {
    if (this.source.cutIf(at, depth > MAX_DEPTH)) return [];
    const links = linksOf(written, linkOf);
    const start = links[0]?.receiver ?? written;
    const held = start.type === 'identifier' ? this.paths.valueAt(start.text, start) : undefined;
    const routes = held ? this.routes(at, path, held, allowed, depth + 1) : [];
    const guards: Statement[] = [];
    let methods: string[] = [];
    const add = (names: string[], handler: Node | undefined): unknown =>
      routes.push(
        statement('route', at, [texts(names.length > 0 ? names : [ANY_METHOD]), path, this.handler(handler)]),
      );
    const head = calleeOf(start)
      ? [{ name: this.nameOf(start), at, receiver: start, values: parts(start.lastChild) }]
      : [];
    for (const link of [...head, ...links]) {
      const method = METHOD.exec(link.name)?.slice(1).find(Boolean);
      const [first, second] = link.values;
      if (LAYER.test(link.name)) for (const route of routes) route.children.push(this.guard(link));
      else if (WRAP.test(link.name)) guards.push(this.guard(link));
      else if (link.name === 'to') add(methods.length > 0 ? methods : allowed, first);
      else if (method === 'on' && first) add(methodsNamedIn(first.text), second);
      else if (method && first) add(methodsNamedIn(method), first);
      else if (method || /^(?:method|guard)$/.test(link.name))
        methods = [...methods, ...methodsNamedIn(method ?? first?.text ?? '')];
      else if (link === head[0] || link.name === 'merge')
        for (const value of link.values)
          if (calleeOf(value)) routes.push(...this.routes(at, path, value, allowed, depth + 1));
    }
    for (const route of routes) route.children.push(...guards);
    return routes;
  }
}
