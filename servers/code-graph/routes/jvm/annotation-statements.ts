// Other files see a file's declarations but not its annotations. Those that a derived class, a locator or the user of a
// composed annotation needs are therefore stored as statements:
//   annotation DECLARATION NAME ARGUMENT...    The modifier `abstract` is stored as one too.
import { type Expression, lastName } from '../../facts/facts.ts';
import type { Source, Statement } from '../statements/statement.ts';

const NAMES = String.raw`\w*(?:Mapping|Exchange|Controller)|Path|GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Get|Post|Put|Patch|Delete|Head|Options`;
const IN_TEXT = new RegExp(String.raw`@(?:\w+\.)*(?:${NAMES})\b`);
const ROUTING = new RegExp(`^(?:${NAMES})$`);
const ABSTRACT_CLASS = /\babstract\s+(?:[a-z]+\s+){0,3}class\s+(\w+)/g;

export const ABSTRACT = 'abstract';

export function readAnnotations({ text, facts: { declarations, references } }: Source): Statement[] {
  if (!IN_TEXT.test(text)) return [];
  const found: Statement[] = [];
  const add = (subject: number, line: number, name: Expression, values: Expression[] = []): unknown =>
    found.push({ name: 'annotation', values: [subject, name, ...values], line, children: [] });
  for (const { kind, scope, line, target, arguments: values } of references)
    if (kind === 'decorator' && ROUTING.test(lastName(target) ?? '')) add(scope, line, target, values);
  const abstract = new Set([...text.matchAll(ABSTRACT_CLASS)].map(([, name]) => name));
  declarations.forEach(({ kind, name, line }, index) => {
    if (kind === 'class' && abstract.has(name)) add(index, line, ABSTRACT);
  });
  return found;
}
