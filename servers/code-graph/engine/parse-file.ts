import { messageOf } from '../../../src/errors.ts';
import { isManifest, readManifest } from '../discovery/manifests.ts';
import { countLines, minifiedProblem, type Problem, readSource } from '../discovery/read.ts';
import type { Facts } from '../facts/facts.ts';
import { finishFacts } from '../facts/finish.ts';
import type { PackedFacts } from '../facts/pack.ts';
import { type FileRows, rowsOf } from '../facts/rows.ts';
import { validFacts } from '../facts/validate.ts';
import type { Language } from '../languages/language.ts';
import { languageNamed, languageOf } from '../languages/registry.ts';
import { languageOfShebang } from '../languages/shebang.ts';

export interface ParseJob {
  root: string;
  path: string;
  /** This file's facts from an exported graph. They are untrusted. */
  exported?: PackedFacts & { hash: string };
}

export interface ParsedFile extends Partial<Problem> {
  hash: string;
  lines: number;
  language?: string;
  rows?: FileRows;
  /** JSON of a `Manifest`. */
  manifest?: string;
  wasImported?: boolean;
}

const OWN_PARSERS = {
  oxc: async () => (await import('../javascript/extract.ts')).extractJavaScript,
  prism: async () => (await import('../languages/ruby/extract.ts')).extractRuby,
};

/** A file's facts as its parser gives them. */
export async function extract(language: Language, path: string, text: string): Promise<Facts> {
  if (language.parser) return (await OWN_PARSERS[language.parser]())(language, path, text);
  const code = language.template?.path.test(path) ? language.template.program(text, path) : text;
  const light = language.crossFile?.preprocess?.(code) ?? code;
  // Several grammars report an error when the last line has no newline.
  const terminated = light.endsWith('\n') ? light : `${light}\n`;
  return (await import('../syntax/extract.ts')).extractWithTreeSitter(language, path, terminated, text);
}

export async function parseFile({ root, path, exported }: ParseJob): Promise<ParsedFile> {
  const source = readSource(root, path);
  const listed = isManifest(path)
    ? undefined
    : (languageOf(path) ?? languageOfShebang('text' in source ? source.text : ''));
  // A file with no extension and no shebang is not source. It gets a row only so that it is not read again.
  if (!listed && !isManifest(path)) return { hash: '', lines: 0 };
  if ('problem' in source) return { ...source, hash: '', lines: 0, language: listed?.name };
  const { text, hash } = source;
  const language = languageNamed(listed?.dialect?.(text) ?? '') ?? listed;
  const file = { hash, lines: countLines(text), language: language?.name };
  try {
    if (!language) return { ...file, manifest: JSON.stringify(readManifest(path, text)) };
    const minified = minifiedProblem(path, text, file.lines);
    if (minified) return { ...file, ...minified };
    const imported = exported?.hash === hash ? validFacts(exported, text) : undefined;
    const facts = imported ?? finishFacts(await extract(language, path, text), language, path);
    facts.declarations[0]!.endLine = file.lines;
    const syntax: Partial<Problem> = facts.syntaxErrorLine
      ? { problem: 'syntax', detail: `line ${facts.syntaxErrorLine}` }
      : {};
    return { ...file, ...syntax, rows: rowsOf(facts, language, path, text), wasImported: imported !== undefined };
  } catch (error) {
    return { ...file, problem: 'failed', detail: messageOf(error).slice(0, 200) };
  }
}
