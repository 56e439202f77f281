import type { Node } from 'web-tree-sitter';
import { type Expression, template } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import type { ReadExpression } from '../language.ts';

/** A string, which may be joined from constants. */
export function stringOf(read: ReadExpression, node: Node | null | undefined): Expression {
  switch (node?.type) {
    case 'binary_expression':
    case 'interpolated_string_expression': {
      // Of `configured ?? "/default"`, only the default is known.
      if (node.childForFieldName('operator')?.type === '??') return stringOf(read, node.lastNamedChild);
      const pieces = parts(node).filter(({ type }) => !type.startsWith('interpolation_'));
      return template(pieces.map((part) => stringOf(read, part)));
    }
    case 'interpolation':
      return stringOf(
        read,
        parts(node).find(({ type }) => type !== 'interpolation_brace'),
      );
    case 'string_content':
      return ['text', node.text.replace(/([{}])\1/g, '$1')];
    case 'integer_literal':
      return ['text', node.text];
    case 'typeof_expression':
      return read(node.lastNamedChild);
    default: {
      if (node && /^[sS]tring\.Empty$/.test(node.text)) return ['text', ''];
      const name = node && /^nameof\((?:.*\.)?(\w+)\)$/.exec(node.text)?.[1];
      return name ? ['text', name] : read(node);
    }
  }
}
