import type { ErrorObject } from 'ajv';
import { pointerKeys } from '../../protocol/json/pointer.ts';
import { objectOr, type Json, type JsonObject } from '../../protocol/json/value.ts';
import { argumentLabel } from './label.ts';
import type { Rule } from './rules.ts';

const MAX_ERRORS_READ = 200;
const MAX_ALTERNATIVES = 6;

interface Mismatch {
  path: (string | number)[];
  expected: string;
}

function pathOf(pointer: string, args: JsonObject): Mismatch['path'] {
  let value: Json | undefined = args;
  return pointerKeys(pointer).map((key) => {
    const inList = Array.isArray(value);
    value = Array.isArray(value) ? value[Number(key)] : objectOr(value)[key];
    return inList ? Number(key) : key;
  });
}

function mismatchOf(error: ErrorObject, args: JsonObject, rules: Rule[]): Mismatch {
  const path = pathOf(error.instancePath, args);
  const params = error.params as Record<string, string | undefined>;
  const about = (key: string | undefined, expected: string): Mismatch => ({ path: [...path, key ?? ''], expected });
  switch (error.keyword) {
    case 'required':
      return about(params.missingProperty, 'is required');
    case 'dependentRequired':
      return about(params.missingProperty, `is required beside "${argumentLabel([params.property ?? ''])}"`);
    case 'additionalProperties':
    case 'unevaluatedProperties':
      return about(
        params.additionalProperty ?? params.unevaluatedProperty,
        'is not in the schema and must be left out',
      );
    case 'propertyNames':
      return about(params.propertyName, 'has a name that the schema does not allow');
    case 'type':
      return { path, expected: `must be of type ${String(params.type).replaceAll(',', ' or ')}` };
    case 'rule':
      return { path, expected: rules[Number(params.rule)]?.expected ?? 'is not valid' };
    case 'false schema':
    case 'not':
      return { path, expected: 'is ruled out by the schema' };
    default:
      return { path, expected: error.message?.replace('NOT', 'not') ?? 'is not valid' };
  }
}

/**
 * Turns ajv's errors into one sentence. For `anyOf` or `oneOf`, ajv reports each failed branch and then the keyword
 * itself.
 */
export function explain(errors: ErrorObject[], args: JsonObject, rules: Rule[]): string {
  const recent = errors.slice(-MAX_ERRORS_READ);
  const specific = recent.filter(({ keyword }) => keyword !== 'anyOf' && keyword !== 'oneOf' && keyword !== 'if');
  const last = recent.at(-1);
  const standsAlone = /^(?:contains|propertyNames)$/.test(last?.keyword ?? '') || Boolean(last?.params.passingSchemas);
  const chosen = standsAlone || specific.length === 0 ? recent.slice(-1) : specific;
  const mismatches = chosen.map((error) => mismatchOf(error, args, rules));
  // The branch that failed deepest in the arguments is most likely the one that the model meant.
  const depth = Math.max(...mismatches.map(({ path }) => path.length));
  const clauses = mismatches
    .filter(({ path }) => path.length === depth)
    .map(({ path, expected }) => `${depth === 0 ? 'the arguments' : `"${argumentLabel(path)}"`} ${expected}`);
  return [...new Set(clauses)].slice(0, MAX_ALTERNATIVES).join(', or ');
}
