import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject } from 'vitest';
import { createEngine } from '../../../servers/code-graph/engine/engine.ts';
import { afterFile } from '../file-cleanup.ts';

export const newFolder = () => mkdtempSync(join(inject('runFolder'), 'd'));

export function newEngine({ home = newFolder(), watch = false } = {}) {
  const engine = createEngine({ home, watch });
  afterFile(() => engine.close());
  return engine;
}

/** Lasts as long as the worker, so that its test files load each grammar only once. */
export const engine = createEngine({ home: newFolder(), watch: false });

export function write(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

export async function indexed(files, using = engine) {
  const repository = using.open(write(newFolder(), files));
  await repository.refresh();
  expect(column(repository, "SELECT path, detail FROM files WHERE problem = 'unlinked'")).toEqual([]);
  return repository;
}

const column = (repository, sql, ...values) =>
  repository.database
    .prepare(sql)
    .all(...values)
    .map((row) => Object.values(row).join(' '))
    .sort();

const JOINED = 'FROM edges e JOIN nodes s ON s.id = e.source JOIN nodes t ON t.id = e.target';

/** As `source > target`, with the target's file where it is another one. */
export const edges = (repository, type) =>
  column(
    repository,
    `SELECT s.qualified, '>', iif(s.file = t.file OR t.kind IN ('file', 'route'), '', t.file || ':') || t.qualified ${JOINED} WHERE type = ?`,
    type,
  );

export const nodes = (repository) => column(repository, "SELECT kind, qualified FROM nodes WHERE kind != 'file'");

export const files = (repository) => column(repository, "SELECT file FROM nodes WHERE kind = 'file'");

export const problems = (repository) => column(repository, 'SELECT path, problem FROM files WHERE problem IS NOT NULL');

/** Everything in the graph that users can see, without ids. An edge whose end is missing shows as such. */
export function wholeGraph(repository) {
  const name = (id) => `(SELECT file || ':' || qualified || ':' || line FROM nodes WHERE id = ${id})`;
  return {
    nodes: column(
      repository,
      `SELECT kind, name, qualified, file, line, end_line, language, exported, test, signature, ${name('n.parent')} AS p FROM nodes n`,
    ),
    edges: column(
      repository,
      `SELECT ifnull(${name('e.source')}, 'MISSING') AS s, type, ifnull(${name('e.target')}, 'MISSING') AS t, resolution, line, more_lines FROM edges e`,
    ),
    files: column(repository, 'SELECT path, language, lines, problem, hash FROM files'),
    packages: column(repository, 'SELECT path, name FROM packages LEFT JOIN files ON id = file_id'),
  };
}
