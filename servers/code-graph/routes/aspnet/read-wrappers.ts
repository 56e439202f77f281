import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, template } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { type Source, type Statement, statement } from '../statements/statement.ts';
import { nameOf, parameterOf } from './syntax.ts';

/** The statements from `from` down to `wanted`. */
function wayTo(wanted: Statement, from: Statement): Statement[] | undefined {
  if (from === wanted) return [];
  for (const child of from.children) {
    const way = wayTo(wanted, child);
    if (way) return [child, ...way];
  }
  return undefined;
}

/**
 * `@wrapper NAME METHOD PARAMETERS` holds what an extension method does that only its callers can complete, which it
 * takes out of `top`:
 *   route METHODS PATH HANDLER   A route whose path has a parameter. The handler is the name of one.
 *   prefix PATH                  The path of the method's one group, which has a parameter.
 *   returns PATH                 The path of the group that it returns.
 */
export function wrapperOf(source: Source, method: Node, top: Statement, returned: Statement | undefined): Statement[] {
  const [first, ...others] = parts(method.childForFieldName('parameters'));
  if (!first?.text.startsWith('this ')) return [];
  const parameters = others.map((parameter) => parameterOf(source, parameter));
  const isParameter = (value: Expression | undefined): value is string =>
    parameters.some((one) => nameOf(one) === value);
  const hasParameter = (path: Expression | undefined): boolean =>
    isCompound(path) && path[0] === 'template' && path.some(isParameter);
  const steps: Statement[] = [];
  const groups = (returned && wayTo(returned, top))?.filter(({ name }) => name === 'group') ?? [];
  if (groups.length > 0 && returned?.name !== 'route')
    steps.push(
      statement('returns', method, [
        template(groups.flatMap(({ values }): Expression[] => [['text', '/'], values[0]!])),
      ]),
    );
  const [only, ...more] = top.children;
  if (only?.name === 'group' && more.length === 0 && hasParameter(only.values[0])) {
    steps.push(statement('prefix', method, only.values));
    only.values = [['text', '']];
  }
  top.children = top.children.filter(({ name, values: [methods = null, path = null, handler] }) => {
    if (name !== 'route' || !hasParameter(path) || !isParameter(handler)) return true;
    steps.push(statement('route', method, [methods, path, ['text', handler]]));
    return false;
  });
  const values: Expression[] = [source.declarationOf(method) ?? null, ['list', ...parameters]];
  return steps.length > 0
    ? [statement(`@wrapper ${method.childForFieldName('name')?.text}`, method, values, steps)]
    : [];
}
