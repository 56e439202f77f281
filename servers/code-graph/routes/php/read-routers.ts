// Laravel's router, and those that are called in the same way: Lumen's, Slim's, FastRoute and CodeIgniter's.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { qualifiedName } from '../../languages/php/names.ts';
import { parts } from '../../syntax/expressions.ts';
import { verbOf } from '../arguments.ts';
import {
  descend,
  type Link,
  linksOf,
  LoopLimit,
  marked,
  outermost,
  type Source,
  type Statement,
  statement,
  texts,
} from '../statements/statement.ts';
import { ANY_METHOD, COMPUTED } from '../types.ts';
import { aliasesOf, kernelAliasesOf } from './read-middleware.ts';
import { type Attributes, resourceRoutes } from './resources.ts';
import { CLOSURE, linkOf, Values } from './syntax.ts';

const HAS_ROUTES =
  /\bRoute::(?!has\b|is\b|current|get[A-Z])|\\Route as |->with(?:Routing|Middleware)\(|extends HttpKernel|\$router->|\$(?:app|api|routes)->(?:get|post|map|group|version)\(|RouteCollector|Slim\\App/;
const FACADE = /^(?:[\w\\]*\\)?(?:Route|Volt)$|^\$router$|^app\(.router.\)$|\[.router.\]$|^\$(?:this|app)->router$/;
/** These may also be containers or clients, so a call on them counts only if it has a handler. */
const USUAL_NAMES = ['$app', '$api', '$routes'];
const ROUTER_TYPE = /(?:^|\\)(?:App|Router|Route(?:Collector|Collection|Registrar)\w*)$/;
const RESOURCE = /^(?:api)?(?:resource|singleton)(s?)$/i;
const ACTION =
  /^(?:any|add|match|map|addRoute|view|inertia|livewire|route|redirect|permanentRedirect|fallback|group|addGroup|version)$/;
const ATTRIBUTE =
  /^(?:prefix|middleware|withoutMiddleware|controller|namespace|only|except|parameters?|shallow|creatable|destroyable)$/;
/** The facade's methods that take a closure which declares no routes here. */
const NO_GROUP = /^(?:macro|bind|model|matched|substitute\w+|should\w+|partialMock|spy|when|filter)$/;
const TAKES_ONE = /^(?:group|fallback)$|s$/;
const FUNCTION = ['function_definition', 'method_declaration'];

/** What the groups around a call say about it. */
interface Context extends Attributes {
  /** Present inside a group. */
  group?: [];
}

class RouteReader {
  private readonly known: Values;
  private readonly loops = new LoopLimit();
  private readonly facade: string | undefined;
  private routers = new Set(USUAL_NAMES);
  /** The calls that a variable holds, as in `$admin = Route::prefix('admin')`. */
  private readonly started = new Map<string, Link[]>();

  constructor(private readonly source: Source) {
    this.known = new Values(source);
    this.facade = /Facades\\Route as (\w+)/.exec(source.text)?.[1];
  }

  /** The statements of a file's top level, or of one function. */
  statementsOf(holder: Node): Statement[] {
    this.known.forget();
    this.routers = new Set(USUAL_NAMES);
    return parts(holder).flatMap((part) => this.statementsIn(part, {}));
  }

  private statementsIn(body: Node, outer: Context): Statement[] {
    const statements: Statement[] = [];
    descend(body, (node) => {
      const found = this.statementsAt(node, outer);
      if (found) statements.push(...found);
      else if (node.type === 'property_element') statements.push(...kernelAliasesOf(this.known, node));
      else if (linkOf(node)?.name === 'withRouting') statements.push(...this.routeFiles(node));
      else statements.push(...this.called(node, outer));
      return found !== undefined;
    });
    return statements;
  }

  /** Undefined where what is inside the node has yet to be read. */
  private statementsAt(node: Node, outer: Context): Statement[] | undefined {
    if (FUNCTION.includes(node.type)) return [];
    if (/^(?:require|include)(?:_once)?_expression$/.test(node.type)) return [this.mount(node.lastNamedChild!)];
    if (node.type === 'foreach_statement') return this.loop(node, outer);
    if (node.type === 'simple_parameter' && ROUTER_TYPE.test(node.childForFieldName('type')?.text ?? ''))
      this.routers.add(node.childForFieldName('name')!.text);
    if (node.type === 'augmented_assignment_expression') this.known.assign(node.firstChild!, undefined);
    if (node.type === 'assignment_expression') {
      this.known.assign(node.firstChild!, node.lastChild);
      const links = this.linksOf(node.lastChild!);
      if (this.isFacade(links) && !links.some(isAction)) this.started.set(node.firstChild!.text, links);
      else this.started.delete(node.firstChild!.text);
    }
    const links = this.linksOf(node);
    const [first] = links;
    if (!first) return undefined;
    const start = first.receiver.text;
    if (start === '$middleware') return links.flatMap((link) => aliasesOf(this.known, link));
    if (first.name === 'loadRoutesFrom' && first.values[0]) return [this.mount(first.values[0])];
    if (this.isFacade(links)) return this.chain(links, outer);
    // Slim 3 binds a group's closure to the application.
    const mayRoute = this.routers.has(start) || (start === '$this' && outer.group);
    return mayRoute && links.some((link) => isAction(link) && this.hasHandler(link))
      ? this.chain(links, outer)
      : undefined;
  }

  private linksOf(node: Node): Link[] {
    const links = linksOf(node, linkOf);
    return [...(this.started.get(links[0]?.receiver.text ?? '') ?? []), ...links];
  }

  private isFacade([first]: Link[]): boolean {
    return first !== undefined && (FACADE.test(first.receiver.text) || first.receiver.text === this.facade);
  }

  private hasHandler({ name, values }: Link): boolean {
    if (name === 'redirect') return values.length > 1;
    return values.slice(1).some((value) => {
      const { type, text } = this.known.known(value) ?? value;
      return CLOSURE.test(type) || /::class\b|^['"][\w\\]+(?:@|::?)\w|['"]uses['"]/.test(text);
    });
  }

  private mount(file: Node): Statement {
    return statement('mount', file, [this.known.file(file)]);
  }

  /** A function that is called in a group, or gets a router, declares its routes there. */
  private called(node: Node, outer: Context): Statement[] {
    if (!node.type.endsWith('_call_expression')) return [];
    const call =
      outer.group || /[(,]\s*\$(?:router|app|group)\b/.test(node.lastChild!.text) ? this.source.read(node) : null;
    return isCompound(call) && call[0] === 'call' ? [statement('mount', node, [call[1]])] : [];
  }

  /** A loop over a literal array is read once for each item. Any other is read once, with its variables unknown. */
  private loop(node: Node, outer: Context): Statement[] {
    const [collection, pattern] = parts(node);
    const list = this.known.known(collection);
    const variables = pattern?.type === 'pair' ? parts(pattern) : [pattern!];
    const files = list?.text.startsWith('glob(') ? [list] : [];
    const items = list?.type === 'array_creation_expression' ? parts(list).map(parts) : [files];
    return items.flatMap((item) => {
      this.loops.turn(node);
      variables.toReversed().forEach((variable, at) => this.known.assign(variable, item.at(-1 - at)));
      return this.statementsIn(node.lastNamedChild!, outer);
    });
  }

  /** `withRouting(web: …, api: …, apiPrefix: …)` in bootstrap/app.php. */
  private routeFiles(call: Node): Statement[] {
    const named = new Map(
      parts(call.lastChild).map((one) => [one.childForFieldName('name')?.text, one.lastNamedChild!]),
    );
    const path = (name: string): Expression => marked(this.known.of(named.get(name)));
    const health = named.has('health') ? [statement('route', call, [texts(['GET']), path('health')])] : [];
    const groups = ['web', 'api'].map((kind) => {
      const prefix: Expression = named.has('apiPrefix') ? path('apiPrefix') : ['text', 'api'];
      const mounts = this.known.items(named.get(kind)).map((file) => this.mount(file));
      return statement('group', call, kind === 'api' ? [prefix] : [], [
        statement('guard', call, [['text', kind]]),
        ...mounts,
      ]);
    });
    return [...health, ...groups];
  }

  /** `['keyword', CLASS, METHOD]`, where a class that the source gives as a string is a text. */
  private handler(action: Node | undefined, { controller, namespace }: Attributes): Expression {
    const node = this.known.known(action);
    if (!node) return null;
    if (CLOSURE.test(node.type)) return this.source.inlineHandler(node);
    const entries = this.known.entries(node);
    const items = this.known.items(node);
    const uses = entries.find(([key]) => key === 'uses')?.[1] ?? items.find(({ type }) => CLOSURE.test(type));
    if (uses) return uses.type === 'variable_name' ? null : this.handler(uses, { controller, namespace });
    const [first = null, second] = items.map((item) => this.known.of(item));
    if (isCompound(first) && first[0] === 'template')
      return ['keyword', first[1]!, textOf(first[2])?.replace(/^[@:]+/, '') ?? ''];
    const [written, method] = textOf(first)?.split(/@|::?|\/(?=\$)/) ?? [];
    if (written !== undefined && method === undefined && controller) return ['keyword', controller[0]!, written];
    return [
      'keyword',
      this.controller(written === undefined ? first : ['text', written], { namespace }),
      method ?? textOf(second) ?? '__invoke',
    ];
  }

  private controller(written: Expression, { namespace = [] }: Attributes): Expression {
    const name = textOf(written);
    if (name === undefined) return written;
    if (name.startsWith('\\')) return qualifiedName(name.replace(/\\+/g, '\\'));
    return ['text', [...namespace.flatMap((part) => textOf(part) ?? []), name].join('\\')];
  }

  /** The last argument of a group is a closure, a file, or in Slim an invokable class. */
  private body(written: Node, context: Context): Statement[] {
    const node = this.known.known(written) ?? written;
    if (node.text.endsWith('::class')) return [statement('mount', node, [this.handler(node, {})])];
    if (!CLOSURE.test(node.type)) return [this.mount(written)];
    const router = parts(node.childForFieldName('parameters'))[0]?.childForFieldName('name');
    if (router) this.routers.add(router.text);
    // A closure in a variable may group itself.
    this.loops.turn(node);
    return this.statementsIn(node, { ...context, group: [] });
  }

  /** The statements of the call that does something. The other calls of its chain have set `own`. */
  private action({ name, at, values }: Link, own: Attributes, context: Context): Statement[] {
    const [first, second, third] = values;
    // Other objects have methods of these names, as in `$router->match($url)`.
    if (!second && !TAKES_ONE.test(name) && isAction({ name })) return [];
    const route = (methods: string[], path: Expression, handler?: Node): Statement[] => [
      statement('route', at, [texts(methods), marked(path), this.handler(handler, context)]),
    ];
    const path = this.known.of(first);
    if (verbOf(name)) return route([name.toUpperCase()], path, second);
    if (
      /^(?:match|map|addRoute)$/.test(name) ||
      (name === 'add' && /^['"[]{1,2}[A-Z]{3,7}['"]/.test(first?.text ?? ''))
    ) {
      const methods = this.known.items(first).map((item) => textOf(this.known.of(item))?.toUpperCase() ?? ANY_METHOD);
      return route(methods, this.known.of(second), third);
    }
    // Symfony's `add('name', new Route(…))` has no path here.
    if (name === 'add' && this.known.known(second)?.type === 'object_creation_expression') return [];
    if (name === 'any' || name === 'add') return route([ANY_METHOD], path, second);
    if (/^(?:view|inertia|route|livewire)$/.test(name))
      return route(['GET'], path, second?.text.endsWith('::class') ? second : undefined);
    if (/^(?:redirect|permanentRedirect)$/.test(name)) return route([ANY_METHOD], path);
    if (name === 'fallback') return route(['GET'], ['text', '{fallbackPlaceholder}'], first);
    if (!RESOURCE.test(name)) return this.known.items(values.at(-1)).flatMap((body) => this.body(body, context));
    const isSeveral = RESOURCE.exec(name)?.[1];
    const resources = isSeveral ? this.known.entries(first) : [[textOf(path) ?? COMPUTED, second] as const];
    return resources.flatMap(([resource, controller]) =>
      resourceRoutes(name, resource, this.controller(this.known.of(controller), context), own, at),
    );
  }

  private chain(links: Link[], outer: Context): Statement[] {
    // A macro with a closure makes a group whose prefix is not known.
    const isMacro = ({ name, values }: Link): boolean =>
      !NO_GROUP.test(name) && CLOSURE.test(values.at(-1)?.type ?? '');
    const main = links.find(isAction) ?? (/^[\w\\]+$/.test(links[0]!.receiver.text) ? links.find(isMacro) : undefined);
    if (!main) return [];
    const own: Attributes = isAction(main) ? {} : { prefix: [null] };
    const set = (key: string, nodes: Node[]): void => {
      const values = nodes.map((node) => this.known.of(node));
      if (ATTRIBUTE.test(key))
        (own[key] ??= []).push(
          ...values.flatMap((one) => (isCompound(one) && one[0] === 'list' ? one.slice(1) : [one])),
        );
    };
    const isGroup = /^(?:group|addGroup|version)$/.test(main.name);
    const options = isGroup ? main.values.slice(0, -1) : main.values.slice(-1);
    if (!/^(?:view|inertia)$/.test(main.name))
      for (const [key, value] of options.flatMap((one) => this.known.entries(one))) set(key, [value]);
    if (isGroup && main.name !== 'version' && options[0]) {
      const first = this.known.known(options[0]);
      // Laravel takes options where the others take a prefix. Options that are not known may hold one.
      if (first?.type !== 'array_creation_expression' && this.known.entries(first).length === 0)
        set('prefix', [options[0]]);
    }
    for (const link of links) set(link.name === 'add' && link !== main ? 'middleware' : link.name, link.values);
    const context = {
      group: outer.group,
      controller: own.controller?.map((one) => this.controller(one, outer)) ?? outer.controller,
      namespace: [...(outer.namespace ?? []), ...(own.namespace ?? [])],
    };
    const guards = [
      ...(own.middleware ? [statement('guard', main.at, own.middleware)] : []),
      ...(own.withoutMiddleware ? [statement('skip', main.at, own.withoutMiddleware)] : []),
    ];
    const uses = links.find(({ name }) => name === 'uses')?.values ?? [];
    const inner = this.action({ ...main, values: [...main.values, ...uses] }, own, context);
    const prefix = own.prefix?.slice(-1).map(marked) ?? [['text', '']];
    return own.prefix || guards.length > 0 ? [statement('group', main.at, prefix, [...guards, ...inner])] : inner;
  }

  read(): Statement[] {
    const { root, text, path } = this.source;
    const isSlim =
      /Slim\\|FastRoute|\$app->(?:get|post|map|group)\(\s*(?:\[|['"][/'"])/.test(text) &&
      !/Illuminate|Lumen|Route::/.test(text);
    const framework = path.endsWith('Config/Routes.php') ? 'codeigniter' : isSlim ? 'slim' : 'laravel';
    return [root, ...root.descendantsOfType(FUNCTION)].flatMap((holder) => {
      const children = this.statementsOf(holder);
      const scope = holder === root ? undefined : this.source.declarationOf(holder);
      return children.length > 0 ? [outermost(framework, holder, scope, children)] : [];
    });
  }
}

function isAction({ name }: Pick<Link, 'name'>): boolean {
  return verbOf(name) !== undefined || RESOURCE.test(name) || ACTION.test(name);
}

export function readRouters(source: Source): Statement[] {
  const { path, text } = source;
  return HAS_ROUTES.test(text) || /(?:^|\/)routes\//i.test(path) ? new RouteReader(source).read() : [];
}
