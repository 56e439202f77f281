/**
 * Go declares routes with ordinary code, so the functions that may do so are stored as steps, which routes/go/ runs.
 *
 *   body DIGEST            Starts a function. Its digest makes any edit of the function reach the files that ran it.
 *   do VALUE
 *   set TARGET VALUE
 *   return VALUE
 *   chain VALUE            The start of a long chain of calls. The rest refers to it as `this`.
 *   each KEY ITEM VALUES   A loop, up to the matching `end`.
 *   when VALUE CASE...     One case of a switch, up to the matching `end`.
 *   if VALUE TEXT          A branch for when a string is this text, and `unless` for when it is not.
 *   cut                    A limit has left out code that is nested too deeply.
 */
import type { Node } from 'web-tree-sitter';
import { type Declaration, type Expression, isCompound, template } from '../../facts/facts.ts';
import { ANONYMOUS } from '../../facts/finish.ts';
import { hashText } from '../../facts/hash.ts';
import type { ReadExpression } from '../../languages/language.ts';
import { append } from '../../resolve/unit.ts';
import { parts } from '../../syntax/expressions.ts';
import type { Source, Statement } from '../statements/statement.ts';

const MAX_DEPTH = 30;
const MAX_LINKS = 8;
const MAX_NESTING = 100;

const ROUTER_SIGN =
  /\.(?:Handler?(?:Func)?|\w*Group|Route|Mount\w*|Use|(?:Path|Strip)Prefix|NewNamespace|Method(?:s|Func)?|New(?:Serve)?(?:Mux|Router))\(|(?:Router|Mux)\b|\b(?:RouterGroup|IRoutes|huma\.\w+|gin\.(?:Engine|New|Default)|echo\.(?:Echo|Group|New)|fiber\.(?:App|New))\b/;
/** A method named for a verb, a path that is passed, returned or put in a table, or an HTTP method before a path. */
const ROUTE_SIGN =
  /\.(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Get|Post|Put|Patch|Delete|Head|Options|All)\((?!ctx\b|[\w.]*Context\(|\w\b)[^(),]+,|[(,{:]\s*(?:[\w.]+ ?\+ ?)?["`](?:[A-Z]+ )?\/[^"`\n]*["`] ?(?:\+[^,\n]+)?,|\breturn [^\n"]*"(?:%s)?\/|\.Method[A-Z][a-z]+,|"(?:GET|POST|PUT|PATCH|DELETE)[ "]|Route\w*[({]/;
const SIGN = new RegExp(`${ROUTER_SIGN.source}|${ROUTE_SIGN.source}`);
const MAKES_ROUTER = /\.New(?:Serve)?(?:Mux|Router)\(|\b(?:gin|echo|fiber)\.(?:New|Default)\(/;
/** Tests are full of paths that they request. */
const TEST_SIGN = new RegExp(`\\.Handle(?:Func)?\\(|${MAKES_ROUTER.source}`);
const HANDLER_PARAMETERS = /ResponseWriter|\b(?!context\.)\w+\.(?:Context|Ctx|Request\w+)\b/;
const HANDLER =
  /^func (?:\([^)]*\) )?\w+\(\w+ \*?(?:http\.(?:ResponseWriter|Request)|(?:gin|echo)\.Context|fiber\.Ctx)\b/;
const TAKES_HANDLER = /\.(?:get|post|put|patch|delete|head|options|all|any|handle(?:func)?)$|\)\.\s*Handler(?:Func)?$/i;
const PATH_LITERAL = /^(?:\w+:\s*)?["`](?:[A-Z]+ )?\//;
const COMPARES_TEXT = /^[\w.]+ [!=]= (?:"[^"]*"|http\.Method\w+)$/;
const OPENS_SCOPE = /^(?:block|if_statement|for_statement|type_switch_statement|expression_case)$/;
const HOLDS_STATEMENTS =
  /^statement_list$|^(?:var|const)_(?:declaration|spec_list)$|_case$|^(?:labeled|select)_statement$/;

/** A composite literal. To the resolver it is a value of its type. Its items are `keyword`s, or `either`s of a key and a value. */
function literal(type: Expression, linesDown: number, items: Expression[]): Expression {
  return ['item', ['tuple', type, ['text', String(linesDown)], ['call', null, ...items]], 0];
}

class StepReader {
  readonly steps: Statement[] = [];
  private readonly byLine = new Map<number, number[]>();
  private readonly taken = new Set<number>();
  private scope = 0;
  private line = 0;
  private nesting = 0;
  /** Whether the expression being read is beside a path, so that an inline function in it may be a handler. */
  private isBesidePath = false;

  constructor(
    private readonly declarations: Declaration[],
    private readonly plain: ReadExpression,
  ) {
    declarations.forEach(({ line }, index) => append(this.byLine, line, index));
  }

  readItem(item: Node, text: string): void {
    const name = item.childForFieldName('name')?.text;
    this.scope = 0;
    const index = this.declared(item, (one) => one.name === name);
    if (index === undefined) return;
    this.scope = index;
    this.line = item.startPosition.row + 1;
    this.add('body', [['text', String(hashText(text))]]);
    if (item.type !== 'var_spec') this.statement(item.childForFieldName('body'));
    else this.add('return', [this.read(item.childForFieldName('value')?.firstNamedChild)]);
  }

  private add(name: string, values: Expression[], scope = this.scope): void {
    this.steps.push({ name, values, line: this.line, children: [], parent: scope });
  }

  private cut(): null {
    this.add('cut', []);
    return null;
  }

  /** Declarations have no column, so a node's is the first on its line, in this scope, that no other node has taken. */
  private declared(node: Node, fits: (declaration: Declaration) => boolean): number | undefined {
    const index = this.byLine.get(node.startPosition.row + 1)?.find((at) => {
      let { scope } = this.declarations[at]!;
      while (scope > 0 && scope !== this.scope && this.declarations[scope]!.kind === 'variable')
        scope = this.declarations[scope]!.scope;
      return scope === this.scope && !this.taken.has(at) && fits(this.declarations[at]!);
    });
    if (index !== undefined) this.taken.add(index);
    return index;
  }

  private variable(statement: Node, name: Node | undefined): number | null {
    const text = name?.text;
    return this.declared(statement, (one) => one.kind === 'variable' && one.name === text) ?? null;
  }

  private within(scope: number, work: () => void): void {
    const outer = { scope: this.scope, line: this.line, isBesidePath: this.isBesidePath };
    this.scope = scope;
    this.isBesidePath = false;
    if (++this.nesting < MAX_NESTING) work();
    else this.cut();
    this.nesting--;
    Object.assign(this, outer);
  }

  private statement(node: Node | null): void {
    if (!node) return;
    const { type } = node;
    this.line = node.startPosition.row + 1;
    if (OPENS_SCOPE.test(type)) {
      const block = this.declared(node, ({ kind, owner }) => kind === 'block' && owner === null);
      if (block !== undefined) this.within(block, () => this.scoped(node, type));
    } else if (type === 'expression_statement' || type === 'go_statement')
      this.add('do', [this.read(node.firstNamedChild)]);
    else if (type === 'return_statement') {
      const value = this.read(node.firstNamedChild?.firstNamedChild);
      if (value !== null) this.add('return', [value]);
    } else if (/^(?:short_var_declaration|assignment_statement|(?:var|const)_spec)$/.test(type))
      this.assign(node, type);
    else if (type === 'expression_switch_statement' || HOLDS_STATEMENTS.test(type))
      for (const part of node.namedChildren) this.statement(part);
  }

  private scoped(node: Node, type: string): void {
    const children = node.namedChildren;
    const [head] = children;
    const subject = type === 'expression_case' ? node.parent!.childForFieldName('value') : null;
    const isLoop = type === 'for_statement' && head?.type === 'range_clause';
    if (isLoop) {
      const [key, item] = parts(head.childForFieldName('left'));
      const values = this.read(head.childForFieldName('right'));
      this.add('each', [this.variable(head, key), this.variable(head, item), values]);
    } else if (subject) this.add('when', [subject, ...parts(head)].map(this.plain));
    const test = type === 'if_statement' ? node.childForFieldName('condition') : null;
    if (test && COMPARES_TEXT.test(test.text)) this.branches(node, test);
    else for (const part of children) this.statement(part);
    if (isLoop || subject) this.add('end', []);
  }

  private branches(node: Node, test: Node): void {
    const values = [test.firstChild, test.lastChild].map(this.plain);
    const names = test.child(1)!.type === '==' ? ['if', 'unless'] : ['unless', 'if'];
    this.statement(node.childForFieldName('initializer'));
    ['consequence', 'alternative'].forEach((field, at) => {
      this.add(names[at]!, values);
      this.statement(node.childForFieldName(field));
      this.add('end', []);
    });
  }

  private assign(node: Node, type: string): void {
    const isSpec = type.endsWith('_spec');
    const targets = isSpec ? node.childrenForFieldName('name').filter((one) => one.isNamed) : parts(node.firstChild);
    const declares = type !== 'assignment_statement';
    const places = targets.map((target) => (declares ? this.variable(node, target) : this.plain(target)));
    parts(node.childForFieldName(isSpec ? 'value' : 'right')).forEach((right, at) => {
      const target = places[at] ?? null;
      const value = node.child(1)?.type === '+=' ? template([target, this.read(right)]) : this.read(right);
      // From inside its declaration, the `r` of `r := r.Group("/a")` is bound to the earlier one.
      if (value !== null) this.add('set', [target, value], typeof target === 'number' ? target : this.scope);
    });
  }

  private inline(node: Node): Expression {
    const endLine = node.endPosition.row + 1;
    const index = this.declared(node, (one) => one.kind === 'function' && one.endLine === endLine);
    if (index === undefined) return null;
    const isHandler = HANDLER_PARAMETERS.test(node.childForFieldName('parameters')!.text);
    if (this.isBesidePath && isHandler) this.declarations[index]!.name = ANONYMOUS;
    if ((this.isBesidePath && !isHandler) || SIGN.test(node.text))
      this.within(index, () => this.statement(node.childForFieldName('body')));
    return index;
  }

  private listed<Item>(nodes: Node[], takesHandler: boolean, read: (node: Node) => Item): Item[] {
    const outer = this.isBesidePath;
    this.isBesidePath ||= takesHandler || nodes.some(({ text }) => PATH_LITERAL.test(text));
    const items = nodes.map(read);
    this.isBesidePath = outer;
    return items;
  }

  private composite(body: Node, type: Expression, isMap: boolean, depth: number): Expression {
    const read = (element: Node | null): Expression => {
      const node = element?.firstNamedChild;
      if (node?.type !== 'literal_value') return this.read(node, depth + 4);
      return depth < MAX_DEPTH - 8 ? this.composite(node, ['element', type], false, depth + 4) : this.cut();
    };
    const items = this.listed(parts(body), false, (item): Expression => {
      if (item.type !== 'keyed_element') return read(item);
      const [key, value] = [read(item.firstNamedChild), read(item.lastNamedChild)];
      return typeof key === 'string' && !isMap ? ['keyword', value, key] : ['either', key, value];
    });
    return literal(type, body.startPosition.row + 1 - this.line, items);
  }

  /** Reads `a.b(…).c(…)` from its start, and cuts it where it would get too deep to store. */
  private chain(last: Node, depth: number): Expression {
    const links: { callee: Node; call: Node; name?: string }[] = [];
    let start: Node | null = last;
    while (start?.type === 'call_expression') {
      const callee: Node = start.childForFieldName('function')!;
      const name = callee.type === 'selector_expression' ? callee.lastChild!.text : undefined;
      links.push({ callee, call: start, name });
      start = name === undefined ? callee : callee.firstChild;
      if (name === undefined) break;
    }
    const inner = depth + 2 * Math.min(links.length, MAX_LINKS);
    let value = this.read(start, inner);
    links.reverse().forEach(({ callee, call, name }, at) => {
      if (at > 0 && at % MAX_LINKS === 0) {
        this.add('chain', [value]);
        value = ['this'];
      }
      const nodes = parts(call.childForFieldName('arguments'));
      const takesHandler = name !== undefined && TAKES_HANDLER.test(callee.text.slice(-40));
      const values = this.listed(nodes, takesHandler, (node) => this.read(node, inner));
      value = ['call', name === undefined ? value : ['member', value, name], ...values];
    });
    return value;
  }

  private read(node: Node | null | undefined, depth = 0): Expression {
    if (!node) return null;
    if (depth > MAX_DEPTH) return this.cut();
    switch (node.type) {
      case 'call_expression':
        return this.chain(node, depth);
      case 'func_literal':
        return this.inline(node);
      case 'composite_literal': {
        const type = node.firstChild!;
        return this.composite(node.lastChild!, ['instance', this.plain(type)], type.type === 'map_type', depth);
      }
      case 'binary_expression':
        if (node.child(1)?.type !== '+') return null;
        return template([node.firstChild, node.lastChild].map((side) => this.read(side, depth + 1)));
      case 'variadic_argument':
        return ['unwrap', this.read(node.firstNamedChild, depth + 1)];
      case 'unary_expression':
      case 'parenthesized_expression':
        return this.read(node.firstNamedChild, depth + 1);
      default: {
        const value = this.plain(node);
        return isCompound(value) && value[0] === 'instance' && node.type === 'type_assertion_expression'
          ? this.read(node.firstNamedChild, depth + 1)
          : value;
      }
    }
  }
}

/** The steps of each function and package variable whose text shows that it may have to do with routes. */
export function readGo({ facts: { declarations }, root, path, read: plain }: Source): Statement[] {
  const { text, startIndex } = root;
  const sign = path.endsWith('_test.go') ? TEST_SIGN : SIGN;
  if (!sign.test(text)) return [];
  // Beside a function that makes a router, any other but a handler may pass that on.
  const passesRouter = sign === SIGN && MAKES_ROUTER.test(text);
  let reader: StepReader | undefined;
  const read = (item: Node): void => {
    const own = text.slice(item.startIndex - startIndex, item.endIndex - startIndex);
    if (HANDLER.test(own) && !own.includes('StripPrefix(')) return;
    // A receiver that is named like a router shows nothing of what its method does.
    if (!passesRouter && !sign.test(own.replace(/^func \([^)]*\)/, ''))) return;
    const { type } = item;
    if (type === 'var_declaration' || type === 'var_spec_list') item.namedChildren.forEach(read);
    else if (/^(?:function_declaration|method_declaration|var_spec)$/.test(type))
      (reader ??= new StepReader(declarations, plain)).readItem(item, own);
  };
  root.namedChildren.forEach(read);
  return reader?.steps ?? [];
}
