// Ruby's frameworks declare routes by nested calls. Each call becomes a statement of its name.
import { type Expression, isCompound, textOf } from '../../facts/facts.ts';
import type { Node } from '../../languages/ruby/prism/node.ts';
import { argumentsOf, blockOf, isOperator, literalOf, parametersOf } from '../../languages/ruby/syntax.ts';
import { LIMIT_REACHED, LoopLimit, type Statement, statement } from '../statements/statement.ts';
import { LEFT_OUT, listed, type Locals, valueOf, valuesOf } from './values.ts';

const LOOP = /^(?:each|each_pair|each_with_index|map)$/;
/** Their blocks run for a request, or make URLs. */
const NO_ROUTES =
  /^(?:get|post|put|patch|delete|head|options|match|route|direct|resolve|redirect|params|helpers|desc|before|after|error|configure|rescue_from)$/;
const ASSIGNMENT = /^(?:\w+_variable|constant)_write$/;
const UPDATE = /^(?:\w+_variable|constant)_(?:or|and|operator)_write$/;
const MAX_CALL_DEPTH = 8;

function isNilPath(node: Node): boolean {
  return literalOf(node.child('key')) === 'path' && node.child('value')?.type === 'nil';
}

function givenTo(call: Node, locals: Locals): Expression[] {
  // Only a namespace takes `path: nil` for an empty path.
  const written = argumentsOf(call).filter((one) => call.name === 'namespace' || !isNilPath(one));
  // A hash gives options, also where a variable holds it.
  const values = valuesOf(written, locals).flatMap((value) => {
    const items = listed(value);
    return items?.length && items.every((one) => isCompound(one) && /^(?:keyword|tuple)$/.test(one[0]))
      ? items
      : [value];
  });
  // In a `member` block, `get :show` adds nothing to the path, but `get 'show'` does.
  const marks = [written[0]?.type === 'symbol' && 'symbol', blockOf(call) && 'block'];
  return [...values, ...marks.flatMap((mark): Expression[] => (mark ? [['keyword', 'true', mark]] : []))];
}

function bound(outer: Locals, parameters: readonly Node[], values: Expression[]): Map<string, Expression> {
  const locals = new Map(outer);
  const keywords = values.filter((one) => isCompound(one) && one[0] === 'keyword');
  parameters.forEach((parameter, at) => {
    const { name, type } = parameter;
    const named = keywords.find((one) => isCompound(one) && one[2] === name);
    const given = type.endsWith('keyword_parameter') ? (isCompound(named) ? named[1] : undefined) : values[at];
    const rest: Expression | undefined = type === 'keyword_rest_parameter' ? ['list', ...keywords] : undefined;
    locals.set(name, rest ?? given ?? valueOf(parameter.child('value'), outer));
  });
  return locals;
}

/** The values that one turn of a loop gives to the parameters of its block. */
function spread(item: Expression, parameters: readonly Node[]): Expression[] {
  if (parameters.length < 2 || !isCompound(item)) return [item];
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

  read(body: Node | undefined, outer: Locals = new Map()): Statement[] {
    const statements: Statement[] = [];
    if (body) this.collect(body, new Map(outer), statements);
    return statements;
  }

  private collect(node: Node, locals: Map<string, Expression>, statements: Statement[]): void {
    const { type, name, form } = node;
    if (ASSIGNMENT.test(type)) this.assign(node, locals);
    else if (UPDATE.test(type)) locals.delete(name);
    else if (form === 'setter' || type.endsWith('_write')) return;
    else if (type === 'def' && !node.child('receiver')) this.routines.set(name, node);
    else if (type === 'local_variable_read' || form === 'lone') statements.push(...this.run(name, [], locals));
    else if (type === 'call' && !isOperator(node)) statements.push(...this.call(node, locals));
    else if (!this.options.skipsModules || !/^(?:class|module|def)$/.test(type))
      for (const child of node.children) this.collect(child, locals, statements);
  }

  private assign(node: Node, locals: Map<string, Expression>): void {
    const value = node.child('value')!;
    const routine = value.type === 'lambda' ? value : /^(?:lambda|proc|Proc\.new)\b/.test(value.head) && blockOf(value);
    if (routine) this.routines.set(node.name, routine);
    locals.set(node.name, valueOf(value, locals));
  }

  private run(name: string, values: Expression[], locals: Locals): Statement[] {
    const routine = this.routines.get(name);
    if (!routine) return [];
    if (this.depth >= MAX_CALL_DEPTH) return [statement(LIMIT_REACHED, routine)];
    this.loops.turn();
    this.depth++;
    const inner = bound(locals, parametersOf(routine), values);
    const statements = this.read(routine.child('body'), inner);
    this.depth--;
    return statements;
  }

  private call(node: Node, locals: Locals): Statement[] {
    const written = node.name;
    const receiver = node.child('receiver');
    const block = blockOf(node);
    if (receiver && receiver.text !== this.options.receiver) {
      if (written === 'call') return this.run(receiver.text, givenTo(node, locals), locals);
      if (receiver.text.endsWith('.routes') || written === 'add_routes') {
        const owner = valueOf(receiver.child('receiver') ?? receiver, locals);
        return [statement('routes', node, [owner], this.read(block, locals))];
      }
      const parameters = parametersOf(block);
      const items = block && LOOP.test(written) ? listed(valueOf(receiver, locals)) : undefined;
      return (items ?? [null]).flatMap((item) => {
        if (item === LEFT_OUT) return statement(LIMIT_REACHED, node);
        if (items) this.loops.turn();
        return this.read(block, bound(locals, parameters, spread(item, parameters)));
      });
    }
    const values = givenTo(node, locals);
    const name = /^(?:public_)?send$/.test(written) ? (textOf(values.shift()) ?? '') : written;
    // An application's own `draw` does what Rails's does.
    if (name !== 'draw' && this.routines.has(name) && !block) return this.run(name, values, locals);
    const passed = node.child('block')?.child('value') ?? (name === 'concern' ? argumentsOf(node).at(-1) : undefined);
    const children = NO_ROUTES.test(name)
      ? []
      : [...this.read(block, locals), ...this.run(passed?.text ?? '', [], locals)];
    const isCut = values.some(
      (value) => value === LEFT_OUT || (isCompound(value) && value[0] === 'list' && value.includes(LEFT_OUT)),
    );
    return [statement(name, node, values, children), ...(isCut ? [statement(LIMIT_REACHED, node)] : [])];
  }
}
