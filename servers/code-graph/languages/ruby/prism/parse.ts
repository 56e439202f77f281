// Runs Prism, Ruby's own parser, which is compiled to WebAssembly.
import { compileWithoutOptimizer } from '../../../syntax/compile-lock.ts';
import { readGrammar } from '../../../syntax/grammar-file.ts';
import { decode, type Tree } from './decode.ts';
import { Source } from './node.ts';
import { enlargeStack, exportingStackPointer, type WithStack } from './stack.ts';

interface Prism extends WithStack {
  _initialize(): void;
  free(pointer: number): void;
  pm_buffer_new(): number;
  pm_buffer_value(buffer: number): number;
  pm_buffer_length(buffer: number): number;
  pm_buffer_free(buffer: number): void;
  pm_serialize_parse(buffer: number, source: number, length: number, options: number): void;
}

/** Node's types leave this global out. */
declare const WebAssembly: { Instance: new (module: object, imports: object) => { exports: Prism } };

interface Running {
  prism: Prism;
  hasOverflowed: () => boolean;
}

const BAD_DESCRIPTOR = 8;
const refuse = (): number => BAD_DESCRIPTOR;
/** All that the parser can ask of the system. It gets no file. */
const SYSTEM = {
  fd_close: refuse,
  fd_prestat_get: refuse,
  fd_prestat_dir_name: refuse,
  fd_seek: refuse,
  fd_write: refuse,
  random_get: () => 0,
  proc_exit: () => {
    throw new Error('the parser gave up');
  },
};

/** Prism's options are a record of this size. Those that are not set here are 0. */
const OPTIONS = { size: 24, firstLine: 4, isEncodingFixed: 15, isFragment: 17 };

let compiled: object | undefined;
let running: Running | undefined;

function start(): Running {
  // Prism is so quick that optimizing it costs more than it saves in an application.
  compiled ??= compileWithoutOptimizer(exportingStackPointer(readGrammar('ruby')));
  const { exports } = new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: SYSTEM });
  exports._initialize();
  return { prism: exports, hasOverflowed: enlargeStack(exports) };
}

function parseWith({ prism, hasOverflowed }: Running, source: Source): Tree {
  const { length } = source.bytes;
  const answer = prism.pm_buffer_new();
  const options = prism.malloc(OPTIONS.size + length);
  const input = Buffer.from(prism.memory.buffer, options, OPTIONS.size + length).fill(0, 0, OPTIONS.size);
  input[OPTIONS.firstLine] = 1;
  // Text beyond ASCII is in UTF-8 by now, whatever a magic comment says.
  input[OPTIONS.isEncodingFixed] = source.isAscii ? 0 : 1;
  // A template may `yield` and `return` outside any method.
  input[OPTIONS.isFragment] = 1;
  input.set(source.bytes, OPTIONS.size);
  prism.pm_serialize_parse(answer, options + OPTIONS.size, length, options);
  if (hasOverflowed()) throw new Error("it is nested too deeply for Ruby's parser");
  const tree = decode(
    Buffer.from(prism.memory.buffer, prism.pm_buffer_value(answer), prism.pm_buffer_length(answer)),
    source,
  );
  prism.pm_buffer_free(answer);
  prism.free(options);
  return tree;
}

export function parse(text: string): Tree {
  try {
    return parseWith((running ??= start()), new Source(text));
  } catch (error) {
    // The parser was stopped halfway, so its memory cannot be trusted.
    running = undefined;
    throw error;
  }
}
