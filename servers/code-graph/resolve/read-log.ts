/** In place of a file's id, this marks a pair whose second number is the place of a record. */
const RECORD = -1;
const INITIAL_SIZE = 2 ** 14;
const FILTER_SIZE = 2 ** 13;

function withRoom(numbers: Int32Array, size: number): Int32Array {
  const larger = new Int32Array(2 * size);
  larger.set(numbers);
  return larger;
}

/**
 * What the resolver has read, as pairs of a file's id (0 for none) and a dependency key. There are millions of them, so
 * they are kept in typed arrays, which the garbage collector need not look into.
 */
export class ReadLog {
  /** Where the next pair goes. */
  end = 0;
  private pairs: Int32Array = new Int32Array(INITIAL_SIZE);
  /** Each record is the number of the last `collect` that visited it, its end, and its pairs. */
  private records: Int32Array = new Int32Array(INITIAL_SIZE);
  private recordsEnd = 0;
  private collections = 0;
  /** Keys lately collected, each in the place that its last bits give. */
  private readonly filter = new Int32Array(FILTER_SIZE).fill(-1);

  add(fileId: number, key: number): void {
    const { end } = this;
    if (end === this.pairs.length) this.pairs = withRoom(this.pairs, end);
    this.pairs[end] = fileId;
    this.pairs[end + 1] = key;
    this.end = end + 2;
  }

  /** Moves the pairs from `start` on into a record, and returns its place. */
  cut(start: number): number {
    const { pairs, end, recordsEnd: place } = this;
    this.recordsEnd += 2 + end - start;
    if (this.recordsEnd > this.records.length) this.records = withRoom(this.records, this.recordsEnd);
    const { records } = this;
    records[place + 1] = this.recordsEnd;
    for (let from = start, to = place + 2; from < end; from++, to++) records[to] = pairs[from]!;
    this.end = start;
    return place;
  }

  /** Adds everything that a record holds. */
  include(place: number): void {
    this.add(RECORD, place);
  }

  /** Takes the keys out of the log, except those that belong to one file. A few may come twice. */
  collect(ownId: number): number[] {
    const { records, filter } = this;
    const stamp = ++this.collections;
    const keys: number[] = [];
    const pending: number[] = [];
    const read = (pairs: Int32Array, start: number, end: number): void => {
      for (let at = start; at < end; at += 2) {
        const fileId = pairs[at]!;
        const key = pairs[at + 1]!;
        if (fileId === RECORD) {
          if (records[key] !== stamp) pending.push(key);
          records[key] = stamp;
        } else if (fileId !== ownId && filter[key % FILTER_SIZE] !== key) keys.push((filter[key % FILTER_SIZE] = key));
      }
    };
    read(this.pairs, 0, this.end);
    for (let place = pending.pop(); place !== undefined; place = pending.pop())
      read(records, place + 2, records[place + 1]!);
    filter.fill(-1);
    this.end = 0;
    return keys;
  }

  clear(): void {
    if (this.pairs.length > INITIAL_SIZE) this.pairs = new Int32Array(INITIAL_SIZE);
    if (this.records.length > INITIAL_SIZE) this.records = new Int32Array(INITIAL_SIZE);
    this.end = this.recordsEnd = 0;
  }
}
