import {
  type Declaration,
  declare,
  type Expression,
  type Facts,
  Flag,
  isCompound,
  lastName,
  type Reference,
  textOf,
} from '../../facts/facts.ts';
import { lastQuoted } from '../import-paths.ts';
import type { Language } from '../language.ts';
import { blade } from '../templates/blade.ts';
import { applyDocblocks } from './docblocks.ts';
import { expressions } from './expressions.ts';
import { imports } from './names.ts';

/** These types say nothing about which class a value has. */
const ANY_TYPE = /^(?:mixed|object|callable|iterable|array)$/;
const HEREDOC = /<<< ?(["']?)(\w+)\1(?=\r?\n)((?:(?!<<<)[^])*?\n)\2\b/g;
const ENUM_METHODS: [string, Expression][] = [
  ['from', ['this']],
  ['tryFrom', ['this']],
  ['cases', ['list', ['this']]],
];

/**
 * The grammar rejects a comma at the end of a group of imports. It also loses the whole file at the fourth heredoc in
 * an array, so heredocs become strings.
 */
function preprocess(source: string): string {
  return source
    .replace(/^[ \t]+|,(?=\s*\};)/gm, '')
    .replace(HEREDOC, (_, quote: string, _name: string, body: string) =>
      quote === "'" ? `'${body.replace(/[^\n]+/g, '')}'` : `"${body.replace(/\\.?/g, '').replaceAll('"', "'")}"`,
    );
}

function refineDeclarations(declarations: Declaration[]): void {
  const enums = new Set<number>();
  const scriptVariables = new Map<string, Declaration>();
  for (const declaration of declarations.slice(1)) {
    const { kind, name, scope, line, flags } = declaration;
    const holder = declarations[scope]!;
    if (typeof declaration.type === 'string' && ANY_TYPE.test(declaration.type)) declaration.type = null;
    if (kind === 'module') declaration.name = name.replaceAll('\\', '.');
    else if (kind === 'method' && name === '__construct') declaration.flags |= Flag.constructor;
    else if (kind === 'field' && flags & Flag.assigned) declaration.name = `$${name}`;
    else if (kind === 'field' && flags & Flag.static) {
      declaration.value = ['this'];
      enums.add(scope);
    } else if (kind === 'parameter') {
      if (flags & Flag.rest) declaration.type &&= ['list', declaration.type];
      // A promoted parameter is also a property.
      if (flags & Flag.assigned)
        declarations.push({ ...declare('field', name, holder.scope, line), type: declaration.type });
      declaration.flags &= ~Flag.assigned;
    } else if (name.startsWith('$') && (holder.kind === 'file' || holder.kind === 'module')) {
      // A script's variable is not a definition for other files. It may hold any of the values assigned to it.
      declaration.flags |= Flag.hidden | Flag.private;
      const first = scriptVariables.get(name);
      if (first) first.value = eitherOf(first.value, declaration.value);
      else scriptVariables.set(name, declaration);
    }
    if (kind !== 'import' && !(declaration.flags & Flag.private)) declaration.flags |= Flag.exported;
  }
  for (const scope of enums) {
    for (const [name, type] of ENUM_METHODS) {
      declarations.push({ ...declare('method', name, scope, declarations[scope]!.line), type, flags: Flag.hidden });
    }
  }
}

function eitherOf(known: Expression, other: Expression): Expression {
  const options = isCompound(known) && known[0] === 'either' ? known.slice(1, 8) : [known];
  return ['either', ...options, other];
}

/** `[$player, 'stop']` is the method `stop` as a value. */
function callableIn(target: Expression): Expression {
  if (!isCompound(target) || target[0] !== 'list') return target;
  const method = textOf(target[2]);
  return method ? ['member', target[1]!, method] : null;
}

function refine(facts: Facts, _path: string, source: string): void {
  const { declarations, references } = facts;
  facts.namespace &&= facts.namespace.replaceAll('\\', '.');
  applyDocblocks(facts, source);
  refineDeclarations(declarations);
  for (const reference of references) if (reference.kind === 'value') reference.target = callableIn(reference.target);
  // A trait's method wins over an inherited one, so traits go first among the bases.
  const isTrait = ({ kind, scope, target }: Reference): boolean =>
    kind === 'inherits' && lastName(target) !== lastName(declarations[scope]!.type);
  facts.references = [...references.filter(isTrait), ...references.filter((reference) => !isTrait(reference))];
}

export const php: Language = {
  name: 'php',
  extensions: ['.php', '.phtml'],
  interpreters: ['php'],
  selfNames: ['static'],
  importPath: (expression) => `./${lastQuoted(expression)}`,
  refine,
  template: blade,
  crossFile: {
    modules: 'namespace',
    callOperator: '__invoke',
    preprocess,
    imports,
    expressions,
  },
};
