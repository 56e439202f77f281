import { parseJson } from '../../protocol/json/parse.ts';
import { followPointer } from '../../protocol/json/pointer.ts';
import { isObject, RawJson, type Json, type JsonObject } from '../../protocol/json/value.ts';

/** A JSON Schema dialect, by draft number or year, so that a later one compares greater. */
export type Dialect = 4 | 6 | 7 | 2019 | 2020;

/** The draft that first gave each of these keywords a meaning. */
const INTRODUCED = new Map<string, Dialect>([
  ...['const', 'contains', 'propertyNames'].map((keyword) => [keyword, 6] as const),
  ...['if', 'then', 'else'].map((keyword) => [keyword, 7] as const),
  ...[
    'dependentRequired',
    'dependentSchemas',
    'minContains',
    'maxContains',
    'unevaluatedItems',
    'unevaluatedProperties',
    '$recursiveRef',
  ].map((keyword) => [keyword, 2019] as const),
  ...['prefixItems', '$dynamicRef'].map((keyword) => [keyword, 2020] as const),
]);

export const ONE_SCHEMA = new Set(
  `items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames
   not if then else`.split(/\s+/),
);
export const SCHEMA_LIST = new Set(['allOf', 'anyOf', 'oneOf', 'prefixItems']);
export const SCHEMA_MAP = new Set(['properties', 'patternProperties', 'dependentSchemas']);
const OTHER_MAP = new Set(['definitions', '$defs', 'dependencies']);
const HARMLESS_BESIDE_REF = new Set(
  `$ref $schema $comment definitions $defs title description default examples deprecated readOnly writeOnly`.split(' '),
);

export function hasKeyword(dialect: Dialect, keyword: string): boolean {
  return dialect >= (INTRODUCED.get(keyword) ?? 0);
}

/** 2020-12 unless the schema says otherwise; undefined for a dialect that is not supported. */
export function dialectOf({ $schema }: JsonObject): Dialect | undefined {
  if (typeof $schema !== 'string' || $schema === '') return 2020;
  if (/json-schema\.org\/schema#?$|spec\.openapis\.org\/oas\/3\.[1-9]/.test($schema)) return 2020;
  const draft = /json-schema\.org\/draft[-/]0?(4|6|7|2019|2020)\b/.exec($schema)?.[1];
  return draft === undefined ? undefined : (Number(draft) as Dialect);
}

export function subschemasOf(schema: JsonObject): JsonObject[] {
  return Object.entries(schema)
    .flatMap(([keyword, value]): (Json | undefined)[] => {
      if (SCHEMA_MAP.has(keyword) || OTHER_MAP.has(keyword)) return isObject(value) ? Object.values(value) : [];
      if (!ONE_SCHEMA.has(keyword) && !SCHEMA_LIST.has(keyword)) return [];
      return Array.isArray(value) ? value : [value];
    })
    .filter(isObject);
}

function readsTheSame(schema: JsonObject, dialect: Dialect): boolean {
  const keywords = Object.keys(schema);
  return (
    keywords.every((keyword) => hasKeyword(dialect, keyword)) &&
    (schema.$ref === undefined || keywords.every((keyword) => HARMLESS_BESIDE_REF.has(keyword))) &&
    schema.dependencies === undefined &&
    schema.id === undefined &&
    !(typeof schema.$id === 'string' && /#./.test(schema.$id)) &&
    !Array.isArray(schema.items) &&
    typeof schema.exclusiveMinimum !== 'boolean' &&
    typeof schema.exclusiveMaximum !== 'boolean'
  );
}

/**
 * Drops the `$schema` of a draft-04, -06 or -07 schema that means the same in 2020-12, which is MCP's default. Naming
 * 2020-12 instead would fail on hosts that know only draft-07. Any other schema is returned as it is.
 */
export function portableSchema(schema: Json): Json {
  const root = schema instanceof RawJson ? parseJson(schema.bytes) : schema;
  if (!isObject(root)) return schema;
  const dialect = dialectOf(root);
  if (dialect === undefined || dialect > 7) return schema;
  const all = new Set([root]);
  for (const node of all) {
    if (!readsTheSame(node, dialect)) return schema;
    if (node !== root && (node.$schema !== undefined || node.$id !== undefined)) return schema;
    for (const subschema of subschemasOf(node)) all.add(subschema);
    if (node.$ref === undefined) continue;
    if (typeof node.$ref !== 'string' || !/^#(?:\/|$)/.test(node.$ref)) return schema;
    const target = followPointer(root, node.$ref.slice(1));
    if (isObject(target)) all.add(target);
  }
  const { $schema: _declared, ...portable } = root;
  return portable;
}
