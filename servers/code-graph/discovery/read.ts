import { hash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import { codeOf, messageOf } from '../../../src/errors.ts';
import type { FileProblem } from '../engine/types.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;
const MINIFIED_LINE_LENGTH = 500;

export interface Problem {
  problem: FileProblem;
  detail: string;
}

export interface Source {
  text: string;
  /** A hash of the text with its line endings normalized, so that it is the same in every checkout. */
  hash: string;
}

/** Opens a regular file without following a link out of `root`, or waiting on a pipe. The caller closes it. */
export function openInside(root: string, path: string): { descriptor: number; size: number } {
  const real = realpathSync.native(join(root, path));
  if (!real.startsWith(root.endsWith(sep) ? root : root + sep)) throw new Error('it leads out of the repository');
  const descriptor = openSync(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const stats = fstatSync(descriptor);
  if (stats.isFile()) return { descriptor, size: stats.size };
  closeSync(descriptor);
  throw new Error('it is not a regular file');
}

const decoder = new TextDecoder();

export function readText(root: string, path: string): string | Problem {
  try {
    const { descriptor, size } = openInside(root, path);
    try {
      if (size > MAX_FILE_BYTES) return { problem: 'huge', detail: `larger than ${MAX_FILE_BYTES / 2 ** 20} MiB` };
      const bytes = readFileSync(descriptor);
      if (!bytes.subarray(0, 8000).includes(0)) return decoder.decode(bytes);
      return { problem: 'binary', detail: 'holds NUL bytes; if it is UTF-16 text, save it as UTF-8' };
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    return { problem: 'unreadable', detail: codeOf(error) ?? messageOf(error) };
  }
}

export function readSource(root: string, path: string): Source | Problem {
  const read = readText(root, path);
  if (typeof read !== 'string') return read;
  const text = read.replace(/\r\n?/g, '\n');
  return { text, hash: hash('sha256', text, 'base64url').slice(0, 22) };
}

export function countLines(text: string): number {
  let lines = text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

export function minifiedProblem(path: string, text: string, lines: number): Problem | undefined {
  if (/[.-]min\.\w+$/.test(path)) return { problem: 'minified', detail: 'its name says so' };
  if (text.length < 4096 || text.length / lines <= MINIFIED_LINE_LENGTH) return undefined;
  return { problem: 'minified', detail: `its lines average more than ${MINIFIED_LINE_LENGTH} characters` };
}
