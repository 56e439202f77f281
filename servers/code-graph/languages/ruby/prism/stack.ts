// Prism is built with a stack of 64 KB, which holds about 90 levels of nesting. Generated parsers nest deeper.

const HEADER_BYTES = 8;
const EXPORT_SECTION = 7;
const GLOBAL = 3;
const NAME = Buffer.from('stackPointer');
/** Prism refuses to nest more than 10,000 deep, which fits in this. Only the part that is used takes memory. */
const STACK_BYTES = 32 * 2 ** 20;
const UNTOUCHED = Buffer.alloc(4096);

export interface WithStack {
  memory: { buffer: ArrayBuffer };
  stackPointer: { value: number };
  malloc(size: number): number;
}

/** Reads a number in WebAssembly's encoding, LEB128. */
function numberAt(bytes: Buffer, start: number): { value: number; end: number } {
  let value = 0;
  for (let at = start; ; at++) {
    value |= (bytes[at]! & 127) << (7 * (at - start));
    if (bytes[at]! < 128) return { value, end: at + 1 };
  }
}

function encoded(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...encoded(value >>> 7)];
}

/** Makes a module export its first global, which in compiled C is the stack pointer. */
export function exportingStackPointer(module: Buffer): Buffer {
  let at = HEADER_BYTES;
  let size = numberAt(module, at + 1);
  while (module[at] !== EXPORT_SECTION) size = numberAt(module, (at = size.end + size.value) + 1);
  const end = size.end + size.value;
  const count = numberAt(module, size.end);
  const section = [...encoded(count.value + 1), ...module.subarray(count.end, end), NAME.length, ...NAME, GLOBAL, 0];
  return Buffer.concat([
    module.subarray(0, at + 1),
    Buffer.from([...encoded(section.length), ...section]),
    module.subarray(end),
  ]);
}

/** Moves the stack to the heap. An overflow there does not trap, so this returns a test of whether one has happened. */
export function enlargeStack(program: WithStack): () => boolean {
  const bottom = program.malloc(STACK_BYTES);
  program.stackPointer.value = (bottom + STACK_BYTES) & -16;
  const guard = (): Uint8Array => new Uint8Array(program.memory.buffer, bottom, UNTOUCHED.length);
  guard().fill(0);
  return () => !UNTOUCHED.equals(guard());
}
