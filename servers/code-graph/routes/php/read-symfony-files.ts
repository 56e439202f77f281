import type { Expression } from '../../facts/facts.ts';
import { pathFromRoot } from '../../syntax/expressions.ts';
import { ANY_METHOD } from '../types.ts';
import { type Source, type Statement, texts } from '../statements/statement.ts';

/** Another `type` is a package's loader, to which `resource: .` is no folder. */
export const FILE_LOADER = /^(?:attribute|annotation|rest|php|xml|ya?ml|directory|glob|)$/;

interface Entry {
  key: string;
  value: string;
  line: number;
  children: Entry[];
}

/** The keys of a mapping on one line, such as `{ path: /about, methods: [GET] }`. Nested keys count as its own. */
function flowEntries(written: string, line: number): Entry[] {
  if (!/^(?:&\w+ )?\{/.test(written)) return [];
  return [...written.matchAll(/[{,]\s*(\w+):\s+(?:"([^"]*)"|'([^']*)'|(\[[^\]]*\]|[^\s{},][^,}]*))/g)].map((match) => {
    return { key: match[1]!, value: match[2] ?? match[3] ?? match[4]!.trim(), line, children: [] };
  });
}

/** XML in the shape of the same YAML. Attributes are keys, and `<default key="a">` is the key `a`. */
function xmlEntriesOf(text: string): Entry[] {
  const entries: Entry[] = [];
  let [line, done] = [1, 0];
  const code = text.replace(/<!--[^]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]+/g, ''));
  for (const { 1: tag, 2: written, 3: content, index } of code.matchAll(/<(\w+)([^<>]*)>([^<]*)/g)) {
    line += code.slice(done, index).split('\n').length - 1;
    done = index;
    const entry = (key: string, value: string, children: Entry[] = []): Entry => ({ key, value, line, children });
    const attributes = [...written!.matchAll(/\s([\w-]+)="([^"]*)"/g)].map(([, key, value]) =>
      entry(key!.replace('-', '_'), value!),
    );
    const own = entry(tag!, '', attributes);
    if (tag === 'route' || tag === 'import') entries.push(own);
    else entries.at(-1)?.children.push(entry(childOf(own, 'key')?.value ?? tag!, content!.trim()));
  }
  return entries;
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
    const entry = { key, value, line: at + 1, children: flowEntries(written, at + 1) };
    open.at(-1)![1].children.push(entry);
    open.push([indent, entry]);
  });
  return root.children;
}

function childOf(entry: Entry | undefined, key: string): Entry | undefined {
  return entry?.children.find((one) => one.key === key);
}

/** A value, or one for each locale or item. */
function valuesOf({ children }: Entry, key: string): string[] {
  return children
    .filter((one) => one.key === key)
    .flatMap((one) => (one.children.length > 0 ? one.children.map(({ value }) => value) : one.value));
}

/** `App\Blog::show`, or a class with `__invoke`. */
export function controllerNamed(written: string | undefined): Expression {
  const [type, method = '__invoke'] = written?.split(/::?/) ?? [];
  return type ? ['keyword', pathFromRoot(type.split('\\').filter(Boolean)), method] : null;
}

function controllerOf(entry: Entry): Expression {
  const keys = [...entry.children, ...(childOf(entry, 'defaults')?.children ?? [])];
  return controllerNamed(keys.find(({ key }) => /^_?controller$|^_form$/.test(key))?.value);
}

/** `route METHODS PATHS HANDLER` and `import RESOURCE PREFIXES NAME_PREFIX` for the entries of a YAML or XML file. */
export function readSymfonyConfig({ path, text }: Source): Statement[] {
  return (path.endsWith('.xml') ? xmlEntriesOf(text) : entriesOf(text))
    .flatMap((entry) => (entry.key.startsWith('when@') ? entry.children : entry))
    .filter((entry) => FILE_LOADER.test(childOf(entry, 'type')?.value ?? ''))
    .map((entry) => {
      const [{ line }, resource] = [entry, childOf(entry, 'resource')];
      const all = (key: string): string[] => valuesOf(entry, key);
      if (resource) {
        const source: Expression = ['text', childOf(resource, 'path')?.value ?? resource.value];
        const values: Expression[] = [source, texts(all('prefix')), ['text', all('name_prefix').join()]];
        return { name: 'import', values, line, children: [] };
      }
      const methods = all('methods').join().toUpperCase().match(/\w+/g) ?? [ANY_METHOD];
      return {
        name: 'route',
        values: [texts(methods), texts([...new Set(all('path'))]), controllerOf(entry)],
        line,
        children: [],
      };
    });
}
