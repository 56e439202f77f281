import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../src/errors.ts';
import { builtFile } from '../assets.ts';
import { restrainOptimizer } from './optimizer.ts';
import type { ParsedFile, ParseJob } from './parse-file.ts';

const MAX_THREADS = Math.min(availableParallelism(), 6);
/** A thread loads and optimizes its own copy of the parsers, which costs as much as parsing half of this. */
const BYTES_PER_THREAD = 2_000_000;
/** A file waits behind this much more source, rather than go to a thread that has yet to load its parser. */
const BYTES_PER_PARSER = 200_000;
const FILE_TIMEOUT_MS = 120_000;
/** javascript/depth-guard.ts relies on this stack size. Only the part of a stack that is used takes memory. */
const LIMITS = { stackSizeMb: 256, maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 96 };

interface Task {
  job: ParseJob;
  size: number;
  resolve(file: ParsedFile): void;
  reject(error: Error): void;
}

interface Thread {
  worker: Worker;
  tasks: Task[];
  /** The jobs of the last tasks, which go to the worker in one message. */
  unsent: ParseJob[];
  /** How many jobs the worker has started, in memory that it shares, and how many it has answered. */
  started: Int32Array;
  answered: number;
  bytes: number;
  /** The file extensions that this thread has been given. Files go by preference to a thread that has their parser. */
  extensions: Set<string>;
  isReady: boolean;
  timer: NodeJS.Timeout | undefined;
}

/** The pool of parser threads. If a file crashes or stalls a thread, only that file fails. */
export class ParserPool {
  private threads: Thread[] = [];

  /** Starts as many threads as `bytes` of source will repay, and at least one. */
  grow(bytes: number): void {
    const count = Math.min(Math.max(1, Math.floor(bytes / BYTES_PER_THREAD)), MAX_THREADS);
    while (this.threads.length < count) this.resetTimeout(this.start());
  }

  parse(job: ParseJob, size: number): Promise<ParsedFile> {
    return new Promise((resolve, reject) => this.assign({ job, size: size + 1000, resolve, reject }));
  }

  /** Stops all idle threads but `keep`. A thread that stays makes the next edit quick to index. */
  shrink(keep: number): void {
    for (const thread of this.threads.filter(({ tasks }) => tasks.length === 0).slice(keep)) this.retire(thread);
  }

  close(): void {
    for (const thread of this.threads) {
      this.retire(thread);
      for (const task of thread.tasks) task.reject(new Error('The code graph was closed.'));
    }
  }

  private assign(task: Task): void {
    const extension = task.job.path.slice(task.job.path.lastIndexOf('.'));
    const load = ({ bytes, extensions }: Thread): number => bytes + (extensions.has(extension) ? 0 : BYTES_PER_PARSER);
    const thread = this.threads.toSorted((a, b) => load(a) - load(b))[0] ?? this.start();
    thread.extensions.add(extension);
    thread.bytes += task.size;
    if (thread.tasks.push(task) === 1) this.resetTimeout(thread);
    if (thread.unsent.push(task.job) === 1) setImmediate(() => thread.worker.postMessage(thread.unsent.splice(0)));
  }

  private start(): Thread {
    const started = new Int32Array(new SharedArrayBuffer(4));
    const options = { resourceLimits: LIMITS, execArgv: [], workerData: started };
    const worker = new Worker(builtFile('parse.worker.js'), options);
    const thread: Thread = {
      worker,
      tasks: [],
      unsent: [],
      started,
      answered: 0,
      bytes: 0,
      extensions: new Set(),
      isReady: false,
      timer: undefined,
    };
    worker.on('message', (message: ParsedFile[] | 'ready') => {
      if (message === 'ready') thread.isReady = true;
      else this.finish(thread, message);
      if (thread.answered > 0 && thread.tasks.length > 0 && this.threads.every(({ isReady }) => isReady))
        restrainOptimizer();
    });
    worker.on('error', (error) => this.fail(thread, messageOf(error)));
    worker.on('exit', () => this.fail(thread, 'the parser stopped'));
    this.threads.push(thread);
    return thread;
  }

  private resetTimeout(thread: Thread): void {
    clearTimeout(thread.timer);
    thread.worker.unref();
    if (thread.tasks.length === 0) return;
    thread.timer = setTimeout(
      () => this.fail(thread, `parsing took more than ${FILE_TIMEOUT_MS / 1000} s`),
      FILE_TIMEOUT_MS,
    );
  }

  private finish(thread: Thread, files: ParsedFile[]): void {
    if (!this.threads.includes(thread)) return;
    thread.answered += files.length;
    for (const [at, task] of thread.tasks.splice(0, files.length).entries()) {
      thread.bytes -= task.size;
      task.resolve(files[at]!);
    }
    // A parser that threw may have corrupted its memory.
    if (files.at(-1)!.problem === 'failed') this.replace(thread);
    else this.resetTimeout(thread);
  }

  private replace(thread: Thread): void {
    this.retire(thread);
    if (thread.tasks.length > 0) this.resetTimeout(this.start());
    for (const waiting of thread.tasks) this.assign(waiting);
  }

  private fail(thread: Thread, detail: string): void {
    if (!this.threads.includes(thread)) return;
    if (thread.isReady && thread.tasks.length > 0) {
      const running = Math.max(0, Atomics.load(thread.started, 0) - thread.answered - 1);
      thread.tasks.splice(running, 1)[0]!.resolve({ problem: 'failed', detail, hash: '', lines: 0 });
      return this.replace(thread);
    }
    this.retire(thread);
    for (const task of thread.tasks) task.reject(new Error(`Cannot start a parsing thread: ${detail}`));
  }

  private retire(thread: Thread): void {
    this.threads = this.threads.filter((other) => other !== thread);
    clearTimeout(thread.timer);
    void thread.worker.terminate();
  }
}
