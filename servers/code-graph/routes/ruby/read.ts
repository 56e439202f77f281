import { type Expression, isCompound, lastName } from '../../facts/facts.ts';
import type { Node } from '../../languages/ruby/prism/node.ts';
import { parametersOf } from '../../languages/ruby/syntax.ts';
import { LIMIT_REACHED, type Statement, statement, texts } from '../statements/statement.ts';
import { CallReader } from './calls.ts';

interface Source {
  root: Node;
  path: string;
  text: string;
  /** The index of the declaration of each `class` and `module`. */
  types: ReadonlyMap<Node, number>;
}

const ROUTES_FILE = /(?:^|\/)config\/routes(?:\/.*)?\.rb$/;
const DRAWS = /\.(?:routes\.(?:draw|append|prepend)|add_routes)\b/;
const CALLBACK = /^(?:prepend_|append_|skip_)?(?:before|around)_(?:action|filter)$/;
const TEST_FILE = /(?:^|\/)(?:spec|test|features)\/|_(?:spec|test)\.rb$/;
const MAY_SERVE =
  /^[ \t]*(?:(?:app\.)?(?:get|post|put|patch|delete)\b(?:.*(?:\bdo\b|\{)|.*,$)|mount [A-Z:]|(?:version|prefix) +['":]|map[ (]['"])/m;
/** The calls of Sinatra, Grape and Rack that concern routes. */
const SERVING =
  /^(?:get|post|put|patch|delete|head|options|route|namespace|resources?|group|segment|route_param|version|prefix|mount|map|run|included)$/;

/** The outermost statements of a file, class or module. */
function statementsIn(owner: Node): readonly Node[] {
  const body = owner.child('body');
  return (body?.type === 'begin' ? body.child('body') : body)?.children ?? [];
}

/** `controller CLASS` holds the callbacks that the class or concern declares. */
function controllersOf({ types }: Source): Statement[] {
  return [...types].map(([node, index]) => {
    const calls = statementsIn(node).filter((one) => one.type === 'call' && /_action|_filter/.test(one.text));
    const callbacks = calls
      .flatMap((call) => new CallReader().read(call))
      .flatMap((call) => (call.name === 'included' ? call.children : call))
      .filter(({ name }) => CALLBACK.test(name))
      .map((call) => ({ ...call, children: [] }));
    return statement('controller', node, [index], callbacks);
  });
}

function serving(calls: Statement[]): Statement[] {
  return calls
    .filter(({ name }) => SERVING.test(name) || name === LIMIT_REACHED)
    .flatMap((call) =>
      call.name === 'included' ? serving(call.children) : { ...call, children: serving(call.children) },
    );
}

/** `@mount NAME` lets a mounted class find the file that mounts it. */
function mountsIn(calls: Statement[]): Statement[] {
  return calls.flatMap(({ name, values: [first = null], line, children }) => {
    const mounted = name === 'mount' && lastName(isCompound(first) && first[0] === 'tuple' ? first[1]! : first);
    return mounted ? [{ name: `@mount ${mounted}`, values: [], line, children: [] }] : mountsIn(children);
  });
}

/** `application HOLDER` holds the calls of a class, of a module that Sinatra registers, or of the file. */
function applicationsOf({ root, types }: Source): Statement[] {
  return [[root, 0] as const, ...types].flatMap(([node, index]) => {
    const registered = statementsIn(node).find(
      (one) => one.type === 'def' && one.name === 'registered' && one.child('receiver'),
    );
    const reader = new CallReader({ receiver: parametersOf(registered)[0]?.name, skipsModules: true });
    const calls = serving(reader.read((registered ?? node).child('body')));
    return calls.length > 0 ? [statement('application', node, [index], calls), ...mountsIn(calls)] : [];
  });
}

/** `@devise MODEL OPTION...` has the modules that a model turns on. */
function deviseModels({ types }: Source): Statement[] {
  return [...types.keys()].flatMap((node) => {
    const calls = node.type === 'class' ? new CallReader().read(node.child('body')) : [];
    const values = calls.flatMap((call): Expression[] => (call.name === 'devise' ? call.values : []));
    return values.length > 0 ? [statement(`@devise ${node.name}`, node, values)] : [];
  });
}

export function readRuby(source: Source): Statement[] {
  const { root, path, text } = source;
  if (ROUTES_FILE.test(path)) return new CallReader().read(root);
  if (/(?:^|\/)controllers\//.test(path) && !/Sinatra|Grape/.test(text) && !MAY_SERVE.test(text))
    return controllersOf(source);
  if (path.endsWith('config/application.rb') && /^[ \t]*config\.api_only *= *true/m.test(text))
    return [statement('api_only', root)];
  if (text.includes('routes') && DRAWS.test(text))
    return new CallReader().read(root).filter(({ name }) => name === 'routes');
  if (text.includes('devise')) {
    const verbs = /^[ \t]*config\.sign_out_via *=(.*)/m.exec(text)?.[1]?.match(/get|post|delete/g);
    if (verbs) return [statement('@sign out', root, [texts(verbs)])];
    if (/^[ \t]*devise[ (]+:/m.test(text)) return deviseModels(source);
  }
  return !TEST_FILE.test(path) && MAY_SERVE.test(text) ? applicationsOf(source) : [];
}
