// Vapor and Hummingbird, whose routes are added by calls on a router or on a group of it.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound } from '../../facts/facts.ts';
import { append } from '../../resolve/unit.ts';
import { verbOf } from '../arguments.ts';
import { SETTING } from '../setting-marks.ts';
import { descend, type Link, linksOf, type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { ANY_METHOD } from '../types.ts';
import { readBuilder, statementsIn } from './builder.ts';
import { callOf, labelOf, valueOf, Values } from './values.ts';

const MAKES_ROUTER =
  /^(?:HBApplication|Application(?:\.make)?|Router|RouteCollection)\s*[(<]|^\w+\.make\(Router\.self\)|^EngineRouter\.default\(/;
/** Vapor's application is the root, however a function comes by it. */
const APPLICATION = /(?:^|\.)app(?:lication)?$/;
const OWN_METHODS = /^(?:grouped|group|get|post|put|patch|delete|on|webSocket|register)$/;
const IS_LITERAL = /^(?:line_string_literal|simple_identifier|\w+_type|type_annotation|comment)$/;

function linkOf(node: Node): Link | undefined {
  if (node.type !== 'call_expression') return undefined;
  const { callee, values } = callOf(node);
  if (callee.type !== 'navigation_expression') return undefined;
  const at = callee.lastChild!.lastChild!;
  return { name: at.text, at, receiver: callee.firstChild!, values };
}

function closureIn(values: Node[]): Node | undefined {
  return values.map(valueOf).find(({ type }) => type === 'lambda_literal');
}

function parameterOf(closure: Node): string {
  return closure.childForFieldName('type')?.descendantsOfType('simple_identifier')[0]?.text ?? '$0';
}

function labelled(values: Node[], ...labels: string[]): Node | undefined {
  const found = values.find((value) => labels.includes(labelOf(value) ?? ''));
  return found && valueOf(found);
}

/** Whether only a router has such a method. */
function needsRouter({ name, values }: Link): boolean {
  if (name === 'grouped') return values.every((value) => !labelOf(value));
  return OWN_METHODS.test(name) && labelled(values, 'use', 'collection') !== undefined;
}

/** Follows the groups and routes that one function adds. */
export class RouteReader {
  readonly known: Values;
  readonly routers = new Map<string, Statement>();
  /** The parameters that are closures. */
  readonly blocks = new Set<string>();
  /** The group that each call gives, by the id of its node. */
  private readonly results = new Map<number, Statement>();
  /** The names that `if let` has bound. A group with only such a path is optional, and so a setting's. */
  private readonly optionals = new Set<string>();
  private readonly parents = new Map<Statement, Statement>();

  constructor(
    source: Source,
    private readonly top: Statement,
    /** Whether a route gives back its router. In Vapor it gives itself, so the calls after it only describe it. */
    private readonly chainsRoutes: boolean,
    /** Whether a declaration inside the function is read on its own. */
    private readonly isApart: (node: Node) => boolean,
  ) {
    this.known = new Values(source);
  }

  read(body: Node): void {
    descend(body, (node) => {
      const { type } = node;
      if (IS_LITERAL.test(type)) return true;
      if (type === 'if_statement') this.optionals.add(node.childForFieldName('bound_identifier')?.text ?? '');
      if (type === 'for_statement')
        this.loop(node.childForFieldName('item')?.text, node.childForFieldName('collection'));
      if (type === 'call_expression') return this.chain(node) !== undefined;
      if (type !== 'assignment' && type !== 'property_declaration')
        return type.endsWith('_declaration') && this.isApart(node);
      const isAssignment = type === 'assignment';
      const value = node.childForFieldName(isAssignment ? 'result' : 'value');
      if (!value) return false;
      const name = node.childForFieldName(isAssignment ? 'target' : 'name')!.text;
      const router = this.chain(value);
      if (router) this.routers.set(name, router);
      if (!isAssignment) this.known.declare(name, value);
      return router !== undefined;
    });
  }

  /** The steps from the function's own router to the one that `result` is. Their routes are left out. */
  stepsTo(result: Node): Statement[] | undefined {
    const steps: Statement[] = [];
    let step = this.routers.get(result.text) ?? this.results.get(result.id);
    if (!step) return undefined;
    for (; this.parents.has(step); step = this.parents.get(step)!)
      steps.unshift({ ...step, children: step.children.filter(({ name }) => name === 'guard') });
    return steps;
  }

  /** A loop's variable stands for all items of a list of collections at once. As a path, it is computed. */
  private loop(name: string | undefined, list: Node | null): void {
    if (!name || !list) return;
    const items = this.known.expression(list);
    this.known.held.set(name, isCompound(items) && items[0] === 'list' ? items : ['element', items]);
    this.known.paths.set(name, null);
  }

  private route({ name, at, values }: Link): Statement | undefined {
    const handler = labelled(values, 'use', 'onUpgrade') ?? values.findLast(({ type }) => type === 'lambda_literal');
    const given = values
      .filter((value) => value.type === 'value_argument' && (labelOf(value) ?? 'at') === 'at')
      .map(valueOf);
    const written = name === 'on' ? (labelled(values, 'method') ?? given.shift())?.text : undefined;
    const method = /^(?:webSocket|ws)$/.test(name)
      ? 'WEBSOCKET'
      : written === undefined
        ? verbOf(name)
        : (/^(?:HTTPMethod)?\.(\w+)$/.exec(written)?.[1]?.toUpperCase() ?? ANY_METHOD);
    if (!method || !handler) return undefined;
    // Vapor 3 may name the type of the body first.
    const path = this.known.path(given.filter(({ text }) => !text.endsWith('.self')));
    return statement('route', at, [texts([method]), path, this.known.expression(handler)]);
  }

  /** Reads a closure whose parameter is a router. */
  private within(closure: Node, router: Statement): void {
    const name = parameterOf(closure);
    const outer = this.routers.get(name);
    this.routers.set(name, router);
    this.read(closure);
    if (outer) this.routers.set(name, outer);
    else this.routers.delete(name);
  }

  private group({ at, values }: Link): Statement {
    const given = values.filter((value) => value.type !== 'lambda_literal' && !labelOf(value)).map(valueOf);
    const { path, guards } = this.known.split(given);
    const isOptional = given.length === 1 && guards.length === 0 && this.optionals.has(given[0]!.text);
    const group = statement(
      'group',
      at,
      [isOptional ? ['text', SETTING] : path],
      guards.length > 0 ? [statement('guard', at, guards)] : [],
    );
    const closure = closureIn(values);
    if (closure) this.within(closure, group);
    const block = labelled(values, 'configure');
    if (block && this.blocks.has(block.text)) group.children.push(statement('yield', block));
    else if (block && !closure) group.children.push(statement('mount', block, [this.known.expression(block)]));
    return group;
  }

  /** Hummingbird's `addRoutes`, with a collection that this function or another one has made. */
  private addRoutes(router: Statement, { at, values }: Link): void {
    const path = labelled(values, 'atPath');
    const group = this.nest(router, statement('group', at, [this.known.path(path ? [path] : [])]));
    const given = valueOf(values[0]!);
    const own = this.routers.get(given.text);
    if (!own) return void group.children.push(statement('mount', at, [this.known.expression(given)]));
    let root = own;
    while ((this.parents.get(root) ?? this.top) !== this.top) root = this.parents.get(root)!;
    for (let above: Statement | undefined = group; above; above = this.parents.get(above)) if (above === root) return;
    this.top.children = this.top.children.filter((one) => one !== root);
    this.nest(group, root);
  }

  private register(router: Statement, at: Node, collection: Node): void {
    const value = this.known.expression(collection);
    for (const one of isCompound(value) && value[0] === 'list' ? value.slice(1) : [value]) {
      const isKnown = isCompound(one) && one[0] === 'instance';
      router.children.push(statement(isKnown ? 'mount' : 'collection', at, [['member', one, 'boot']]));
    }
  }

  /** The router that a chain of calls starts from. */
  private start(node: Node, [first]: Link[]): Statement | undefined {
    const name = node.text.replace(/\.route[rs]$/, '');
    const held = this.routers.get(node.text) ?? this.routers.get(name);
    if (held) return held;
    if (node.type === 'call_expression') {
      const { callee, values } = callOf(node);
      if (callee.text === 'RouterBuilder')
        return this.nest(this.top, statement('group', node, [], readBuilder(closureIn(values), this.known)));
      // In an extension of a router, `self` may be left out.
      const self = OWN_METHODS.test(callee.text) ? this.routers.get('self') : undefined;
      if (self) return this.step(self, { name: callee.text, at: callee, receiver: callee, values }, node);
    }
    const passed = this.passed(node);
    if (passed) return passed;
    if (MAKES_ROUTER.test(first ? first.receiver.parent!.parent!.text : node.text))
      return this.nest(this.top, statement('group', node));
    if (!first) return undefined;
    if (APPLICATION.test(name) && OWN_METHODS.test(first.name)) return this.top;
    return needsRouter(first) ? this.nest(this.top, statement('group', node, [['list', null]])) : undefined;
  }

  /** One call on a router. Returns the router that further calls are made on. */
  private step(router: Statement, link: Link, call: Node): Statement {
    const { name, at, values } = link;
    if (name === 'grouped' || name === 'group') return this.nest(router, this.group(link));
    if (name === 'addMiddleware' || (name === 'add' && labelled(values, 'middleware'))) {
      const given = name === 'add' ? values.map(valueOf) : statementsIn(closureIn(values));
      const guard = statement(
        'guard',
        at,
        given.map((one) => this.known.expression(one)),
      );
      const guarded = this.nest(router, statement('group', at, [], [guard]));
      // It runs before the routes that are added after it.
      for (const [held, one] of this.routers) if (one === router) this.routers.set(held, guarded);
      return guarded;
    }
    const route = this.route(link);
    const collection = name === 'register' ? labelled(values, 'collection') : undefined;
    if (route) router.children.push(route);
    else if (collection) this.register(router, at, collection);
    else if (name === 'addRoutes' && values[0] && !labelOf(values[0])) this.addRoutes(router, link);
    else return this.passed(call) ?? this.through(router, at, ['member', ['instance', 'RoutesBuilder'], name], values);
    return router;
  }

  /** Returns the group that the chain ends in, if it starts from a router. */
  private chain(written: Node): Statement | undefined {
    const links = linksOf(written, linkOf);
    const first = links[0];
    const start = first?.receiver ?? written;
    if (start.text.endsWith('.middleware') && first?.name === 'use' && first.values[0]) {
      const guard = this.known.expression(valueOf(first.values[0]));
      this.routers
        .get(start.text.slice(0, -'.middleware'.length))
        ?.children.push(statement('alias', written, [['text', ''], guard]));
    }
    const closure = first?.name === 'forEach' ? closureIn(first.values) : undefined;
    if (closure) this.loop(parameterOf(closure), start);
    let current = this.start(start, links);
    for (const [index, link] of links.entries()) {
      const call = links[index + 1]?.receiver ?? written;
      if (index > 0 || link.name !== 'make') current = current ? this.step(current, link, call) : this.passed(call);
      const isRoute = current?.children.at(-1)?.name === 'route' && (verbOf(link.name) ?? link.name === 'on');
      if (isRoute && !this.chainsRoutes && !OWN_METHODS.test(links[index + 1]?.name ?? '')) break;
    }
    if (current) this.results.set(written.id, current);
    return current;
  }

  private nest(outer: Statement, inner: Statement): Statement {
    outer.children.push(inner);
    this.parents.set(inner, outer);
    return inner;
  }

  /** A function that gets a router may add routes to it, may pass a group of it to a closure, and may return one. */
  private through(router: Statement, at: Node, callee: Expression, values: Node[]): Statement {
    // A variadic parameter's label is written once.
    const byLabel = new Map<string, Node[]>();
    const closure = closureIn(values);
    let label = '_';
    for (const value of values)
      if (valueOf(value).id !== closure?.id) append(byLabel, (label = labelOf(value) ?? label), valueOf(value));
    const paths = [...byLabel].map(([name, given]): Expression => ['keyword', this.known.path(given), name]);
    const isBlock =
      closure &&
      new RegExp(`${parameterOf(closure).replace('$', '\\$')}\\s*\\.(?:${OWN_METHODS.source.slice(1, -1)})\\b`).test(
        closure.text,
      );
    const handler = isBlock ? undefined : (closure ?? labelled(values, 'use'));
    const handles: Expression[] = handler ? [['keyword', this.known.expression(handler), '']] : [];
    const mount = this.nest(router, statement('mount', at, [callee, ...paths, ...handles]));
    if (isBlock) this.within(closure, mount);
    return this.nest(router, statement('through', at, [callee, ...paths]));
  }

  /** A call such as `controller.addRoutes(to: group)`, with a router among its arguments. */
  private passed(node: Node): Statement | undefined {
    if (node.type !== 'call_expression') return undefined;
    const { callee, values } = callOf(node);
    for (const value of values.filter(({ type }) => type === 'value_argument')) {
      const router = this.chain(valueOf(value));
      if (!router) continue;
      if (this.blocks.has(callee.text)) router.children.push(statement('yield', callee));
      const others = values.filter((one) => one !== value && one.type === 'value_argument');
      for (const closure of values.filter(({ type }) => type === 'lambda_literal')) this.read(closure);
      const made = /(?:^|\.)\p{Lu}\w*$/u.test(callee.text)
        ? (['member', this.known.expression(node), 'init'] as const)
        : undefined;
      return this.through(router, node, made ?? this.known.expression(callee), others);
    }
    return undefined;
  }
}
