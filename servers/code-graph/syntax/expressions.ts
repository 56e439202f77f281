import type { Node } from 'web-tree-sitter';
import { type Expression, firstItems, isCompound, lastName, MAX_LIST_ITEMS, MAX_LIST_TEXTS } from '../facts/facts.ts';
import { keepsArguments } from '../facts/route-calls.ts';
import type { ExpressionRule, Language, ReadExpression } from '../languages/language.ts';
import { concatenated, interpolated, withoutQuotes } from './strings.ts';

/**
 * Each call in a chain such as `a.b().c()` repeats its receiver, so without a limit the facts would grow quadratically.
 */
const MAX_DEPTH = 32;
const NAME = /^[\p{L}_$@][\p{L}\p{M}\p{N}_$]*$/u;
const SELF_NAMES = ['this', 'self'];

const PATH = /^[A-Za-z_]\w*(?:(?:\.|->)(?!class$|this\b|await\b)[A-Za-z_]\w*){0,8}$/;
const KEYWORDS = new Set(
  'None True False nil null NULL true false var auto super base Self crate void int char long short unsigned float double bool'.split(
    ' ',
  ),
);

/** Most expressions are just `a.b.c`. Reading those from the text saves a dozen calls into the parser. */
function plainPath(text: string, selfNames: readonly string[]): Expression {
  if (!PATH.test(text)) return null;
  const dotted = text.includes('-') ? text.replaceAll('->', '.') : text;
  let dot = dotted.indexOf('.');
  const first = dot < 0 ? dotted : dotted.slice(0, dot);
  if (KEYWORDS.has(first)) return null;
  let path: Expression = selfNames.includes(first) ? ['this'] : first;
  while (dot >= 0) {
    const start = dot + 1;
    dot = dotted.indexOf('.', start);
    path = ['member', path, dotted.slice(start, dot < 0 ? dotted.length : dot)];
  }
  return path;
}

/** `written` maps the node ids of inline functions and classes to their declaration indexes. */
export function expressionReader(language: Language, written: ReadonlyMap<number, number>): ReadExpression {
  const rules = language.crossFile?.expressions;
  const selfNames = language.selfNames ?? SELF_NAMES;
  /** Also gets each call that is read, since a call of a chain holds all those before it. */
  const known = new Map<number, Expression>(written);
  let depth = 0;
  let cuts = 0;
  const read: ReadExpression = (node) => {
    if (!node) return null;
    if (depth >= MAX_DEPTH) {
      cuts++;
      return null;
    }
    const earlier = known.get(node.id);
    if (earlier !== undefined) return earlier;
    const { text } = node;
    const isCall = text[text.length - 1] === ')';
    const path = rules && !isCall && plainPath(text, selfNames);
    if (path) return path;
    const { type } = node;
    const cutsBefore = cuts;
    depth++;
    const expression = rules && (concatenated(node, type, text, read) ?? rules[type]?.(node, read));
    depth--;
    if (expression && cuts === cutsBefore && isCall) known.set(node.id, expression);
    if (expression !== undefined) return expression;
    if (rules ? node.childCount > 0 : text.length > 200) return null;
    if (selfNames.includes(text)) return ['this'];
    return NAME.test(text) ? text : null;
  };
  return read;
}

/** A child by its field name or by its position among the named ones; -1 is the last. */
type Child = string | number;

function child(node: Node, which: Child): Node | null {
  if (typeof which === 'string') return node.childForFieldName(which);
  return which < 0 ? node.lastNamedChild : node.namedChild(which);
}

export function parts(node: Node | null | undefined): Node[] {
  return node ? node.namedChildren.filter((part) => !part.isExtra) : [];
}

export function partOfType(node: Node | null | undefined, type: string): Node | undefined {
  return parts(node).find((part) => part.type === type);
}

export const name: ExpressionRule = (node) => node.text;
export const unknown: ExpressionRule = () => null;
export const text: ExpressionRule = (node, read) =>
  node.endIndex - node.startIndex > 300
    ? ['text', '']
    : (interpolated(node, read) ?? ['text', withoutQuotes(node.text)]);

export function inner(which: Child): ExpressionRule {
  return (node, read) => read(child(node, which));
}

export function wrap(tag: 'instance' | 'element' | 'list' | 'unwrap', which: Child): ExpressionRule {
  return (node, read) => [tag, read(child(node, which))];
}

export function each(tag: 'list' | 'tuple' | 'either'): ExpressionRule {
  return (node, read) => {
    const items = parts(node);
    const isTexts = items.length > MAX_LIST_ITEMS && items.every(({ type }) => type.startsWith('string'));
    return [tag, ...firstItems(items, isTexts ? MAX_LIST_TEXTS : MAX_LIST_ITEMS, read)];
  };
}

export function member(object: Child, property: Child): ExpressionRule {
  return (node, read) => {
    const propertyName = lastName(read(child(node, property)));
    return propertyName === undefined ? null : ['member', read(child(node, object)), propertyName];
  };
}

export function keyword(key: Child, value: Child): ExpressionRule {
  return (node, read) => ['keyword', read(child(node, value)), child(node, key)?.text ?? ''];
}

export function call(callee: Child, argumentList: Child): ExpressionRule {
  return (node, read) => {
    const target = read(child(node, callee));
    const kept: Expression[] = keepsArguments(lastName(target)) ? parts(child(node, argumentList)).map(read) : [];
    return ['call', target, ...kept];
  };
}

/** A null for each argument in a list. */
export function placeholders(argumentList: Node | null | undefined): Expression[] {
  return Array.from({ length: argumentList?.namedChildCount ?? 0 }, () => null);
}

export function generic(base: Child, argumentList: Child): ExpressionRule {
  return (node, read) => ['generic', read(child(node, base)), ...parts(child(node, argumentList)).map(read)];
}

/** A rule for `a.b<T>`, where the grammar attaches the type arguments to the last name. */
export function memberWithArguments(object: Child, property: Child): ExpressionRule {
  return (node, read) => attach(read(child(node, object)), read(child(node, property)));
}

/** Prefixes a path with `qualifier`: `a` and `b.c` give `a.b.c`. */
export function attach(qualifier: Expression, path: Expression): Expression {
  if (typeof path === 'string') return ['member', qualifier, path];
  if (!isCompound(path)) return null;
  if (path[0] === 'member') return ['member', attach(qualifier, path[1]), path[2]];
  return path[0] === 'generic' ? ['generic', attach(qualifier, path[1]), ...path.slice(2)] : null;
}

export function literal(type: string): ExpressionRule {
  return () => ['instance', type];
}

/** A path that starts at the outermost namespace. */
export function pathFromRoot(names: string[]): Expression {
  return names.slice(0, MAX_DEPTH).reduce<Expression>(attach, ['module', '']);
}
