// Ktor's typed resources, which are classes that stand for a path.
import type { Node } from 'web-tree-sitter';
import { partOfType, parts } from '../../syntax/expressions.ts';
import { type Source, type Statement, statement } from '../statements/statement.ts';

/** The path of a class with `@Resource`. Its parent is the type of the first property that is a resource too. */
export function resourceOf(source: Source, node: Node): Statement[] {
  if (!/@\[?(?:Resource|Location)\(/.test(node.firstChild!.text)) return [];
  const annotation = node
    .firstChild!.descendantsOfType('constructor_invocation')
    .find(({ text }) => /^(?:Resource|Location)\(/.test(text));
  const path = annotation?.lastChild!.firstNamedChild?.lastNamedChild;
  const parents = parts(partOfType(node, 'primary_constructor')).flatMap((property) =>
    parts(property)
      .filter(({ type }) => type === 'user_type')
      .map(source.read),
  );
  // The older `@Location` is below the class around it.
  const outer = node.parent!.parent;
  if (outer && annotation?.text.startsWith('Location')) parents.push(source.declarationOf(outer) ?? null);
  return path ? [statement('path', node, [source.declarationOf(node) ?? null, source.read(path), ...parents])] : [];
}
