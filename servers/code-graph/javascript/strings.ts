import type { BinaryExpression, CallExpression, NewExpression, Node, TemplateLiteral } from 'oxc-parser';
import { type Expression, isCompound, lastName, template, textOf } from '../facts/facts.ts';
import { URL_NAME } from '../facts/request-calls.ts';
import { type Builder, keyName } from './builder.ts';

export const MAX_TEXT = 300;
const URL_OPTION = /^(?:url|uri|endpoint|baseUR[Ll]|baseUrl|prefixUrl)$/;

/** Whether a part makes a joined string worth keeping, because that may be a URL. */
function isUrlPart(part: Expression): boolean {
  if (isCompound(part) && part[0] === 'template') return true;
  if (isCompound(part) && part[0] === 'either') return part.slice(1).some(isUrlPart);
  // As in `config.get('url')` and `baseUrl()`.
  if (isCompound(part) && part[0] === 'call') return URL_NAME.test(`${lastName(part[1])} ${textOf(part[2])}`);
  return textOf(part)?.includes('/') ?? (URL_NAME.test(lastName(part) ?? '') || /prefix/i.test(lastName(part) ?? ''));
}

export function visitTemplate(builder: Builder, { quasis, expressions }: TemplateLiteral): Expression {
  const texts = quasis.map(({ value }): Expression => ['text', (value.cooked ?? value.raw).slice(0, MAX_TEXT)]);
  if (expressions.length === 0) return texts[0]!;
  const parts = [texts[0]!, ...expressions.flatMap((part, at) => [builder.visit(part), texts[at + 1]!])];
  return parts.some(isUrlPart) ? template(parts) : null;
}

export function visitBinary(builder: Builder, { left, operator, right }: BinaryExpression): Expression {
  const parts = [builder.visit(left), builder.visit(right)];
  return operator === '+' && parts.some(isUrlPart) ? template(parts) : null;
}

function hasUrlOption(node: Node): boolean {
  return (
    node.type === 'ObjectExpression' &&
    node.properties.some((property) => property.type === 'Property' && URL_OPTION.test(keyName(property.key)))
  );
}

/** Whether a call passes something like a URL. Any function may be a wrapper of `fetch`, whatever its name. */
export function passesUrl(node: CallExpression | NewExpression, values: Expression[]): boolean {
  for (let at = 0; at < 2 && at < values.length; at++) {
    const value = values[at]!;
    if (typeof value === 'string' ? /^(?:url|uri|endpoint)$/.test(value) : hasUrlOption(node.arguments[at]!))
      return true;
    if (isCompound(value) && (value[0] === 'template' || (value[0] === 'text' && /^\/\w|^api\//.test(value[1]))))
      return true;
  }
  return false;
}
