// The routers of Axum, Actix Web, Rocket, Poem, Salvo and Loco. Each builds a router with a chain of calls.
import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import {
  type Link,
  linksOf,
  MAX_STATEMENTS,
  type Source,
  type Statement,
  statement,
  texts,
  TooManySteps,
} from '../statements/statement.ts';
import { ANY_METHOD, methodsNamedIn } from '../types.ts';
import { LAYER, METHOD, MethodRouterReader, WRAP } from './method-routers.ts';
import { PathReader } from './paths.ts';
import { calleeOf, itemPath, linkOf, macroArguments } from './syntax.ts';

const ROUTE = /^(?:(?:api_)?route(?:_service|_with|_with_tsr)?|at|add)$/;
const NEST = /^(?:nest(?:_service|_api_service)?|mount)$/;
const MERGE = /^(?:merge|fallback_service|service|configure|add_routes?|push|append|extend)$/;
const KEEPS_ROUTES =
  /^(?:with_state|clone|into\w*|unwrap|expect|fallback|default_service|(?:app_)?data|manage|register)$/;
const ROUTER_PARAMETER = /^[\w ]+:\s*[\w:]*Router\b/;
const MAX_CALLS = 8;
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
export class RouterReader {
  private readonly variables = new Map<string, Router>();
  private readonly paths = new PathReader();
  private readonly methods: MethodRouterReader;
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
  ) {
    this.methods = new MethodRouterReader(source, this.paths, this.variables);
  }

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

  /** `route` and `at` may also take a service, or a function's result, whose methods are not in sight. */
  private route({ name, at, values }: Link, router: Router): Statement[] {
    const [first, second] = values;
    if (!second) return first && name === 'route' ? this.methods.routes(at, ['text', ''], first, router.methods) : [];
    if ((name === 'add' && this.framework !== 'loco') || (name === 'at' && this.framework !== 'poem')) return [];
    const path = this.paths.path(first, false);
    const routes = this.methods.routes(at, path, second, router.methods);
    const isPath = first!.text.includes('"/');
    return routes.length > 0 || !isPath
      ? routes
      : [statement('route', at, [texts([ANY_METHOD]), path, this.methods.handler(second)])];
  }

  /** What is mounted may be named, as a handler with its own path or a function for `configure` is. */
  private mounted(node: Node): Statement[] {
    if (node.type === 'closure_expression') {
      this.configs.add(node.firstNamedChild!.firstNamedChild?.text.replace(/:.*/s, '') ?? '');
      return this.readBody(node.lastChild!);
    }
    if (node.type === 'tuple_expression') return parts(node).flatMap((part) => this.mounted(part));
    const isItem = /identifier$|^generic_function$/.test(node.type) && !this.variables.has(node.text);
    return isItem ? [statement('mount', node, [this.methods.item(this.source.read(node))])] : closed(this.router(node));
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
        router.statements = [statement('group', at, [], [this.methods.guard(link), ...router.statements])];
      else if (WRAP.test(name)) {
        router.scope ??= { at, path: ['text', ''] };
        add(this.methods.guard(link), ...(name === 'attach' && first ? this.mounted(first) : []));
      } else if (name === 'guard' && first) router.methods = methodsNamedIn(first.text);
      else if ((name === 'to' && router.scope) || (isSalvo && /^(?:goal|handle)$/.test(name)))
        add(
          statement('route', at, [
            texts(router.methods?.length ? router.methods : [ANY_METHOD]),
            ['text', ''],
            this.methods.handler(first),
          ]),
        );
      else if ((isSalvo || router.scope) && METHOD.test(name) && first)
        add(statement('route', at, [texts(methodsNamedIn(name)), ['text', ''], this.methods.handler(first)]));
      else if (name.startsWith('typed_') && METHOD.test(name.slice(6)))
        add(statement('route', at, [texts(methodsNamedIn(name.slice(6))), null, this.methods.handler(first)]));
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
      return held
        ? closed(held)
        : itemPath(path)
          ? [statement('mount', node, [this.methods.item(itemPath(path))])]
          : [];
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
    const name = this.methods.nameOf(node);
    const isActix = this.framework === 'actix' || callee.text.startsWith('web::');
    if (first && ((isActix && /^(?:scope|resource)$/.test(name) && !second) || name === 'with_path'))
      return { statements: [], scope: { at: node, path: this.paths.path(first) } };
    if (isActix && name === 'redirect' && second)
      return { statements: [statement('route', node, [texts([ANY_METHOD]), this.paths.path(first), null])] };
    const mount = statement('mount', node, [this.methods.item(this.source.read(callee))]);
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
