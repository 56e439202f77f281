// Ruby's frameworks declare routes by nested calls. Each call becomes a statement of its name.
import type { Node } from 'web-tree-sitter';
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import { parts } from '../../syntax/expressions.ts';
import { descend, LoopLimit, type Statement, statement } from '../statements/statement.ts';
import { listed, type Locals, valueOf, valuesOf } from './values.ts';

const LOOP = /^(?:each|each_pair|each_with_index|map)$/;
/** Their blocks run for a request, or make URLs. */
const NO_ROUTES =
  /^(?:get|post|put|patch|delete|head|options|match|route|direct|resolve|redirect|params|helpers|desc|before|after|error|configure|rescue_from)$/;
const MAX_CALL_DEPTH = 8;

function argumentsOf(call: Node, locals: Locals): Expression[] {
  // Only a namespace takes `path: nil` for an empty path.
  const keepsNil = call.firstChild!.text === 'namespace';
  const written = parts(call.childForFieldName('arguments')).filter(
    ({ type, text }) => type !== 'block_argument' && (keepsNil || !/^:?path\W+nil$/.test(text)),
  );
  // A hash gives options, also where a variable holds it.
  const values = valuesOf(written, locals).flatMap((value) => {
    const items = listed(value);
    return items?.length && items.every((one) => isCompound(one) && /^(?:keyword|tuple)$/.test(one[0]))
      ? items
      : [value];
  });
  // In a `member` block, `get :show` adds nothing to the path, but `get 'show'` does.
  const marks = [written[0]?.type === 'simple_symbol' && 'symbol', call.childForFieldName('block') && 'block'];
  return [...values, ...marks.flatMap((mark): Expression[] => (mark ? [['keyword', 'true', mark]] : []))];
}

function bound(outer: Locals, parameters: Node | null | undefined, values: Expression[]): Map<string, Expression> {
  const locals = new Map(outer);
  const keywords = values.filter((one) => isCompound(one) && one[0] === 'keyword');
  parts(parameters).forEach((parameter, at) => {
    const name = (parameter.childForFieldName('name') ?? parameter).text;
    const named = keywords.find((one) => isCompound(one) && one[2] === name);
    const given = parameter.type === 'keyword_parameter' ? (isCompound(named) ? named[1] : undefined) : values[at];
    const rest: Expression | undefined = parameter.type === 'hash_splat_parameter' ? ['list', ...keywords] : undefined;
    locals.set(name, rest ?? given ?? valueOf(parameter.childForFieldName('value'), outer));
  });
  return locals;
}

/** The values that one turn of a loop gives to the parameters of its block. */
function spread(item: Expression, parameters: Node | null | undefined): Expression[] {
  if (parts(parameters).length < 2 || !isCompound(item)) return [item];
  if (item[0] === 'keyword') return [['text', item[2]], item[1]];
  return item[0] === 'list' || item[0] === 'tuple' ? item.slice(1) : [item];
}

/** Both sides of a condition are read. A loop over a literal, and a call of the file's own method or lambda, are unrolled. */
export class CallReader {
  private readonly loops = new LoopLimit();
  private readonly routines = new Map<string, Node>();
  private depth = 0;

  /** `receiver` is a variable on which calls count as if they had none. */
  constructor(private readonly options: { receiver?: string; skipsModules?: boolean } = {}) {}

  read(body: Node | null | undefined, outer: Locals = new Map()): Statement[] {
    const statements: Statement[] = [];
    const locals = new Map(outer);
    if (!body) return statements;
    descend(body, (node) => {
      if (node.type === 'assignment') this.assign(node, locals);
      else if (node.type === 'operator_assignment') locals.delete(node.firstChild!.text);
      else if (node.type === 'method') this.routines.set(node.childForFieldName('name')!.text, node);
      else if (node.type === 'identifier' && node.parent?.type !== 'block_parameters')
        statements.push(...this.run(node.text, [], locals));
      else if (node.type === 'call') statements.push(...this.call(node, locals));
      else return this.options.skipsModules === true && /^(?:class|module|singleton_method)$/.test(node.type);
      return true;
    });
    return statements;
  }

  private assign(node: Node, locals: Map<string, Expression>): void {
    const [name, value] = [node.firstChild!.text, node.lastChild!];
    if (value.type === 'lambda') this.routines.set(name, value);
    else if (/^(?:lambda|proc|Proc\.new)\b/.test(value.text)) this.routines.set(name, value.lastChild!);
    locals.set(name, valueOf(value, locals));
  }

  private run(name: string, values: Expression[], locals: Locals): Statement[] {
    const routine = this.routines.get(name);
    if (!routine || this.depth >= MAX_CALL_DEPTH) return [];
    this.loops.turn();
    this.depth++;
    const inner = bound(locals, routine.childForFieldName('parameters'), values);
    const statements = this.read(routine.childForFieldName('body'), inner);
    this.depth--;
    return statements;
  }

  private call(node: Node, locals: Locals): Statement[] {
    const written = node.childForFieldName('method')?.text ?? '';
    const receiver = node.childForFieldName('receiver');
    const block = node.childForFieldName('block');
    if (receiver && receiver.text !== this.options.receiver) {
      if (written === 'call') return this.run(receiver.text, argumentsOf(node, locals), locals);
      if (receiver.text.endsWith('.routes') || written === 'add_routes') {
        const owner = valueOf(receiver.childForFieldName('receiver') ?? receiver, locals);
        return [statement('routes', node, [owner], this.read(block, locals))];
      }
      const parameters = block?.childForFieldName('parameters');
      const items = block && LOOP.test(written) ? listed(valueOf(receiver, locals)) : undefined;
      return (items ?? [null]).flatMap((item) => {
        if (items) this.loops.turn();
        return this.read(block, bound(locals, parameters, spread(item, parameters)));
      });
    }
    const values = argumentsOf(node, locals);
    const name = /^(?:public_)?send$/.test(written) ? (textOf(values.shift()) ?? '') : written;
    // An application's own `draw` does what Rails's does.
    if (name !== 'draw' && this.routines.has(name) && !block) return this.run(name, values, locals);
    const passed = parts(node.childForFieldName('arguments')).at(-1);
    const shared = passed?.type === 'block_argument' || name === 'concern' ? passed?.text.replace('&', '') : undefined;
    const children = NO_ROUTES.test(name) ? [] : [...this.read(block, locals), ...this.run(shared ?? '', [], locals)];
    return [statement(name, node, values, children)];
  }
}
