import { astroScripts, astroTemplate } from './templates/astro.ts';
import { type Piece, programOf } from './templates/program.ts';
import { scriptsIn } from './templates/scripts.ts';
import { svelteTemplate } from './templates/svelte.ts';
import { bindOptions, vueTemplate } from './templates/vue.ts';
import type { Language } from './language.ts';

type Read = (source: string) => Piece[];

const JSX_SCRIPT = /<script\s[^<>]{0,200}\blang=["']?[jt]sx\b/;
const byScriptTag = (source: string): string => (JSX_SCRIPT.test(source) ? '.tsx' : '.ts');

function language(name: string, extension: (source: string) => string, scripts: Read, template: Read): Language {
  return {
    name,
    extensions: [`.${name}`],
    family: 'javascript',
    parser: 'oxc',
    component: {
      extension,
      program: (source) => programOf(source, [...scripts(source), ...template(source)]),
      scripts: (source) => programOf(source, scripts(source)),
    },
    crossFile: { modules: 'node' },
  };
}

/** Their scripts, and the code in their templates, are read as one TypeScript program. */
export const COMPONENT_LANGUAGES: readonly Language[] = [
  { ...language('vue', byScriptTag, scriptsIn, vueTemplate), refine: bindOptions },
  language('svelte', byScriptTag, scriptsIn, svelteTemplate),
  language('astro', () => '.tsx', astroScripts, astroTemplate),
];
