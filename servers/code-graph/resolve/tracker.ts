import { ReadLog } from './read-log.ts';

const MAX_STEPS = 50_000;
const MAX_DEPTH = 100;

interface Entry {
  compute: unknown;
  variant: string;
  value: unknown;
  /** While it is being computed, the depth at which it is. Then 0. */
  depth: number;
  /** The steps that computing the value takes with nothing memoized. */
  steps: number;
  height: number;
  /** The place of its dependencies in the log, or -1 if there is no result to use again. */
  record: number;
  /** Another result for the same owner and name. */
  next: Entry | undefined;
}

/** What results are memoized on. Only the tracker uses these fields. */
export interface Memos {
  memo: Entry | undefined;
  memosByName: Map<string, Entry> | undefined;
}

/** Thrown when one reference exceeds the step or depth limit. The reference then stays unresolved. */
const EXHAUSTED = new Error('resolution is too deep');

function callAlone<T>(compute: () => T): T {
  return compute();
}

/**
 * Memoizes the resolver's results, and records the dependency keys that each one read.
 *
 * An incremental update must give the same graph as a full index, so no result may depend on what happens to be
 * memoized. A cache hit is therefore charged its full cost in steps, and a result that met a cycle is not kept.
 */
export class DependencyTracker {
  /** The owner of results that belong to no declaration. */
  readonly shared: Memos = { memo: undefined, memosByName: undefined };
  /** Whether a limit has left something out of the routes that are being found: see `routes/limits.ts`. */
  isCut = false;
  private readonly log = new ReadLog();
  private readonly memosOf = new Map<object, Memos>();
  private owners: Memos[] = [];
  /** How deep the results go that the running one has used. */
  private height = 0;
  private steps = 0;
  private depth = 0;
  private cycles = 0;
  private fault: string | undefined;

  depend(fileId: number, key: number): void {
    this.log.add(fileId, key);
  }

  step(count = 1): void {
    if ((this.steps += count) > MAX_STEPS) throw EXHAUSTED;
  }

  /** Runs `work` with a step budget of its own. Undefined if it runs out, or meets code that we did not foresee. */
  attempt<T>(work: () => T): T | undefined {
    const { steps } = this;
    this.steps = 0;
    try {
      return work();
    } catch (error) {
      if (error instanceof TypeError) this.fault ??= error.message;
      else if (error !== EXHAUSTED && !(error instanceof RangeError)) throw error;
      return undefined;
    } finally {
      this.steps = steps;
    }
  }

  /** Computes a result once for each owner and key. Undefined on a cycle, when that result is still being computed. */
  memoize<T>(owner: object, key: string, compute: () => T): T | undefined {
    let memos = this.memosOf.get(owner);
    if (!memos) this.memosOf.set(owner, (memos = { memo: undefined, memosByName: undefined }));
    return this.memoizeCall(callAlone, compute, memos, key, '');
  }

  /**
   * Like `memoize`, for the most frequent results: it needs no closure and no joined key. It calls `compute` once for
   * each owner, name and variant. `compute` is part of the key, so it must be the same function each time.
   */
  memoizeCall<T, Context, Owner extends Memos, Variant extends string>(
    compute: (context: Context, owner: Owner, name: string, variant: Variant) => T,
    context: Context,
    owner: Owner,
    name: string,
    variant: Variant,
  ): T | undefined {
    const entry = this.entryFor(compute, owner, name, variant);
    if (entry.depth > 0) {
      if (entry.depth !== this.depth) this.cycles++;
      return undefined;
    }
    if (entry.record >= 0) {
      this.log.include(entry.record);
      this.step(entry.steps);
    } else {
      const { steps, cycles, height, log } = this;
      const start = log.end;
      entry.depth = ++this.depth;
      this.height = 0;
      try {
        if (this.depth > MAX_DEPTH) throw EXHAUSTED;
        this.step();
        entry.value = compute(context, owner, name, variant);
        entry.steps = this.steps - steps;
        entry.height = this.height;
      } finally {
        entry.depth = 0;
        this.depth--;
        this.height = height;
      }
      // What a result that is not kept has read stays in the log, as its caller's.
      if (this.cycles === cycles) log.include((entry.record = log.cut(start)));
    }
    if (this.depth + entry.height + 1 > MAX_DEPTH) throw EXHAUSTED;
    if (entry.height >= this.height) this.height = entry.height + 1;
    return entry.value as T;
  }

  private entryFor(compute: unknown, owner: Memos, name: string, variant: string): Entry {
    const first = name === '' ? owner.memo : owner.memosByName?.get(name);
    for (let entry = first; entry !== undefined; entry = entry.next)
      if (entry.compute === compute && entry.variant === variant) return entry;
    const entry = { compute, variant, value: undefined, depth: 0, steps: 0, height: 0, record: -1, next: first };
    if (!owner.memo && !owner.memosByName) this.owners.push(owner);
    if (name === '') owner.memo = entry;
    else (owner.memosByName ??= new Map()).set(name, entry);
    return entry;
  }

  /**
   * Like `memoize`, but with a step budget of its own, so that the result costs its users one step. It is for results
   * that each need all those before them, as nested lambdas do: their full costs would double with each level.
   */
  memoizeApart<T>(owner: object, key: string, compute: () => T): T | undefined {
    return this.memoize(owner, key, () => {
      const { steps, cycles } = this;
      this.steps = 0;
      const value = compute();
      // A result that met a cycle is not kept, so it is paid for each time.
      const spent = this.cycles === cycles ? 0 : this.steps;
      this.steps = steps;
      this.step(spent);
      return value;
    });
  }

  /** The keys read since the last call, except those that belong to the file itself. */
  collect(fileId: number): number[] {
    return this.log.collect(fileId);
  }

  /** The first unforeseen error since the last call. */
  takeFault(): string | undefined {
    const { fault } = this;
    this.fault = undefined;
    return fault;
  }

  forget(): void {
    for (const owner of this.owners) owner.memo = owner.memosByName = undefined;
    this.owners = [];
    this.memosOf.clear();
    this.log.clear();
  }
}
