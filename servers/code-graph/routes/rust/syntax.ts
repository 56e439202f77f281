// The parts of Rust's syntax that routes are written in: calls, strings, attributes and the tokens of macros.
import type { Node } from 'web-tree-sitter';
import { type Expression, type Facts, isCompound, template } from '../../facts/facts.ts';
import { attach, parts } from '../../syntax/expressions.ts';
import { withoutQuotes } from '../../syntax/strings.ts';
import { SETTING_NAME } from '../types.ts';
import type { Link } from '../statements/statement.ts';

const ABOVE_ITEM = /^attribute_item$|_comment$/;
const KEEPS_TEXT = /^(?:to_string|to_owned|into|as_str|as_ref|clone|concat)$/;
const MAX_DEPTH = 8;
const NAMED_PATH =
  /\bfn (\w*(?:path|prefix|route|base|scope)\w*)\(\) -> (?:String|&'static str)|\bconst (\w+): &(?:'static )?str =\s*(?:\w+::)*(?:concat|formatcp)/g;

export function calleeOf(call: Node): Node | null {
  const callee = call.type === 'call_expression' ? call.childForFieldName('function') : null;
  return callee?.type === 'generic_function' ? callee.childForFieldName('function') : callee;
}

export function linkOf(node: Node): Link | undefined {
  const callee = calleeOf(node);
  if (callee?.type !== 'field_expression') return undefined;
  const at = callee.lastChild!;
  return { name: at.text, at, receiver: callee.firstChild!, values: parts(node.childForFieldName('arguments')) };
}

/** A path such as `crate::users::list`, from its text. */
export function itemPath(written: string): Expression {
  const [first, ...rest] = written
    .trim()
    .split('::')
    .slice(0, 2 * MAX_DEPTH);
  if (!/^\w+$/.test(first!)) return null;
  const start: Expression = /^(?:crate|self|super)$/.test(first!)
    ? ['module', first!]
    : first === 'Self'
      ? ['this']
      : first!;
  return rest.reduce<Expression>(attach, start);
}

/** The texts between the commas of a macro's arguments. */
export function macroArguments(macro: Node): string[] {
  const items = [''];
  for (const token of macro.lastChild!.children.slice(1, -1)) {
    if (token.type === ',') items.push('');
    else if (!token.isExtra) items[items.length - 1] += token.text;
  }
  return items.filter(Boolean);
}

export function attributesOf(item: Node): Node[] {
  const found: Node[] = [];
  for (let above = item.previousNamedSibling; above && ABOVE_ITEM.test(above.type); above = above.previousNamedSibling)
    if (above.type === 'attribute_item') found.unshift(above);
  return found;
}

/** Reads the strings of one function, through its variables. A setting counts as empty. */
export class PathReader {
  /** The value that each variable was last given. */
  readonly values = new Map<string, Node>();
  hasSetting = false;

  /** The empty start keeps a computed one from being taken for the application's base. */
  path(node: Node | undefined): Expression {
    const value = this.read(node, 0);
    return ['template', ['text', ''], ...(isCompound(value) && value[0] === 'template' ? value.slice(1) : [value])];
  }

  private read(node: Node | null | undefined, depth: number): Expression {
    if (!node || depth > MAX_DEPTH) return null;
    const { type, text } = node;
    const inner = (part: Node | null | undefined): Expression => this.read(part, depth + 1);
    const link = linkOf(node);
    if (link && KEEPS_TEXT.test(link.name)) return inner(link.receiver);
    if (/^(?:reference|unary|parenthesized)_expression$/.test(type)) return inner(node.lastNamedChild);
    if (type === 'binary_expression' || type === 'array_expression') return template(parts(node).map(inner));
    if (type === 'macro_invocation') return this.formatted(node, depth);
    if (type === 'call_expression' && text.startsWith('String::from(')) return inner(node.lastChild!.firstNamedChild);
    // `addRustPaths` gives a function that returns a path that value.
    if (/^[\w:]+\(\)$/.test(text)) return itemPath(text.slice(0, -2));
    return this.token(text, depth);
  }

  private token(written: string, depth: number): Expression {
    const text = written.replace(/^[&*]+/, '');
    if (/^(?:r#*)?"/.test(text)) return ['text', withoutQuotes(text.replace(/^r#*|#+$/g, ''))];
    const value = this.values.has(text) ? this.read(this.values.get(text), depth + 1) : null;
    if (value !== null) return value;
    if (/^(?:\w+::)*[A-Z][A-Z\d_]*$/.test(text)) return itemPath(text);
    if (!text.split(/\W+/).some((name) => SETTING_NAME.test(name))) return null;
    this.hasSetting = true;
    return ['text', ''];
  }

  private formatted(macro: Node, depth: number): Expression {
    const [first = '', ...rest] = macroArguments(macro);
    if (/^(?:\w+::)?concat/.test(macro.text)) return template([first, ...rest].map((one) => this.token(one, depth)));
    if (!/^(?:\w+::)?format/.test(macro.text)) return null;
    const pieces = withoutQuotes(first).split(/(\{\{|\}\}|\{\w*\})/);
    return template(
      pieces.map((piece, at): Expression => {
        if (at % 2 === 0) return ['text', piece];
        if (piece === '{{' || piece === '}}') return ['text', piece[0]!];
        const name = piece.slice(1, -1);
        const named = rest.find((one) => one.startsWith(`${name}=`))?.slice(name.length + 1);
        return this.token(name ? (named ?? name) : (rest.shift() ?? ''), depth);
      }),
    );
  }
}

/** Gives a value to the functions that only return a path, and to the constants that a macro joins. */
export function addRustPaths({ declarations }: Facts, root: Node): void {
  for (const { index, 1: returned, 2: constant } of root.text.matchAll(NAMED_PATH)) {
    const item = root.descendantForIndex(root.startIndex + index)?.parent;
    const line = (item?.startPosition.row ?? -1) + 1;
    const declaration = declarations.find((one) => one.line === line && one.name === (returned ?? constant));
    const [value, more] = returned ? parts(item?.childForFieldName('body')) : [item?.childForFieldName('value')];
    if (declaration && value && !more) declaration.value = new PathReader().path(value);
  }
}
