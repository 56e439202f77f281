import type { Expression, Facts } from '../../facts/facts.ts';
import { pathFromRoot } from '../../syntax/expressions.ts';
import { ANY_METHOD } from '../types.ts';
import { type Source, type Statement, texts } from '../statements/statement.ts';

/** Another `type` is a package's loader, to which `resource: .` is no folder. */
const FILE_LOADER = /^(?:attribute|annotation|ya?ml|directory|glob|)$/;
const ROUTE = /@(?:\w+\\)*Route\(((?:"[^"]*"|[^")])*)\)/g;

/** Adds each `@Route(…)` of a doc comment to the facts as the attribute that it stands for. */
export function addRouteAnnotations({ declarations, references }: Facts, text: string): void {
  if (!text.includes('Route(') || (!text.includes('Annotation') && !text.includes('Configuration\\Route'))) return;
  const lines = text.split('\n');
  let [line, done, scope] = [1, 0, 0];
  for (const { 1: written = '', index } of text.matchAll(ROUTE)) {
    line += text.slice(done, index).split('\n').length - 1;
    done = index;
    if (text.lastIndexOf('/**', index) <= text.lastIndexOf('*/', index)) continue;
    for (; scope < declarations.length; scope++) {
      const one = declarations[scope]!;
      if ((one.kind === 'class' || one.kind === 'method') && one.line >= line) break;
    }
    if (scope === declarations.length) return;
    // Only the last doc comment counts. An earlier one may be that of a method which is commented out.
    if (lines.slice(line, declarations[scope]!.line - 1).some((one) => one.trimStart().startsWith('/**'))) continue;
    const path = /(?:^[\s*]*|\bpath\s*=\s*)(?:"([^"]*)"|\{([^]*?"[\s*,]*)\})/.exec(written);
    const localized = [...(path?.[2] ?? '').matchAll(/[:=]\s*"([^"]*)"/g)].map((match) => match[1]!);
    const methods = /\bmethods\s*=\s*(\{[^}]*|"\w+)/.exec(written)?.[1]?.match(/\w+/g) ?? [];
    const values: Expression[] = [
      texts(path?.[1] === undefined ? localized : [path[1]]),
      ['keyword', texts(methods), 'methods'],
    ];
    references.push({ kind: 'decorator', scope, line, target: 'Route', argumentCount: 2, arguments: values });
  }
}

interface Entry {
  key: string;
  value: string;
  line: number;
  children: Entry[];
}

/** The keys and list items of YAML in block style. A whole parser would slow the start of every indexing thread. */
function entriesOf(text: string): Entry[] {
  const root: Entry = { key: '', value: '', line: 0, children: [] };
  const open: [indent: number, entry: Entry][] = [[-1, root]];
  text.split('\n').forEach((content, at) => {
    const [, space, key = '-', rest] = /^( *)(?:(?=[^#\s-])(\S+):|-)(?=\s|$)(.*)/.exec(content) ?? [];
    if (space === undefined) return;
    // A list may be indented as far as its key.
    const indent = space.length + (key === '-' ? 0.5 : 0);
    while (open.at(-1)![0] >= indent) open.pop();
    const written = rest!.trim();
    const value = /^(["'])(.*?)\1/.exec(written)?.[2] ?? written.split(/(?:^|\s)#/)[0]!.trim();
    const entry = { key, value, line: at + 1, children: [] };
    open.at(-1)![1].children.push(entry);
    open.push([indent, entry]);
  });
  return root.children;
}

function childOf(entry: Entry | undefined, key: string): Entry | undefined {
  return entry?.children.find((one) => one.key === key);
}

/** A value, or one for each locale or item. */
function valuesOf(entry: Entry | undefined): string[] {
  return entry?.value ? [entry.value] : (entry?.children.map(({ value }) => value) ?? []);
}

function controllerOf(entry: Entry): Expression {
  const defaults = childOf(entry, 'defaults');
  const written =
    (childOf(entry, 'controller') ?? childOf(defaults, '_controller'))?.value ??
    /_controller:\s*["']?([\w\\:]+)/.exec(defaults?.value ?? '')?.[1];
  const [type, method = '__invoke'] = written?.split('::') ?? [];
  return type ? ['keyword', pathFromRoot(type.split('\\').filter(Boolean)), method] : null;
}

/** `route METHODS PATHS HANDLER` and `import RESOURCE PREFIXES NAME_PREFIX` for the entries of a YAML file. */
export function readSymfonyConfig({ text }: Source): Statement[] {
  return entriesOf(text)
    .flatMap((entry) => (entry.key.startsWith('when@') ? entry.children : entry))
    .filter((entry) => FILE_LOADER.test(childOf(entry, 'type')?.value ?? ''))
    .map((entry) => {
      const [{ line }, resource] = [entry, childOf(entry, 'resource')];
      const all = (key: string): string[] => valuesOf(childOf(entry, key));
      if (resource) {
        const source: Expression = ['text', childOf(resource, 'path')?.value ?? resource.value];
        const values: Expression[] = [source, texts(all('prefix')), ['text', all('name_prefix').join()]];
        return { name: 'import', values, line, children: [] };
      }
      const methods = all('methods').join().toUpperCase().match(/\w+/g) ?? [ANY_METHOD];
      return { name: 'route', values: [texts(methods), texts(all('path')), controllerOf(entry)], line, children: [] };
    });
}
