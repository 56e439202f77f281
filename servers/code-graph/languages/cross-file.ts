import { c } from './c/language.ts';
import { cpp } from './cpp/language.ts';
import { csharp } from './csharp/language.ts';
import { go } from './go/language.ts';
import { java } from './java/language.ts';
import { kotlin } from './kotlin/language.ts';
import type { Language } from './language.ts';
import { php } from './php/language.ts';
import { python } from './python/language.ts';
import { ruby } from './ruby/language.ts';
import { rust } from './rust/language.ts';
import { swift } from './swift/language.ts';

/** The languages whose calls are resolved across files. */
export const CROSS_FILE_LANGUAGES: readonly Language[] = [
  {
    name: 'typescript',
    extensions: ['.ts', '.tsx', '.mts', '.cts'],
    family: 'javascript',
    parser: 'oxc',
    crossFile: { modules: 'node' },
  },
  { name: 'javascript', extensions: ['.js', '.jsx', '.mjs', '.cjs'], parser: 'oxc', crossFile: { modules: 'node' } },
  python,
  go,
  java,
  kotlin,
  csharp,
  php,
  ruby,
  rust,
  swift,
  c,
  cpp,
];
