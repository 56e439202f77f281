import type { Expression } from '../../facts/facts.ts';
import { attach } from '../../syntax/expressions.ts';
import type { Source, Statement } from '../statements/statement.ts';

const PAGE = /^\uFEFF?[ \t]*@page\b(?:[ \t]+"([^"\n]{0,300})")?[ \t\r]*(?:$|@\*)/;
const ATTRIBUTE = /^\uFEFF?[ \t]*@attribute[ \t]+\[Route\((?:"([^"\n]{0,300})"|([\w.]{1,300}))\)\]/;

/** `page TEMPLATE` for each `@page` directive, and for each `@attribute [Route(…)]`, which may name a constant. */
export function readPages({ text }: Source): Statement[] {
  if (!text.includes('@page') && !text.includes('[Route(')) return [];
  return text.split('\n').flatMap((content, at): Statement[] => {
    const [found, literal = '', constant] = PAGE.exec(content) ?? ATTRIBUTE.exec(content) ?? [];
    const names = constant?.split('.', 16);
    const template = names?.reduce<Expression>((path, name) => (path ? attach(path, name) : name), null);
    return found ? [{ name: 'page', values: [template ?? ['text', literal]], line: at + 1, children: [] }] : [];
  });
}
