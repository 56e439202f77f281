import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { stripComments } from 'jsonc-parser';
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type YAMLMap,
} from 'yaml';
import { intendedKey } from '../config/spelling.ts';
import { InputError, messageOf } from '../errors.ts';
import { pointerKeys } from '../protocol/json/pointer.ts';
import { ExactNumber } from '../protocol/json/value.ts';

const MAX_FAULTS = 10;
/** Bounds nesting. The YAML visitor counts one ancestor for each list and two for each map. */
const MAX_ANCESTORS = 400;
const LONG_NUMBER = /^-?(?=[\d.]{16})\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  object: 'a map of keys',
  string: 'text',
  boolean: 'true or false',
  integer: 'a whole number',
};

export type Path = (string | number)[];

/** A YAML or JSON file that has passed its schema, and can give the line of any of its parts. */
export interface Source<T> {
  file: string;
  value: T;
  /** File and line. */
  at(...path: Path): string;
}

// The tests validate our own schemas, so a start need not spend time on it.
const ajv = new Ajv({ allErrors: true, verbose: true, allowUnionTypes: true, validateSchema: false, meta: false });

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}

function describe({ keyword, params, parentSchema, message, instancePath }: ErrorObject): { path: Path; text: string } {
  const path = pointerKeys(instancePath);
  const field = path.map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`)).join('') || '.the file';
  const fault = (text: string, ...key: Path): { path: Path; text: string } => ({
    path: [...path, ...key],
    text: `${field.slice(1)} ${text}`,
  });
  switch (keyword) {
    case 'additionalProperties': {
      const key = String(params.additionalProperty);
      const known = Object.keys(parentSchema?.properties as object).filter((name) => name !== '$schema');
      const intended = intendedKey(key, known);
      const advice = intended ? `did you mean "${intended}"?` : `the keys here are ${known.join(', ')}`;
      return fault(`has an unknown key "${key}"; ${advice}`, key);
    }
    case 'required':
      return fault(`needs the key "${String(params.missingProperty)}"`);
    case 'type': {
      const names = [params.type as string | string[]].flat().map((type) => TYPE_NAMES[type] ?? type);
      return fault(`must be ${names.join(' or ')}`);
    }
    case 'enum':
      return fault(`must be one of ${(params.allowedValues as string[]).join(', ')}`);
    case 'const':
      return fault(`must be ${String(params.allowedValue)}`);
    case 'pattern':
      return fault(`must be ${String(parentSchema?.description)}`);
    case 'minItems':
    case 'minLength':
    case 'minProperties':
      return fault('must not be empty');
    default:
      return fault(message ?? 'is not valid');
  }
}

function offsetOfRepeatedKey({ items }: YAMLMap): number | undefined {
  const seen = new Set<unknown>();
  for (const { key } of items) {
    if (!isScalar(key)) continue;
    if (seen.has(key.value)) return key.range?.[0] ?? 0;
    seen.add(key.value);
  }
  return undefined;
}

function parse(file: string, text: string, lineAt: (offset: number) => string, lineCounter: LineCounter): Document {
  const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const content = /\.jsonc?$/i.test(file) ? stripComments(plain, ' ') : plain;
  // `uniqueKeys` is off because the library's check takes quadratic time, as its search for anchors does. The visitor
  // below checks both.
  const options = { lineCounter, merge: true, prettyErrors: false, stringKeys: true, uniqueKeys: false };
  const tooDeep = (offset: number): InputError => new InputError(`${lineAt(offset)}: this is nested too deeply`);
  let document: Document;
  // The library creates an Error for every fault in the file, and each stack trace would cost a kilobyte.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    document = parseDocument(content, options);
  } catch (error) {
    throw error instanceof RangeError ? tooDeep(lineCounter.lineStarts.at(-1) ?? 0) : error;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
  const anchors = new Set<string | undefined>();
  let repeatedKey: number | undefined;
  const quote = (offset: number, sign: string): never => {
    throw new InputError(`${lineAt(offset)}: put quotes around a value that starts with ${sign}`);
  };
  visit(document, {
    Node(_, node, above) {
      const offset = node.range?.[0] ?? 0;
      if (above.length > MAX_ANCESTORS) throw tooDeep(offset);
      if (!isAlias(node)) anchors.add(node.anchor);
      if (isMap(node)) repeatedKey ??= offsetOfRepeatedKey(node);
      // YAML would drop the ! of `when: ! has(args.x)` as a tag, and with it the negation.
      if (node.tag && !node.tag.startsWith('tag:yaml.org')) quote(offset, '!');
      if (isAlias(node) && !anchors.has(node.source)) quote(offset, '*');
      // YAML reads a lone ~ as null, but the author means the home directory.
      if (isScalar(node) && node.source === '~') node.value = '~';
      // Keep long numbers exact, so that a test's arguments reach a condition unrounded, as a real call's do.
      if (isScalar(node) && typeof node.value === 'number' && LONG_NUMBER.test(node.source ?? ''))
        node.value = new ExactNumber(node.source!);
    },
  });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault?.code === 'RESOURCE_EXHAUSTION') throw tooDeep(fault.pos[0]);
  if (fault?.code === 'MULTIPLE_DOCS') throw new InputError(`${lineAt(fault.pos[0])}: a file holds one YAML document`);
  if (fault && content.includes('\u00a0'))
    throw new InputError(`${lineAt(content.indexOf('\u00a0'))}: replace the no-break space with an ordinary one`);
  if (fault) throw new InputError(`${lineAt(fault.pos[0])}: ${fault.message}`);
  if (repeatedKey !== undefined) throw new InputError(`${lineAt(repeatedKey)}: Map keys must be unique`);
  return document;
}

/** Throws InputError with file and line. */
export function parseSource<T>(file: string, text: string, schema: object): Source<T> {
  const lines = new LineCounter();
  const lineAt = (offset: number): string => `${file}:${Math.max(lines.linePos(offset).line, 1)}`;
  const document = parse(file, text, lineAt, lines);
  const at = (...path: Path): string => lineAt(offsetOf(document, path));
  const value = located(
    () => `${file}:1`,
    (): unknown => document.toJS({ maxAliasCount: 10_000 }),
  );
  const validate: ValidateFunction<T> = ajv.compile<T>(schema);
  if (validate(value)) return { file, value, at };
  // A misspelt key also causes a "required" error. The unknown key is more useful, so it is reported first.
  const errors = validate.errors!.toSorted(
    (a, b) => Number(a.keyword === 'required') - Number(b.keyword === 'required'),
  );
  const faults = errors.slice(0, MAX_FAULTS).map(describe);
  throw new InputError(faults.map((fault) => `${at(...fault.path)}: ${fault.text}`).join('\n'));
}

/** Runs one step of reading a file. An error from it is rethrown as an InputError that starts with `at()`. */
export function located<T>(at: () => string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`${at()}: ${messageOf(error)}`);
  }
}
