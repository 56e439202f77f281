// Hummingbird's result builder: `RouterBuilder { … }`, and the `body` of a `RouterController`.
import type { Node } from 'web-tree-sitter';
import { parts } from '../../syntax/expressions.ts';
import { verbOf } from '../arguments.ts';
import { type Statement, statement, texts } from '../statements/statement.ts';
import { callOf, labelOf, MIDDLEWARE, valueOf, type Values } from './values.ts';

export function statementsIn(body: Node | undefined): Node[] {
  // An `if` has the statements of both its sides, and may have another `if` after its `else`.
  return parts(body).flatMap((part) =>
    part.type === 'statements' ? parts(part) : part.type === 'if_statement' ? part : [],
  );
}

export function readBuilder(body: Node | undefined, known: Values): Statement[] {
  return statementsIn(body).flatMap((node): Statement[] => {
    if (node.type === 'if_statement') return readBuilder(node, known);
    const call = node.type === 'call_expression' ? callOf(node) : undefined;
    const name = (call?.callee ?? node).text.replace(/[<(].*/s, '');
    const values = call?.values ?? [];
    const block = values.find(({ type }) => type === 'lambda_literal');
    const given = values.filter((value) => value !== block && !labelOf(value)).map(valueOf);
    if (/^(?:RouteGroup|ContextTransform)$/.test(name))
      return [statement('group', node, [known.path(given)], readBuilder(block, known))];
    const method = verbOf(name === 'Route' ? (given.shift()?.text.slice(1) ?? '') : name);
    if (!method) {
      const value = known.expression(node);
      return [
        MIDDLEWARE.test(name)
          ? statement('guard', node, [value])
          : statement('mount', node, [['member', value, 'body']]),
      ];
    }
    // A block without parameters lists middleware, and then the handler.
    const listed = block && !block.childForFieldName('type') ? statementsIn(block) : [];
    const handler = values.find((value) => labelOf(value) === 'handler') ?? listed.pop() ?? block;
    const guards = listed.map((one) => statement('guard', one, [known.expression(one)]));
    const handles = handler ? known.expression(valueOf(handler)) : null;
    return [statement('route', node, [texts([method]), known.path(given), handles], guards)];
  });
}
