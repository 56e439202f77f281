import type { Node } from 'web-tree-sitter';
import { type Expression, type Facts, isCompound, template, textOf } from '../../facts/facts.ts';
import { append } from '../../resolve/unit.ts';
import { parts } from '../../syntax/expressions.ts';
import { withoutQuotes } from '../../syntax/strings.ts';
import { namesSetting } from '../setting-marks.ts';
import { marked } from '../statements/statement.ts';
import { itemPath, linkOf, macroArguments } from './syntax.ts';

/** For one path, since each variable may use the one before it many times. */
const MAX_STEPS = 256;
const KEEPS_TEXT = /^(?:to_string|to_owned|into|as_str|as_ref|clone|concat)$/;
const MAX_DEPTH = 8;
const NAMED_PATH =
  /\bfn (\w*(?:path|prefix|route|base|scope)\w*)\(\) -> (?:String|&'static str)|\bconst (\w+): &(?:'static )?str =\s*(?:\w+::)*(?:concat|formatcp)/g;

/** Until its place in the path is known, a setting is a `keyword` with its text. */
function settingIn(part: Expression | undefined): string | undefined {
  return isCompound(part) && part[0] === 'keyword' ? part[2] : undefined;
}

/** Reads the strings of one function, through its variables. */
export class PathReader {
  private readonly values = new Map<string, Node[]>();
  private steps = 0;
  /** The settings that were left out. */
  readonly settings = new Set<string>();

  define(name: string, value: Node): void {
    append(this.values, name, value);
  }

  /** In `let path = format!("{path}/a")`, the name still means the earlier variable. */
  valueAt(name: string, use: Node): Node | undefined {
    return this.values.get(name)?.findLast(({ endIndex }) => endIndex <= use.startIndex);
  }

  /** A setting at the start is left out. One that is all of a route's path is computed, unless it is a prefix too. */
  path(node: Node | undefined, isPrefix = true): Expression {
    this.steps = 0;
    const whole = template([this.read(node, 0)]);
    const all = isCompound(whole) ? whole.slice(1) : [];
    const start = textOf(all[0]) === '/' ? 2 : 1;
    const setting = settingIn(all[start - 1]);
    const isLeftOut = setting !== undefined && (isPrefix || all.length > start || this.settings.has(setting));
    if (isLeftOut) this.settings.add(setting);
    return marked(template(all.slice(isLeftOut ? start : 0).map((part) => (settingIn(part) ? null : part))));
  }

  private read(node: Node | null | undefined, depth: number): Expression {
    if (!node || depth > MAX_DEPTH || ++this.steps > MAX_STEPS) return null;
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
    return this.token(text, node, depth);
  }

  private token(written: string, at: Node, depth: number): Expression {
    const text = written.replace(/^[&*]+/, '');
    if (/^(?:r#*)?"/.test(text)) return ['text', withoutQuotes(text.replace(/^r#*|#+$/g, ''))];
    const value = this.read(this.valueAt(text, at), depth + 1);
    if (value !== null) return value;
    if (/^(?:\w+::)*[A-Z][A-Z\d_]*$/.test(text)) return itemPath(text);
    return namesSetting(text) ? ['keyword', null, text] : null;
  }

  private formatted(macro: Node, depth: number): Expression {
    const [first = '', ...rest] = macroArguments(macro);
    if (/^(?:\w+::)?concat/.test(macro.text))
      return template([first, ...rest].map((one) => this.token(one, macro, depth)));
    if (!/^(?:\w+::)?format/.test(macro.text)) return null;
    const pieces = withoutQuotes(first).split(/(\{\{|\}\}|\{[^{}]*\})/);
    let next = 0;
    return template(
      pieces.map((piece, at): Expression => {
        if (at % 2 === 0) return ['text', piece];
        if (piece === '{{' || piece === '}}') return ['text', piece[0]!];
        const [name = '', style] = piece.slice(1, -1).split(':');
        const named = rest.find((one) => one.startsWith(`${name}=`))?.slice(name.length + 1);
        const given = /^\d*$/.test(name) ? rest[name ? Number(name) : next++] : (named ?? name);
        return style ? null : this.token(given ?? '', macro, depth);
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
