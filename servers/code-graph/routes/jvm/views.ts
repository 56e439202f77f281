// Spring's view controllers, which serve a template or a redirect without a handler.
import { type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { callIn, callsNamed, functionAround } from './calls.ts';

export function readViewControllers(source: Source): Statement[] {
  return callsNamed(source, /\badd(?:Redirect)?ViewController\(/g).flatMap((node) => {
    const [path] = callIn(node)!.values;
    const scope = functionAround(source, node);
    const route = statement('route', node, [texts(['GET']), source.read(path), scope ?? null]);
    return path
      ? [
          {
            ...statement(
              'group',
              node,
              [
                ['text', ''],
                ['text', 'spring'],
              ],
              [route],
            ),
            scope,
          },
        ]
      : [];
  });
}
