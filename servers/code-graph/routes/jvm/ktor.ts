import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound } from '../../facts/facts.ts';
import { partOfType, parts } from '../../syntax/expressions.ts';
import { verbOf } from '../arguments.ts';
import { ANY_METHOD } from '../types.ts';
import { isLambda, isReference, pathArguments, servedBy } from './calls.ts';
import { resourceOf } from './ktor-resources.ts';
import { Locals } from './locals.ts';
import { type Call, kotlinCall } from './kotlin-calls.ts';
import { descend, type Source, type Statement, statement, texts } from '../statements/statement.ts';

const USES_KTOR = /\bio\.ktor\.(?:(?:server\.)?routing|(?:server\.)?(?:resources|locations))\b/;
const USES_RESOURCES = /\bio\.ktor\.(?:server\.)?(?:resources|locations)\b/;
/** A block that starts with a route, which a function of the repository must put into `routing`. */
const STARTS_WITH_ROUTE = /^\{\s*(?:get|post|put|patch|delete|route)\("/;
const ROUTE_TYPE = /^(?:Route|Routing(?:Node|Root)?)$/;
const BLOCK_TYPE = /^(?:Rout(?:e|ing)\.\(\)|\(Rout(?:e|ing)\)) *->/;

/** Follows the routes that one function declares. */
class RouteReader {
  private readonly locals: Locals;
  /** The groups that local variables hold. */
  private readonly groups = new Map<string, Statement>();

  /** `routers` are the names by which the function knows a `Route`, and `blocks` its parameters that declare routes. */
  constructor(
    private readonly source: Source,
    private readonly routers: Set<string>,
    private readonly blocks: Set<string>,
    private readonly extendsApplication: boolean,
  ) {
    this.locals = new Locals(source);
  }

  /** `method` is the one that a `handle` block serves. It is undefined outside of routing. */
  read(body: Node | undefined, method: string | undefined): Statement[] {
    const found: Statement[] = [];
    const visit = (node: Node): boolean => {
      if (node.type === 'property_declaration') {
        const name = partOfType(node, 'variable_declaration')?.firstChild!.text ?? '';
        const value = node.lastNamedChild!;
        this.locals.declare(name, value);
        descend(value, visit);
        const last = found.at(-1);
        if (/^(?:route|routing)\b/.test(value.text) && last?.name === 'group') this.groups.set(name, last);
        return true;
      }
      const turns = this.locals.loop(node, (inner) => this.read(inner, method));
      if (!turns && node.type !== 'call_expression') return node.type === 'function_declaration';
      found.push(...(turns ?? this.call(node, kotlinCall(node), method)));
      return true;
    };
    this.locals.within(() => parts(body).forEach((part) => descend(part, visit)));
    return found;
  }

  /** The routes in a call's block, which may also be a function that is passed by name. */
  private block({ name: called, values, lambda }: Call, method: string | undefined): Statement[] {
    const passed = values.flatMap((value) => {
      if (this.blocks.has(value.text)) return [statement('yield', value)];
      if (called === 'route' && !lambda && value === values[1] && /^[a-z][\w.]*$/.test(value.text))
        return [statement('mount', value, [this.source.read(value)])];
      if (value.type !== 'callable_reference' || !/^(?:Rout\w+)?::/.test(value.text) || !method) return [];
      const name = value.lastChild!.text;
      return [statement('mount', value, [['either', name, ['member', ['instance', 'Route'], name]]])];
    });
    return [...passed, ...this.read(lambda, method)];
  }

  /** A call's path, as a typed resource and as an argument. One of them is empty. */
  private paths({ values, type, name }: Call): [resource: Expression, written: Expression] {
    const { source } = this;
    const typed = type && (verbOf(name) ?? name === 'resource') ? source.read(type) : null;
    const usesResources = typed !== null && USES_RESOURCES.test(source.text);
    const written = values.find(
      ({ type: kind, text }) =>
        !/^(?:callable_reference|lambda_literal)$/.test(kind) &&
        !text.startsWith('HttpMethod.') &&
        !this.blocks.has(text),
    );
    // In `post<Order> { … }`, the type may also be that of the body.
    if (!written || name === 'method')
      return [
        ['list', usesResources ? typed : ['either', typed]],
        ['text', ''],
      ];
    if (written.text.startsWith('Regex(')) return [['list'], source.read(kotlinCall(written).values[0])];
    // A library may take a description of the resource's route.
    if (usesResources && written.type === 'call_expression')
      return [
        ['list', typed],
        ['text', ''],
      ];
    return [['list', ['either', typed]], this.locals.read(written)];
  }

  private call(node: Node, call: Call, outer: string | undefined): Statement[] {
    const { name, callee, receiver, values, lambda } = call;
    const { source } = this;
    if (name === 'routing' || (name === 'install' && /^Routing(?:Root)?$/.test(values[0]?.text ?? '')))
      return [statement('group', node, [], this.block(call, ANY_METHOD))];
    // A call on a route, as in `get { … }.describe { … }`, only adds to it.
    // So does `start` in `embeddedServer(…) { … }.start()`.
    const before = receiver?.type === 'call_expression' ? this.call(receiver, kotlinCall(receiver), outer) : [];
    const [made = receiver ? this.groups.get(receiver.text) : undefined] = before;
    if (made?.name === 'group' && (before.length === 0 || /^rout(?:e|ing)\b/.test(receiver!.text))) {
      made.children.push(...this.call(node, { ...call, receiver: null }, outer ?? ANY_METHOD));
      return before;
    }
    if (before.some((one) => one.name !== 'mount' || one.children.length > 0)) return before;
    if (this.blocks.has(name)) return [statement('yield', node)];
    const isRouter = receiver
      ? this.routers.has(receiver.text) || (/^this(?:@|$)/.test(receiver.text) && outer)
      : outer;
    const method = outer ?? ANY_METHOD;
    const verb = isRouter && (name === 'handle' ? method : servedBy(name));
    if (verb) {
      // Maps and JSON builders have a `put` too, and Koin a `get<Service>`.
      const named = values[0]?.text.includes('/') ? values[1] : undefined;
      const given = values.find((value) => isReference(value) || this.blocks.has(value.text)) ?? named;
      if ((!lambda && !given) || (call.type && /^\{\s*parametersOf\(/.test(lambda?.text ?? ''))) return [];
      const handler = lambda ? source.inlineHandler(lambda) : source.read(given);
      const [resource, path] = this.paths(call);
      const route = statement('route', node, [texts([verb]), path, handler]);
      return [call.type ? statement('group', node, [resource], [route]) : route];
    }
    if (isRouter && /^(?:route|method|resource)$/.test(name)) {
      const named = values.map(({ text }) => /^HttpMethod\.(\w+)$/.exec(text)?.[1]?.toUpperCase()).find(Boolean);
      const [resource, path] = this.paths(call);
      return [statement('group', node, [name === 'resource' ? resource : path], this.block(call, named ?? method))];
    }
    const subject = /^(?:apply|run)$/.test(name) ? receiver : name === 'with' ? values[0] : undefined;
    if (subject && lambda && this.routers.has(subject.text)) return this.read(lambda, method);
    if (subject && lambda && outer) {
      // In `with(users) { attach() }`, the function may be a member of the subject.
      return this.read(lambda, outer).map((one): Statement => {
        const [callees, ...given] = one.values;
        if (one.name !== 'mount' || !isCompound(callees) || typeof callees[1] !== 'string') return one;
        return {
          ...one,
          values: [['either', ['member', source.read(subject), callees[1]], ...callees.slice(1)], ...given],
        };
      });
    }
    if (isRouter && name === 'install' && values.length > 0)
      return [statement('guard', node, [source.read(values[0])])];
    // `authenticate { … }` and blocks like it keep the path. One of the repository's own is a guard, and may add a prefix.
    const wraps = this.extendsApplication && !receiver && STARTS_WITH_ROUTE.test(lambda?.text ?? '');
    const inner = this.block(call, outer ?? (wraps ? method : undefined));
    const target = source.read(callee);
    const callees: Expression[] = receiver && !isRouter ? [target] : [target, ['member', ['instance', 'Route'], name]];
    if (!outer && !isRouter && !wraps && !values.some(({ text }) => this.routers.has(text))) return inner;
    const given = pathArguments(this.locals, values);
    if (call.type) given.push(['generic', source.read(call.type)]);
    const hasPath = call.type !== null || (values[0]?.type === 'string_literal' && values[0].text.includes('/'));
    if (
      inner.some(({ name: kind, children }) => kind !== 'mount' || children.length > 0) ||
      (inner.length > 0 && !hasPath)
    )
      return [
        statement('mount', node, [['either', ...callees], ...given], [statement('guard', node, callees), ...inner]),
      ];
    // A block after a path may be a handler, or may call functions that declare routes.
    if (lambda && hasPath) given.push(['keyword', source.inlineHandler(lambda), '']);
    return [statement('mount', node, [['either', ...callees], ...given], inner)];
  }
}

/** The names of the parameters or properties in a list whose type fits. */
function namesTyped(list: Node | undefined, pattern: RegExp): string[] {
  return parts(list).flatMap((one) => {
    const [name, type] = parts(
      one.type === 'property_declaration' ? partOfType(one, 'variable_declaration') : one,
    ).filter((part) => !/^(?:modifiers|binding_pattern_kind)$/.test(part.type));
    return name && type && pattern.test(type.text) ? [name.text] : [];
  });
}

/** The routes of a function, a property or an `init` block. */
function routesOf(source: Source, node: Node): Statement[] {
  const children = parts(node);
  const isFunction = node.type === 'function_declaration';
  if (!isFunction && node.parent!.type === 'statements') return [];
  const at = isFunction ? children.findIndex(({ type }) => type === 'simple_identifier') : -2;
  const extended = children[at - 1]?.text ?? '';
  const isExtension = ROUTE_TYPE.test(extended);
  // A call of an overload of `get` or `route` is read as one of Ktor's own.
  if (isExtension && (verbOf(children[at]!.text) ?? children[at]!.text === 'route')) return [];
  const holder = node.parent!.parent;
  const fields = partOfType(holder, 'primary_constructor');
  const routers = new Set([children[at + 1], fields].flatMap((list) => namesTyped(list, ROUTE_TYPE)));
  const block = !isFunction && /^[^=]*:\s*Rout(?:e|ing)\.\(\)/.test(node.text) ? children.find(isLambda) : undefined;
  const isApplication = extended === 'Application';
  if (!isExtension && !block && !isApplication && routers.size === 0 && !/\b[rR]outing/.test(node.text)) return [];
  const body = block ?? (isFunction ? children.find(({ type }) => type === 'function_body') : node);
  const reader = new RouteReader(source, routers, new Set(namesTyped(children[at + 1], BLOCK_TYPE)), isApplication);
  const found = reader.read(body, isExtension || block ? ANY_METHOD : undefined);
  if (found.length === 0) return [];
  // Only `routing` makes a root, so a function that is given a `Route` is below a prefix that its caller knows.
  if (extended === 'Route' || block || namesTyped(children[at + 1], /^Route$/).length > 0)
    found.push(statement('unplaced', node));
  const inline = block && source.inlineHandler(block);
  const scope = typeof inline === 'number' ? inline : source.declarationOf(isFunction ? node : (holder ?? node));
  return [{ ...statement('group', node, [], found), scope }];
}

export function readKtor(source: Source): Statement[] {
  if (!USES_KTOR.test(source.text)) return [];
  const types = ['class_declaration', 'object_declaration'];
  return source.root
    .descendantsOfType([...types, 'function_declaration', 'property_declaration', 'anonymous_initializer'])
    .flatMap((node) => (types.includes(node.type) ? resourceOf(source, node) : routesOf(source, node)));
}
