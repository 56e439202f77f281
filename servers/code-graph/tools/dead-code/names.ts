import { append } from '../../resolve/unit.ts';
import type { Graph, GraphNode } from '../graph.ts';
import { C_FILE, forEachMention } from '../mentions.ts';
import { allTexts, type Text, unparsedTexts } from '../texts.ts';

/** The fixed start of a name that is put together at run time, as in `"on_#{event}"` and `'visit' + kind`. */
const PREFIX = /["'`]([A-Za-z_]\w+)(?:[#$]?\{|%s|["']\s*(?:\+|\.\s*(?:[$(]|ucfirst|Str::)))/g;
const SUFFIX = /(?:\}|%s|[+.]\s*["'])([_A-Z]\w+)[?!=]?["'`]/g;
/** The same in a shell script, as in `start_"$name"`. */
const EXPANDED = /\b([A-Za-z]\w*_)"?\$[{\w]/g;
/** The same for C's macros, as in `on_ ## name`, `type ## _formatter` and `plugin ## _set_ ## name`. */
const PASTED = /\b(\w+)[ \t]*##[ \t]*(?=(\w+))/g;
/** Frameworks reach `getFullName`, `getFullNameAttribute` and `scopeActive` as `fullName`, `full_name` and `active`. */
const ACCESSOR = /^(?:get|set|is|has|scope)_?(\w+?)(?:Attribute|Property)?$/;

/** A computed name may change its style, as `camel('sort_by_' . $key)` does. */
function folded(part: string): string {
  return part.replaceAll('_', '').toLowerCase();
}

/** The ways in which other code may write a definition's name. */
function spellingsOf({ name, kind, file }: GraphNode): Set<string> {
  if (!file.endsWith('.php') || kind !== 'method') return new Set([name]);
  const bare = ACCESSOR.exec(name)?.[1] ?? name;
  const camel = bare[0]!.toLowerCase() + bare.slice(1);
  return new Set([name, camel, camel.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)]);
}

/** For each node whose name is written outside its own definition, or may be computed, that reason. */
export function doubtsFromNames(graph: Graph, nodes: GraphNode[]): Map<GraphNode, string> {
  const doubts = new Map<GraphNode, string>();
  const byName = new Map<string, GraphNode[]>();
  for (const node of nodes) for (const name of spellingsOf(node)) append(byName, name, node);
  const [prefixes, suffixes] = [new Set<string>(), new Set<string>()];
  const middles = new Set<string>();
  function* texts(): Generator<Text> {
    for (const one of allTexts(graph)) {
      for (const [, prefix] of one.text.matchAll(PREFIX)) prefixes.add(folded(prefix!));
      for (const [, prefix] of one.text.startsWith('#!') || one.file.endsWith('sh') ? one.text.matchAll(EXPANDED) : [])
        prefixes.add(folded(prefix!));
      for (const [, suffix] of one.text.matchAll(SUFFIX)) suffixes.add(folded(suffix!));
      for (const [, prefix, suffix] of C_FILE.test(one.file) ? one.text.matchAll(PASTED) : []) {
        if (/^_\w+_$/.test(prefix!)) middles.add(prefix!);
        if (prefix!.endsWith('_')) prefixes.add(folded(prefix!));
        if (suffix!.startsWith('_')) suffixes.add(folded(suffix!));
      }
      yield one;
    }
    yield* unparsedTexts(graph);
  }
  forEachMention(texts(), byName, (name, file, line) => {
    const namesakes = byName.get(name)!;
    const own = namesakes.filter((node) => node.file === file && node.line <= line && line <= node.end_line);
    for (const node of namesakes) if (!own.includes(node)) doubts.set(node, 'its name is mentioned');
    if (own.length > 0) byName.set(name, own);
    else byName.delete(name);
  });
  for (const node of nodes) {
    const { name, kind } = node;
    if (doubts.has(node) || kind === 'type' || kind === 'interface') continue;
    const cuts = [...name.matchAll(/\B[_A-Z]|(?<=\D)\d/g)].map(({ index }) => index);
    const isPasted = C_FILE.test(node.file) && [...middles].some((middle) => name.includes(middle));
    if (
      isPasted ||
      cuts.some((cut) => prefixes.has(folded(name.slice(0, cut))) || suffixes.has(folded(name.slice(cut))))
    )
      doubts.set(node, 'its name may be computed');
  }
  return doubts;
}
