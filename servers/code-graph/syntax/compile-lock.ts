import { setFlagsFromString } from 'node:v8';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

/** Node's types leave this global out. */
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

const KEY = 'mcpgate.compile-lock';
/** A thread that is terminated while it holds the lock never releases it, so waiting has a limit. */
const LOCK_TIMEOUT_MS = 10_000;

// A worker inherits the lock from the thread that starts it, so that thread must load this file first.
const lock = (getEnvironmentData(KEY) as Int32Array | undefined) ?? new Int32Array(new SharedArrayBuffer(4));
setEnvironmentData(KEY, lock);

/** Runs `compile` under a lock that all threads of the process share. */
function compileAlone<T>(compile: () => T): T {
  while (Atomics.exchange(lock, 0, 1) === 1) {
    if (Atomics.wait(lock, 0, 1, LOCK_TIMEOUT_MS) === 'timed-out') break;
  }
  try {
    return compile();
  } finally {
    Atomics.store(lock, 0, 0);
    Atomics.notify(lock, 0);
  }
}

/**
 * A grammar's lexer is one function of up to 600 KB. Once it is hot, V8 optimizes it in the background. For Swift or
 * Vim that takes minutes on Node 20 and gigabytes on Node 24, and ending the thread does not stop it. A module that is
 * compiled with tiering off is never optimized. The flags apply to the whole process, hence the lock.
 *
 * Measured gain in CPU time (first index of 200 Vim files, Node 24): at least 80%. It takes 1.2 s and 150 MB with the
 * flags; without them it was stopped unfinished after 6 s, at over 2.5 GB.
 */
export function compileWithoutOptimizer(bytes: Uint8Array): object {
  return compileAlone(() => {
    setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering --no-wasm-lazy-compilation');
    try {
      return new WebAssembly.Module(bytes);
    } finally {
      setFlagsFromString('--wasm-lazy-compilation --wasm-dynamic-tiering --wasm-tier-up');
    }
  });
}
