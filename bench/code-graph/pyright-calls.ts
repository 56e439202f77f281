import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Calls } from './calls.ts';
import { peers } from './cache.ts';

/** Pyright takes minutes over a whole corpus, so the callers are every sixth file in the order of paths. */
const SAMPLE = 6;

interface Position {
  line: number;
  character: number;
}
type Locations = { uri: string; range: { start: Position; end: Position } }[] | null;

function startLanguageServer() {
  const child = spawn(process.execPath, [join(peers(), 'pyright/langserver.index.js'), '--stdio'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const waiting = new Map<number, (result: any) => void>();
  let received = Buffer.alloc(0);
  let lastId = 0;
  const send = (message: object): void => {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  child.stdout.on('data', (chunk: Buffer) => {
    received = Buffer.concat([received, chunk]);
    for (let head = received.indexOf('\r\n\r\n'); head >= 0; head = received.indexOf('\r\n\r\n')) {
      const end = head + 4 + Number(/\d+/.exec(received.toString('latin1', 0, head))![0]);
      if (received.length < end) return;
      const { id, method, result } = JSON.parse(received.toString('utf8', head + 4, end));
      received = received.subarray(end);
      if (method === undefined) waiting.get(id)?.(result);
      else if (id !== undefined) send({ id, result: null });
    }
  });
  const ask = <T>(method: string, params: object): Promise<T> =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      send({ id: lastId, method, params });
    });
  // A child's CPU time is added to ours when it ends, which must not happen during a measurement.
  const stop = async (): Promise<void> => {
    child.kill();
    await once(child, 'exit');
  };
  return { send, ask, stop };
}

/** Asks pyright for the definition of each callee. Python's own parser finds the calls. */
export async function pyrightCalls(root: string): Promise<Calls> {
  const script = fileURLToPath(new URL('python-sites.py', import.meta.url));
  const files: Record<string, { sites: [number, number][]; counted: number[] }> = JSON.parse(
    execFileSync('python3', [script, root], { encoding: 'utf8', maxBuffer: 2 ** 28 }),
  );
  const server = startLanguageServer();
  // The corpus is a package, so imports start in the folder above it.
  const rootUri = pathToFileURL(dirname(root)).href;
  await server.ask('initialize', {
    processId: process.pid,
    rootUri,
    workspaceFolders: [{ uri: rootUri, name: 'corpora' }],
    capabilities: {},
  });
  server.send({ method: 'initialized', params: {} });
  server.send({ method: 'workspace/didChangeConfiguration', params: { settings: {} } });

  const lines = new Map(Object.keys(files).map((file) => [file, readFileSync(join(root, file), 'utf8').split('\n')]));
  const calls: Calls = {
    callers: new Set([...lines.keys()].filter((_, at) => at % SAMPLE === 0)),
    all: new Set(),
    counted: [],
  };
  const uriOf = (file: string): string => pathToFileURL(join(root, file)).href;
  // Send everything at once: opening a file clears pyright's caches, and in any pause it starts type checking.
  for (const caller of calls.callers) {
    const textDocument = { uri: uriOf(caller), languageId: 'python', version: 1, text: lines.get(caller)!.join('\n') };
    server.send({ method: 'textDocument/didOpen', params: { textDocument } });
  }
  const questions = [...calls.callers].map((caller) => ({
    caller,
    asked: files[caller]!.sites.map(([line, character]) =>
      server.ask<Locations>('textDocument/definition', {
        textDocument: { uri: uriOf(caller) },
        position: { line, character },
      }),
    ),
  }));
  for (const { caller, asked } of questions) {
    for (const locations of await Promise.all(asked)) {
      const counted: string[] = [];
      for (const { uri, range } of locations ?? []) {
        const file = relative(root, fileURLToPath(uri));
        const line = lines.get(file)?.[range.start.line] ?? '';
        const name = line.slice(range.start.character, range.end.character);
        if (!name) continue;
        calls.all.add(`${caller} ${file} ${name}`);
        const isDefinition = /(?:def|class) +$/.test(line.slice(0, range.start.character));
        if (isDefinition && files[file]!.counted.includes(range.start.line)) counted.push(`${caller} ${file} ${name}`);
      }
      if (counted.length > 0) calls.counted.push(counted);
    }
  }
  await server.stop();
  return calls;
}
