// Conventional routes: patterns such as `{controller}/{action}/{id?}`, which serve the actions that have no template.
import { isCompound, textOf } from '../../facts/facts.ts';
import type { Entity } from '../../resolve/unit.ts';
import { itemsOf, textsIn } from '../arguments.ts';
import { nearestTo, statementsNamed } from '../frameworks/stored-statements.ts';
import type { RouteFile } from '../types.ts';
import { markedText } from '../marked-text.ts';

const TOKENS = ['area', 'controller', 'action'] as const;
const TOKEN = /\{(area|controller|action)\b[^}]*\}/gi;
const LAST_PARAMETER = /\/?\{\*{0,2}(\w+)([^}]*)\}\/?$/;

export type Tokens = Record<(typeof TOKENS)[number], string | undefined>;

interface Pattern {
  template: string;
  defaults: Map<string, string>;
  /** Empty for any method. */
  methods: string[];
  isWebApi: boolean;
  entity: Entity;
}

function patternsOf(file: RouteFile): Pattern[] {
  const { project } = file.resolver;
  const read = (): Pattern[] =>
    statementsNamed(file.resolver, '@pattern').map(({ values: [template, defaults, methods, kind], entity }) => ({
      template: markedText(file, template, entity),
      defaults: new Map(
        itemsOf(defaults).flatMap((one) =>
          isCompound(one) && one[0] === 'keyword' ? [[one[2], markedText(file, one, entity)]] : [],
        ),
      ),
      methods: textsIn(methods),
      isWebApi: textOf(kind) === 'MapHttpRoute',
      entity,
    }));
  return project.tracker.memoize(project, '<patterns>', read) ?? [];
}

function serves({ template, defaults, isWebApi }: Pattern, tokens: Tokens): boolean {
  return TOKENS.every((token) => {
    if (template.toLowerCase().includes(`{${token}`)) return tokens[token] !== undefined;
    // Web API 2 picks the action by the request's method.
    if (isWebApi && token === 'action' && !defaults.has(token)) return true;
    return (defaults.get(token) ?? '').toLowerCase() === (tokens[token] ?? '').toLowerCase();
  });
}

/** A general pattern is shown without its optional end, unless that tells Web API 2's actions apart. */
function pathOf({ template, defaults, isWebApi }: Pattern, tokens: Tokens, method: Entity): string {
  let path = template.replace(TOKEN, (_, token: string) => tokens[token.toLowerCase() as keyof Tokens]!);
  if (path === template) return path;
  for (let last = LAST_PARAMETER.exec(path); last; last = LAST_PARAMETER.exec(path)) {
    const isOptional = /[?=]/.test(last[2]!) || defaults.has(last[1]!.toLowerCase());
    if (!isOptional || (isWebApi && method.parameters?.some(({ name }) => name === last[1]))) break;
    path = path.slice(0, last.index);
  }
  return path;
}

/** The paths at which patterns serve an action. `methods` is empty where the pattern allows any. */
export function conventionalRoutes(
  file: RouteFile,
  tokens: Tokens,
  method: Entity,
  isWebApi: boolean,
): { path: string; methods: string[] }[] {
  const serving = patternsOf(file).filter((one) => one.isWebApi === isWebApi && serves(one, tokens));
  const general = serving.filter(({ template }) => /\{controller/i.test(template));
  const chosen = [...serving.filter((one) => !general.includes(one)), ...nearestTo(file.unit, general)];
  return chosen.map((one) => ({ path: pathOf(one, tokens, method), methods: one.methods }));
}
