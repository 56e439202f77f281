import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { verbOf } from '../arguments.ts';
import { ANY_METHOD } from '../types.ts';
import { pathArguments } from './calls.ts';
import { type Call, kotlinCall } from './kotlin-calls.ts';
import { descend, type Source, type Statement, statement, texts } from '../statements/statement.ts';

const USES_KTOR = /\bio\.ktor\.(?:(?:server\.)?routing|(?:server\.)?(?:resources|locations))\b/;
const ROUTE_TYPE = /^(?:Route|Routing(?:Node|Root)?)$/;
const BLOCK_TYPE = /^(?:Rout(?:e|ing)\.\(\)|\(Rout(?:e|ing)\)) *->/;
const OTHER_METHODS: Record<string, string | undefined> = {
  webSocket: 'WEBSOCKET',
  webSocketRaw: 'WEBSOCKET',
  sse: 'GET',
};

/** Follows the routes that one function declares. */
class RouteReader {
  /** `routers` are the names by which the function knows a `Route`, and `blocks` its parameters that declare routes. */
  constructor(
    private readonly source: Source,
    private readonly routers: Set<string>,
    private readonly blocks = new Set<string>(),
  ) {}

  /** `method` is the one that a `handle` block serves. It is undefined outside of routing. */
  read(body: Node | undefined, method: string | undefined): Statement[] {
    const found: Statement[] = [];
    const visit = (node: Node): boolean => {
      if (node.type !== 'call_expression') return node.type === 'function_declaration';
      found.push(...this.call(node, kotlinCall(node), method));
      return true;
    };
    for (const part of parts(body)) descend(part, visit);
    return found;
  }

  /** The routes in a call's block, which may also be a function that is passed by name. */
  private block({ values, lambda }: Call, method: string | undefined): Statement[] {
    const passed = values.flatMap((value) => {
      if (this.blocks.has(value.text)) return [statement('yield', value)];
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
    const usesResources = typed !== null && /\bio\.ktor\.(?:server\.)?(?:resources|locations)\b/.test(source.text);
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
    return [['list', ['either', typed]], source.read(written)];
  }

  private call(node: Node, call: Call, outer: string | undefined): Statement[] {
    const { name, callee, receiver, values, lambda } = call;
    const { source } = this;
    if (name === 'routing' || (name === 'install' && /^Routing(?:Root)?$/.test(values[0]?.text ?? '')))
      return [statement('group', node, [], this.block(call, ANY_METHOD))];
    // A call on a route, as in `get { … }.describe { … }`, only adds to it.
    // So does `start` in `embeddedServer(…) { … }.start()`.
    const before = receiver?.type === 'call_expression' ? this.call(receiver, kotlinCall(receiver), outer) : [];
    const [made] = before;
    if (made?.name === 'group' && made.children.length === 0 && outer)
      made.children.push(...this.call(node, { ...call, receiver: null }, outer));
    if (before.some((one) => one.name !== 'mount' || one.children.length > 0)) return before;
    if (this.blocks.has(name)) return [statement('yield', node)];
    const isRouter = receiver
      ? this.routers.has(receiver.text) || (/^this(?:@|$)/.test(receiver.text) && outer)
      : outer;
    const method = outer ?? ANY_METHOD;
    const verb = isRouter && (name === 'handle' ? method : (verbOf(name) ?? OTHER_METHODS[name]));
    if (verb) {
      const given =
        values.find(({ type, text }) => type === 'callable_reference' || this.blocks.has(text)) ?? values[1];
      if (!lambda && !given) return [];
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
    const inner = this.block(call, outer);
    const target = source.read(callee);
    const callees: Expression[] = receiver && !isRouter ? [target] : [target, ['member', ['instance', 'Route'], name]];
    if (!outer && !isRouter && !values.some(({ text }) => this.routers.has(text))) return inner;
    const given = pathArguments(source, values);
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

function routesOf(source: Source, node: Node): Statement[] {
  const children = parts(node);
  const name = children.findIndex(({ type }) => type === 'simple_identifier');
  const isExtension = ROUTE_TYPE.test(children[name - 1]?.text ?? '');
  // A call of an overload of `get` or `route` is read as one of Ktor's own.
  if (isExtension && (verbOf(children[name]!.text) ?? children[name]!.text === 'route')) return [];
  const typed = (pattern: RegExp): Set<string> =>
    new Set(
      parts(children[name + 1])
        .filter(({ type, lastNamedChild }) => type === 'parameter' && pattern.test(lastNamedChild!.text))
        .map((parameter) => parameter.firstChild!.text),
    );
  const routers = typed(ROUTE_TYPE);
  if (!isExtension && routers.size === 0 && !/\b[rR]outing/.test(node.text)) return [];
  const body = children.find(({ type }) => type === 'function_body');
  const found = new RouteReader(source, routers, typed(BLOCK_TYPE)).read(body, isExtension ? ANY_METHOD : undefined);
  return found.length > 0 ? [{ ...statement('group', node, [], found), scope: source.declarationOf(node) }] : [];
}

/** The path of a class with `@Resource`. Its parent is the type of the first property that is a resource too. */
function resourceOf(source: Source, node: Node): Statement[] {
  if (!/@\[?(?:Resource|Location)\(/.test(node.firstChild!.text)) return [];
  const annotation = node
    .firstChild!.descendantsOfType('constructor_invocation')
    .find(({ text }) => /^(?:Resource|Location)\(/.test(text));
  const path = annotation?.lastChild!.firstNamedChild?.lastNamedChild;
  const parents = parts(parts(node).find(({ type }) => type === 'primary_constructor')).flatMap((property) =>
    parts(property)
      .filter(({ type }) => type === 'user_type')
      .map(source.read),
  );
  // The older `@Location` is below the class around it.
  if (annotation?.text.startsWith('Location')) parents.push(source.declarationOf(node.parent!.parent ?? node) ?? null);
  return path ? [statement('path', node, [source.declarationOf(node) ?? null, source.read(path), ...parents])] : [];
}

export function readKtor(source: Source): Statement[] {
  if (!USES_KTOR.test(source.text)) return [];
  // A server may be made in the value of a top-level property.
  const outside = parts(source.root)
    .filter(({ type, text }) => type === 'property_declaration' && /\brouting\b/.test(text))
    .flatMap((node) => new RouteReader(source, new Set()).read(node, undefined));
  const declared = source.root
    .descendantsOfType(['function_declaration', 'class_declaration', 'object_declaration'])
    .flatMap((node) => (node.type === 'function_declaration' ? routesOf(source, node) : resourceOf(source, node)));
  return [...outside, ...declared];
}
