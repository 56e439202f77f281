// Beego's routes, which name a controller and its methods.
import { nodesOf } from '../arguments.ts';
import { HTTP_METHODS } from '../types.ts';
import { plainRouter, type Recorder, type Site } from './routing.ts';
import { guardsIn, handlersIn, resolved, type Value } from './values.ts';

/** The HTTP methods and the controller's method in each part of `"get,post:Save;delete:Remove"`. */
function actionsIn(mapping: string | undefined): [methods: string, name: string][] {
  if (mapping === undefined) return HTTP_METHODS.map((method) => [method, method[0] + method.slice(1).toLowerCase()]);
  return mapping.split(';').map((part) => [part.split(':')[0]!, part.split(':')[1] ?? '']);
}

/** Each call gives a router with its own routes, which the namespace around it mounts. */
export function callBeego(recorder: Recorder, site: Site, name: string, result: Value): Value | undefined {
  const { resolver } = recorder;
  const [path, ...rest] = result.arguments!;
  const [target, mapping] = rest;
  if (!path || !target) return undefined;
  const router = { ...plainRouter(site.key), package: 'beego' };
  const declare = (text: string, handlers: number[]): void =>
    recorder.declare({ site, router, methods: [{ ...result, text }], path, handlers, guards: [] });
  const verb = /^(?:NS)?(Get|Post|Put|Patch|Delete|Head|Options|Any)$/.exec(name)?.[1];

  if (verb) declare(verb, handlersIn(resolver, target, true));
  else if (/^(?:NS)?Router$/.test(name)) {
    const controller = resolver.dereference(resolved(resolver, target));
    for (const [methods, action] of actionsIn(mapping?.text)) {
      const handlers = nodesOf(resolver, resolver.member(controller, action, 'callee', target.from), target.from);
      if (mapping || handlers.length > 0) declare(methods, handlers);
    }
  } else if (/^(?:NS|New)Namespace$/.test(name)) {
    const guarded = {
      ...router,
      guards: guardsIn(
        resolver,
        rest.filter((part) => !part.router),
      ),
    };
    for (const part of rest) if (part.router) recorder.mountValue(site, guarded, part, path);
  } else return undefined;
  return { ...result, router };
}
