import type { Node } from 'web-tree-sitter';
import { baseName, withoutExtension } from '../../discovery/paths.ts';
import {
  COMPANION,
  type Declaration,
  declare,
  type Expression,
  type Facts,
  Flag,
  isCompound,
  lastName,
  type Reference,
} from '../../facts/facts.ts';
import { pathFromRoot } from '../../syntax/expressions.ts';
import type { ImportBinding, Language } from '../language.ts';
import { describe } from './describe.ts';
import { argumentsOf, expressions } from './expressions.ts';
import { preprocess } from './preprocess.ts';

/** These pass an index or a running total to their lambda, and then the element. */
const ELEMENT_COMES_SECOND = /Indexed|^(?:fold|runningFold|scan)$/;
/** What the compiler adds to an enum: its kind, name and type. */
const ENUM_MEMBERS: ['method' | 'field', string, Expression][] = [
  ['method', 'valueOf', ['this']],
  ['method', 'values', ['list', ['this']]],
  ['field', 'entries', ['list', ['this']]],
];

function imports(node: Node): ImportBinding[] {
  const [path, rest] = node.namedChildren;
  const names = path?.text.replaceAll('`', '').split(/\s*\.\s*/) ?? [];
  const alias = rest?.type === 'import_alias' ? rest.lastChild?.text : undefined;
  return [{ name: rest?.type === 'wildcard_import' ? '*' : (alias ?? names.at(-1) ?? ''), value: pathFromRoot(names) }];
}

function refineDeclarations(declarations: Declaration[]): void {
  const add = (kind: Declaration['kind'], name: string, scope: number, rest: Partial<Declaration>): unknown =>
    declarations.push({ ...declare(kind, name, scope, declarations[scope]!.line), flags: Flag.hidden, ...rest });
  const enums = new Set<number>();
  declarations.slice().forEach((declaration, index) => {
    const { kind, name, scope, flags, owner } = declaration;
    if (owner !== null && !(isCompound(owner) && owner[0] === 'argument')) {
      add('parameter', '', index, { type: owner, flags: Flag.receiver });
      declaration.owner = null;
    }
    if (kind === 'class' && flags & Flag.hidden) {
      declaration.name ||= COMPANION;
      if (declaration.name !== COMPANION) add('field', COMPANION, scope, { value: index });
    } else if (kind === 'class' && flags & Flag.static) add('field', 'INSTANCE', index, { value: ['this'] });
    else if (kind === 'field' && flags & Flag.static) {
      declaration.value = ['this'];
      enums.add(scope);
    }
    if (name && kind !== 'import' && !(flags & Flag.private)) declaration.flags |= Flag.exported;
  });
  // `val show: (Song) -> Unit = { it.play() }`. Only now does `owner` no longer mean a receiver.
  for (const { type, value } of declarations) {
    if (typeof value === 'number' && type !== null && declarations[value]!.kind === 'function')
      declarations[value]!.owner ??= type;
  }
  for (const scope of enums) for (const [kind, name, type] of ENUM_MEMBERS) add(kind, name, scope, { type });
}

/** Tells each lambda that a call passes by name, or after its parentheses, which parameter it is for. */
function placeLambdas({ target, arguments: values = [] }: Reference, declarations: Declaration[]): void {
  for (const argument of values) {
    if (!isCompound(argument) || argument[0] !== 'keyword' || typeof argument[1] !== 'number') continue;
    const lambda = declarations[argument[1]]!;
    const name = lastName(target) ?? '';
    const callee: Expression = target === 'with' ? ['member', values[0]!, 'run'] : target;
    lambda.owner = ['argument', ['keyword', callee, argument[2]], 0];
    if (target === 'with' || name === 'apply' || (name === 'run' && target !== name)) lambda.flags |= Flag.receiver;
    const first = declarations[argument[1] + 1];
    if (ELEMENT_COMES_SECOND.test(name) && first?.kind === 'parameter') first.kind = 'variable';
  }
}

/** An annotation on a getter is captured for the declaration after it, but belongs to the getter's property. */
function placeOnProperty(reference: Reference, declarations: Declaration[]): void {
  const { scope, line } = reference;
  if (declarations[scope]!.kind !== 'block' && declarations[scope]!.line <= line) return;
  let at = scope;
  while (at > 0 && declarations[at]!.line > line) at--;
  while (at > 0 && declarations[at]!.kind === 'block') at--;
  if (declarations[at]!.kind === 'field' && line <= declarations[at]!.endLine) reference.scope = at;
}

/** Java sees a file's top-level functions as the static methods of a class such as `StringsKt`. That name stands for the file. */
function addFacade({ declarations }: Facts, path: string, source: string): void {
  if (!declarations.some(({ kind, scope }) => scope === 0 && kind === 'function')) return;
  const file = withoutExtension(baseName(path));
  const name = /@file:JvmName\("(\w+)"\)/.exec(source)?.[1] ?? `${file.charAt(0).toUpperCase()}${file.slice(1)}Kt`;
  declarations.push({ ...declare('variable', name, 0, 1), flags: Flag.hidden, value: 0 });
}

function refine(facts: Facts, path: string, source: string): void {
  facts.namespace &&= facts.namespace.replaceAll('`', '');
  refineDeclarations(facts.declarations);
  for (const reference of facts.references) {
    placeLambdas(reference, facts.declarations);
    if (reference.kind === 'decorator') placeOnProperty(reference, facts.declarations);
  }
  addFacade(facts, path, source);
}

export const kotlin: Language = {
  name: 'kotlin',
  extensions: ['.kt', '.kts'],
  family: 'java',
  hasLargeLexer: true,
  implicitThis: true,
  selfNames: ['this'],
  refine,
  crossFile: {
    modules: 'namespace',
    overloads: true,
    callOperator: 'invoke',
    preprocess,
    imports,
    describe,
    arguments: argumentsOf,
    expressions,
  },
};
