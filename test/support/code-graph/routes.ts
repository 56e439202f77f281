import { expect } from 'vitest';
import { indexed, wholeGraph, write } from './engine.ts';

/** Each route as `GET /path > handler, handler`. */
export const routes = (repository) =>
  repository.database
    .prepare(
      `SELECT r.name || ifnull(' > ' || (SELECT group_concat(h.qualified, ', ' ORDER BY h.qualified)
         FROM edges e JOIN nodes h ON h.id = e.source WHERE e.target = r.id AND e.type = 'HANDLES'), '') AS text
       FROM nodes r WHERE r.kind = 'route'`,
    )
    .all()
    .map(({ text }) => text)
    .sort();

/** Makes each edit in turn, and expects the graph to be what a fresh index gives. */
export async function expectSameAfter(repository, files, edits) {
  const current = { ...files };
  for (const edit of edits) {
    write(repository.root, edit);
    await repository.refresh();
    expect(wholeGraph(repository)).toEqual(wholeGraph(await indexed(Object.assign(current, edit))));
  }
}

/** Each route, with `lambda` for an inline handler. */
export const brief = (repository: Parameters<typeof routes>[0]): string[] =>
  routes(repository).map((route: string) => route.replace(/[\w.<>]*<anonymous>/g, 'lambda'));
