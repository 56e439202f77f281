const MAX_STEPS = 50_000;
const MAX_DEPTH = 100;

interface Entry {
  value: unknown;
  running: boolean;
  /** The steps that computing the value takes with nothing memoized. */
  steps: number;
  height: number;
  /** Its dependencies, as a flat list of pairs: a file id (0 for none) and a dependency key. */
  keys: number[];
  parts: Entry[];
  collected: number;
}

/** Thrown when one reference exceeds the step or depth limit. The reference then stays unresolved. */
const EXHAUSTED = new Error('resolution is too deep');

function newEntry(): Entry {
  return { value: undefined, running: true, steps: 0, height: 0, keys: [], parts: [], collected: 0 };
}

/**
 * Memoizes the resolver's results, and records the dependency keys that each one read.
 *
 * An incremental update must give the same graph as a full index, so no result may depend on what happens to be
 * memoized. A cache hit is therefore charged its full cost in steps, and a result that met a cycle is not kept.
 */
export class DependencyTracker {
  private readonly entries = new Map<object, Map<string, Entry>>();
  private current = newEntry();
  private steps = 0;
  private depth = 0;
  private cycles = 0;
  private collections = 0;
  private fault: string | undefined;

  depend(fileId: number, key: number): void {
    this.current.keys.push(fileId, key);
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
    let results = this.entries.get(owner);
    if (!results) this.entries.set(owner, (results = new Map<string, Entry>()));
    const outer = this.current;
    let entry = results.get(key);
    if (entry?.running) {
      if (entry !== outer) this.cycles++;
      return undefined;
    }
    if (entry) {
      outer.parts.push(entry);
      this.step(entry.steps);
    } else {
      results.set(key, (entry = newEntry()));
      outer.parts.push(entry);
      const { steps, cycles } = this;
      this.current = entry;
      try {
        if (++this.depth > MAX_DEPTH) throw EXHAUSTED;
        this.step();
        entry.value = compute();
        entry.steps = this.steps - steps;
        entry.running = false;
      } finally {
        this.depth--;
        this.current = outer;
        if (entry.running || this.cycles !== cycles) results.delete(key);
      }
    }
    if (this.depth + entry.height + 1 > MAX_DEPTH) throw EXHAUSTED;
    outer.height = Math.max(outer.height, entry.height + 1);
    return entry.value as T;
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
  collect(fileId: number): Set<number> {
    const keys = new Set<number>();
    const stamp = ++this.collections;
    const pending = [this.current];
    for (let entry = pending.pop(); entry; entry = pending.pop()) {
      for (let at = 0; at < entry.keys.length; at += 2) if (entry.keys[at] !== fileId) keys.add(entry.keys[at + 1]!);
      for (const part of entry.parts) {
        if (part.collected !== stamp) pending.push(part);
        part.collected = stamp;
      }
    }
    this.current = newEntry();
    return keys;
  }

  /** The first unforeseen error since the last call. */
  takeFault(): string | undefined {
    const { fault } = this;
    this.fault = undefined;
    return fault;
  }

  forget(): void {
    this.entries.clear();
  }
}
