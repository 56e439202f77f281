// Minimal APIs, in the statements that `statement.ts` lists.
import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { partOfType, parts } from '../../syntax/expressions.ts';
import {
  descend,
  type Link,
  linksOf,
  marked,
  type Source,
  type Statement,
  statement,
  texts,
} from '../statements/statement.ts';
import { ANY_METHOD, COMPUTED, methodsNamedIn } from '../types.ts';
import { wrapperOf } from './read-wrappers.ts';
import { argumentOf, argumentsOf, linkOf, pathOf, typeArgumentOf } from './syntax.ts';

/** Of the names in a function that gives each class a group, one of which is their base's. */
const MAX_CLASS_NAMES = 60;
const HAS_ENDPOINTS =
  /\.(?:Map(?:Get|Post|Put|Patch|Delete|Methods|Group|Hub|HealthChecks|Forwarder)|UseMiddleware)\b|\b(?:app|endpoints)\.Map\(|\.Map[A-Z]\w*\(\s*\$?"\/|IEndpointRouteBuilder|RouteGroupBuilder/;
/** The types that an extension method which adds endpoints is written for. */
const BUILDERS = ['IEndpointRouteBuilder', 'RouteGroupBuilder', 'WebApplication'];
/** The library's methods that only describe a group or an endpoint. */
const METADATA =
  /^(?:With|Require|Produces|Accepts|Allow|Disable|Exclude|Has|Cache|Include|MapToApiVersion|AddEndpointFilter|UseMiddleware)/;
const IS_TEXT = /string|^binary_expression$/;
/** The name of a class, as reflection gives it. */
const CLASS_NAME = /^(?:.*GetType\(\)|\w*[tT]ype)\.Name(\.ToLower\w*\(\))?$/;

/** A local function that is passed its group is read on its own, like a method. */
function takesBuilder(node: Node): boolean {
  if (node.type !== 'local_function_statement') return false;
  return BUILDERS.some((type) => node.childForFieldName('parameters')?.text.includes(type));
}

/** Follows the groups and endpoints that one method, or a file's top-level statements, add to an application. */
class EndpointReader {
  /** `@class group PATH NAMES`: a group that is named after a class. The method that makes it mentions these names. */
  readonly classGroups: Statement[] = [];
  /** The group that the method returns. */
  returned: Statement | undefined;
  private readonly groups = new Map<string, Statement>();
  private readonly values = new Map<string, Node>();

  constructor(
    private readonly source: Source,
    private readonly top: Statement,
    private readonly holder: Node,
  ) {
    for (const parameter of parts(holder.childForFieldName('parameters'))) {
      const type = parameter.childForFieldName('type')?.text.replace('?', '') ?? '';
      if (BUILDERS.includes(type)) this.groups.set(parameter.childForFieldName('name')!.text, top);
    }
  }

  read(body: Node): void {
    descend(body, (node) => {
      if (node.type === 'variable_declarator' || node.type === 'assignment_expression') {
        const [name, value] = [node.firstChild!.text, node.lastNamedChild!];
        const group = this.groupOf(value);
        if (group) this.groups.set(name, group);
        else if (node.type === 'variable_declarator' && node.namedChildCount > 1) this.values.set(name, value);
        else this.values.delete(name);
        return value.type === 'invocation_expression';
      }
      const isReturned = node.type === 'return_statement' || node.type === 'arrow_expression_clause';
      if (isReturned && node.lastNamedChild) {
        this.returned = this.groupOf(node.lastNamedChild);
        return node.lastNamedChild.type === 'invocation_expression';
      }
      if (node.type !== 'invocation_expression')
        return node.type === 'class_declaration' || node.type === 'namespace_declaration' || takesBuilder(node);
      this.chain(node);
      return true;
    });
  }

  /** The group or endpoint that an expression gives. It reads a chain, so ask only once. */
  private groupOf(node: Node): Statement | undefined {
    if (node.type === 'invocation_expression') return this.chain(node);
    const choices = /^(?:conditional|binary)_expression$/.test(node.type) ? parts(node) : [node];
    return choices.map(({ type, text }) => (type === 'identifier' ? this.groups.get(text) : undefined)).find(Boolean);
  }

  /** The value of a variable or of a field of the same class, or else the node itself. */
  private initialValue(node: Node | undefined): Node | undefined {
    if (node?.type !== 'identifier') return node;
    const declarators = this.holder.parent?.descendantsOfType('variable_declarator') ?? [];
    return (
      this.values.get(node.text) ?? declarators.find((one) => one.firstChild!.text === node.text)?.lastChild ?? node
    );
  }

  /** A variable of an inner block is out of reach later, so its value is read now. */
  private path(node: Node | undefined): Expression {
    const value = node?.type === 'identifier' ? this.values.get(node.text) : undefined;
    return marked(pathOf(this.source, value && IS_TEXT.test(value.type) ? value : node));
  }

  private handler(node: Node | undefined): Expression {
    return node?.type === 'lambda_expression' ? this.source.inlineHandler(node) : this.source.read(node);
  }

  /** A group's path as written, with `[class]` for the name of a class. */
  private classPath(node: Node | null | undefined, depth = 0): string {
    if (!node || depth > 8) return COMPUTED;
    const inner = (part: Node | null | undefined): string => this.classPath(part, depth + 1);
    if (node.type === 'identifier') return inner(this.values.get(node.text));
    if (node.childForFieldName('operator')?.type === '??') return inner(node.lastNamedChild);
    if (node.type === 'string_content' || node.type === 'string_literal_content') return node.text;
    if (node.type.startsWith('interpolation_')) return '';
    if (node.type === 'interpolation' || IS_TEXT.test(node.type)) return parts(node).map(inner).join('');
    const [isName, lower] = CLASS_NAME.exec(node.text) ?? [];
    return isName ? (lower ? '[lower]' : '[class]') : COMPUTED;
  }

  private group({ at, values: [path] }: Link): Statement {
    // The class that passes itself gets its prefix from the `@class group`.
    if (path?.text === 'this') return statement('group', at, [['text', '']]);
    const named = this.classPath(path);
    if (/\[(?:class|lower)\]/.test(named)) {
      const names = [...new Set(this.holder.text.match(/\b[A-Z]\w+/g))];
      this.source.cutIf(at, names.splice(MAX_CLASS_NAMES).length > 0);
      this.classGroups.push(statement('@class group', at, [['text', named], texts(names)]));
      return statement('group', at, [['text', '']]);
    }
    return statement('group', at, [this.path(path)]);
  }

  /** The statement that a call makes, if the calls after it in the chain refer to that. */
  private opened(link: Link): Statement | undefined {
    const { name, at, values } = link;
    const pattern = argumentOf(link, 0, 'pattern');
    const route = (methods: string[], path: Node | undefined, handler: Expression): Statement =>
      statement('route', at, [texts(methods), path ? this.path(path) : ['text', ''], handler]);
    const verb = /^Map(Get|Post|Put|Patch|Delete)$/.exec(name)?.[1]?.toUpperCase();
    // An overload that passes its parameters on declares no route.
    if (verb && this.holder.childForFieldName('name')?.text === name) return undefined;
    if (verb && values.length > 0) {
      const second = argumentOf(link, 1, 'handler', 'requestDelegate');
      // A common overload takes the handler first, and then an optional path.
      const isSwapped = !second || IS_TEXT.test(second.type);
      return route([verb], isSwapped ? second : pattern, this.handler(isSwapped ? values[0] : second));
    }
    if (name === 'MapMethods' && values.length === 3) {
      const methods = methodsNamedIn(this.initialValue(argumentOf(link, 1, 'httpMethods'))?.text);
      return route(methods.length > 0 ? methods : [ANY_METHOD], pattern, this.handler(argumentOf(link, 2, 'handler')));
    }
    const isMap = name === 'Map' && values.length === 2 && pattern?.type === 'string_literal';
    // A branch of the pipeline may have endpoints of its own.
    if (isMap && HAS_ENDPOINTS.test(values[1]!.text)) {
      const branch = this.group(link);
      new EndpointReader(this.source, branch, this.holder).read(values[1]!);
      return branch;
    }
    if (isMap) return route([ANY_METHOD], pattern, this.handler(values[1]));
    if (/^Map(?:Hub|HealthChecks|Forwarder|ConnectionHandler)$/.test(name) && pattern)
      return route([ANY_METHOD], pattern, typeArgumentOf(this.source, at));
    return name === 'MapGroup' ? this.group(link) : undefined;
  }

  /** The type of a loop's variable is out of reach, so its method is looked for in the interfaces that the code names. */
  private calleesOf(callee: Node): Expression[] {
    const [, variable, name] = /^(\w+)\.(\w+)$/.exec(callee.text) ?? [];
    const { text } = this.holder;
    if (!name || !text.includes(` ${variable} in `)) return [this.source.read(callee)];
    return [...new Set(text.match(/\bI[A-Z]\w+/g))].map((type) => ['member', ['instance', type], name]);
  }

  /** `Todos.Map(group)` passes a group to a method. The other arguments may hold endpoints of their own. */
  private pass(callee: Node, values: Node[]): void {
    for (const value of values) {
      const group = this.groupOf(value);
      if (group) group.children.push(...this.calleesOf(callee).map((one) => statement('mount', callee, [one])));
      else if (value.type !== 'invocation_expression') this.read(value);
    }
  }

  private guards({ name, at, values }: Link): Statement[] {
    const type = typeArgumentOf(this.source, at);
    if (name === 'AddEndpointFilter') return [statement('guard', at, [type ?? this.handler(values[0])])];
    return name === 'UseMiddleware' ? [statement('alias', at, [['text', ''], type])] : [];
  }

  /** A call of what may be an extension method of the repository, which `wrappers.ts` completes. */
  private call({ name, at, values }: Link, isOnGroup: boolean): Statement | undefined {
    if (METADATA.test(name)) return undefined;
    this.pass(at.parent!, values);
    if (!isOnGroup && !/^Map.|Group$/.test(name)) return undefined;
    const type = typeArgumentOf(this.source, at);
    const callees = BUILDERS.map((builder): Expression => ['member', ['instance', builder], name]);
    // `group.MapEndpoint<Login>()` stands for the endpoints of that class.
    if (type && name.startsWith('Map')) callees.push(['keyword', type, '__invoke']);
    const passed = argumentsOf(this.source, at.parent!.nextSibling).map((value, index) =>
      values[index]!.type === 'lambda_expression' && IS_TEXT.test(values[0]!.type)
        ? this.handler(values[index])
        : value,
    );
    const mounts = callees.map((callee) => statement('mount', at, [callee, ['text', name]]));
    return statement('call', at, [['text', name], ...passed], mounts);
  }

  /** Returns the group or endpoint that the chain ends in. */
  private chain(node: Node): Statement | undefined {
    const links = linksOf(node, linkOf);
    const start = links[0]?.receiver ?? node;
    if (start.type === 'invocation_expression')
      this.pass(
        start.firstChild!,
        parts(start.lastChild).map((argument) => argument.lastChild!),
      );
    let current = start.type === 'identifier' ? this.groups.get(start.text) : undefined;
    let group = current;
    for (const link of links) {
      const opened = this.opened(link) ?? this.call(link, current !== undefined);
      if (opened) (group ?? this.top).children.push(opened);
      else (current ?? this.top).children.push(...this.guards(link));
      current = opened ?? current;
      if (opened && opened.name !== 'route') group = opened;
    }
    return current;
  }
}

/** A Carter module passes its prefix to its base. */
function modulePrefix(source: Source, method: Node): Expression[] {
  const type = method.parent?.parent;
  const bases = partOfType(type, 'base_list');
  if (!bases?.text.includes('CarterModule')) return [];
  const initializer = partOfType(partOfType(method.parent, 'constructor_declaration'), 'constructor_initializer');
  const [argument] = (initializer ?? bases).descendantsOfType('argument');
  return argument ? [marked(pathOf(source, argument.lastNamedChild))] : [];
}

function endpointsOf(source: Source, node: Node): Statement[] {
  if (!HAS_ENDPOINTS.test(node.text)) return [];
  const top = { ...statement('group', node, modulePrefix(source, node)), scope: source.declarationOf(node) };
  const reader = new EndpointReader(source, top, node);
  for (const part of parts(node)) reader.read(part);
  return [
    ...reader.classGroups,
    ...wrapperOf(source, node, top, reader.returned),
    ...(top.children.length > 0 ? [top] : []),
  ];
}

export function readEndpoints(source: Source): Statement[] {
  const { root, text } = source;
  const bodies = HAS_ENDPOINTS.test(text)
    ? [
        root,
        ...root
          .descendantsOfType(['method_declaration', 'local_function_statement'])
          .filter((one) => one.type === 'method_declaration' || takesBuilder(one)),
      ]
    : [];
  return bodies.flatMap((node) => endpointsOf(source, node));
}
