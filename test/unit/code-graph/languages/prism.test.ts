import { loadPrism } from '@ruby/prism';
import { expect, test } from 'vitest';
import { languageNamed } from '../../../../servers/code-graph/languages/registry.ts';
import { LAYOUTS } from '../../../../servers/code-graph/languages/ruby/prism/layouts.ts';
import { parse } from '../../../../servers/code-graph/languages/ruby/prism/parse.ts';
import { enlargeStack } from '../../../../servers/code-graph/languages/ruby/prism/stack.ts';
import { indexed } from '../../../support/code-graph/engine.ts';
import { targetsOf } from '../../../support/code-graph/targets.ts';
import { extract, outline } from './outline.ts';

const read = (source, path = 'a.rb') => extract(languageNamed('ruby'), path, source);

const TARGETS = ['a', '@a', '@@a', '$a', 'A', 'A::B', 'a.b', 'a[1]'];
const EVERY_NODE = `# frozen_string_literal: true
BEGIN { 1 }; END { 2.5 + 3r + 4i + ${'9'.repeat(40)} }
${TARGETS.map((one) => `${one} = ${one}; ${one} ||= 1; ${one} &&= 1; ${one} += 1`).join('\n')}
${TARGETS.join(', ')}, (b, *c), = 1, *d
alias $b $c; alias b c; undef b
module M; class Größe < B; class << self; end; end; end # größer
def m(a, (b, c), d = 1, *e, f, g:, h: 2, **i, &j) = yield(x(a, **i, &j))
def n(...) = super(...)
def o(**nil, &nil) = super { return }
x { |a; b| next a }; x { it }; -> { _1 }; x(a:)
case a when 1, 2 then true else false end
case a
in [1 | 2 => b, *] | [] then nil
in [*, ^a, *] unless a then self
in A(b:, **nil) if a then ^
end
a in ^(1..2); a => b; /(?<b>.)/ =~ a
begin; rescue A => b; retry; else; ensure; end; a rescue b
for b in a do break end; while a do redo end; until a and b or c do end
if /a/ then $1 elsif /#{a}/ then $& elsif (a..b) then defined?(a) end
[__FILE__, __LINE__, __ENCODING__, { a: :"b#@a" }, "c#{a}", \`d\`, \`e#{a}\`, /f#{a}/, <<~TEXT]
  heredoc
TEXT
# shareable_constant_value: literal
C = []
__END__
data
`;

test("the decoder reads every type of node as Prism's own reader does", async () => {
  const seen = new Set();
  const ours = ({ type, start, end, name, children }) => {
    seen.add(type);
    return [type.replaceAll('_', ''), start, end, name, children.map(ours)];
  };
  const theirs = (node) => [
    node.constructor.name.toLowerCase().replace(/node$/, ''),
    node.location.startOffset,
    node.location.endOffset(),
    node.name ?? node.readName ?? '',
    node.compactChildNodes().map(theirs),
  ];
  const expected = (await loadPrism())(Buffer.from(EVERY_NODE), { partial_script: true });
  expect(ours(parse(EVERY_NODE).root)).toEqual(theirs(expected.value));
  expect(LAYOUTS.map(([type]) => type).filter((type) => !seen.has(type))).toEqual([]);
});

test.each([
  ['other scripts', '# 日本語 😀\nX = "größer 😀"'],
  ['a magic comment that the text no longer fits', '# encoding: us-ascii\nX = "größer"'],
  ['an encoding that is not UTF-8', '# encoding: Shift_JIS\nX = "日本語"'],
  ['bytes that only a binary file may match', '# encoding: binary\nX = /\\xff/'],
  ['a rare encoding', '# encoding: koi8-r\nX = 1'],
])('names and lines are right after %s', async (_, head) => {
  const facts = await read(`${head}\ndef total\n  tax\nend\n__END__\ndef data(\n`);
  expect(outline(facts)).toMatch(/variable X 2-2\n {2}function total 3-5: tax\(\)\n$/);
  expect(facts.syntaxErrorLine).toBeUndefined();
});

test('names, titles and paths in other scripts stay whole', async () => {
  const facts = await read("require_relative 'größe'\ndef 合計 = größe\nit('zählt 😀') { 合計 }\n");
  expect(outline(facts)).toBe(
    'file 1-3: require_relative()\n  import "./größe"\n  function 合計 2-2: größe()\n  function zählt 😀 3-3: 合計()\n',
  );
});

test('a byte order mark and CRLF change nothing', async () => {
  const repository = await indexed({ 'a.rb': '\uFEFFdef a\r\n  <<~X\r\n    #{b}\r\n  X\r\nend\r\ndef b; end\r\n' });
  expect(targetsOf(repository, 'a')).toEqual(['b']);
});

test.each([
  ['a heredoc', 'a(<<~X)\n  #{b}\nX', 'b(), a()'],
  ['an index that is added to', 'a[b] += c', 'a(), b(), c()'],
  ['an attribute that is added to', 'a.b += c', 'a(), a.b(), a.b=(), c()'],
  ["a class's index that is set", 'A[b] = c', 'b(), c(), A.[]=()'],
  ['a pattern, whose names are variables', 'a => { b:, c: [d] }\ne(b, d)', 'a(), e()'],
  ["a block's own variables", 'a { |(b, *c), d = e; f| g(b, c, d, f) }', 'e(), g(), a()'],
])('finds the calls in %s', async (_, source, calls) => {
  expect(outline(await read(source)).replace(/^file \S+ /, '')).toBe(`${calls}\n`);
});

test('a file with errors gives the line of the first, and the facts around them', async () => {
  const facts = await read('def a\n  b(1 2)\nend\ndef c\n  d ]\nend\nclass <%= name %>\nend\ndef\n');
  expect(facts.syntaxErrorLine).toBe(2);
  expect(facts.declarations.map(({ name }) => name).filter(Boolean)).toEqual(['a', 'c']);
});

test('an error is not blamed on the class that it leaves unclosed', async () => {
  const facts = await read('class A\n  def b\n    c(<<~X)\n    X \n  end\nend\n');
  expect(facts.syntaxErrorLine).toBe(3);
});

test('a template may yield and return', async () => {
  const facts = await read('<% return unless a %>\n<%= yield :b %><% next %>\n<%= c %>', 'views/a.html.erb');
  expect(facts.syntaxErrorLine).toBeUndefined();
  expect(facts.references.map(({ target, line }) => [target, line])).toEqual([
    ['a', 1],
    ['c', 3],
  ]);
});

test.each([
  ['blocks', 'a do\n', 'end\n'],
  ['the alternatives of a generated parser', 'if a\nelse\n', 'end\n'],
  ['calls', 'a(\n', ')\n'],
  ['conditional operators', 'a ? 1 :\n', ''],
])('%s may nest hundreds deep', async (_, open, close) => {
  const facts = await read(`${open.repeat(400)}1\n${close.repeat(400)}`);
  expect(facts.syntaxErrorLine).toBeUndefined();
  expect(facts.references).toHaveLength(400);
});

test('an overflow of the enlarged stack is noticed', () => {
  const program = { memory: { buffer: new ArrayBuffer(2 ** 16) }, stackPointer: { value: 0 }, malloc: () => 1024 };
  const hasOverflowed = enlargeStack(program);
  expect(hasOverflowed()).toBe(false);
  new Uint8Array(program.memory.buffer)[2000] = 1;
  expect(hasOverflowed()).toBe(true);
});
