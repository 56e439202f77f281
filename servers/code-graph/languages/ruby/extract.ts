import type { Facts } from '../../facts/facts.ts';
import { readRuby } from '../../routes/ruby/read.ts';
import { storeStatements } from '../../routes/statements/statement.ts';
import type { Language } from '../language.ts';
import type { Node } from './prism/node.ts';
import { parse } from './prism/parse.ts';
import { walk } from './walk.ts';

export function extractRuby({ template }: Language, path: string, text: string): Facts {
  const program = template?.path.test(path) ? template.program(text, path) : undefined;
  const { root, firstError } = parse(program ?? text);
  const types = new Map<Node, number>();
  const facts = walk(root, types);
  if (firstError !== undefined) facts.syntaxErrorLine = root.source.positionAt(firstError).row + 1;
  if (program === undefined) storeStatements(facts, () => readRuby({ root, path, text, types }));
  return facts;
}
