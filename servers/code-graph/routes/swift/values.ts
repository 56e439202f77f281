// Path components and the other arguments of Swift's routers, as `frameworks/group-paths.ts` reads them back.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, template } from '../../facts/facts.ts';
import { attach, partOfType, parts } from '../../syntax/expressions.ts';
import type { Source } from '../statements/statement.ts';

export const MIDDLEWARE = /(?:middleware|auth|guard)\w*$/i;
const MAKES_PATH = /^(?:PathComponent|RouterPath|String|(?:PathComponent|RouterPath)?\.(?:init|constant|parameter))$/;
const MAX_DEPTH = 16;
const MAX_LOCAL_LENGTH = 20_000;

export function labelOf(argument: Node): string | undefined {
  return argument.childForFieldName('name')?.text;
}

export function valueOf(argument: Node): Node {
  return argument.childForFieldName('value') ?? argument;
}

/** A call's callee and its arguments, with any trailing closure. */
export function callOf(node: Node): { callee: Node; values: Node[] } {
  // The grammar sometimes reads `f(x) { … }` as two calls.
  const isSplit = node.firstChild!.type === 'call_expression';
  const values = [...(isSplit ? parts(node.firstChild!.lastChild) : []), ...parts(node.lastChild)].flatMap((part) =>
    part.type === 'value_arguments' ? parts(part) : [part],
  );
  return { callee: isSplit ? node.firstChild!.firstChild! : node.firstChild!, values };
}

/** The values in one function, with those of its locals. */
export class Values {
  /** What each local holds, as a controller or middleware, and as a path. */
  readonly held = new Map<string, Expression>();
  readonly paths = new Map<string, Expression>();

  constructor(private readonly source: Source) {}

  declare(name: string, value: Node): void {
    // A local is written out wherever it is used, so locals made of one another could grow without bound.
    const small = (one: Expression): Expression => (JSON.stringify(one).length > MAX_LOCAL_LENGTH ? null : one);
    this.paths.set(name, small(this.component(value)));
    this.held.set(name, value.type === 'lambda_literal' ? null : small(this.expression(value)));
  }

  expression(node: Node): Expression {
    if (node.type === 'lambda_literal') return this.source.inlineHandler(node);
    if (node.text === 'Self') return ['this'];
    if (node.type === 'as_expression') return this.expression(node.firstChild!);
    if (node.type === 'array_literal') return ['list', ...parts(node).map((item) => this.expression(item))];
    if (node.type === 'navigation_expression')
      return attach(this.expression(node.firstChild!), node.lastChild!.lastChild!.text);
    if (node.type === 'constructor_expression') return ['instance', node.text.replace(/[<(].*/s, '')];
    if (node.type !== 'call_expression') return this.held.get(node.text) ?? this.source.read(node);
    const callee = node.firstChild!;
    // `show(req:)` names a function.
    if (node.text.endsWith(':)')) return this.expression(callee);
    return [/(?:^|\.)\p{Lu}\w*$/u.test(callee.text) ? 'instance' : 'call', this.expression(callee)];
  }

  component(node: Node | undefined, depth = 0): Expression {
    if (!node || depth > MAX_DEPTH) return null;
    const { type, text } = node;
    const read = (part: Node | undefined): Expression => this.component(part, depth + 1);
    if (type === 'simple_identifier' && this.paths.has(text)) return this.paths.get(text)!;
    if (type === 'line_str_text') return ['text', text];
    if (type === 'line_string_literal') return template(parts(node).map(read));
    if (type === 'interpolated_expression' || type === 'as_expression') return read(parts(node)[0]);
    if (type === 'array_literal') return ['list', ...parts(node).map(read)];
    if (type === 'additive_expression') {
      const operands = parts(node).map(read);
      return text.includes('[') ? ['list', ...operands] : template(operands);
    }
    const [, bare] = /^(?:PathComponent)?\.(\w+)$/.exec(text) ?? [];
    if (bare === 'anything' || bare === 'catchall') return ['text', bare === 'anything' ? '*' : '**'];
    if (bare) return ['member', 'PathComponent', bare];
    if (type === 'switch_statement' && parts(node)[0]!.text === 'self')
      return [
        'tuple',
        ...parts(node)
          .slice(1)
          .flatMap((entry) => this.cases(entry, depth)),
      ];
    if (type === 'control_transfer_statement' && text.startsWith('return')) return read(parts(node).at(-1));
    if (
      type === 'navigation_expression' &&
      (text.startsWith('"') || this.paths.has(node.firstChild!.text)) &&
      text.endsWith('.pathComponents')
    )
      return read(node.firstChild!);
    if (type === 'call_expression') {
      const { callee, values } = callOf(node);
      const inner = MAKES_PATH.test(callee.text) && values.length === 1 ? read(valueOf(values[0]!)) : undefined;
      if (inner !== undefined) return callee.text.endsWith('.parameter') ? template([['text', ':'], inner]) : inner;
      if (text.startsWith('.')) return null;
    }
    return type === 'lambda_literal' ? null : this.expression(node);
  }

  /** What one entry of a `switch` gives, under the name of each of its cases. */
  private cases(entry: Node, depth: number): Expression[] {
    const body = parts(partOfType(entry, 'statements'));
    const patterns = parts(entry).filter(({ type }) => type === 'switch_pattern');
    // A case with values may have an entry for each of them.
    const isPlain = body.length === 1 && patterns.every(({ text }) => /^\.\w+$/.test(text));
    const value = isPlain ? this.component(body[0], depth + 1) : null;
    const names = patterns.length > 0 ? patterns.map(({ text }) => /\.(\w+)/.exec(text)?.[1] ?? '') : ['default'];
    return names.map((name) => ['keyword', value ?? ['list', null], name]);
  }

  path(nodes: Node[]): Expression {
    return ['list', ...nodes.map((node) => this.component(node))];
  }

  /** Vapor's `grouped` takes either a path or middleware. What is made by a call, or named like middleware, may be that. */
  split(nodes: Node[]): { path: Expression; guards: Expression[] } {
    const guards: Expression[] = [];
    const hasMiddleware = nodes.some(({ text }) => /^[^"]*middleware/i.test(text));
    const component = (item: Expression, name = ''): Expression => {
      if (isCompound(item) && item[0] === 'list') return ['list', ...item.slice(1).map((one) => component(one))];
      const kind = isCompound(item) ? item[0] : undefined;
      const last = isCompound(item) && item[0] === 'member' ? item[2] : typeof item === 'string' ? item : name;
      if (kind === 'template' || kind === 'text' || kind === 'keyword') return item;
      if (!hasMiddleware && kind !== 'call' && kind !== 'instance' && !MIDDLEWARE.test(last) && !MIDDLEWARE.test(name))
        return item;
      guards.push(item);
      return ['either', item];
    };
    return {
      path: ['list', ...nodes.map((node) => component(this.component(node), /^\w+$/.exec(node.text)?.[0]))],
      guards,
    };
  }
}
