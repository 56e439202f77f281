import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, template, textOf } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { SETTING } from '../setting-marks.ts';
import { lineOf, TooManySteps } from '../statements/statement.ts';
import type { Link, Source } from '../statements/statement.ts';
import { COMPUTED } from '../types.ts';

export const CLOSURE = /^(?:anonymous_function\w*|arrow_function)$/;
const MAX_DEPTH = 8;
const MAX_TEXT = 1000;
/** Members that are built from one another multiply the work. */
const MAX_STEPS = 500_000;
/** The folders of Laravel's helpers. Any other helper's path is looked for in each folder above the file. */
const FOLDERS: Record<string, string | undefined> = { app_path: 'app/', config_path: 'config/' };

function argumentsOf(call: Node): Node[] {
  const written = parts(call.childForFieldName('arguments'));
  // A named path may follow its handler.
  if (written.length === 2 && written[1]!.text.startsWith('uri:')) written.reverse();
  return written.flatMap((one) => one.lastNamedChild ?? []);
}

export function linkOf(node: Node): Link | undefined {
  if (node.type !== 'member_call_expression' && node.type !== 'scoped_call_expression') return undefined;
  const at = node.childForFieldName('name')!;
  return { name: at.text, at, receiver: node.firstChild!, values: argumentsOf(node) };
}

function functionName(node: Node | undefined): string {
  return node?.type === 'function_call_expression' ? node.firstChild!.text.replace(/^\\/, '') : '';
}

/** Works out values from one file: its variables, and the properties and methods of `$this`. */
export class Values {
  private readonly variables = new Map<string, { node: Node; value: Expression }>();
  private members: Map<string, Node | null | undefined> | undefined;
  private steps = 0;

  constructor(private readonly source: Source) {}

  assign(variable: Node, written: Node | null | undefined): void {
    const node = this.known(written);
    if (!node) return void this.variables.delete(variable.text);
    // An array is read again where it is used, so only a string is kept.
    const value = node.type === 'array_creation_expression' ? null : this.of(written);
    this.variables.set(variable.text, { node, value });
  }

  forget(): void {
    this.variables.clear();
  }

  private member(written: string): Node | undefined {
    this.members ??= new Map(
      this.source.root.descendantsOfType(['property_element', 'method_declaration']).map((one) => {
        if (one.type === 'property_element')
          return [`$this->${one.firstChild!.text.slice(1)}`, one.childForFieldName('default_value')];
        const returns = one.descendantsOfType('return_statement');
        return [`$this->${one.childForFieldName('name')?.text}()`, returns.length === 1 ? parts(returns[0])[0] : null];
      }),
    );
    return this.members.get(written) ?? undefined;
  }

  /** The expression that a variable or member stands for, or else the node itself. */
  known(node: Node | null | undefined): Node | undefined {
    if (++this.steps > MAX_STEPS) throw new TooManySteps(node ? lineOf(node) : undefined);
    if (node?.type === 'variable_name') return this.variables.get(node.text)?.node;
    if (node?.type === 'parenthesized_expression') return this.known(node.firstNamedChild);
    const isOwn = node?.type.startsWith('member_') && node.firstChild!.text === '$this';
    return (isOwn ? this.member(node!.text) : undefined) ?? node ?? undefined;
  }

  items(written: Node | undefined): Node[] {
    const node = this.known(written) ?? written;
    if (node?.type !== 'array_creation_expression') return written ? [written] : [];
    return parts(node).flatMap((item) => item.lastNamedChild ?? []);
  }

  entries(written: Node | undefined, depth = 0): [key: string, value: Node][] {
    const node = this.known(written);
    if (/^array_(?:merge|filter)$/.test(functionName(node)) && !this.source.cutIf(node!, depth >= MAX_DEPTH))
      return argumentsOf(node!).flatMap((one) => this.entries(one, depth + 1));
    const items = node?.type === 'array_creation_expression' ? parts(node) : [];
    return items.flatMap((item): [string, Node][] =>
      item.namedChildCount > 1 ? [[textOf(this.of(item.firstNamedChild)) ?? '', item.lastNamedChild!]] : [],
    );
  }

  /** A setting is `['call', 'config', KEY, DEFAULT]`, which `find.ts` looks up. */
  of(written: Node | null | undefined, depth = 0): Expression {
    const kept = written?.type === 'variable_name' ? this.variables.get(written.text) : undefined;
    if (kept && kept.node.type !== 'array_creation_expression') return kept.value;
    // What an array or a member is built from may lead back to it.
    const node = depth < MAX_DEPTH ? this.known(written) : undefined;
    if (!node) return null;
    const inner = (part: Node | null | undefined): Expression => this.of(part, depth + 1);
    const name = functionName(node);
    if (node.type === 'string_content' || node.type === 'integer') return ['text', node.text];
    // Without a locale in the URL, this package gives no prefix.
    if (node.type === 'null' || node.text.endsWith('LaravelLocalization::setLocale()')) return ['text', ''];
    if (name === 'env') return argumentsOf(node).length > 1 ? inner(argumentsOf(node)[1]) : ['text', SETTING];
    if (name === 'config' || (node.type === 'scoped_call_expression' && /^\\?Config::get\(/.test(node.text)))
      return ['call', 'config', ...argumentsOf(node).map(inner)];
    if (node.childForFieldName('operator')?.type === '.' || (node.type === 'encapsed_string' && /\$\w/.test(node.text)))
      return joined(parts(node).map((part) => this.of(part, depth + Number(node.id !== written?.id))));
    if (node.type === 'array_creation_expression')
      return depth > 2 ? null : ['list', ...parts(node).map((item) => this.of(item, depth))];
    if (node.type !== 'array_element_initializer') return this.source.read(node);
    const value = inner(node.lastNamedChild);
    return node.namedChildCount > 1 ? ['keyword', value, textOf(inner(node.firstNamedChild)) ?? ''] : value;
  }

  /** `__DIR__.'/a.php'` gives `./a.php`, and `base_path('routes/a.php')` gives `routes/a.php`. What is computed is `*`. */
  file(written: Node | null | undefined): Expression {
    const path = this.filePath(written, 0).replace(/^\*\//, '').replace(/\/+/g, '/');
    return path.endsWith('.php') && !path.startsWith('*') ? ['text', path] : null;
  }

  private filePath(written: Node | null | undefined, depth: number): string {
    const node = depth < MAX_DEPTH ? this.known(written) : undefined;
    const text = textOf(this.of(written));
    if (text !== undefined || !node) return text ?? '*';
    if (node.text === '__DIR__' || node.text === 'dirname(__FILE__)') return '.';
    const inner = (part: Node | undefined): string => this.filePath(part, depth + 1);
    const name = functionName(node) || (linkOf(node)?.name ?? '');
    const values = name ? argumentsOf(node) : [];
    if (name === 'dirname') return inner(values[0]) + '/..'.repeat(Math.min(Number(values[1]?.text) || 1, 9));
    if (name === 'glob' || name === 'realpath') return inner(values[0]);
    if (/_path$|Path$/.test(name) && values[0]) return (FOLDERS[name] ?? '') + inner(values.at(-1)).replace(/^\//, '');
    return /^(?:binary_expression|encapsed_string)$/.test(node.type) ? parts(node).map(inner).join('') : '*';
  }
}

function joined(pieces: Expression[]): Expression {
  const whole = template(pieces);
  const texts = isCompound(whole) ? whole.slice(1).map(textOf) : [];
  if (texts.includes(undefined)) return whole;
  const text = texts.join('');
  return ['text', text.length > MAX_TEXT ? text.slice(0, MAX_TEXT) + COMPUTED : text];
}
