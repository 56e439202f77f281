import { withoutComments } from '../c/preprocess.ts';
import type { Language } from '../language.ts';
import { walk } from './walk.ts';

/**
 * The grammar fails on most uses of `#`. Directives go, so both sides of an `#if` are read, and a macro such as
 * `#Preview` becomes a plain call. `await` and `try` go too, since after `if await …` it takes the block for a closure.
 * An `&` or `|` that starts a line is moved to the end of the one before. A name in backticks gets `_` for its spaces and
 * punctuation, and a regular expression in `#/…/#` becomes a string. Fluent's `._$id` becomes a plain name.
 */
function preprocess(source: string): string {
  return withoutComments(source)
    .replace(
      /\b(func|struct|class|enum) `([^`\n]+)`/g,
      (_, kind: string, name: string) => `${kind} ${name.replace(/^\d|[^\p{L}\p{N}]/gu, '_')}`,
    )
    .replace(/(?<=[\s(])#\/[^\n]{1,1000}?\/#/g, '""')
    .replace(/^[ \t]*#(?:if|elseif|else|endif)\b.*/gm, '')
    .replace(/#(?:un)?available[ \t]*\([^()\n]*\)/g, 'true')
    .replace(/(?<=^|[\s(])#(?=[A-Za-z])/g, '_')
    .replace(/(?<![\w.])(?:await|try[?!]?)[ \t]+(?=[\w(])/g, '')
    .replace(/(\r?\n[ \t]*)([&|]) /g, ' $2$1')
    .replaceAll('._$', '.__')
    .replace(/\bnonisolated\((?:unsafe|nonsending)\)/g, '');
}

export const swift: Language = {
  name: 'swift',
  extensions: ['.swift'],
  implicitThis: true,
  hasLargeLexer: true,
  walk,
  crossFile: { modules: 'namespace', overloads: true, preprocess },
};
