// Classes that declare routes: controllers, attributes derived from the framework's, FastEndpoints and Azure Functions.
import type { Node } from 'web-tree-sitter';
import { type Expression, lastName } from '../../facts/facts.ts';
import { partOfType, parts } from '../../syntax/expressions.ts';
import { linksOf, type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { ANY_METHOD, methodsNamedIn } from '../types.ts';
import { argumentsOf, linkOf, nodesAt, parameterOf, pathOf, typeArgumentOf } from './syntax.ts';

const HAS_CONTROLLER =
  /class \w+Controller|: \w*Controller(?:Base)?\b|[[,] ?(?:Http[A-Z][a-z]+|Route|RoutePrefix|ApiController)\b/;
const DERIVES_ATTRIBUTE = /:\s*[\w.]*\wAttribute\b|IRouteTemplateProvider/g;
const CONFIGURES = /override void Configure\(\)|:\s*(?:Sub)?Group\b/g;
const TRIGGER = /(?<=\[)HttpTrigger\b/g;
const SETTING = /^(?:Get|Post|Put|Patch|Delete|Head|Routes|Verbs|Group|Version|RoutePrefixOverride|Configure)$/;

/** Each attribute is a statement with its type, and then its arguments. */
function attributesOf(source: Source, holder: Node): Statement[] {
  const attributes = partsOf(holder).flatMap((part) => (part.type === 'attribute_list' ? parts(part) : []));
  return attributes.flatMap((attribute) => {
    const type = source.read(attribute.childForFieldName('name'));
    const name = lastName(type)?.replace(/Attribute$/, '');
    if (!name || /^(?:Produces|Swagger|Consumes)/.test(name)) return [];
    return [statement(name, attribute, [type, ...argumentsOf(source, parts(attribute)[1])])];
  });
}

function modifiersOf(node: Node): string[] {
  return parts(node).flatMap((part) => (part.type === 'modifier' ? [part.text] : []));
}

/** A node's parts, with those of both sides of each `#if`. */
function partsOf(node: Node | null): Node[] {
  return parts(node).flatMap((part) => (/^preproc_(?:if|el)/.test(part.type) ? partsOf(part) : part));
}

function membersOf(type: Node, kind: string): Node[] {
  return partsOf(type.childForFieldName('body')).filter((member) => member.type === kind);
}

/** `controller CLASS` or `abstract CLASS` holds the class's attributes, and an `action METHOD` for each public method. */
function controllerOf(source: Source, node: Node): Statement {
  const actions = membersOf(node, 'method_declaration').flatMap((method) => {
    const modifiers = modifiersOf(method);
    if (!modifiers.includes('public') || modifiers.includes('static')) return [];
    const values = [source.declarationOf(method) ?? null, texts(modifiers.filter((one) => one === 'override'))];
    return [statement('action', method, values, attributesOf(source, method))];
  });
  const isAbstract = modifiersOf(node).includes('abstract') || partOfType(node, 'type_parameter_list');
  const children = [...attributesOf(source, node), ...actions];
  return statement(isAbstract ? 'abstract' : 'controller', node, [source.declarationOf(node) ?? null], children);
}

function propertyOf(source: Source, name: string, value: Node | null | undefined): Expression[] {
  const node = value?.type === 'arrow_expression_clause' ? value.lastNamedChild : value;
  if (!node) return [];
  return [
    ['keyword', name === 'HttpMethods' ? ['text', methodsNamedIn(node?.text).join()] : pathOf(source, node), name],
  ];
}

/** `@attribute NAME CLASS BASE` holds a `constructor PARAMETERS BASE_ARGUMENTS PROPERTIES` for each way to make it. */
function attributeClassOf(source: Source, node: Node): Statement {
  const bases = partOfType(node, 'base_list');
  const initial = membersOf(node, 'property_declaration').flatMap((one) =>
    propertyOf(source, one.childForFieldName('name')!.text, one.childForFieldName('value')),
  );
  const written = membersOf(node, 'constructor_declaration');
  const constructors = (written.length > 0 ? written : [node]).map((one) => {
    const parameters = parts(partOfType(one, 'parameter_list')).map((parameter) => parameterOf(source, parameter));
    const [passed] =
      (one === node ? bases : partOfType(one, 'constructor_initializer'))?.descendantsOfType('argument_list') ?? [];
    const assigned = (one === node ? [] : one.descendantsOfType('assignment_expression')).flatMap((assignment) =>
      propertyOf(source, assignment.firstChild!.text.replace('this.', ''), assignment.lastChild),
    );
    const lists = [parameters, argumentsOf(source, passed), [...initial, ...assigned]];
    return statement(
      'constructor',
      one,
      lists.map((list) => ['list', ...list]),
    );
  });
  const nameOf = (text = ''): string => /^(?:\w+\.)*(\w+?)(?:Attribute)?\b/.exec(text)?.[1] ?? '';
  const values: Expression[] = [source.declarationOf(node) ?? null, ['text', nameOf(bases?.firstNamedChild?.text)]];
  return statement(`@attribute ${nameOf(node.childForFieldName('name')?.text)}`, node, values, constructors);
}

/** `endpoint CLASS PARENT_GROUP` holds the calls with which one of FastEndpoints' endpoints or groups configures itself. */
function endpointOf(source: Source, node: Node): Statement[] {
  const bodies = [
    ...membersOf(node, 'constructor_declaration'),
    ...membersOf(node, 'method_declaration').filter((one) => one.childForFieldName('name')?.text === 'Configure'),
  ];
  const settings = bodies
    .flatMap((body) => body.descendantsOfType('invocation_expression'))
    .flatMap((call) => {
      const callee = call.firstChild!;
      const name = callee.text.replace(/^this\.|<[^]*/g, '');
      if (!SETTING.test(name) || linksOf(call, linkOf).length > 1) return [];
      if (name === 'Verbs') return [statement(name, call, [texts(methodsNamedIn(call.lastChild?.text))])];
      const values = name === 'Group' ? [typeArgumentOf(source, callee)] : argumentsOf(source, call.lastChild);
      return [statement(name, call, values)];
    });
  const base = partOfType(node, 'base_list')?.firstNamedChild;
  const parent = base?.text.startsWith('SubGroup<') ? typeArgumentOf(source, base) : null;
  return settings.length > 0
    ? [statement('endpoint', node, [source.declarationOf(node) ?? null, parent], settings)]
    : [];
}

/** An Azure Function is served below `api`, at its name unless it has a `Route`. */
function functionOf(source: Source, method: Node): Statement[] {
  const trigger = method.descendantsOfType('attribute').find(({ text }) => text.startsWith('HttpTrigger'));
  const name = attributesOf(source, method).find((one) => /^Function(?:Name)?$/.test(one.name))?.values[1];
  if (!trigger || name === undefined) return [];
  const values = parts(parts(trigger)[1]);
  const template = values.find(({ text }) => /^Route\s*=(?!\s*null)/.test(text));
  const verbs = values.filter((one) => one !== template).flatMap(({ text }) => methodsNamedIn(text));
  const written = template && parts(template).at(-1)!;
  const path = written ? pathOf(source, written.type === 'assignment_expression' ? written.lastChild : written) : name;
  const index = source.declarationOf(method);
  const route = statement('route', trigger, [texts(verbs.length > 0 ? verbs : [ANY_METHOD]), path, index ?? null]);
  return [{ ...statement('group', method, [['text', 'api']], [route]), scope: index }];
}

export function readClasses(source: Source): Statement[] {
  const { root, text } = source;
  const controllers = HAS_CONTROLLER.test(text) ? root.descendantsOfType('class_declaration') : [];
  const around = (hint: string, pattern: RegExp, type = 'class_declaration'): Node[] =>
    text.includes(hint) ? nodesAt(source, pattern, type) : [];
  return [
    ...controllers.map((node) => controllerOf(source, node)),
    ...around('Attribute', DERIVES_ATTRIBUTE).map((node) => attributeClassOf(source, node)),
    ...around('Configure(', CONFIGURES).flatMap((node) => endpointOf(source, node)),
    ...around('HttpTrigger', TRIGGER, 'method_declaration').flatMap((node) => functionOf(source, node)),
  ];
}
