import type { Node } from 'web-tree-sitter';
import { type Expression, textOf } from '../../facts/facts.ts';
import { attach, parts } from '../../syntax/expressions.ts';
import { descend, LoopLimit, type Source, type Statement, statement } from '../statements/statement.ts';

const ROUTES_FILE = /(?:^|\/)config\/routes(?:\/.*)?\.rb$/;
const DRAWS = /\.routes\.(?:draw|append|prepend)\b/;
const CALLBACK = /^(?:prepend_|append_|skip_)?(?:before|around)_action$/;

/** The values of local variables, such as that of a loop over a literal list. */
type Locals = ReadonlyMap<string, Expression>;

function valueOf(node: Node | null | undefined, locals: Locals): Expression {
  switch (node?.type) {
    case 'string':
    case 'bare_string':
    case 'bare_symbol':
    case 'delimited_symbol': {
      const pieces = parts(node).map((part) =>
        part.type === 'interpolation' ? textOf(valueOf(part.firstNamedChild, locals)) : part.text,
      );
      return pieces.includes(undefined) ? null : ['text', pieces.join('')];
    }
    case 'simple_symbol':
    case 'hash_key_symbol':
      return ['text', node.text.replace(/^:/, '')];
    case 'true':
    case 'false':
    case 'constant':
      return node.text;
    case 'nil':
      return ['text', ''];
    case 'scope_resolution':
      return node.text
        .split('::', 16)
        .filter(Boolean)
        .reduce<Expression>((path, name) => (path ? attach(path, name) : name), null);
    case 'identifier':
      return locals.get(node.text) ?? null;
    case 'array':
    case 'symbol_array':
    case 'string_array':
    case 'hash':
      return ['list', ...parts(node).map((part) => valueOf(part, locals))];
    case 'pair': {
      const key = node.childForFieldName('key');
      const value = valueOf(node.childForFieldName('value'), locals);
      // In `get 'path' => 'posts#show'` and `mount Engine => '/path'`, the key is no option.
      const isOption = key?.type === 'hash_key_symbol' || key?.type === 'simple_symbol';
      return isOption ? ['keyword', value, textOf(valueOf(key, locals))!] : ['tuple', valueOf(key, locals), value];
    }
    default:
      return null;
  }
}

function argumentsOf(call: Node, locals: Locals): Expression[] {
  const written = parts(call.childForFieldName('arguments')).flatMap((one) => (one.type === 'hash' ? parts(one) : one));
  const values = written.map((one) => valueOf(one, locals));
  // In a `member` block, `get :show` adds nothing to the path, but `get 'show'` does.
  return written[0]?.type === 'simple_symbol' ? [...values, ['keyword', 'true', 'symbol']] : values;
}

/** Each call of the routing language is a statement of its name. Both sides of a condition are read. */
function callsIn(body: Node | null, outer: Locals, loops = new LoopLimit()): Statement[] {
  const statements: Statement[] = [];
  const locals = new Map(outer);
  if (!body) return statements;
  descend(body, (node) => {
    if (node.type === 'assignment') locals.set(node.firstChild!.text, valueOf(node.lastChild, locals));
    if (node.type !== 'call') return node.type === 'assignment' || node.type === 'method';
    const name = node.childForFieldName('method')?.text ?? '';
    const receiver = node.childForFieldName('receiver');
    const block = node.childForFieldName('block');
    const items = name === 'each' ? valueOf(receiver, locals) : null;
    const variable = block?.childForFieldName('parameters')?.firstNamedChild?.text ?? '';
    if (Array.isArray(items)) {
      for (const item of (items as Expression[]).slice(1)) {
        loops.turn();
        statements.push(...callsIn(block, new Map(locals).set(variable, item), loops));
      }
    } else if (receiver?.text.endsWith('.routes')) {
      const owner = valueOf(receiver.childForFieldName('receiver'), locals);
      statements.push(statement('routes', node, [owner], callsIn(block, locals, loops)));
    } else if (receiver) statements.push(...callsIn(block, locals, loops));
    else statements.push(statement(name, node, argumentsOf(node, locals), callsIn(block, locals, loops)));
    return true;
  });
  return statements;
}

/** `controller CLASS` holds the callbacks that the class or concern declares. */
function controllersOf(source: Source): Statement[] {
  return source.root.descendantsOfType(['class', 'module']).flatMap((node) => {
    const body = node.isNamed ? node.childForFieldName('body') : null;
    const index = node.isNamed ? source.declarationOf(node) : undefined;
    const calls = parts(body).filter(({ type, text }) => type === 'call' && text.includes('_action'));
    const callbacks = calls
      .flatMap((call) => callsIn(call, new Map()))
      .flatMap((call) => (call.name === 'included' ? call.children : call))
      .filter(({ name }) => CALLBACK.test(name))
      .map((call) => ({ ...call, children: [] }));
    return index === undefined ? [] : [statement('controller', node, [index], callbacks)];
  });
}

export function readRails(source: Source): Statement[] {
  const { root, path, text } = source;
  if (/(?:^|\/)app\/controllers\//.test(path)) return controllersOf(source);
  if (path.endsWith('config/application.rb'))
    return /^[ \t]*config\.api_only *= *true/m.test(text) ? [statement('api_only', root)] : [];
  if (ROUTES_FILE.test(path)) return callsIn(root, new Map());
  return DRAWS.test(text) ? callsIn(root, new Map()).filter(({ name }) => name === 'routes') : [];
}
