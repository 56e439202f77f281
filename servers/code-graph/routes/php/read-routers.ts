import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { ANY_METHOD } from '../types.ts';
import { type Attributes, resourceRoutes } from './resources.ts';
import {
  descend,
  type Link,
  linksOf,
  LoopLimit,
  type Source,
  type Statement,
  statement,
  texts,
} from '../statements/statement.ts';

const HAS_ROUTES = /\bRoute::|->with(?:Routing|Middleware)\(|extends HttpKernel|\$router->/;
const ROUTER = /^(?:[\w\\]*\\)?Route$|^\$router$/;
const VERB = /^(?:get|post|put|patch|delete|options)$/;
const RESOURCE = /^(?:api)?(?:resource|singleton)(s?)$/i;
const ATTRIBUTE =
  /^(?:prefix|middleware|withoutMiddleware|controller|namespace|only|except|parameters?|shallow|creatable|destroyable)$/;
const CLOSURE = /^(?:anonymous_function\w*|arrow_function)$/;

function linkOf(node: Node): Link | undefined {
  if (node.type !== 'member_call_expression' && node.type !== 'scoped_call_expression') return undefined;
  const at = node.childForFieldName('name')!;
  const values = parts(node.childForFieldName('arguments')).flatMap((one) => one.lastNamedChild ?? []);
  return { name: at.text, at, receiver: node.firstChild!, values };
}

function itemsIn(node: Node | undefined): Node[] {
  if (node?.type !== 'array_creation_expression') return node ? [node] : [];
  return parts(node).flatMap((item) => item.lastNamedChild ?? []);
}

/** `__DIR__.'/auth.php'` gives `./auth.php`, and `base_path('routes/web.php')` gives `routes/web.php`. */
function fileIn(node: Node | undefined): Expression {
  const [, start, path] =
    /^\(?(__DIR__\s*\.|base_path\(|app_path\()\s*['"]\/?([^'"$]+\.php)['"]/.exec(node?.text ?? '') ?? [];
  if (!path) return null;
  return ['text', `${start === 'base_path(' ? '' : start === 'app_path(' ? 'app/' : './'}${path}`];
}

class RouteReader {
  /** The expression that each variable was last given. */
  private readonly variables = new Map<string, Node>();
  private readonly loops = new LoopLimit();

  constructor(private readonly source: Source) {}

  /** `outer` holds what the enclosing groups say about controllers. */
  statementsIn(body: Node, outer: Attributes): Statement[] {
    const statements: Statement[] = [];
    descend(body, (node) => {
      const links = linksOf(node, linkOf);
      const start = links[0]?.receiver.text ?? '';
      if (ROUTER.test(start)) statements.push(...this.chain(links, outer));
      else if (start === '$middleware') statements.push(...links.flatMap((link) => this.aliases(link)));
      else if (/^(?:require|include)(?:_once)?_expression$/.test(node.type))
        statements.push(statement('mount', node, [fileIn(node.lastNamedChild!)]));
      else if (node.type === 'foreach_statement') statements.push(...this.loop(node, outer));
      else {
        if (node.type === 'assignment_expression') this.assign(node.firstChild!, node.lastChild);
        if (links.at(-1)?.name === 'withRouting') statements.push(...this.routeFiles(node));
        if (node.type === 'property_element') statements.push(...this.kernelAliases(node));
        return false;
      }
      return true;
    });
    return statements;
  }

  private assign(variable: Node, value: Node | null | undefined): void {
    const known = this.known(value);
    // What is built from other variables may change with them, or lead back to itself.
    if (known && !/\$\w/.test(known.text)) this.variables.set(variable.text, known);
    else this.variables.delete(variable.text);
  }

  private known(node: Node | null | undefined): Node | undefined {
    return (node?.type === 'variable_name' ? this.variables.get(node.text) : node) ?? undefined;
  }

  /** A loop over a literal array is read once for each item. Any other is read once, with its variables unknown. */
  private loop(node: Node, outer: Attributes): Statement[] {
    const [collection, pattern] = parts(node);
    const list = this.known(collection);
    const variables = pattern?.type === 'pair' ? parts(pattern) : [pattern!];
    const items = list?.type === 'array_creation_expression' ? parts(list).map(parts) : [[]];
    return items.flatMap((item) => {
      this.loops.turn();
      variables.toReversed().forEach((variable, at) => this.assign(variable, item.at(-1 - at)));
      return this.statementsIn(node.lastNamedChild!, outer);
    });
  }

  private value(written: Node | null | undefined): Expression {
    const node = this.known(written);
    if (node?.type === 'string_content') return ['text', node.text];
    if (node?.type === 'binary_expression' || (node?.type === 'encapsed_string' && /\$\w/.test(node.text)))
      return ['template', ...parts(node).map((part) => this.value(part))];
    if (node?.type === 'array_creation_expression') return ['list', ...parts(node).map((item) => this.value(item))];
    if (node?.type === 'array_element_initializer' && node.namedChildCount > 1)
      return ['keyword', this.value(node.lastNamedChild), textOf(this.value(node.firstNamedChild)) ?? ''];
    if (node?.type === 'array_element_initializer') return this.value(node.lastNamedChild);
    return this.source.read(node);
  }

  private entries(node: Node | undefined): [key: string, value: Node][] {
    const items = node?.type === 'array_creation_expression' ? parts(node) : [];
    return items.flatMap((item): [string, Node][] =>
      item.namedChildCount > 1 ? [[textOf(this.value(item.firstNamedChild)) ?? '', item.lastNamedChild!]] : [],
    );
  }

  private alias(name: string, node: Node): Statement {
    return statement('alias', node, [['text', name], ...itemsIn(node).map((item) => this.value(item))]);
  }

  /** `$middleware->alias([…])`, `->append(…)`, `->web(append: […])` and `->group('name', […])`. */
  private aliases({ name, at, values }: Link): Statement[] {
    const [first, second] = values;
    if (name === 'alias') return this.entries(first).map(([key, value]) => this.alias(key, value));
    if (first && /^(?:append|prepend|use)$/.test(name)) return [this.alias('', first)];
    if (second && /^group$|ToGroup$/.test(name)) return [this.alias(textOf(this.value(first)) ?? at.text, second)];
    const added =
      name === 'web' || name === 'api' ? values.filter(({ parent }) => !parent!.text.startsWith('remove')) : [];
    return added.map((value) => this.alias(name, value));
  }

  private kernelAliases(property: Node): Statement[] {
    const value = property.lastNamedChild!;
    const name = property.firstChild!.text;
    if (name === '$middleware') return [this.alias('', value)];
    const isTable = /^\$(?:routeMiddleware|middleware(?:Aliases|Groups))$/.test(name);
    return isTable ? this.entries(value).map(([key, entry]) => this.alias(key, entry)) : [];
  }

  /** `withRouting(web: …, api: …, apiPrefix: …)` in bootstrap/app.php. */
  private routeFiles(call: Node): Statement[] {
    const named = new Map(
      parts(call.lastChild).map((one) => [one.childForFieldName('name')?.text, one.lastNamedChild!]),
    );
    const health = statement('route', call, [texts(['GET']), this.value(named.get('health'))]);
    const groups = ['web', 'api'].map((kind) => {
      const prefix: Expression = named.has('apiPrefix') ? this.value(named.get('apiPrefix')) : ['text', 'api'];
      const mounts = itemsIn(named.get(kind)).map((file) => statement('mount', file, [fileIn(file)]));
      return statement('group', call, kind === 'api' ? [prefix] : [], [
        statement('guard', call, [['text', kind]]),
        ...mounts,
      ]);
    });
    return [health, ...groups];
  }

  /** `['keyword', CLASS, METHOD]`, where a class that the source gives as a string is a text. */
  private handler(action: Node | undefined, { controller, namespace }: Attributes): Expression {
    const node = this.known(action);
    if (!node) return null;
    if (CLOSURE.test(node.type)) return this.source.inlineHandler(node);
    const uses = this.entries(node).find(([key]) => key === 'uses');
    if (uses) return this.handler(uses[1], { controller, namespace });
    const [first = null, second] = itemsIn(node).map((item) => this.value(item));
    if (isCompound(first) && first[0] === 'template')
      return ['keyword', first[1]!, textOf(first[2])?.replace('@', '') ?? ''];
    const [written, method] = textOf(first)?.split('@') ?? [];
    if (written !== undefined && method === undefined && controller) return ['keyword', controller[0]!, written];
    return [
      'keyword',
      this.controller(written === undefined ? first : ['text', written], { namespace }),
      method ?? textOf(second) ?? '__invoke',
    ];
  }

  private controller(written: Expression, { namespace = [] }: Attributes): Expression {
    const name = textOf(written);
    if (name === undefined || name.startsWith('\\')) return written;
    return ['text', [...namespace.flatMap((part) => textOf(part) ?? []), name].join('\\')];
  }

  /** The statements of the call that does something. The other calls of its chain have set `own`. */
  private action({ name, at, values }: Link, own: Attributes, context: Attributes): Statement[] {
    const [first, second, third] = values;
    const route = (methods: string[], path: Expression, handler?: Node): Statement[] => [
      statement('route', at, [texts(methods), path, this.handler(handler, context)]),
    ];
    if (VERB.test(name)) return route([name.toUpperCase()], this.value(first), second);
    if (name === 'any') return route([ANY_METHOD], this.value(first), second);
    if (name === 'match')
      return route(
        itemsIn(first).flatMap((item) => textOf(this.value(item))?.toUpperCase() ?? []),
        this.value(second),
        third,
      );
    if (name === 'view' || name === 'inertia') return route(['GET'], this.value(first));
    if (/^(?:redirect|permanentRedirect)$/.test(name)) return route([ANY_METHOD], this.value(first));
    if (name === 'fallback') return route(['GET'], ['text', '{fallbackPlaceholder}'], first);
    if (name === 'group') {
      return itemsIn(values.at(-1)).flatMap((body) =>
        CLOSURE.test(body.type) ? this.statementsIn(body, context) : [statement('mount', body, [fileIn(body)])],
      );
    }
    const isSeveral = RESOURCE.exec(name)?.[1];
    const resources = isSeveral ? this.entries(first) : [[textOf(this.value(first)), second] as const];
    return resources.flatMap(([resource, controller]) =>
      resource ? resourceRoutes(name, resource, this.controller(this.value(controller), context), own, at) : [],
    );
  }

  private chain(links: Link[], outer: Attributes): Statement[] {
    const main = links.find(
      ({ name }) =>
        VERB.test(name) ||
        RESOURCE.test(name) ||
        /^(?:any|match|view|inertia|redirect|permanentRedirect|fallback|group)$/.test(name),
    );
    if (!main) return [];
    const own: Attributes = {};
    const set = (key: string, nodes: Node[]): void => {
      const values = nodes.flatMap((node) => (node.type === 'array_creation_expression' ? parts(node) : node));
      if (ATTRIBUTE.test(key)) (own[key] ??= []).push(...values.map((node) => this.value(node)));
    };
    const options = main.name === 'group' ? main.values[0] : main.values.at(-1);
    if (!/^(?:view|inertia)$/.test(main.name)) for (const [key, value] of this.entries(options)) set(key, [value]);
    for (const { name, values } of links) set(name, values);
    const context = {
      controller: own.controller?.map((one) => this.controller(one, outer)) ?? outer.controller,
      namespace: [...(outer.namespace ?? []), ...(own.namespace ?? [])],
    };
    const guards = [
      ...(own.middleware ? [statement('guard', main.at, own.middleware)] : []),
      ...(own.withoutMiddleware ? [statement('skip', main.at, own.withoutMiddleware)] : []),
    ];
    const inner = this.action(main, own, context);
    return own.prefix || guards.length > 0
      ? [statement('group', main.at, own.prefix?.slice(-1), [...guards, ...inner])]
      : inner;
  }
}

export function readLaravel(source: Source): Statement[] {
  const { root, path, text } = source;
  if (!HAS_ROUTES.test(text) && !/(?:^|\/)routes\//.test(path)) return [];
  const statements = new RouteReader(source).statementsIn(root, {});
  return statements.length > 0 ? [statement('group', root, [], statements)] : [];
}
