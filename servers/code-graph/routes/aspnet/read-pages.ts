import { type Expression, memberPath } from '../../facts/facts.ts';
import type { Source, Statement } from '../statements/statement.ts';

const PAGE = /^\uFEFF?[ \t]*@page\b(?:[ \t]+"([^"\n]{0,300})")?[ \t\r]*(?:$|@\*)/;
const ATTRIBUTE = /^\uFEFF?[ \t]*@attribute[ \t]+\[Route\((?:"([^"\n]{0,300})"|([\w.]{1,300}))\)\]/;

/** `page TEMPLATE` for each `@page` directive, and for each `@attribute [Route(…)]`, which may name a constant. */
export function readPages({ text }: Source): Statement[] {
  if (!text.includes('@page') && !text.includes('[Route(')) return [];
  return text.split('\n').flatMap((content, at): Statement[] => {
    const [found, literal = '', constant] = PAGE.exec(content) ?? ATTRIBUTE.exec(content) ?? [];
    const template: Expression = constant ? memberPath(constant.split('.', 16)) : ['text', literal];
    return found ? [{ name: 'page', values: [template], line: at + 1, children: [] }] : [];
  });
}
