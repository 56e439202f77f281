import type { Node } from 'web-tree-sitter';
import type { Expression } from '../../facts/facts.ts';
import { type Source, type Statement, statement, texts } from '../statements/statement.ts';
import { ANY_METHOD, methodsNamedIn } from '../types.ts';
import { itemPath } from './syntax.ts';

/** rstest's `#[case::get(…)]` only names a test. */
export const ROUTE_ATTRIBUTE =
  /#\[(?!case::)(?:\w+::)*(get|post|put|patch|delete|head|options|trace|connect|route)\s*\(/;
const UTOIPA_PATH = /^#\[utoipa::path\(\s*([^]*?)\bpath\s*=\s*(?:"([^"]*)"|([\w:]+))/;
const ABOVE_ITEM = /^attribute_item$|_comment$/;

function attributesOf(item: Node): Node[] {
  const found: Node[] = [];
  for (let above = item.previousNamedSibling; above && ABOVE_ITEM.test(above.type); above = above.previousNamedSibling)
    if (above.type === 'attribute_item') found.unshift(above);
  return found;
}

/** The routes in a handler's `#[get("/users")]`, or else in its `#[utoipa::path(get, path = "/users")]`. */
export function declaredOn(source: Source, item: Node): Statement[] {
  const attributes = attributesOf(item);
  const handler = (): Expression => source.declarationOf(item) ?? null;
  const routes = attributes.flatMap((attribute) => {
    const { text } = attribute;
    const verb = ROUTE_ATTRIBUTE.exec(text);
    const path = /"([^"]*)"/.exec(text.replace(/\bmethod\s*=\s*"\w+"/g, ''))?.[1];
    if (verb?.index !== 0 || path === undefined) return [];
    const methods = methodsNamedIn(verb[1] === 'route' ? text.replace(`"${path}"`, '') : verb[1]!);
    // Rocket's query parameters are no part of the path. A named path that is none is code for another macro.
    const isCode = /\bpath\s*=\s*"[^/]/.test(text);
    const values: Expression[] = [
      texts(methods.length > 0 ? methods : [ANY_METHOD]),
      isCode ? null : ['text', path.replace(/\?(?![^{]*\}).*/, '')],
    ];
    return [statement('route', attribute, [...values, handler()])];
  });
  if (routes.length > 0) return [...routes, statement('part', item)];
  return attributes.flatMap((attribute) => {
    const [, head, path, constant] = UTOIPA_PATH.exec(attribute.text) ?? [];
    if (head === undefined) return [];
    const methods = methodsNamedIn(
      attribute.text.replace(/"[^"]*"|\/\/.*/g, '').replace(/\b(?:responses|params|request_body)\b[^]*/, ''),
    );
    return [
      statement('offer', attribute, [
        texts([...new Set(methods)]),
        path === undefined ? itemPath(constant!) : ['text', path],
        handler(),
      ]),
    ];
  });
}
