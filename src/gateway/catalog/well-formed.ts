// Hosts validate a list as a whole, so one malformed entry would make them drop every server's entries.
import { subschemasOf } from '../../guards/schema/dialect.ts';
import { followPointer } from '../../protocol/json/pointer.ts';
import { ExactNumber, isObject, objectOr, type Json, type JsonObject } from '../../protocol/json/value.ts';

/** Returns the value as hosts accept it, or undefined to leave it out. */
type Mend = (value: Json | undefined) => Json | undefined;

const JSON_TYPES = new Set<Json | undefined>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

function only(test: (value: Json | undefined) => boolean): Mend {
  return (value) => (test(value) ? value : undefined);
}

function numberOf(value: Json | undefined): number {
  if (value instanceof ExactNumber) return Number(value.text);
  return typeof value === 'number' ? value : NaN;
}

function oneOf(...words: Json[]): Mend {
  return only((value) => words.includes(value as Json));
}

function listOf(mend: Mend): Mend {
  return (value) => (Array.isArray(value) ? value.map(mend).filter((item) => item !== undefined) : undefined);
}

/** Fields that are not named pass as they are. */
function record(fields: Record<string, Mend>, required?: string): (value: Json | undefined) => JsonObject | undefined {
  return (value) => {
    if (!isObject(value)) return undefined;
    const mended = { ...value };
    for (const [key, mend] of Object.entries(fields)) {
      if (key in mended && (mended[key] = mend(mended[key])) === undefined) delete mended[key];
    }
    return required === undefined || required in mended ? mended : undefined;
  };
}

/** The same schema without null members, `[]` for no properties, or a boolean for a property. */
function respelled(schema: JsonObject): JsonObject {
  const { properties, required } = schema;
  const mended = { ...schema };
  if (required === null) delete mended.required;
  if (properties === null || (Array.isArray(properties) && properties.length === 0)) delete mended.properties;
  if (!isObject(properties)) return mended;
  const spelledOut = (property: Json | undefined): Json | undefined =>
    typeof property === 'boolean' ? (property ? {} : { not: {} }) : property;
  mended.properties = Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, spelledOut(value)]));
  return mended;
}

export function hasSoundMembers({ properties = {}, required = [] }: JsonObject): boolean {
  return (
    isObject(properties) &&
    Object.values(properties).every(isObject) &&
    Array.isArray(required) &&
    required.every((name) => typeof name === 'string')
  );
}

function isPattern(source: Json | undefined): boolean {
  try {
    return typeof source === 'string' && Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

/** Hosts compile every output schema when they list tools. This checks for the faults that usually make that fail. */
function compiles(root: JsonObject): boolean {
  const all = new Set([root]);
  for (const node of all) for (const subschema of subschemasOf(node)) all.add(subschema);
  const hasOneBase = [...all].every((node) => node === root || node.$id === undefined);
  return [...all].every(
    ({ type = [], pattern = '', required = [], $ref }) =>
      [type].flat().every((name) => JSON_TYPES.has(name)) &&
      isPattern(pattern) &&
      Array.isArray(required) &&
      !(
        hasOneBase &&
        typeof $ref === 'string' &&
        $ref.startsWith('#/') &&
        followPointer(root, $ref.slice(1)) === undefined
      ),
  );
}

function outputSchema(value: Json | undefined): JsonObject | undefined {
  const schema = isObject(value) ? respelled(value) : undefined;
  return schema && hasSoundMembers(schema) && compiles(schema) ? schema : undefined;
}

const text = only((value) => typeof value === 'string');
const flag = oneOf(true, false);
const COMMON = {
  name: text,
  title: text,
  description: text,
  icons: listOf(record({ src: text, mimeType: text, sizes: listOf(text), theme: oneOf('light', 'dark') }, 'src')),
  _meta: only(isObject),
};
const tool = record({
  ...COMMON,
  outputSchema,
  annotations: record({
    title: text,
    readOnlyHint: flag,
    destructiveHint: flag,
    idempotentHint: flag,
    openWorldHint: flag,
  }),
  execution: record({ taskSupport: oneOf('required', 'optional', 'forbidden') }),
});
const prompt = record({
  ...COMMON,
  arguments: listOf(record({ name: text, title: text, description: text, required: flag }, 'name')),
});
const resource = record({
  ...COMMON,
  mimeType: text,
  size: only((value) => Number.isFinite(numberOf(value))),
  annotations: record({
    audience: listOf(oneOf('user', 'assistant')),
    priority: only((value) => numberOf(value) >= 0 && numberOf(value) <= 1),
    lastModified: only((value) => typeof value === 'string' && TIMESTAMP.test(value)),
  }),
});

export function wellFormedTool(item: JsonObject): JsonObject {
  const schema = respelled(objectOr(item.inputSchema));
  return { ...tool(item), inputSchema: schema.type === undefined ? { type: 'object', ...schema } : schema };
}

export function wellFormedPrompt(item: JsonObject): JsonObject {
  return prompt(item)!;
}

/** For templates too. */
export function wellFormedResource(item: JsonObject): JsonObject {
  const mended = resource(item)!;
  return { ...mended, name: mended.name ?? mended.uri ?? mended.uriTemplate };
}
