// The routes of Razor Pages and Blazor. A page's handlers are in its `@functions`, or in the file beside it, `Page.cshtml.cs`.
import { Flag } from '../../facts/facts.ts';
import { RAZOR_FILE } from '../../languages/templates/razor.ts';
import type { Unit } from '../../resolve/unit.ts';
import { COMPUTED, joinRoute, type RouteFile } from '../types.ts';
import { nearestTo, statementsNamed, statementsOf } from '../frameworks/stored-statements.ts';
import { markedText } from '../marked-text.ts';

const PAGE_FILE = /(?:^|\/)(?:Areas\/([^/]+)\/)?Pages\/(.*)\.cshtml$/;
const HANDLER = /^On(Get|Post|Put|Patch|Delete|Head|Options)([A-Z]\w*?)??(?:Async)?$/;

function pagesOf(file: RouteFile, unit: Unit): { path: string; line: number }[] {
  const [, area = '', name] = PAGE_FILE.exec(unit.path) ?? [];
  const pages = statementsOf(file.resolver, unit).flatMap(({ values, entity }) => {
    const [template, line] = [markedText(file, values[0], entity).replace(/^~/, ''), entity.line];
    if (template.startsWith('/') || template === COMPUTED) return [{ path: template, line }];
    if (name === undefined) return [];
    return [{ path: joinRoute(joinRoute(area, name.replace(/(?:^|\/)Index$/, '')), template), line }];
  });
  if (!pages[0] || name === undefined) return pages;
  const added = statementsNamed(file.resolver, '@page').flatMap(({ values, entity }) => {
    const [page, path, pageArea = ''] = values.map((value) => markedText(file, value, entity));
    return `${pageArea}${page}`.toLowerCase() === `${area}/${name}`.toLowerCase() ? [{ path: path!, entity }] : [];
  });
  const { line } = pages[0];
  return [...pages, ...nearestTo(unit, added).map(({ path }) => ({ path: path.replace(/^~/, ''), line }))];
}

/** A handler's name goes where the template has a place for it, or else into the query. */
function withHandler(path: string, name?: string): string {
  const parameter = /\/?\{handler\??\}/;
  if (parameter.test(path)) return path.replace(parameter, name ? `/${name}` : '');
  return name ? `${path}?handler=${name}` : path;
}

export function findRazorPages(file: RouteFile): void {
  const { unit, routing } = file;
  if (!RAZOR_FILE.test(unit.path)) return;
  const component = unit.entities.find(({ kind }) => kind === 'class')?.node;
  for (const page of pagesOf(file, unit))
    routing.routes.push({
      ...page,
      path: withHandler(page.path),
      framework: 'aspnet',
      router: '',
      method: 'GET',
      handlers: [component || unit.file.node],
      operation: unit.path,
    });
}

export function findRazorHandlers(file: RouteFile): void {
  const {
    resolver: { project },
    unit,
    routing,
  } = file;
  const page = /\.cshtml(?:\.cs)?$/.test(unit.path) && project.file(unit.path.replace(/\.cs$/, ''));
  if (!page) return;
  for (const { kind, name, flags, line, node } of unit.entities) {
    const [, verb, handler] = (kind === 'method' && flags & Flag.exported && HANDLER.exec(name)) || [];
    if (verb === 'Get' && !handler) routing.implementations.push({ operation: page.path, handlers: [node] });
    else if (verb) {
      for (const { path: base } of pagesOf(file, project.unit(page))) {
        const path = withHandler(base, handler);
        routing.routes.push({
          framework: 'aspnet',
          router: '',
          method: verb.toUpperCase(),
          path,
          line,
          handlers: [node],
        });
      }
    }
  }
}
