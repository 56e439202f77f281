// Reduces the attributes that a repository derives from `Route`, `HttpGet` or `Area` to the framework's own.
import { type Expression, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import { itemsOf } from '../arguments.ts';
import { nearestTo, statementsNamed, type StoredStatement, subjectOf } from '../frameworks/stored-statements.ts';
import { cutIf } from '../limits.ts';
import type { RouteFile } from '../types.ts';
import { markedText } from '../marked-text.ts';
import { nameOf } from './syntax.ts';

export const ROUTING_ATTRIBUTE =
  /^(?:Route|RoutePrefix|Http(?:Get|Post|Put|Patch|Delete|Head|Options)|AcceptVerbs|Area|ActionName)$/;
const MAX_BASES = 8;

export interface Attribute {
  name: string;
  /** Its template or name, or the methods of `AcceptVerbs`. */
  values: string[];
  line: number;
}

interface Argument {
  name: string | undefined;
  text: string;
}

function evaluated(file: RouteFile, values: Expression[], from: Entity, given?: Map<string, string>): Argument[] {
  return values.map((value) => ({ name: nameOf(value), text: markedText(file, value, from, given) }));
}

/** `values` is asked only for an attribute that may concern routes. */
function reduced(file: RouteFile, name: string, values: () => Argument[], depth = 0): Omit<Attribute, 'line'>[] {
  // A name with a capital is a property's.
  const parameters = (): Argument[] => values().filter((one) => !/^[A-Z]/.test(one.name ?? ''));
  if (ROUTING_ATTRIBUTE.test(name)) {
    const route = values().filter((one) => one.name === 'Route');
    const own = { name, values: parameters().map(({ text }) => text) };
    return [own, ...route.map(({ text }) => ({ name: 'Route', values: [text] }))];
  }
  const [declared] = nearestTo(file.unit, statementsNamed(file.resolver, `@attribute ${name}`));
  const type = declared && subjectOf(declared);
  if (!declared || !type || cutIf(file.resolver, depth > MAX_BASES)) return [];
  const passed = parameters();
  const fitting = declared.children.filter((one) => itemsOf(one.values[0]).length >= passed.length);
  const [constructor] = fitting.sort((a, b) => itemsOf(a.values[0]).length - itemsOf(b.values[0]).length);
  const [declaredParameters = [], baseArguments = [], properties = []] = constructor?.values.map(itemsOf) ?? [];
  const given = new Map<string, string>();
  evaluated(file, declaredParameters, type).forEach(({ name: parameter, text }, at) => {
    const argument = passed.find((one, position) => (one.name ? one.name === parameter : position === at));
    given.set(parameter!, argument?.text ?? text);
  });
  // The second turn is for a property that is built from a later one.
  for (const property of [...properties, ...properties])
    given.set(nameOf(property)!, markedText(file, property, type, given));
  for (const one of values()) if (one.name && given.has(one.name)) given.set(one.name, one.text);
  const [template, methods] = [given.get('Template'), given.get('HttpMethods')];
  return [
    ...reduced(file, textOf(declared.values[1]) ?? '', () => evaluated(file, baseArguments, type, given), depth + 1),
    ...(template === undefined ? [] : [{ name: 'Route', values: [template] }]),
    ...(methods ? [{ name: 'AcceptVerbs', values: methods.split(',') }] : []),
  ];
}

/** The attributes among these statements that concern routes. */
export function routingAttributes(file: RouteFile, statements: StoredStatement[], from: Entity): Attribute[] {
  return statements.flatMap(({ name, values, entity: { line } }) => {
    if (name === 'action') return [];
    let known: Argument[] | undefined;
    const found = reduced(file, name, () => (known ??= evaluated(file, values.slice(1), from)));
    return found.map((one) => ({ ...one, line }));
  });
}
