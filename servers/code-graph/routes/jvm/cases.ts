// Kotlin's enum entries and objects that pass a path to their class, as in `object Root : Endpoint("/")`. Each is stored as
//   case DECLARATION PROPERTY...    A property is a `keyword` with its value and its name.
import type { Expression } from '../../facts/facts.ts';
import { partOfType, parts } from '../../syntax/expressions.ts';
import { type Source, type Statement, statement } from '../statements/statement.ts';

const HOLDS_TEXT = /\b(?:enum|sealed) class \w+\([^)]{0,200}: String\b/;
const PASSES_PATH = /\((?:\w+ = )?"[^"\s]*\//;

export function readCases(source: Source): Statement[] {
  const { root, text } = source;
  if (!HOLDS_TEXT.test(text) || !PASSES_PATH.test(text)) return [];
  return root.descendantsOfType(['enum_entry', 'object_declaration']).flatMap((node) => {
    const base = partOfType(node, 'delegation_specifier')?.firstNamedChild;
    const holder = node.parent!.parent;
    const isOwn = !base || parts(holder).some(({ text: name }) => name === base.firstChild?.text);
    const names = parts(partOfType(holder, 'primary_constructor')).map(
      (property) => partOfType(property, 'simple_identifier')?.text ?? '',
    );
    const given = parts(partOfType(base ?? node, 'value_arguments')).map((argument, at): Expression => [
      'keyword',
      source.read(argument.lastNamedChild),
      argument.child(1)?.type === '=' ? argument.firstChild!.text : (names[at] ?? ''),
    ]);
    return isOwn && given.length > 0 ? [statement('case', node, [source.declarationOf(node) ?? null, ...given])] : [];
  });
}
