// The routes that Spring's registries add without a mapping: view controllers, WebSocket handlers and STOMP endpoints.
import type { Node } from 'web-tree-sitter';
import { outermost, type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { callIn, callsNamed, functionAround } from './calls.ts';

/** The function that makes the call stands in for a handler. */
function routesAt(source: Source, call: Node, method: string, paths: Node[]): Statement {
  const scope = functionAround(source, call);
  const routes = paths.map((path) => statement('route', call, [texts([method]), source.read(path), scope ?? null]));
  return outermost('spring', call, scope, routes);
}

export function readRegistries(source: Source): Statement[] {
  const each = (hint: string, name: RegExp, read: (call: Node, values: Node[]) => Statement): Statement[] =>
    source.text.includes(hint) ? callsNamed(source, name).map((call) => read(call, callIn(call)!.values)) : [];
  return [
    ...each('ViewController(', /\badd(?:Redirect)?ViewController\(/, (call, values) =>
      routesAt(source, call, 'GET', values.slice(0, 1)),
    ),
    ...each('StompEndpointRegistry', /\baddEndpoint\(/, (call, paths) => routesAt(source, call, 'WEBSOCKET', paths)),
    ...each('WebSocketHandlerRegistry', /\baddHandler\(/, (call, [, ...paths]) =>
      routesAt(source, call, 'WEBSOCKET', paths),
    ),
  ];
}
