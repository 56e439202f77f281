/**
 * Turns the matches of a language's queries.scm into facts. Nesting follows from the source ranges of the captured
 * nodes. Each pattern has one main capture, and may add the detail captures that are listed under it.
 *
 *   @definition.KIND     A declaration. KIND is a DeclarationKind; in a class, a function becomes a method and a
 *                        variable a field. Patterns that capture the same node and name are merged, and the first
 *                        one decides the kind.
 *     @name @type @value @owner @flag.FLAG    The fields of the Declaration.
 *     @element           The collection that a loop variable iterates over.
 *     @detail            A node that is passed to the language's `describe`.
 *     @end               A later node that the definition extends to.
 *   @call, @new, @decorator
 *     @callee            The whole callee. Alternatively, @name with an optional @receiver.
 *     @arguments         The argument list.
 *     @at                The node whose line is reported for the call.
 *   @import
 *     @source            The module. @prefix, if captured, is joined to its start with a slash.
 *     @name @alias       The member that is imported, and the name that is bound.
 *     @wildcard          Present when everything is imported.
 *   @reference.type, @reference.inherits, @reference.implements    The type that is referred to.
 *   @scope               A block with its own names.
 *   @return              A value that the enclosing function returns.
 *   @namespace           The name of the file's package.
 *   @flag.FLAG           On its own, sets a flag on the enclosing declaration.
 *   @ignore              Something that only looks like a call; see overlaps.ts.
 *
 * Captures that start with `_` are only for predicates.
 */
import type { Node, QueryMatch } from 'web-tree-sitter';
import {
  type Declaration,
  type DeclarationKind,
  declare,
  type Expression,
  type Facts,
  lastName,
  refer,
  type Reference,
} from '../facts/facts.ts';
import { keepsArguments } from '../facts/route-calls.ts';
import type { ImportBinding, Language, ReadExpression } from '../languages/language.ts';
import { expressionReader, parts } from './expressions.ts';
import { type Item, itemsOf } from './items.ts';
import { withoutOverlaps } from './overlaps.ts';
import { lastLine } from './walker.ts';

const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '`': '`', '<': '>' };
const TYPE_KINDS = new Set<DeclarationKind>(['class', 'interface', 'extension']);
const VALUE_KINDS = new Set<DeclarationKind>(['variable', 'field', 'parameter']);

function unquoted(node: Node): string {
  const { text } = node;
  // Only a matching pair of quotes is removed, since a name can itself end in `'` or `>`.
  return text.length > 1 && CLOSING_QUOTES[text[0]!] === text.at(-1) ? text.slice(1, -1) : text;
}

function kindWithin(kind: DeclarationKind, holder: Declaration, item: Item): DeclarationKind {
  const isMember = TYPE_KINDS.has(holder.kind);
  if (kind === 'function' && item.details.name && (isMember || item.details.owner)) return 'method';
  return kind === 'variable' && isMember ? 'field' : kind;
}

/** Creates a declaration for every definition, and sets each item's `at` to its own or its enclosing declaration. */
function nest(items: Item[], declarations: Declaration[], written: Map<number, number>, language: Language): void {
  const open: Item[] = [];
  const lastIn = language.hasClauses ? new Map<number, number>() : undefined;
  let decorators: Item[] = [];
  for (const item of items) {
    while (open.length > 0 && open.at(-1)!.end <= item.start) open.pop();
    const around = open.at(-1);
    item.at = around?.at ?? 0;
    if (item.role === 'decorator' && item.start > (around?.details.name?.startIndex ?? -1)) decorators.push(item);
    const kind = item.declares;
    if (!kind) continue;

    const { name } = item.details;
    const isSameNode = around?.node.id === item.node.id;
    if (isSameNode && (!name || around.details.name?.id === name.id)) continue;
    let scope = isSameNode ? declarations[item.at]!.scope : item.at;
    while (VALUE_KINDS.has(kind) && VALUE_KINDS.has(declarations[scope]!.kind)) scope = declarations[scope]!.scope;
    if (isSameNode) open.pop();

    const line = item.node.startPosition.row + 1;
    const ownKind = kindWithin(kind, declarations[scope]!, item);
    const declaration = declare(
      ownKind,
      name ? unquoted(name) : '',
      scope,
      line,
      lastLine(item.details.end ?? item.node),
    );
    const previous = lastIn?.get(scope);
    if (previous !== undefined && kind === 'function' && declarations[previous]!.name === declaration.name) {
      declarations[previous]!.endLine = declaration.endLine;
      item.at = previous;
    } else item.at = declarations.push(declaration) - 1;
    if (kind === 'function') lastIn?.set(scope, item.at);
    if (kind === 'function' || kind === 'class') written.set(item.node.id, item.at);
    // A lambda among a decorator's arguments is not what it decorates.
    if (item.start >= (decorators.at(-1)?.node.endIndex ?? 0) || language.name !== 'python') {
      for (const decorator of decorators) decorator.at = item.at;
      decorators = [];
    }
    open.push(item);
  }
}

function importBindings({ node, details }: Item, language: Language): ImportBinding[] {
  if (!details.source) return language.crossFile?.imports?.(node) ?? [];
  const source = (details.prefix ? `${details.prefix.text}/` : '') + unquoted(details.source);
  const module: Expression = ['module', language.importPath?.(source, node) ?? source];
  const member = details.name && unquoted(details.name);
  const name = details.wildcard ? '*' : (details.alias?.text ?? member ?? '');
  return [{ name, value: member === undefined ? module : ['member', module, member] }];
}

function callOf(
  item: Item,
  read: ReadExpression,
  language: Language,
  declarations: Declaration[],
  keepsAll: boolean,
): Reference {
  const { callee, name, at, receiver, arguments: argumentList } = item.details;
  let target: Expression = name ? name.text : read(callee);
  if (name && receiver) target = ['member', read(receiver), name.text];
  const line = ((at ?? name)?.startPosition ?? callee?.endPosition ?? item.node.startPosition).row + 1;
  const reference = refer(item.refers!, item.at, line, target);
  if (argumentList && (keepsAll || keepsArguments(lastName(target)))) {
    reference.arguments = language.crossFile?.arguments?.(argumentList, read) ?? parts(argumentList).map(read);
    reference.argumentCount = reference.arguments.length;
    reference.arguments.forEach((argument, position) => {
      if (typeof argument === 'number') declarations[argument]!.owner = ['argument', target, position];
    });
  }
  return reference;
}

function describe(declaration: Declaration, { details, flags }: Item, read: ReadExpression): void {
  declaration.flags |= flags;
  declaration.type ??= read(details.type);
  declaration.value ??= details.element ? ['element', read(details.element)] : read(details.value);
  declaration.owner ??= read(details.owner);
}

function addReturn(declarations: Declaration[], { at, node }: Item, read: ReadExpression): void {
  let holder = declarations[at];
  while (holder && holder.kind !== 'function' && holder.kind !== 'method') holder = declarations[holder.scope];
  // A type does not say which router is returned.
  if (
    holder &&
    (holder.type === null || /^(?:\w*APIRouter|Blueprint|FastAPI|Flask)$/.test(lastName(holder.type) ?? ''))
  )
    holder.value ??= read(node);
}

export function factsFromMatches(language: Language, root: Node, matches: QueryMatch[]): Facts {
  const found = itemsOf(matches);
  const items = language.crossFile ? found : withoutOverlaps(found);
  const declarations = [declare('file', '', -1, 1, lastLine(root))];
  const facts: Facts = { declarations, references: [] };
  const written = new Map<number, number>();
  nest(items, declarations, written, language);

  const read = expressionReader(language, written);
  const keepsAll = language.crossFile?.overloads === true;
  for (const item of items) {
    const { role, declares, refers, node, at } = item;
    const line = node.startPosition.row + 1;
    if (declares || role === 'flag') {
      describe(declarations[at]!, item, read);
      if (item.details.detail) language.crossFile?.describe?.(declarations[at]!, item.details.detail, read);
    } else if (role === 'return') addReturn(declarations, item, read);
    else if (role === 'namespace') facts.namespace = node.text;
    else if (role === 'import') {
      for (const { name, value } of importBindings(item, language)) {
        declarations.push({ ...declare('import', name, at, line), value, flags: item.flags });
      }
    } else if (role === 'call' || role === 'new' || role === 'decorator') {
      facts.references.push(callOf(item, read, language, declarations, keepsAll));
    } else facts.references.push(refer(refers!, at, line, read(node)));
  }
  return facts;
}
