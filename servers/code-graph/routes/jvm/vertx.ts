// Vert.x Web: `router.get("/users").handler(…)`, with routers mounted on one another.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { verbOf } from '../arguments.ts';
import { descend, type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { ANY_METHOD } from '../types.ts';
import { callIn, FUNCTIONS, handlerIn, isLambda, mountOf, readFunctions, type Step } from './calls.ts';

const USES_ROUTER = /\bimport io\.vertx\.(?:\w+\.)?ext\.web\.(?:Router\b|\*)/;
const ROUTER_NAME = /\bRouter (\w+)\b(?!\()|\b(\w+)(?:: Router\b| = Router\.router\()/g;
const HANDLER = /^(?:handler|blockingHandler|respond|co(?:routine)?(?:Handler|Respond))$/;

function withoutWildcard(path: Expression): Expression {
  if (isCompound(path) && path[0] === 'template')
    return ['template', ...path.slice(1, -1), withoutWildcard(path.at(-1)!)];
  return textOf(path) === undefined ? path : ['text', textOf(path)!.replace(/\/?\*$/, '')];
}

/** Follows the routers of one function. */
class RouteReader {
  /** The group of each router that the function uses. One that is mounted on another leaves `outermost`. */
  private readonly groups = new Map<string, Statement>();
  readonly outermost = new Set<Statement>();

  constructor(
    private readonly source: Source,
    private readonly names: Set<string>,
  ) {}

  /** `self` is the router that a Kotlin block such as `apply` runs on. */
  read(body: Node, self?: Statement): void {
    descend(body, (node) => {
      if (node.type === 'variable_declarator' || node.type === 'property_declaration') {
        const name = /(\w+)(?::[^=]*)?\s*=/.exec(node.text)?.[1] ?? '';
        const value = parts(node).at(-1)!;
        // A router that another function has made brings its routes along.
        if (this.names.has(name) && callIn(value) && !value.text.startsWith('Router.'))
          this.router(name, node)!.children.push(statement('mount', value, [this.source.read(value)]));
      }
      return FUNCTIONS.includes(node.type) || (callIn(node) !== undefined && this.chain(node, self));
    });
  }

  private router(written: string, at: Node): Statement | undefined {
    const name = written.replace(/^this\./, '');
    if (!this.groups.has(name) && (this.names.has(name) || /^Router\.router\([^()]*\)$/.test(name))) {
      this.groups.set(name, statement('group', at));
      this.outermost.add(this.groups.get(name)!);
    }
    return this.groups.get(name);
  }

  private mount(router: Statement, path: Expression, child: Node): void {
    const own = this.router(child.text, child);
    if (own && this.holds(own, router)) return;
    if (own) this.outermost.delete(own);
    router.children.push(
      statement('group', child, [path], [own ?? statement('mount', child, [this.source.read(child)])]),
    );
  }

  private holds(outer: Statement, inner: Statement): boolean {
    // A router that is mounted twice is visited once.
    const reached = new Set([outer]);
    for (const one of reached) for (const child of one.children) reached.add(child);
    return reached.has(inner);
  }

  private chain(node: Node, self: Statement | undefined): boolean {
    const steps: Step[] = [];
    let router: Statement | undefined;
    for (let step = callIn(node); step && !router; step = step.receiver ? callIn(step.receiver) : undefined) {
      steps.unshift(step);
      router = step.receiver ? this.router(step.receiver.text, node) : self;
    }
    const last = steps.at(-1)!;
    if (!router) {
      const [passed] = last.values.flatMap((value) => this.router(value.text, value) ?? []);
      passed?.children.push(mountOf(this.source, node, last));
      return false;
    }
    const { name, values } = steps[0]!;
    const [first, second] = values;
    if (/^(?:apply|run)$/.test(name) && first && isLambda(first)) this.read(first, router);
    else if (name === 'mountSubRouter' && first && second) this.mount(router, this.source.read(first), second);
    else if (verbOf(name.replace(/WithRegex$/, '')) ?? name.startsWith('route')) this.route(router, node, steps);
    else return false;
    return true;
  }

  private route(router: Statement, at: Node, steps: Step[]): void {
    const { source } = this;
    const given = steps
      .filter(({ name }, index) => index === 0 || /^(?:method|path(?:Regex)?)$/.test(name))
      .flatMap(({ values }) => values);
    const named = given.map(({ text }) => /^(?:HttpMethod\.)?([A-Z]+)$/.exec(text)?.[1] ?? '').map(verbOf);
    const methods = [verbOf(steps[0]!.name.replace(/WithRegex$/, '')), ...named].filter((one) => one !== undefined);
    const written = given.find((_, index) => !named[index]);
    const path: Expression = written ? source.read(written) : ['text', '*'];
    const child = steps.find(({ name }) => name === 'subRouter')?.values[0];
    // The path of a sub-router ends in a wildcard, which is no part of the prefix.
    if (child) return this.mount(router, withoutWildcard(path), child);
    const handlers = steps.flatMap(({ name, values }) => (HANDLER.test(name) ? values.slice(0, 1) : []));
    // What takes every method below a path is middleware, or serves files.
    if (methods.length === 0 && (!written || written.text.endsWith('*"'))) return;
    const handler = handlers.pop();
    const guards = handlers.map((one) => statement('guard', one, [handlerIn(source, one)]));
    const verbs = texts(methods.length > 0 ? methods : [ANY_METHOD]);
    router.children.push(statement('route', at, [verbs, path, handler ? handlerIn(source, handler) : null], guards));
  }
}

export function readVertx(source: Source): Statement[] {
  if (!USES_ROUTER.test(source.text)) return [];
  const names = new Set([...source.text.matchAll(ROUTER_NAME)].map(([, typed, assigned]) => typed ?? assigned!));
  return readFunctions(source, 'vertx', (body) => {
    const reader = new RouteReader(source, names);
    reader.read(body);
    return [...reader.outermost];
  });
}
