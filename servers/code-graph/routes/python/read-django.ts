import type { Node } from 'web-tree-sitter';
import { type Expression, template } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { descend, type Source, type Statement, statement, texts } from '../statements/statement.ts';

const USES_URLS = /\b(?:from|import) [\w.]*urls\b|\bfrom django(?:\.conf)? import urls\b|\burlpatterns\b/;
const PATTERN = /(?:^|\.)(?:path|re_path|url)$/;
const TRANSLATION = /^(?:_|u?gettext(?:_lazy)?)$/;
const COLLECTION =
  /^(?:list|tuple|list_splat|binary_operator|expression_list|(?:parenthesized|conditional)_expression|list_comprehension)$/;
const ACTION = /@(?:[\w.]+\.)?action\([^)]*\b(?:detail|methods)\b|@action\(/;
const MAX_DEPTH = 64;

function calleeOf(node: Node | undefined): string {
  return node?.type === 'call' ? node.firstChild!.text : '';
}

function argumentOf(call: Node, position: number, keyword: string): Node | undefined {
  const values = parts(call.lastChild);
  const named = values.find((one) => one.type === 'keyword_argument' && one.firstChild!.text === keyword);
  return named?.lastNamedChild ?? values.filter(({ type }) => type !== 'keyword_argument')[position];
}

function pathOf(source: Source, node: Node | undefined): Expression {
  const written = node && TRANSLATION.test(calleeOf(node)) ? argumentOf(node, 0, 'message') : node;
  return written?.type === 'concatenated_string' ? template(parts(written).map(source.read)) : source.read(written);
}

/** A view keeps what its wrappers are given, as in `login_required(views.home)`. */
function viewOf(source: Source, node: Node, depth: number): Expression {
  if (node.type !== 'call' || depth > MAX_DEPTH) return source.read(node);
  return ['call', source.read(node.firstChild), ...parts(node.lastChild).map((one) => viewOf(source, one, depth + 8))];
}

/** `pattern CALLEE PATH VIEW`, `include CALLEE PATH` around what it includes, and `list VALUE` for patterns that are declared elsewhere. */
function patternsIn(source: Source, node: Node | null | undefined, depth = 0): Statement[] {
  if (!node || source.cutIf(node, depth > MAX_DEPTH)) return [];
  const within = (inner: Node | undefined): Statement[] => patternsIn(source, inner, depth + 1);
  if (COLLECTION.test(node.type)) return parts(node).flatMap(within);
  if (node.type === 'identifier' || node.type === 'attribute') return [statement('list', node, [source.read(node)])];
  if (node.type !== 'call') return [];
  const callee = source.read(node.firstChild);
  // A wrapper such as `i18n_patterns(…)`, or a function that returns patterns.
  if (!PATTERN.test(calleeOf(node)))
    return [statement('list', node, [callee]), ...parts(node.lastChild).flatMap(within)];
  const path = pathOf(source, argumentOf(node, 0, 'route'));
  const view = argumentOf(node, 1, 'view');
  if (!view) return [];
  // An admin site's `urls` need no `include`.
  if (view.type === 'attribute' && view.text.endsWith('.urls'))
    return [statement('include', node, [callee, path], within(view))];
  if (!/(?:^|\.)include$/.test(calleeOf(view)))
    return [statement('pattern', node, [callee, path, viewOf(source, view, depth)])];
  const given = argumentOf(view, 0, 'arg');
  const included = given?.type === 'tuple' ? parts(given)[0] : given;
  const children = included?.type === 'string' ? [statement('list', included, [source.read(included)])] : undefined;
  return [statement('include', node, [callee, path], children ?? within(included))];
}

/** The variable that a node adds to, and what it adds. A function holds what it returns. */
function additionOf(node: Node): [holder: Node | null, added: (Node | null)[]] | undefined {
  if (node.type === 'assignment' || node.type === 'augmented_assignment')
    return [node.firstChild, [node.childForFieldName('right')]];
  if (node.type === 'return_statement') return [null, parts(node)];
  if (/\.(?:append|extend|insert)$/.test(calleeOf(node))) return [node.firstChild!.firstChild, parts(node.lastChild)];
  return PATTERN.test(calleeOf(node)) ? [null, [node]] : undefined;
}

/** `patterns HOLDER` around the URL patterns that go into a variable. */
function readPatterns(source: Source): Statement[] {
  if (!USES_URLS.test(source.text) || !/\b(?:re_path|path|url)\(|\burlpatterns\b/.test(source.text)) return [];
  const found: Statement[] = [];
  descend(source.root, (node) => {
    const [holder, added] = additionOf(node) ?? [];
    if (!added) return false;
    const children = added.flatMap((one) => patternsIn(source, one));
    const isNamedSo = /patterns|urls/i.test((holder ?? node).text);
    if (!children.some(({ name }) => name !== 'list' || isNamedSo)) return true;
    let around = node.parent;
    while (around && around.type !== 'function_definition') around = around.parent;
    const scope = around ? source.declarationOf(around) : undefined;
    found.push({ ...statement('patterns', node, [holder ? source.read(holder) : (scope ?? null)], children), scope });
    return true;
  });
  return found;
}

/** `action METHOD METHODS PATH` for each `@action` of a Django REST framework view set, and each `@name.mapping.verb`. */
function readActions(source: Source): Statement[] {
  if (!source.text.includes('action(') || !ACTION.test(source.text)) return [];
  const paths = new Map<string, string>();
  return source.root.descendantsOfType('decorator').flatMap((decorator) => {
    const { text } = decorator;
    const [, action, verb] = /^@(\w+)\.mapping\.(\w+)/.exec(text) ?? [];
    const method = (ACTION.test(text) || paths.has(action ?? '')) && decorator.parent!.childForFieldName('definition');
    if (!method) return [];
    const listed = verb ?? /\bmethods\s*=\s*[[(]([^\])]*)/.exec(text)?.[1] ?? 'get';
    const methods = listed.toUpperCase().match(/\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b/g) ?? [];
    const own = method.childForFieldName('name')!.text;
    const name = /\burl_path\s*=\s*r?(["'])(.*?)\1/.exec(text)?.[2] ?? own;
    const path = paths.get(action ?? '') ?? (/\bdetail\s*=\s*True\b/.test(text) ? `<pk>/${name}/` : `${name}/`);
    paths.set(own, path);
    const index = source.declarationOf(method) ?? null;
    return [statement('action', decorator, [index, texts(methods), ['text', path]])];
  });
}

export function readDjango(source: Source): Statement[] {
  return [...readPatterns(source), ...readActions(source)];
}
