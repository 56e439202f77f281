import { followLocalRef } from '../../protocol/json/pointer.ts';
import { isObject, objectOr, stringify, type Json, type JsonObject } from '../../protocol/json/value.ts';

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const MAX_DEPTH = 5;
/** A type that is longer is written again with one level less. */
const SHORT_LENGTH = 500;
const MAX_LENGTH = 2000;
const MAX_CHOICES = 20;
/** References can make a small schema describe a huge type. */
const MAX_VISITS = 500;
const PRIMITIVES = new Set(['string', 'number', 'boolean', 'null']);

function union(types: string[]): string {
  const distinct = [...new Set(types)];
  if (distinct.length === 0 || distinct.includes('unknown')) return 'unknown';
  return [...distinct.slice(0, MAX_CHOICES), ...(distinct.length > MAX_CHOICES ? ['…'] : [])].join(' | ');
}

function grouped(type: string): string {
  // What stands inside braces or quotes needs no parentheses.
  let outer = type.replace(/"(?:[^"\\]|\\.)*"/g, '');
  for (let level = 0; level < MAX_DEPTH; level++) outer = outer.replace(/\{[^{}]*\}/g, '');
  return /[|&]/.test(outer) ? `(${type})` : type;
}

/** Writes a JSON Schema as a TypeScript type. It leaves out descriptions and constraints. */
class TypeWriter {
  private visits = 0;

  constructor(private readonly root: JsonObject) {}

  /** `depth` is how many levels of objects are spelled out. `refs` are the references that led here. */
  write(schema: Json | undefined, depth: number, refs: string[] = []): string {
    if (!isObject(schema) || ++this.visits > MAX_VISITS) return 'unknown';
    const { $ref, anyOf, oneOf, allOf } = schema;
    if (typeof $ref === 'string')
      return refs.includes($ref) ? 'unknown' : this.write(followLocalRef(this.root, $ref), depth, [...refs, $ref]);
    if (schema.const !== undefined) return stringify(schema.const);
    if (Array.isArray(schema.enum)) return union(schema.enum.map(stringify));
    const each = (list: Json | undefined): string[] =>
      Array.isArray(list) ? list.map((member) => this.write(member, depth, refs)) : [];
    const implied = schema.properties ? 'object' : schema.items ? 'array' : [];
    const own = union([schema.type ?? implied].flat().map((type) => this.ofType(type, schema, depth, refs)));
    const choice = union(each(anyOf ?? oneOf));
    const parts = [own, choice, ...each(allOf)].filter((part) => part !== 'unknown');
    const telling = parts.filter((part) => part !== 'object');
    return telling.length > 1 ? telling.map(grouped).join(' & ') : (telling[0] ?? parts[0] ?? 'unknown');
  }

  private ofType(type: Json, schema: JsonObject, depth: number, refs: string[]): string {
    if (type === 'integer') return 'number';
    if (type === 'object') return depth > 0 ? this.ofObject(schema, depth - 1, refs) : 'object';
    if (type !== 'array') return typeof type === 'string' && PRIMITIVES.has(type) ? type : 'unknown';
    const tuple = schema.prefixItems ?? schema.items;
    if (Array.isArray(tuple)) return `[${tuple.map((item) => this.write(item, depth, refs)).join(', ')}]`;
    return `${grouped(this.write(schema.items, depth, refs))}[]`;
  }

  private ofObject({ properties, required, additionalProperties }: JsonObject, depth: number, refs: string[]): string {
    const needed = new Set(Array.isArray(required) ? required : []);
    const members = Object.entries(objectOr(properties)).map(([name, schema]) => {
      const key = IDENTIFIER.test(name) ? name : JSON.stringify(name);
      return `${key}${needed.has(name) ? '' : '?'}: ${this.write(schema, depth, refs)}`;
    });
    if (members.length > 0) return `{${members.join(', ')}}`;
    if (isObject(additionalProperties)) return `{[key: string]: ${this.write(additionalProperties, depth, refs)}}`;
    return properties ? '{}' : 'object';
  }
}

function typeOf(schema: Json | undefined, depth = MAX_DEPTH): string {
  const type = new TypeWriter(objectOr(schema)).write(schema, depth);
  if (type.length > SHORT_LENGTH && depth > 1) return typeOf(schema, depth - 1);
  return type.length > MAX_LENGTH ? `${type.slice(0, MAX_LENGTH).toWellFormed()}…` : type;
}

/** How a script calls a listed tool, and what it gets: `tools.fs__read({path: string}): Promise<{content: string}>`. */
export function signatureOf(name: string, { inputSchema, outputSchema }: JsonObject): string {
  const callee = IDENTIFIER.test(name) ? `tools.${name}` : `tools[${JSON.stringify(name)}]`;
  const args = typeOf(inputSchema);
  return `${callee}(${args === '{}' ? '' : args}): Promise<${typeOf(outputSchema)}>`;
}
