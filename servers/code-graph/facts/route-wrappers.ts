import {
  type Declaration,
  declare,
  type Expression,
  type Facts,
  isCompound,
  isFunction,
  lastName,
  textOf,
} from './facts.ts';

/** The name of the statement that stands for a call in a wrapper. */
export const WRAPPED_CALL = 'call';

const VERB = /^(?:get|post|put|patch|delete|del|head|options|all)$/;
/** These may take a router or a whole route in any argument. */
const TAKES_ROUTES = /^(?:use|register|mount|openapi)$|route|blueprint|controllers$|^add_\w*(?:rule|resource|view)$/i;
const MOUNTS = /^(?:use|register|mount|route)$|router$|blueprint$/;
const MAX_DEPTH = 8;

/** Whether a bound expression uses a parameter of `holder`, also through locals, objects and loops. */
function usesParameter(declarations: Declaration[], holder: number, value: Expression, depth = 0): boolean {
  if (depth > MAX_DEPTH) return false;
  const uses = (inner: Expression): boolean => usesParameter(declarations, holder, inner, depth + 1);
  if (isCompound(value))
    return value.slice(1, value[0] === 'item' || value[0] === 'argument' ? 2 : undefined).some(uses);
  if (typeof value !== 'number') return false;
  const { kind, scope, value: held } = declarations[value]!;
  // A method's receiver is the only parameter whose value is `this`.
  if (kind === 'parameter')
    return scope === holder ? !(isCompound(held) && held[0] === 'this') : uses(declarations[scope]!.owner);
  if (kind !== 'object') return kind === 'variable' && uses(held);
  for (let at = value + 1; at < declarations.length && declarations[at]!.scope >= value; at++) {
    const field = declarations[at]!;
    if (field.scope === value && /^(?:path|url|prefix|method)$/.test(field.name) && uses(field.value)) return true;
  }
  return uses(held);
}

/**
 * A function that declares routes from its parameters, such as `addPage(router, path, handler)`, is read where it is
 * called. Other files see only declarations, so each such call in it is also stored as a statement.
 */
export function declareWrappedCalls({ declarations, references }: Facts): void {
  for (const { kind, scope, line, target, arguments: values } of references) {
    if (!values?.length || kind === 'decorator' || scope === 0) continue;
    const name = lastName(target) ?? '';
    const isComputed = isCompound(target) && target[0] === 'element';
    const deciding =
      isComputed || TAKES_ROUTES.test(name) ? values : values.length > 1 && VERB.test(name) && [values[0]!];
    // With its path written out, a route is read where it stands.
    if (!deciding || (!isComputed && !MOUNTS.test(name) && values.some((value) => textOf(value)?.startsWith('/'))))
      continue;
    let holder = scope;
    while (holder > 0 && !(isFunction(declarations[holder]!) && declarations[holder]!.name))
      holder = declarations[holder]!.scope;
    // A handler that is made from a parameter does not change the route.
    const parts = isComputed ? [values[0]!, values.at(-1)!] : deciding;
    if (holder === 0 || !parts.some((value) => usesParameter(declarations, holder, value))) continue;
    const call = structuredClone<Expression>(['tuple', target, ...values]);
    declarations.push({ ...declare('route', '', holder, line), value: ['keyword', call, WRAPPED_CALL] });
  }
}
