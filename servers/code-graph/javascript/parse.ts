import { type ParseResult, type ParserOptions, parseSync, rawTransferSupported } from 'oxc-parser';

/** Raw transfer is the faster way to get a tree from oxc, but it is costly to set up. This much source goes as JSON. */
const RAW_TRANSFER_AFTER = 300_000;

let parsedLength = 0;

export function parseWithOxc(path: string, source: string): ParseResult {
  parsedLength += source.length;
  const rawTransfer = parsedLength > RAW_TRANSFER_AFTER && rawTransferSupported();
  const options: ParserOptions = { preserveParens: false, rawTransfer };
  // Plain .js files hold JSX as often as .jsx ones do, and are as often CommonJS as modules.
  if (/\.jsx?$/i.test(path)) Object.assign(options, { lang: 'jsx', sourceType: 'unambiguous' });
  return parseSync(path.toLowerCase(), source, options);
}
