// A statement's names are looked up in its function, so the strings that the blocks inside it declare are put in here.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, isLeftOut, template, textOf } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { LoopLimit, type Source } from '../statements/statement.ts';
import { kotlinCall } from './kotlin-calls.ts';

export class Locals {
  private known = new Map<string, Expression>();
  private readonly limit = new LoopLimit();

  constructor(private readonly source: Source) {}

  read(node: Node | null | undefined): Expression {
    return this.filled(this.source.read(node));
  }

  declare(name: string, value: Node): void {
    const read = this.read(value);
    if (isCompound(read) && /^(?:text|template|list)$/.test(read[0])) this.known.set(name, read);
    else this.known.delete(name);
  }

  /** Runs `read` on a block, whose declarations end with it. */
  within<T>(read: () => T): T {
    const outer = this.known;
    this.known = new Map(outer);
    const result = read();
    this.known = outer;
    return result;
  }

  /** If a node is a loop over a list of strings, what `read` gives for its body with each of them. */
  loop<T>(node: Node, read: (body: Node) => T[]): T[] | undefined {
    const call = node.type === 'call_expression' ? kotlinCall(node) : undefined;
    if (call ? call.name !== 'forEach' : node.type !== 'for_statement') return undefined;
    const [variable, list, body] = call ? [call.lambda?.firstNamedChild, call.receiver, call.lambda] : parts(node);
    const items = this.read(list);
    if (!body || !isCompound(items) || items[0] !== 'list' || items.length < 2) return undefined;
    const kept = items.slice(1).filter((item) => !isLeftOut(item));
    if (kept.some((item) => textOf(item) === undefined)) return undefined;
    const name = !call || variable?.type === 'lambda_parameters' ? variable!.text : 'it';
    const found = kept.flatMap((item) =>
      this.within(() => {
        this.limit.turn(node);
        this.known.set(name, item);
        return read(body);
      }),
    );
    this.source.cutIf(node, found.length > 0 && isLeftOut(items.at(-1)));
    return found;
  }

  private filled(value: Expression): Expression {
    if (typeof value === 'string') return this.known.get(value) ?? value;
    if (isCompound(value) && value[0] === 'template') return template(value.slice(1).map((part) => this.filled(part)));
    const pieces = textOf(value)?.split(/\$\{?(\w+)(?:(?<=\{\w+)\})?/) ?? [];
    // A string without a slash is stored as it is written. Its names are at the odd places.
    if (!pieces.some((piece, at) => at % 2 && this.known.has(piece)) || /\$\{\w+[^\w}]/.test(textOf(value)!))
      return value;
    return template(pieces.map((piece, at) => (at % 2 ? this.filled(piece) : ['text', piece])));
  }
}
