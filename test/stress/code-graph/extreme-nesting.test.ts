import { expect, test } from 'vitest';
import { edges, indexed } from '../../support/code-graph/engine.ts';

const GOOD = { 'good.ts': 'function f() {}\nfunction g() { f(); }' };

test.each([
  ['parentheses.ts', '(\n'.repeat(2_000_000)],
  ['arrays.js', `${'[\n'.repeat(100_000)}${']\n'.repeat(100_000)}`],
  ['negations.ts', `${'!\n'.repeat(2_000_000)}a`],
  ['chain.ts', `a${'.b()\n'.repeat(20_000)}`],
  ['functions.js', `${'function f() {\n'.repeat(5000)}${'}\n'.repeat(5000)}`],
  ['nested.py', `x = ${'f(\n'.repeat(5000)}${')\n'.repeat(5000)}`],
  ['nested.rb', `${'a do\n'.repeat(5000)}${'end\n'.repeat(5000)}`],
  ['unclosed.rb', 'a(\n'.repeat(200_000)],
  ['chain.rb', `a${'.b\n'.repeat(20_000)}`],
  ['classes.java', `${'class A extends B {\n'.repeat(3000)}void f() { g(); }${'}\n'.repeat(3000)}`],
])('extreme nesting in %s does not end the process', async (name, text) => {
  expect(edges(await indexed({ ...GOOD, [name]: text }), 'CALLS')).toContain('g > f');
});
