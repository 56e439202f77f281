import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { brotliCompress, constants } from 'node:zlib';
import { FORMATS } from '../servers/code-graph/formats/registry.ts';
import type { Language } from '../servers/code-graph/languages/language.ts';
import { LANGUAGES } from '../servers/code-graph/languages/registry.ts';
import { CHECKSUMS_FILE, readVerified } from './grammar-checksums.ts';
import { grammarFile, sourceOf } from './grammar-sources.ts';
import { packagesOf } from './packages.ts';

const CACHE = 'node_modules/.cache/mcpgate-grammars';
/** Higher qualities take many times as long, and every install runs the build. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } };
/** These licences do not require their text to ship with the work. */
const PUBLIC_DOMAIN = new Set(['CC0-1.0', 'Unlicense']);

interface VerifiedGrammar {
  name: string;
  wasm: Buffer;
  checksum: string;
}

/** The path of a compressed copy, which is kept for later builds. */
async function compressed({ wasm, checksum }: VerifiedGrammar): Promise<string> {
  const cached = `${CACHE}/${checksum}.br`;
  if (!existsSync(cached)) {
    // An interrupted or concurrent build must not leave half a file to be reused.
    const partial = `${cached}.${process.pid}`;
    writeFileSync(partial, await promisify(brotliCompress)(wasm, BROTLI));
    renameSync(partial, cached);
  }
  return cached;
}

function credit({ name, checksum }: VerifiedGrammar): string {
  const { repository, licence, copyright } = sourceOf(name);
  return [
    `== ${name} (${licence})`,
    `Source: https://github.com/${repository}`,
    ...packagesOf([grammarFile(name)]).map(({ id }) => `Prebuilt in: ${id}`),
    `SHA-256, uncompressed: ${checksum}`,
    ...(copyright ? [`Copyright (c) ${copyright}`] : []),
  ].join('\n');
}

function notices(grammars: VerifiedGrammar[]): string {
  const texts = [...new Set(grammars.map(({ name }) => sourceOf(name).licence))]
    .filter((licence) => !PUBLIC_DOMAIN.has(licence))
    .map((licence) => `==== ${licence}\n\n${readFileSync(`scripts/grammar-licences/${licence}.txt`, 'utf8')}`);
  const preface =
    'Each grammar in this folder is compiled from the source named, under the licence named. The texts follow.';
  return [preface, ...grammars.map(credit), ...texts].join('\n\n');
}

/** The queries of a language or format, with each line `; include NAME` replaced by those of NAME. */
function queriesOf(name: string): string {
  const isFormat = FORMATS.some((format) => format.name === name);
  const file = isFormat ? `formats/queries/${name}.scm` : `languages/${name}/queries.scm`;
  const text = readFileSync(`servers/code-graph/${file}`, 'utf8');
  return text.replace(/^; include (\w+)$/gm, (_, other: string) => queriesOf(other));
}

/** Puts each language's grammar and queries where the code graph loads them from. */
export async function writeGrammars(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  mkdirSync(CACHE, { recursive: true });
  // Prism is a WebAssembly file too, and ships as the grammar of Ruby.
  const languages: Language[] = [...LANGUAGES, ...FORMATS].filter(({ parser }: Language) => parser !== 'oxc');
  const names = [...new Set(languages.map(({ name, grammar = name }) => grammar))].sort();
  const checksums = readFileSync(CHECKSUMS_FILE, 'utf8');
  const grammars = names.map((name) => ({ name, ...readVerified(grammarFile(name), checksums) }));
  for (const { name } of languages.filter(({ walk, parser }) => !walk && !parser))
    writeFileSync(`${folder}/${name}.scm`, queriesOf(name));
  writeFileSync(`${folder}/LICENSES.txt`, notices(grammars));
  await Promise.all(
    grammars.map(async (grammar) => copyFileSync(await compressed(grammar), `${folder}/${grammar.name}.wasm.br`)),
  );
}
