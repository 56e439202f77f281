import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, memberPath, textOf } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { plural, singular } from '../inflection.ts';
import { SETTING } from '../setting-marks.ts';
import { COMPUTED, SETTING_NAME } from '../types.ts';

const MAX_TEXT = 1000;
const MAX_ITEMS = 1000;
const CONVERSIONS = new Map<string, (text: string) => string>([
  ['pluralize', plural],
  ['singularize', singular],
  ['dasherize', (text) => text.replaceAll('_', '-')],
  ['underscore', (text) => text.replaceAll('-', '_')],
  ['downcase', (text) => text.toLowerCase()],
]);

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
  return isCompound(value) && value[0] === 'list' ? value.slice(1, MAX_ITEMS) : undefined;
}

/** The items of an array or hash, or the arguments of a call, with splats spread. */
export function valuesOf(nodes: Node[], locals: Locals): Expression[] {
  return nodes.flatMap((node) => {
    if (!node.type.endsWith('splat_argument')) return [valueOf(node, locals)];
    return listed(valueOf(node.lastNamedChild, locals)) ?? (node.type === 'splat_argument' ? [null] : []);
  });
}

/** A value that is not known may be a setting, as in `ENV['ROOT']` or `Rails.configuration.base`. */
function unknown({ text }: Node): Expression {
  const names = /^[\w.:]*/.exec(text)![0].split(/\W+/);
  return names.some((name) => SETTING_NAME.test(name)) ? ['text', SETTING] : null;
}

function resultOf(call: Node, locals: Locals): Expression {
  const name = call.childForFieldName('method')?.text ?? '';
  const receiver = valueOf(call.childForFieldName('receiver'), locals);
  const [first, second] = parts(call.childForFieldName('arguments'));
  if (second && call.text.startsWith('ENV.fetch')) return valueOf(second, locals);
  if (/^(?:freeze|to_s|to_sym|dup)$/.test(name) || (name === 'new' && !first)) return receiver;
  if (/^(?:CGI|URI)\.(?:unescape|decode\w*)\(/.test(call.text)) return valueOf(first, locals);
  if (name === 'merge') {
    const added = valuesOf(parts(call.childForFieldName('arguments')), locals);
    return ['list', ...[receiver, ...added].flatMap((one) => listed(one) ?? (isCompound(one) ? [one] : []))];
  }
  const text = textOf(receiver);
  const converted = text === undefined ? undefined : CONVERSIONS.get(name)?.(text);
  return converted === undefined ? unknown(call) : ['text', converted];
}

export function valueOf(node: Node | null | undefined, locals: Locals): Expression {
  switch (node?.type) {
    case 'string':
    case 'bare_string':
    case 'bare_symbol':
    case 'delimited_symbol':
      return joined(
        parts(node).map((part) =>
          part.type === 'interpolation' ? valueOf(part.firstNamedChild, locals) : ['text', part.text],
        ),
      );
    case 'binary': {
      const operator = node.childForFieldName('operator')?.type;
      // Of `ENV['ROOT'] || '/app'`, the default is known.
      if (operator === '||' && unknown(node)) return valueOf(node.lastNamedChild, locals);
      if (operator !== '+') return null;
      const sides = parts(node).map((part) => valueOf(part, locals));
      return sides.every(listed) ? ['list', ...sides.flatMap((side) => listed(side)!)] : joined(sides);
    }
    case 'simple_symbol':
    case 'hash_key_symbol':
    case 'integer':
      return ['text', node.text.replace(/^:/, '')];
    case 'regex':
      return ['text', node.text.replace(/^%r.|^\/|.[a-z]*$|\s+/g, '').slice(0, MAX_TEXT)];
    case 'true':
    case 'false':
      return node.text;
    case 'constant':
      return locals.get(node.text) ?? node.text;
    case 'nil':
      return ['text', ''];
    case 'scope_resolution':
      return memberPath(node.text.split('::', 16).filter(Boolean));
    case 'identifier':
      return locals.get(node.text) ?? null;
    case 'parenthesized_statements':
    case 'then':
    case 'else':
      return valueOf(node.lastNamedChild, locals);
    case 'conditional':
    case 'if':
    case 'unless': {
      // Both sides of a condition are read, so of two lists the items of both count.
      const sides = ['consequence', 'alternative'].map((side) => listed(valueOf(node.childForFieldName(side), locals)));
      return sides[0] && sides[1] ? ['list', ...sides[0], ...sides[1]] : null;
    }
    case 'element_reference':
      return unknown(node);
    case 'call':
      return resultOf(node, locals);
    case 'array':
    case 'symbol_array':
    case 'string_array':
    case 'hash':
      // Lists that hold one another would double with each assignment.
      return ['list', ...valuesOf(parts(node), locals).filter((one) => String(one).length < 10 * MAX_TEXT)];
    case 'pair': {
      const key = node.childForFieldName('key');
      const written = node.childForFieldName('value');
      const value = written ? valueOf(written, locals) : (locals.get(key?.text ?? '') ?? null);
      // In `get 'path' => 'posts#show'` and `mount Engine => '/path'`, the key is no option.
      const isOption = key?.type === 'hash_key_symbol' || key?.type === 'simple_symbol';
      return isOption ? ['keyword', value, textOf(valueOf(key, locals))!] : ['tuple', valueOf(key, locals), value];
    }
    default:
      return null;
  }
}
