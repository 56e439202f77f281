import { type Expression, isCompound, memberPath, textOf } from '../../facts/facts.ts';
import type { Node } from '../../languages/ruby/prism/node.ts';
import { argumentsOf, isHeredoc, isOperator, itemsOf, literalOf } from '../../languages/ruby/syntax.ts';
import { plural, singular } from '../inflection.ts';
import { namesSetting, SETTING } from '../setting-marks.ts';
import { COMPUTED } from '../types.ts';

const MAX_TEXT = 1000;
const MAX_ITEMS = 1000;
const CONVERSIONS = new Map<string, (text: string) => string>([
  ['pluralize', plural],
  ['singularize', singular],
  ['dasherize', (text) => text.replaceAll('_', '-')],
  ['underscore', (text) => text.replaceAll('-', '_')],
  ['downcase', (text) => text.toLowerCase()],
]);

/** Stands in a list for the items that a limit has left out. */
export const LEFT_OUT: Expression = ['list'];

/** The values of local variables and of the file's constants. */
export type Locals = ReadonlyMap<string, Expression>;

function joined(pieces: Expression[]): Expression {
  // Another file's constant is looked up when the routes are found.
  if (pieces.some((piece) => piece !== null && textOf(piece) === undefined))
    return [
      'template',
      ...pieces.map((piece): Expression =>
        isCompound(piece) && piece[0] !== 'member' ? ['text', textOf(piece) ?? COMPUTED] : piece,
      ),
    ];
  return [
    'text',
    pieces
      .map((piece) => textOf(piece) ?? COMPUTED)
      .join('')
      .slice(0, MAX_TEXT),
  ];
}

export function listed(value: Expression): Expression[] | undefined {
  if (!isCompound(value) || value[0] !== 'list') return undefined;
  return value.length - 1 > MAX_ITEMS ? [...value.slice(1, 1 + MAX_ITEMS), LEFT_OUT] : value.slice(1);
}

/** The items of an array or hash, or the arguments of a call, with splats spread. */
export function valuesOf(nodes: readonly Node[], locals: Locals): Expression[] {
  return nodes.flatMap((node) => {
    if (!node.type.endsWith('splat')) return [valueOf(node, locals)];
    return listed(valueOf(node.child('value'), locals)) ?? (node.type === 'splat' ? [null] : []);
  });
}

/** A value that is not known may be a setting, as in `ENV['ROOT']` or `Rails.configuration.base`. */
function unknown({ head }: Node): Expression {
  return namesSetting(/^[\w.:]*/.exec(head)![0]) ? ['text', SETTING] : null;
}

/** A regular expression without its delimiters and spaces, or the comments that the flag `x` allows. */
function patternOf({ text }: Node): string {
  const body = text.replace(/^%r.|^\/|.[a-z]*$/g, '');
  return (/\W[a-z]*x[a-z]*$/.test(text) ? body.replace(/\s#(?!\{).*/g, '') : body).replace(/\s+/g, '');
}

function resultOfOperator(call: Node, locals: Locals): Expression {
  if (call.name === '[]') return unknown(call);
  if (call.name !== '+') return null;
  const sides = [call.child('receiver'), ...argumentsOf(call)].map((side) => valueOf(side, locals));
  return sides.every(listed) ? ['list', ...sides.flatMap((side) => listed(side)!)] : joined(sides);
}

function resultOf(call: Node, locals: Locals): Expression {
  const { name } = call;
  const receiver = valueOf(call.child('receiver'), locals);
  const [first, second] = argumentsOf(call);
  if (second && call.head.startsWith('ENV.fetch')) return valueOf(second, locals);
  if (/^(?:freeze|to_s|to_sym|dup)$/.test(name) || (name === 'new' && !first)) return receiver;
  if (/^(?:CGI|URI)\.(?:unescape|decode\w*)\(/.test(call.head)) return valueOf(first, locals);
  if (name === 'merge') {
    const added = valuesOf(argumentsOf(call), locals);
    return ['list', ...[receiver, ...added].flatMap((one) => listed(one) ?? (isCompound(one) ? [one] : []))];
  }
  const text = textOf(receiver);
  const converted = text === undefined ? undefined : CONVERSIONS.get(name)?.(text);
  return converted === undefined ? unknown(call) : ['text', converted];
}

export function valueOf(node: Node | undefined, locals: Locals): Expression {
  switch (node?.type) {
    case 'string':
    case 'symbol':
      return isHeredoc(node) ? null : joined([['text', literalOf(node)!]]);
    case 'interpolated_string':
    case 'interpolated_symbol':
      return isHeredoc(node) ? null : joined(node.children.map((part) => valueOf(part, locals)));
    case 'or':
      // Of `ENV['ROOT'] || '/app'`, the default is known.
      return unknown(node) && valueOf(node.child('right'), locals);
    case 'integer':
      return ['text', node.text];
    case 'regular_expression':
    case 'interpolated_regular_expression':
      return ['text', patternOf(node).slice(0, MAX_TEXT)];
    case 'true':
    case 'false':
      return node.type;
    case 'constant_read':
      return locals.get(node.name) ?? node.name;
    case 'nil':
      return ['text', ''];
    case 'constant_path':
      return memberPath(node.text.split('::', 16).filter(Boolean));
    case 'local_variable_read':
      return locals.get(node.name) ?? null;
    case 'parentheses':
    case 'statements':
    case 'embedded_statements':
    case 'else':
    case 'implicit':
      return valueOf(node.children.at(-1), locals);
    case 'if':
    case 'unless': {
      // Both sides of a condition are read, so of two lists the items of both count.
      const sides = [node.child('body'), node.child('else')].map((side) => listed(valueOf(side, locals)));
      return sides[0] && sides[1] ? ['list', ...sides[0], ...sides[1]] : null;
    }
    case 'call':
      if (node.form === 'lone' || node.form === 'setter') return null;
      return isOperator(node) ? resultOfOperator(node, locals) : resultOf(node, locals);
    case 'array':
    case 'hash':
      // Lists that hold one another would double with each assignment.
      return [
        'list',
        ...valuesOf(itemsOf(node), locals).map((one) => (String(one).length < 10 * MAX_TEXT ? one : LEFT_OUT)),
      ];
    case 'assoc': {
      const key = node.child('key');
      const value = valueOf(node.child('value'), locals);
      // In `get 'path' => 'posts#show'` and `mount Engine => '/path'`, the key is no option.
      return key?.type === 'symbol'
        ? ['keyword', value, textOf(valueOf(key, locals))!]
        : ['tuple', valueOf(key, locals), value];
    }
    default:
      return null;
  }
}
