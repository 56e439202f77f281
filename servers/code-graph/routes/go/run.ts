// Finds Go's routes by running the steps of each function, with whatever is known of its values.
import { type Expression, Flag, isCompound, isFunction, lastName, textOf } from '../../facts/facts.ts';
import { declaredParameters } from '../../resolve/calls.ts';
import { type Entity, membersOf, receiverParameter } from '../../resolve/unit.ts';
import type { Resolver } from '../../resolve/values.ts';
import { attemptRoutes, cutIf } from '../limits.ts';
import { COMPUTED, type RouteFile } from '../types.ts';
import { runCall } from './calls.ts';
import { isRouterMethod } from './routers.ts';
import { keyOf, methodsOf, Recorder, type Site } from './routing.ts';
import { outermost, type Step, stepsIn, stepsOf } from './steps.ts';
import { offerRow } from './tables.ts';
import { entityOf, isKnown, isPackage, joined, resolved, typeOf, type Value } from './values.ts';

const MAX_CALL_DEPTH = 8;
/** Of function literals, and of constants that are defined by one another. */
const MAX_NESTING = 32;
/** After this many steps, the run of one function enters no more functions and runs each loop once. */
const MAX_STEPS = 50_000;

/** What a variable holds. One that is assigned in a branch gets back what it held before, once the branch is left. */
interface Binding {
  value: Value;
  branch?: Entity;
  /** Where the variable is declared. */
  scope?: Entity;
  before?: Binding;
}

/** One call of a function. Its function literals share it. */
interface Frame {
  callers: string[];
  passed: Value[];
  variables: Map<Entity, Binding>;
  /** The function literals that nothing has run yet. */
  waiting: Set<() => unknown>;
  chain?: Value;
}

function newFrame(callers: string[], passed: Value[]): Frame {
  return { callers, passed, variables: new Map(), waiting: new Set() };
}

function isWithin(entity: Entity | undefined, scope: Entity): boolean {
  return entity !== undefined && (entity === scope || isWithin(entity.parent, scope));
}

function unknownParameter(holder: Entity, key: string): Value {
  return { expression: holder.unit.entities.indexOf(holder), from: holder, holder, key, open: true };
}

class Run {
  private readonly resolver: Resolver;
  private readonly running: Entity[] = [];
  private steps = 0;
  private nesting = 0;
  /** The step that is running, how many calls it has made, and the line of the run's own step that led to it. */
  private at = { key: '', calls: 0, stepLine: 0, line: 0 };

  constructor(private readonly recorder: Recorder) {
    this.resolver = recorder.resolver;
  }

  start(root: Entity, steps: Step[]): void {
    const frame = newFrame([], []);
    this.recorder.acceptIndirectCalls(this.site(frame));
    const result = this.runFunction(root, steps, frame);
    if (result) this.recorder.offerResult(this.site(frame), result);
    this.recorder.finish();
  }

  private site({ callers, passed }: Frame): Site {
    const { key, line } = this.at;
    return { key: `${key}.${this.at.calls++}`, line, isCalled: callers.length > 0, callers, passed };
  }

  private nested(work: () => Value | undefined): Value | undefined {
    if (cutIf(this.resolver, this.nesting >= MAX_NESTING || this.steps > MAX_STEPS)) return undefined;
    this.nesting++;
    try {
      return work();
    } finally {
      this.nesting--;
    }
  }

  /** Runs a function or a package variable of the repository, with what its caller passes. */
  private enter(callee: Entity, site: Site, values: Value[], receiver?: Value): Value | undefined {
    const steps = stepsOf(this.resolver, callee);
    const matters =
      !site.isCalled || !isFunction(callee) || callee.type !== null || [receiver, ...values].some((one) => one?.given);
    // A test that sets up the application does not declare its routes again.
    const mayEnter = this.recorder.mayMount(callee) || isRouterMethod(callee.name) || !isFunction(callee);
    if (!steps || !matters || !mayEnter) return undefined;
    if (cutIf(this.resolver, site.callers.length >= MAX_CALL_DEPTH)) return undefined;
    const given = (value: Value): Value =>
      site.isCalled ? value : { ...value, given: true, line: value.line ?? site.line };
    const frame = newFrame([...site.callers, site.key], site.isCalled ? site.passed : values);
    return this.nested(() => this.runFunction(callee, steps, frame, values.map(given), receiver && given(receiver)));
  }

  private runFunction(
    callee: Entity,
    steps: Step[],
    frame: Frame,
    values?: Value[],
    receiver?: Value,
  ): Value | undefined {
    const self = receiverParameter(callee);
    if (self) frame.variables.set(self, { value: receiver ?? unknownParameter(self, keyOf(self)) });
    const result = this.runBody(callee, steps, frame, values, keyOf(callee));
    for (const run of frame.waiting) run();
    return result;
  }

  private runBody(
    callee: Entity,
    steps: Step[],
    frame: Frame,
    values: Value[] | undefined,
    key: string,
  ): Value | undefined {
    // Recursion is followed only through a table, which ends. A walk of other data would use up the steps.
    const self = receiverParameter(callee);
    const given = [self && frame.variables.get(self)?.value, ...(values ?? [])];
    if (this.running.includes(callee) && !given.some((one) => one?.items ?? one?.fields)) return undefined;
    declaredParameters(callee).forEach((holder, at) => {
      const unknown = unknownParameter(holder, `${key}/${holder.name}`);
      const items = holder.flags & Flag.rest && !values?.at(-1)?.isSpread ? values?.slice(at) : undefined;
      frame.variables.set(holder, { value: items ? { ...unknown, open: false, items } : (values?.[at] ?? unknown) });
    });
    const results: Value[] = [];
    this.running.push(callee);
    this.runSteps(steps, frame, results);
    this.running.pop();
    const result = results.find(isKnown) ?? results[0];
    return result?.text === undefined || results.every(({ text }) => text === result.text) ? result : undefined;
  }

  private runSteps(steps: Step[], frame: Frame, results: Value[]): void {
    const outer = this.at;
    for (const step of steps) {
      const { line } = step.entity;
      this.steps++;
      this.at = { key: step.key, calls: 0, stepLine: line, line: frame.callers.length > 0 ? outer.line : line };
      const isDone = this.resolver.project.tracker.attempt(() => (this.runStep(step, frame, results), true));
      cutIf(this.resolver, !isDone || step.name === 'cut');
    }
    this.at = outer;
  }

  private runStep(step: Step, frame: Frame, results: Value[]): void {
    const { name, values, entity: from, children } = step;
    const evaluate = (expression: Expression): Value => this.evaluate(expression, from, frame);
    const [first = null, second = null] = values;
    if (name === 'do') evaluate(first);
    else if (name === 'chain') frame.chain = evaluate(first);
    else if (name === 'return') results.push(evaluate(first));
    else if (name === 'set') this.assign(first, evaluate(second), from, frame);
    else if (name === 'each') this.loop(step, frame, results);
    else if (name === 'if' || name === 'unless') this.branch(step, frame, results);
    else if (name === 'when') {
      const [subject, ...cases] = values.map((value) => evaluate(value).text);
      if (subject === undefined || cases.some((one) => (one ?? subject) === subject))
        this.runSteps(children, frame, results);
    }
  }

  /** Only what a caller or a table gives decides a condition. Any other value may be changed by code that is not run. */
  private branch({ name, values, entity: from, children }: Step, frame: Frame, results: Value[]): void {
    const [subject, other] = values.map((value) => this.evaluate(value, from, frame));
    const isSure =
      subject!.line !== undefined && !subject!.holder && !subject!.open && subject!.text?.includes(COMPUTED) === false;
    if (isSure && (subject!.text === other!.text) !== (name === 'if')) return;
    this.runSteps(children, frame, results);
    // What a branch that is sure to run assigns holds in the block around its `if` too.
    const around = from.parent!.parent;
    for (const binding of isSure ? frame.variables.values() : [])
      if (binding.branch?.parent === from.parent) binding.branch = around === binding.scope ? undefined : around;
  }

  private loop(
    { values: [key = null, item = null, over = null], entity: from, children }: Step,
    frame: Frame,
    results: Value[],
  ): void {
    const { items, open, given, line } = this.evaluate(over, from, frame);
    const unknown: Value = { expression: item, from, open };
    const rows = (items && !cutIf(this.resolver, this.steps >= MAX_STEPS) && items) || [
      { ...unknown, table: open ? undefined : typeOf(this.resolver, unknown) },
    ];
    for (const [at, row] of rows.entries()) {
      if (at > 0 && cutIf(this.resolver, this.steps > MAX_STEPS)) break;
      const bind = (target: Expression, value: Value): void => {
        if (typeof target !== 'number') return;
        const bound = { ...value, given: value.given || row.given || given, line: row.line ?? line };
        frame.variables.set(from.unit.entities[target]!, { value: bound });
      };
      bind(key, row.index ?? { ...unknown, expression: key });
      bind(item, row);
      this.runSteps(children, frame, results);
    }
  }

  private assign(target: Expression, value: Value, from: Entity, frame: Frame): void {
    if (typeof target === 'number') {
      const variable = from.unit.entities[target]!;
      const before = frame.variables.get(variable);
      const block = from.parent!;
      const isBranch = block !== variable && block !== variable.parent && !value.items;
      const restores = isBranch && before && (before.branch ?? isKnown(before.value));
      frame.variables.set(variable, restores ? { value, branch: block, scope: variable.parent, before } : { value });
      return;
    }
    const place = this.evaluate(target, from, frame);
    const holder = entityOf(this.resolver, { expression: target, from });
    place.receiver?.fields?.set(lastName(target)!, value);
    if (holder?.kind !== 'field' && holder?.kind !== 'variable') return;
    this.recorder.store(this.site(frame), holder, value);
    if (holder.kind === 'variable' && value.router) frame.variables.set(holder, { value });
  }

  private evaluate(expression: Expression, from: Entity, frame: Frame): Value {
    const value: Value = { expression, from };
    if (typeof expression === 'number') return this.local(from.unit.entities[expression]!, value, frame);
    if (!isCompound(expression)) return expression === null ? value : this.declared(value, frame);
    const evaluate = (item: Expression): Value => this.evaluate(item, from, frame);
    switch (expression[0]) {
      case 'text':
        return { ...value, text: expression[1] };
      case 'template':
        return joined(value, expression.slice(1).map(evaluate), '');
      case 'this':
        return frame.chain ?? value;
      case 'item':
        return this.composite(value, expression[1], frame);
      case 'member':
        return this.member({ ...value, receiver: evaluate(expression[1]) }, expression[2], frame);
      case 'call': {
        const callee = evaluate(expression[1]);
        const values = expression.slice(2).flatMap((item) => {
          if (!isCompound(item) || item[0] !== 'unwrap') return evaluate(item);
          const list = evaluate(item[1]);
          return list.items?.map((one) => ({ ...one, given: one.given || list.given })) ?? { ...list, isSpread: true };
        });
        return this.call(value, callee, values, frame);
      }
      default:
        return value;
    }
  }

  private call(value: Value, callee: Value, values: Value[], frame: Frame): Value {
    const site = this.site(frame);
    return runCall({
      recorder: this.recorder,
      site,
      callee,
      values,
      result: { ...value, callee, arguments: values, key: site.key },
      enter: (entity, given) => this.enter(entity, site, given, callee.receiver),
      member: (receiver, name) =>
        this.member({ expression: ['member', receiver.expression, name], from: receiver.from, receiver }, name, frame),
    });
  }

  private local(entity: Entity, value: Value, frame: Frame): Value {
    if (isFunction(entity)) return this.functionLiteral(entity, value, frame);
    let binding = frame.variables.get(entity);
    while (binding?.branch && !isWithin(value.from, binding.branch)) binding = binding.before;
    return binding?.value ?? { ...value, holder: entity, key: `${keyOf(outermost(entity))} ${entity.name}` };
  }

  private functionLiteral(entity: Entity, value: Value, frame: Frame): Value {
    const { key } = this.site(frame);
    const steps = stepsOf(this.resolver, entity) ?? [];
    const enter = (values?: Value[]): Value | undefined => {
      frame.waiting.delete(enter);
      return this.nested(() => this.runBody(entity, steps, frame, values, key));
    };
    frame.waiting.add(enter);
    return { ...value, enter };
  }

  /** A field, or a package's constant, variable or function. */
  private declared(value: Value, frame: Frame): Value {
    const site = this.site(frame);
    value.found = resolved(this.resolver, value);
    const holder = value.found?.is === 'named' ? value.found.entities[0] : undefined;
    if (holder?.kind !== 'field' && holder?.kind !== 'variable') return value;
    const held = { ...value, holder, key: keyOf(holder) };
    if (holder.kind === 'field') return held;
    const initial = (): Value | undefined => {
      if (stepsOf(this.resolver, holder)) return this.enter(holder, site, []);
      // The facts have enough of a string, but not the arguments of a call.
      if (isCompound(holder.value) && !/^(?:text|template|member)$/.test(holder.value[0])) return undefined;
      // Its sites are counted apart, so that another file's constant cannot change the keys of this step's.
      const outer = this.at;
      this.at = { ...outer };
      const found = this.nested(() => this.evaluate(holder.value, holder, frame));
      this.at = outer;
      return found;
    };
    const { text, router, items, fields } = frame.variables.get(holder)?.value ?? initial() ?? {};
    return { ...held, text, router, items, fields };
  }

  private member(value: Value, name: string, frame: Frame): Value {
    const receiver = value.receiver!;
    const { fields, open, given, line, table } = receiver;
    const declared = this.declared(value, frame);
    const field = fields?.get(name);
    if (field)
      return { ...field, given: field.given || given, line: field.line ?? line, receiver: field.receiver ?? receiver };
    // `http.MethodGet` and `echo.GET`.
    const method = { ...value, text: name.replace(/^Method(?=.)/, '').toUpperCase() };
    if (isPackage(receiver) && /^Method|^[A-Z]+$/.test(name) && methodsOf(method).length > 0) return method;
    return { ...declared, open, table, given: table && given };
  }

  /** Reads what `literal` in read.ts stores. */
  private composite(value: Value, written: Expression, frame: Frame): Value {
    if (!isCompound(written) || written[0] !== 'tuple' || !isCompound(written[3])) return value;
    const { project } = this.resolver;
    const site = this.site(frame);
    const evaluate = (item: Expression = null): Value => this.evaluate(item, value.from, frame);
    const type = typeOf(this.resolver, value);

    if (type) project.dependOn(type);
    const declared = type?.kind === 'class' ? membersOf(type).filter(({ kind }) => kind === 'field') : [];
    const fields = new Map<string, Value>();
    const items: Value[] = [];
    written[3].slice(2).forEach((item, at) => {
      if (isCompound(item) && item[0] === 'keyword') fields.set(item[2], evaluate(item[1]));
      else if (isCompound(item) && item[0] === 'either') items.push({ ...evaluate(item[2]), index: evaluate(item[1]) });
      else if (declared[at]) fields.set(declared[at].name, evaluate(item));
      else items.push(evaluate(item));
    });
    if (fields.size === 0 && declared.length === 0) return { ...value, items };
    for (const [name, held] of fields) {
      const field = type && project.membersNamed(type, name)?.[0];
      if (field) this.recorder.store(site, field, held);
    }
    const line =
      value.from.unit === this.recorder.root.unit ? this.at.stepLine + Number(textOf(written[2])) : undefined;
    const struct = { ...value, fields, line, key: site.key };
    offerRow(this.recorder, site, struct);
    return struct;
  }
}

export function findGoRoutes(file: RouteFile): void {
  const { resolver, unit, routing } = file;
  // Steps are the last of a file's declarations.
  if (unit.entities.at(-1)!.kind !== 'route') return;
  for (const [root, steps] of stepsIn(resolver, unit) ?? []) {
    if (root.parent !== unit.file) continue;
    attemptRoutes(file, root.line, () => new Run(new Recorder(resolver, routing, root)).start(root, steps), false);
  }
}
