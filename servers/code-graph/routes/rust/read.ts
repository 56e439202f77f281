// Tells which framework a Rust file uses, and which of its functions declare routes.
import { outermost, type Source, type Statement, statement } from '../statements/statement.ts';
import { declaredOn, ROUTE_ATTRIBUTE } from './attributes.ts';
import { addRustPaths } from './paths.ts';
import { RouterReader } from './routers.ts';

const FRAMEWORK = /\b(?:(actix|ntex)(?:_web)?|(rocket|poem|salvo|loco)(?:_rs)?|(axum))(?:::|;)/;
const MENTIONS_ROUTER =
  /Router\b|\b(?:axum|actix_web|ntex|rocket|poem|salvo|loco_rs|ServiceConfig|App::new|web::scope)\b|routes!|Vec<Route>/;
const BUILDS_ROUTER =
  /\.(?:(?:api_)?route\w*|nest\w*|merge|service|configure|mount|at|add_route|typed_\w+)\(|->[^{;]{0,80}(?:Router|Routes?|Scope|Resource|HttpServiceFactory)\b|\b(?:ServiceConfig|Router::with_path)\b|routes\w*!/;
const UNREAD = /^use (?:warp::[^;]*\bFilter|tide::[^;]*\bServer|poem_openapi::[^;]*\bOpenApi)\b/m;

export function readRust(source: Source): Statement[] {
  const { root, text, facts } = source;
  addRustPaths(facts, root);
  const unread = UNREAD.exec(text);
  const gap = unread && { ...statement('unread', root), line: text.slice(0, unread.index).split('\n').length };
  return [...(gap ? [statement('group', root, [], [gap])] : []), ...readRouters(source)];
}

function readRouters(source: Source): Statement[] {
  const { root, text } = source;
  const buildsRouter = MENTIONS_ROUTER.test(text) && BUILDS_ROUTER.test(text);
  const hasAttributes = text.includes('utoipa::path') || ROUTE_ATTRIBUTE.test(text);
  if (!buildsRouter && !hasAttributes) return [];
  const [, actix, other, axum] = FRAMEWORK.exec(text.includes('loco_rs::') ? 'loco::' : text) ?? [];
  const isRocket = /routes!\s*\[|#\[\w+\("[^"]*</.test(text);
  const isActix = /\b(?:ServiceConfig|HttpResponse|web::)/.test(text);
  const framework = actix
    ? 'actix'
    : (other ?? axum ?? (isActix ? 'actix' : isRocket || ROUTE_ATTRIBUTE.test(text) ? 'rocket' : 'axum'));
  return root.descendantsOfType('function_item').flatMap((item) => {
    const body = item.childForFieldName('body');
    const builds = buildsRouter && body && BUILDS_ROUTER.test(item.text);
    const children = [
      ...(hasAttributes ? declaredOn(source, item) : []),
      ...(builds ? new RouterReader(source, framework).readFunction(item, body) : []),
    ];
    return children.length > 0 ? [outermost(framework, item, source.declarationOf(item), children)] : [];
  });
}
