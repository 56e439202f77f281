import { parts } from '../../syntax/expressions.ts';
import { type Source, type Statement, statement } from '../statements/statement.ts';

const ROW = /^\(\s*[rf]{0,2}["']\^?(?:\/|\{|%s|\.\*)[^\n]*?,\s*[\w.]*[A-Z]/;

/** `handler PATH CLASS` for each pair such as `(r"/users", Users)`, also as the arguments of `url`. */
export function readTornado(source: Source): Statement[] {
  const { text, root } = source;
  if (!/tornado|Handler\b|\bhandlers\b/.test(text) || !/\(\s*[rf]{0,2}["']\^?\/[^\n]*,\s*[\w.]*[A-Z]/.test(text))
    return [];
  return root.descendantsOfType(['tuple', 'argument_list']).flatMap((row) => {
    if (row.type !== 'tuple' && !/(?:^|\.)(?:url|URLSpec)$/.test(row.parent!.firstChild!.text)) return [];
    return ROW.test(row.text) ? [statement('handler', row, parts(row).slice(0, 2).map(source.read))] : [];
  });
}
