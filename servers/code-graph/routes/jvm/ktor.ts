import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { verbOf } from '../arguments.ts';
import { ANY_METHOD } from '../types.ts';
import { type Call, kotlinCall } from './kotlin-calls.ts';
import { descend, type Source, type Statement, statement, texts } from '../statements/statement.ts';

const USES_KTOR = /\bio\.ktor\.(?:(?:server\.)?routing|(?:server\.)?resources)\b/;
const ROUTE_TYPE = /^(?:Route|Routing)$/;
const OTHER_METHODS: Record<string, string | undefined> = {
  webSocket: 'WEBSOCKET',
  webSocketRaw: 'WEBSOCKET',
  sse: 'GET',
};

/** Follows the routes that one function declares. */
class RouteReader {
  /** `routers` are the names by which the function knows a `Route`. */
  constructor(
    private readonly source: Source,
    private readonly routers: Set<string>,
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

  /** A typed resource, as in `get<Articles>`, stands for its path. */
  private path({ values, type, name }: Call): Expression {
    const written = values.find(
      ({ type: kind, text }) => kind !== 'callable_reference' && !text.startsWith('HttpMethod.'),
    );
    if (written) return this.source.read(written.text.startsWith('Regex(') ? kotlinCall(written).values[0] : written);
    if (!type || !(verbOf(name) || name === 'resource')) return ['text', ''];
    // In `post<Order> { … }`, the type may also be that of the body.
    const typed = this.source.read(type);
    return [
      'list',
      /\bio\.ktor\.(?:server\.)?(?:resources|locations)\b/.test(this.source.text) ? typed : ['either', typed],
    ];
  }

  private call(node: Node, call: Call, outer: string | undefined): Statement[] {
    const { name, callee, receiver, values, lambda } = call;
    const { source } = this;
    if (name === 'routing' || (name === 'install' && /^Routing(?:Root)?$/.test(values[0]?.text ?? '')))
      return [statement('group', node, [], this.read(lambda, ANY_METHOD))];
    // A call on a route, as in `get { … }.describe { … }`, only adds to it.
    const before =
      outer && receiver?.type === 'call_expression' ? this.call(receiver, kotlinCall(receiver), outer) : [];
    if (before.some((one) => one.name !== 'mount')) return before;
    const isRouter = receiver ? this.routers.has(receiver.text) || (receiver.text === 'this' && outer) : outer;
    const method = outer ?? ANY_METHOD;
    const verb = isRouter && (name === 'handle' ? method : (verbOf(name) ?? OTHER_METHODS[name]));
    if (verb) {
      const given = values.find(({ type }) => type === 'callable_reference') ?? values[1];
      if (!lambda && !given) return [];
      const handler = lambda ? source.inlineHandler(lambda) : source.read(given);
      return [statement('route', node, [texts([verb]), this.path(call), handler])];
    }
    if (isRouter && /^(?:route|method|resource)$/.test(name)) {
      const named = values.map(({ text }) => /^HttpMethod\.(\w+)$/.exec(text)?.[1]?.toUpperCase()).find(Boolean);
      return [statement('group', node, [this.path(call)], this.read(lambda, named ?? method))];
    }
    const subject = /^(?:apply|run)$/.test(name) ? receiver : name === 'with' ? values[0] : undefined;
    if (subject && lambda && this.routers.has(subject.text)) return this.read(lambda, method);
    if (subject && lambda && outer) {
      // In `with(users) { attach() }`, the function may be a member of the subject.
      const inner = this.read(lambda, outer);
      const members = inner.flatMap((one): Statement[] =>
        one.name === 'mount' && typeof one.values[0] === 'string'
          ? [{ ...one, values: [['member', source.read(subject), one.values[0]]] }]
          : [],
      );
      return [...inner, ...members];
    }
    if (isRouter && name === 'install' && values.length > 0)
      return [statement('guard', node, [source.read(values[0])])];
    // `authenticate { … }` and blocks like it keep the path. One of the repository's own is a guard.
    const inner = this.read(lambda, outer);
    const target = source.read(callee);
    const asExtension: Expression = ['member', ['instance', 'Route'], name];
    if (inner.length > 0)
      return [
        statement('group', node, [], [...(outer ? [statement('guard', node, [target, asExtension])] : []), ...inner]),
      ];
    if (!outer && !values.some(({ text }) => this.routers.has(text)) && !isRouter) return [];
    return (receiver && !isRouter ? [target] : [target, asExtension]).map((one) => statement('mount', node, [one]));
  }
}

function routesOf(source: Source, node: Node): Statement[] {
  const children = parts(node);
  const name = children.findIndex(({ type }) => type === 'simple_identifier');
  const isExtension = ROUTE_TYPE.test(children[name - 1]?.text ?? '');
  const routers = parts(children[name + 1])
    .filter(({ type, lastNamedChild }) => type === 'parameter' && ROUTE_TYPE.test(lastNamedChild!.text))
    .map((parameter) => parameter.firstChild!.text);
  if (!isExtension && routers.length === 0 && !/\b[rR]outing/.test(node.text)) return [];
  const body = children.find(({ type }) => type === 'function_body');
  const found = new RouteReader(source, new Set(routers)).read(body, isExtension ? ANY_METHOD : undefined);
  return found.length > 0 ? [{ ...statement('group', node, [], found), scope: source.declarationOf(node) }] : [];
}

/** The path of a class with `@Resource`. Its parent is the type of the property named so. */
function resourceOf(source: Source, node: Node): Statement[] {
  const path = /@\[?Resource\(\s*(?:path\s*=\s*)?"([^"]*)"/.exec(node.firstChild!.text)?.[1];
  if (path === undefined) return [];
  const parent = parts(parts(node).find(({ type }) => type === 'primary_constructor'))
    .find(({ text }) => /\bparent\s*:/.test(text))
    ?.namedChildren.find(({ type }) => type === 'user_type');
  return [statement('path', node, [source.declarationOf(node) ?? null, ['text', path], source.read(parent)])];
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
