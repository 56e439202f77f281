// The routers of Axum, Actix Web, Rocket, Poem, Salvo and Loco. Each builds a router with a chain of calls.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, lastName } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { ANY_METHOD, methodsNamedIn } from '../types.ts';
import { declaredOn, ROUTE_ATTRIBUTE } from './attributes.ts';
import { addRustPaths, PathReader } from './paths.ts';
import { calleeOf, itemPath, linkOf, macroArguments } from './syntax.ts';
import {
  type Link,
  linksOf,
  MAX_STATEMENTS,
  outermost,
  type Source,
  statement,
  type Statement,
  texts,
  TooManySteps,
} from '../statements/statement.ts';

const FRAMEWORK = /\b(?:(actix|ntex)(?:_web)?|(rocket|poem|salvo|loco)(?:_rs)?|(axum))(?:::|;)/;
const MENTIONS_ROUTER =
  /Router\b|\b(?:axum|actix_web|ntex|rocket|poem|salvo|loco_rs|ServiceConfig|App::new|web::scope)\b|routes!|Vec<Route>/;
const BUILDS_ROUTER =
  /\.(?:(?:api_)?route\w*|nest\w*|merge|service|configure|mount|at|add_route|typed_\w+)\(|->[^{;]{0,80}(?:Router|Routes?|Scope|Resource|HttpServiceFactory)\b|\b(?:ServiceConfig|Router::with_path)\b|routes\w*!/;
const ROUTE = /^(?:(?:api_)?route(?:_service|_with|_with_tsr)?|at|add)$/;
const NEST = /^(?:nest(?:_service|_api_service)?|mount)$/;
const MERGE = /^(?:merge|fallback_service|service|configure|add_routes?|push|append|extend)$/;
/** A layer wraps only the routes that were added before it, and the others wrap all of their router's. */
const LAYER = /^(?:(?:route_)?layer|with|around)$/;
const WRAP = /^(?:wrap(?:_fn)?|hoop|attach)$/;
const KEEPS_ROUTES =
  /^(?:with_state|clone|into\w*|unwrap|expect|fallback|default_service|(?:app_)?data|manage|register)$/;
/** Besides `get` and `get_service`, this takes wrappers that are named for their method, such as `get_cached`. */
const METHOD = /^(?:(get|post|put|patch|delete|head|options|trace|connect|any)(?:_\w+)?|(on)(?:_service)?)$/;
const UNREAD = /^use (?:warp::[^;]*\bFilter|tide::[^;]*\bServer|poem_openapi::[^;]*\bOpenApi)\b/m;
const ROUTER_PARAMETER = /^[\w ]+:\s*[\w:]*Router\b/;
const MAX_CALLS = 8;
/** Of method routers that are held by variables, merged or wrapped. */
const MAX_DEPTH = 4;
const WITHOUT_ROUTERS = /^(?:function_item|string_literal|use_declaration)$/;

/** A router's statements. Those of a scope or a resource are below its path, also if they are added later. */
interface Router {
  statements: Statement[];
  scope?: { at: Node; path: Expression };
  /** What a resource's guard allows. */
  methods?: string[];
}

function closed({ statements, scope }: Router): Statement[] {
  return scope ? [statement('group', scope.at, [scope.path], statements)] : statements;
}

/** Each branch of a condition may use the same router. `seen` has the statements that are already below this prefix. */
function withoutRepeats(statements: Statement[], seen: Set<Statement>, budget = { left: MAX_STATEMENTS }): Statement[] {
  return statements.flatMap((one) => {
    if (seen.has(one) && one.name !== 'guard') return [];
    seen.add(one);
    if (--budget.left < 0) throw new TooManySteps(one.line);
    if (one.name !== 'group' && one.name !== 'mount') return [one];
    const hasPrefix = one.name === 'group' && one.values.length > 0;
    return [{ ...one, children: withoutRepeats(one.children, hasPrefix ? new Set() : seen, budget) }];
  });
}

/** Follows the routers that one function builds. */
class RouterReader {
  private readonly variables = new Map<string, Router>();
  private readonly paths = new PathReader();
  /** Routers that have not become part of another. They count as those of the function or closure around them. */
  private unused = new Set<Router>();
  private readonly taken = new Set<Router>();
  /** The parameters that Actix's `configure` passes, to which routes are added in place. */
  private readonly configs = new Set<string>();
  /** The calls that are passed a router with routes. Any other call may have nothing to do with routers. */
  private readonly wrappers = new Set<Statement>();

  constructor(
    private readonly source: Source,
    private readonly framework: string,
  ) {}

  readFunction(item: Node, body: Node): Statement[] {
    for (const one of body.descendantsOfType('let_declaration'))
      this.variables.set(one.childForFieldName('pattern')?.text ?? '', { statements: [] });
    for (const one of parts(item.childForFieldName('parameters')))
      if (one.text.includes('ServiceConfig')) this.configs.add(one.childForFieldName('pattern')?.text ?? '');
    const [passed, another] = parts(item.childForFieldName('parameters')).filter(({ text }) =>
      ROUTER_PARAMETER.test(text),
    );
    if (passed && !another)
      this.variables.set(passed.childForFieldName('pattern')?.text ?? '', { statements: [statement('yield', passed)] });
    const statements = withoutRepeats(this.readBody(body), new Set());
    return this.paths.settings.size > 0 ? [...statements, statement('setting', item)] : statements;
  }

  private readBody(body: Node): Statement[] {
    const outer = this.unused;
    this.unused = new Set();
    const result = closed(this.router(body));
    const others = [...this.unused]
      .filter((router) => !this.taken.has(router))
      .map(closed)
      .filter((router) => this.hasRoutes(router));
    this.unused = outer;
    return [...others.flat(), ...result];
  }

  private hasRoutes(statements: Statement[]): boolean {
    return statements.some((one) => (one.name !== 'mount' && one.name !== 'yield') || this.wrappers.has(one));
  }

  /** In `let api = …; api::routes()`, the path does not mean the variable. */
  private item(path: Expression): Expression {
    if (typeof path === 'string') return this.variables.has(path) ? ['member', ['module', 'self'], path] : path;
    return isCompound(path) && path[0] === 'member' ? ['member', this.item(path[1]), path[2]] : path;
  }

  private nameOf(call: Node): string {
    return lastName(this.source.read(calleeOf(call))) ?? '';
  }

  private handler(node: Node | undefined): Expression {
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
  private guard({ at, values: [layer] }: Link): Statement {
    const links = layer ? linksOf(layer, linkOf) : [];
    const inner = links.filter(({ name }) => LAYER.test(name)).flatMap((link) => this.guard(link).values);
    const first = links[0]?.receiver ?? layer;
    const wraps = first && /^(?:from_fn|map_request|map_response)/.test(this.nameOf(first));
    return statement('guard', at, [this.handler(wraps ? parts(first.lastChild).at(-1) : first), ...inner]);
  }

  /** Reads `get(list).post(create).layer(…)`, and Actix's `web::get().to(list)`. */
  private routes(at: Node, path: Expression, written: Node, allowed: string[] = [], depth = 0): Statement[] {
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

  /** `route` and `at` may also take a service, or a function's result, whose methods are not in sight. */
  private route({ name, at, values }: Link, router: Router): Statement[] {
    const [first, second] = values;
    if (!second) return first && name === 'route' ? this.routes(at, ['text', ''], first, router.methods) : [];
    if ((name === 'add' && this.framework !== 'loco') || (name === 'at' && this.framework !== 'poem')) return [];
    const path = this.paths.path(first, false);
    const routes = this.routes(at, path, second, router.methods);
    const isPath = first!.text.includes('"/');
    return routes.length > 0 || !isPath
      ? routes
      : [statement('route', at, [texts([ANY_METHOD]), path, this.handler(second)])];
  }

  /** What is mounted may be named, as a handler with its own path or a function for `configure` is. */
  private mounted(node: Node): Statement[] {
    if (node.type === 'closure_expression') {
      this.configs.add(node.firstNamedChild!.firstNamedChild?.text.replace(/:.*/s, '') ?? '');
      return this.readBody(node.lastChild!);
    }
    if (node.type === 'tuple_expression') return parts(node).flatMap((part) => this.mounted(part));
    const isItem = /identifier$|^generic_function$/.test(node.type) && !this.variables.has(node.text);
    return isItem ? [statement('mount', node, [this.item(this.source.read(node))])] : closed(this.router(node));
  }

  private chain(node: Node, links: Link[]): Router {
    const start = links[0]!.receiver;
    const before = this.router(start);
    const router = { ...before, statements: [...before.statements] };
    const add = (...more: Statement[]): unknown => router.statements.push(...more);

    for (const link of links) {
      const { name, at, values } = link;
      const [first, second] = values;
      const isSalvo = this.framework === 'salvo' && first !== undefined;
      if (ROUTE.test(name)) add(...this.route(link, router));
      else if (NEST.test(name) && second) add(statement('group', at, [this.paths.path(first)], this.mounted(second)));
      else if (MERGE.test(name) && first) add(statement('group', at, [], this.mounted(first)));
      else if (LAYER.test(name))
        router.statements = [statement('group', at, [], [this.guard(link), ...router.statements])];
      else if (WRAP.test(name)) {
        router.scope ??= { at, path: ['text', ''] };
        add(this.guard(link), ...(name === 'attach' && first ? this.mounted(first) : []));
      } else if (name === 'guard' && first) router.methods = methodsNamedIn(first.text);
      else if ((name === 'to' && router.scope) || (isSalvo && /^(?:goal|handle)$/.test(name)))
        add(
          statement('route', at, [
            texts(router.methods?.length ? router.methods : [ANY_METHOD]),
            ['text', ''],
            this.handler(first),
          ]),
        );
      else if ((isSalvo || router.scope) && METHOD.test(name) && first)
        add(statement('route', at, [texts(methodsNamedIn(name)), ['text', ''], this.handler(first)]));
      else if (name.startsWith('typed_') && METHOD.test(name.slice(6)))
        add(statement('route', at, [texts(methodsNamedIn(name.slice(6))), null, this.handler(first)]));
      else if ((name === 'prefix' && this.framework === 'loco') || (name === 'path' && isSalvo))
        router.scope = { at, path: this.paths.path(first) };
      else if (!KEEPS_ROUTES.test(name)) {
        // Before any route, `api.routes()` may call a method of the repository's.
        if (!this.hasRoutes(router.statements) && router.statements.length < MAX_CALLS)
          add(statement('mount', node, [['member', this.source.read(link.receiver), name]]));
        add(...values.flatMap((value) => closed(this.router(value))));
      }
    }
    return router;
  }

  /** Rocket's and utoipa's `routes![users::list, add]` name handlers that carry their own paths. */
  private macro(node: Node): Statement[] {
    const name = node.firstChild!.text;
    if (!/routes|^vec$|mount/.test(name)) return [];
    const mount = (written: string): Statement[] => {
      const listed = /^[\w:]+![[(](.*)[\])]$/s.exec(written)?.[1];
      if (listed !== undefined) return listed.split(',').flatMap(mount);
      const path = written.replace(/^\w+:(?!:)|\(.*/gs, '').trim();
      const held = this.variables.has(path) ? this.held(path) : undefined;
      return held ? closed(held) : itemPath(path) ? [statement('mount', node, [this.item(itemPath(path))])] : [];
    };
    return macroArguments(node).flatMap((written) => {
      // okapi pairs each prefix with its routes.
      const [, prefix, routes] = /^"([^"]*)"=>(.*)$/s.exec(written) ?? [];
      return prefix === undefined ? mount(written) : [statement('group', node, [['text', prefix]], mount(routes!))];
    });
  }

  private call(node: Node, callee: Node): Router {
    const values = parts(node.lastChild);
    const [first, second] = values;
    const name = this.nameOf(node);
    const isActix = this.framework === 'actix' || callee.text.startsWith('web::');
    if (first && ((isActix && /^(?:scope|resource)$/.test(name) && !second) || name === 'with_path'))
      return { statements: [], scope: { at: node, path: this.paths.path(first) } };
    if (isActix && name === 'redirect' && second)
      return { statements: [statement('route', node, [texts([ANY_METHOD]), this.paths.path(first), null])] };
    const mount = statement('mount', node, [this.item(this.source.read(callee))]);
    const routers = values.map((value) => this.router(value));
    // A function that takes a scope adds its routes to that.
    const scoped = routers.find(({ scope }) => scope);
    if (scoped && /^[a-z]/.test(name) && values.every(({ type }) => type !== 'closure_expression'))
      return {
        ...scoped,
        statements: [...scoped.statements, mount, ...routers.filter((one) => one !== scoped).flatMap(closed)],
      };
    const configures = values.some(({ text }) => this.configs.has(text));
    const passed = [...new Set(routers.flatMap(closed))];
    if (configures || !/^[a-z]/.test(name))
      return { statements: [configures ? statement('group', node, [], [mount]) : mount, ...passed] };
    // The function decides where the router that it is passed goes.
    mount.children = passed;
    if (this.hasRoutes(passed)) this.wrappers.add(mount);
    return { statements: [mount] };
  }

  private held(name: string): Router {
    const router = this.variables.get(name) ?? { statements: [] };
    this.taken.add(router);
    return router;
  }

  private assign(name: Node | null | undefined, value: Node | null): void {
    const given = value ? this.router(value) : { statements: [] };
    // `let a = a.join(a.clone())` must not double the list.
    const router = { ...given, statements: [...new Set(given.statements)] };
    this.unused.add(router);
    // utoipa's `split_for_parts` gives the router first.
    const variable = name?.type === 'tuple_pattern' ? name.firstNamedChild : name;
    if (variable) this.variables.set(variable.text.replace(/^mut /, ''), router);
  }

  private router(node: Node): Router {
    const { type } = node;
    const links = linksOf(node, linkOf);
    if (links.length > 0) return this.chain(node, links);
    if (type === 'identifier') return this.held(node.text);
    if (type === 'macro_invocation') return { statements: this.macro(node) };
    const callee = calleeOf(node);
    if (callee) return this.call(node, callee);
    if (type === 'let_declaration') {
      const [name, value] = [node.childForFieldName('pattern'), node.childForFieldName('value')];
      this.assign(name, value);
      if (name && value) this.paths.define(name.text, value);
    } else if (type === 'assignment_expression') this.assign(node.firstChild, node.lastChild);
    else if (type === 'expression_statement' && node.nextNamedSibling && !node.text.startsWith('return')) {
      // `routes.extend(more())` changes its variable.
      const [link] = linksOf(node.firstChild!, linkOf);
      const changes = link && MERGE.test(link.name) && this.variables.has(link.receiver.text);
      this.assign(changes ? link.receiver : null, node.firstChild);
    } else if (!WITHOUT_ROUTERS.test(type)) {
      const inner = parts(node)
        .map((part) => this.router(part))
        .filter(({ statements, scope }) => statements.length > 0 || scope);
      return inner.length === 1 ? inner[0]! : { statements: [...new Set(inner.flatMap(closed))] };
    }
    return { statements: [] };
  }
}

export function readRust(source: Source): Statement[] {
  const { root, text, facts } = source;
  addRustPaths(facts, root);
  const unread = UNREAD.exec(text);
  const gap = unread && { ...statement('unread', root), line: text.slice(0, unread.index).split('\n').length };
  return [...(gap ? [statement('group', root, [], [gap])] : []), ...readRouters(source)];
}

function readRouters(source: Source): Statement[] {
  const { root, text } = source;
  const buildsRouter = MENTIONS_ROUTER.test(text) && BUILDS_ROUTER.test(text);
  const hasAttributes = text.includes('utoipa::path') || ROUTE_ATTRIBUTE.test(text);
  if (!buildsRouter && !hasAttributes) return [];
  const [, actix, other, axum] = FRAMEWORK.exec(text.includes('loco_rs::') ? 'loco::' : text) ?? [];
  const isRocket = /routes!\s*\[|#\[\w+\("[^"]*</.test(text);
  const isActix = /\b(?:ServiceConfig|HttpResponse|web::)/.test(text);
  const framework = actix
    ? 'actix'
    : (other ?? axum ?? (isActix ? 'actix' : isRocket || ROUTE_ATTRIBUTE.test(text) ? 'rocket' : 'axum'));
  return root.descendantsOfType('function_item').flatMap((item) => {
    const body = item.childForFieldName('body');
    const builds = buildsRouter && body && BUILDS_ROUTER.test(item.text);
    const children = [
      ...(hasAttributes ? declaredOn(source, item) : []),
      ...(builds ? new RouterReader(source, framework).readFunction(item, body) : []),
    ];
    return children.length > 0 ? [outermost(framework, item, source.declarationOf(item), children)] : [];
  });
}
