import { setFlagsFromString } from 'node:v8';

/** Node 20 counts the bytecode that a function runs, and later releases count its calls. */
const FLAGS = process.versions.node.startsWith('20.')
  ? '--interrupt-budget=2000000'
  : '--invocation-count-for-turbofan=600000 --invocation-count-for-osr=20000 --invocation-count-for-maglev=3000 --invocation-count-for-maglev-osr=1000 --wasm-tiering-budget=150000000';

let isPending = true;

/**
 * Makes V8 wait longer before it optimizes a function. Each parsing thread optimizes its own copy of the code, and much
 * of that code does not run long enough to repay it. The flags apply to the whole process. Changing a flag invalidates
 * Node's cache of its own compiled modules, so call this after the threads have started. Only thresholds are safe to
 * change at run time: switching wasm inlining or incremental and parallel marking off crashes the process now and then.
 *
 * Measured gain in CPU time (first index of the library effect): about a quarter on Node 20 and 22.
 */
export function restrainOptimizer(): void {
  if (isPending) setFlagsFromString(FLAGS);
  isPending = false;
}

/**
 * Lets heaps grow to four times their live size between full collections, until the returned function is called. That
 * halves the time of those collections, but would cost a large heap hundreds of megabytes.
 */
export function collectLessOften(): () => void {
  setFlagsFromString('--heap-growing-percent=300');
  return () => setFlagsFromString('--heap-growing-percent=0');
}
