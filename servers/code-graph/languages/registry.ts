import { CROSS_FILE_LANGUAGES } from './cross-file.ts';
import type { Language } from './language.ts';
import { routeConfig } from './php/route-config.ts';
import { SYNTAX_ONLY_LANGUAGES } from './syntax-only.ts';

export const LANGUAGES: readonly Language[] = [...CROSS_FILE_LANGUAGES, ...SYNTAX_ONLY_LANGUAGES];

const byName = new Map([...LANGUAGES, routeConfig].map((language) => [language.name, language]));
const byExtension = new Map(LANGUAGES.flatMap((language) => language.extensions.map((end) => [end, language])));
const byFileName = new Map(LANGUAGES.flatMap((language) => (language.fileNames ?? []).map((name) => [name, language])));
const withTemplates = [...LANGUAGES, routeConfig].filter(({ template }) => template);

export function languageNamed(name: string): Language | undefined {
  return byName.get(name);
}

/** `path` has forward slashes. */
export function languageOf(path: string): Language | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const dot = name.lastIndexOf('.');
  const extension = dot < 0 ? '' : name.slice(dot);
  return (
    byFileName.get(name) ??
    byExtension.get(extension) ??
    byExtension.get(extension.toLowerCase()) ??
    withTemplates.find(({ template }) => template!.path.test(path))
  );
}

export function familyOf(language: Language): string {
  return language.family ?? language.name;
}
