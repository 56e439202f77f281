import { parentPort, workerData } from 'node:worker_threads';
import type { ParsedFile, ParseJob } from './parse-file.ts';

// What is imported on first need comes from the pack, as bytecode.
const { parseFile } = await import('./parse-file.ts');

/** Results are sent together, since each message wakes the main thread. */
const SEND_EVERY_MS = 30;

/** How many jobs this thread has started. It tells the pool which file caused a crash. */
const started = workerData as Int32Array;

async function parseInOrder(jobs: ParseJob[]): Promise<void> {
  let files: ParsedFile[] = [];
  let sentAt = performance.now();
  for (const job of jobs) {
    Atomics.add(started, 0, 1);
    const file = await parseFile(job);
    files.push(file);
    if (job !== jobs.at(-1) && file.problem !== 'failed' && performance.now() - sentAt < SEND_EVERY_MS) continue;
    parentPort?.postMessage(files);
    files = [];
    sentAt = performance.now();
  }
}

let queue = Promise.resolve();
parentPort?.on('message', (jobs: ParseJob[]) => {
  queue = queue.then(() => parseInOrder(jobs));
});
parentPort?.postMessage('ready');
