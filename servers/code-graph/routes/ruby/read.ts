import { type Expression, isCompound, lastName } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { CallReader } from './calls.ts';

const ROUTES_FILE = /(?:^|\/)config\/routes(?:\/.*)?\.rb$/;
const DRAWS = /\.(?:routes\.(?:draw|append|prepend)|add_routes)\b/;
const CALLBACK = /^(?:prepend_|append_|skip_)?(?:before|around)_(?:action|filter)$/;
const TEST_FILE = /(?:^|\/)(?:spec|test|features)\/|_(?:spec|test)\.rb$/;
const MAY_SERVE =
  /^[ \t]*(?:(?:app\.)?(?:get|post|put|patch|delete)\b(?:.*(?:\bdo\b|\{)|.*,$)|mount [A-Z:]|(?:version|prefix) +['":]|map[ (]['"])/m;
/** The calls of Sinatra, Grape and Rack that concern routes. */
const SERVING =
  /^(?:get|post|put|patch|delete|head|options|route|namespace|resources?|group|segment|route_param|version|prefix|mount|map|run|included)$/;

/** `controller CLASS` holds the callbacks that the class or concern declares. */
function controllersOf(source: Source): Statement[] {
  return source.root.descendantsOfType(['class', 'module']).flatMap((node) => {
    const body = node.isNamed ? node.childForFieldName('body') : null;
    const index = node.isNamed ? source.declarationOf(node) : undefined;
    const calls = parts(body).filter(({ type, text }) => type === 'call' && /_action|_filter/.test(text));
    const callbacks = calls
      .flatMap((call) => new CallReader().read(call))
      .flatMap((call) => (call.name === 'included' ? call.children : call))
      .filter(({ name }) => CALLBACK.test(name))
      .map((call) => ({ ...call, children: [] }));
    return index === undefined ? [] : [statement('controller', node, [index], callbacks)];
  });
}

function serving(calls: Statement[]): Statement[] {
  return calls
    .filter(({ name }) => SERVING.test(name))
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
function applicationsOf(source: Source): Statement[] {
  const { root } = source;
  return [root, ...root.descendantsOfType(['class', 'module']).filter(({ isNamed }) => isNamed)].flatMap((node) => {
    const body = node === root ? root : node.childForFieldName('body');
    const registered = parts(body).find(
      (one) => one.type === 'singleton_method' && one.childForFieldName('name')?.text === 'registered',
    );
    const holder = registered?.childForFieldName('body') ?? body;
    const calls = serving(
      new CallReader({
        receiver: parts(registered?.childForFieldName('parameters'))[0]?.text,
        skipsModules: true,
      }).read(holder),
    );
    const index = node === root ? 0 : source.declarationOf(node);
    return calls.length > 0 && index !== undefined
      ? [statement('application', node, [index], calls), ...mountsIn(calls)]
      : [];
  });
}

/** `@devise MODEL OPTION...` has the modules that a model turns on. */
function deviseModels({ root }: Source): Statement[] {
  return root.descendantsOfType('class').flatMap((node) => {
    const calls = node.isNamed ? new CallReader().read(node.childForFieldName('body')) : [];
    const values = calls.flatMap((call): Expression[] => (call.name === 'devise' ? call.values : []));
    const name = node.childForFieldName('name')?.text.replace(/.*::/, '');
    return values.length > 0 ? [statement(`@devise ${name}`, node, values)] : [];
  });
}

export function readRuby(source: Source): Statement[] {
  const { root, path, text } = source;
  if (ROUTES_FILE.test(path)) return new CallReader().read(root);
  if (/(?:^|\/)controllers\//.test(path) && !/Sinatra|Grape/.test(text) && !MAY_SERVE.test(text))
    return controllersOf(source);
  if (path.endsWith('config/application.rb') && /^[ \t]*config\.api_only *= *true/m.test(text))
    return [statement('api_only', root)];
  if (DRAWS.test(text)) return new CallReader().read(root).filter(({ name }) => name === 'routes');
  if (text.includes('devise')) {
    const verbs = /^[ \t]*config\.sign_out_via *=(.*)/m.exec(text)?.[1]?.match(/get|post|delete/g);
    if (verbs) return [statement('@sign out', root, [texts(verbs)])];
    if (/^[ \t]*devise[ (]+:/m.test(text)) return deviseModels(source);
  }
  return MAY_SERVE.test(text) && !TEST_FILE.test(path) ? applicationsOf(source) : [];
}
