import { expect, test } from 'vitest';
import { newFolder, toolsFor, write } from '../../../support/code-graph/tools.ts';

async function listed(files: Record<string, string>, all = false): Promise<string[]> {
  const { data } = await toolsFor([write(newFolder(), files)]).call('dead_code', { all });
  return data.results.map(({ name }) => name).sort();
}

test('a Python module that nothing imports may hold the hooks of a tool', async () => {
  const names = await listed({
    'site/macros.py': 'def on_build(env):\n    pass\ndef _private(env):\n    pass\ndef no_hook():\n    pass\n',
    'prices.py': 'def in_imported(a):\n    pass\n',
    'run.py': "import prices\ndef in_script(a):\n    pass\nif __name__ == '__main__':\n    print(prices)\n",
  });
  expect(names).toEqual(['_private', 'in_imported', 'in_script', 'no_hook']);
});

test("a shell library that nothing sources may be meant for the user's shell", async () => {
  const names = await listed({
    'shell/init.zsh': '_prompt_segment_shop() { :; }\nSEGMENTS=(shop)\n',
    'lib.sh': 'in_sourced() { :; }\n',
    'run.sh': '#!/bin/sh\n. ./lib.sh\nin_script() { :; }\n',
  });
  expect(names).toEqual(['in_script', 'in_sourced']);
});

test.each(['new("a")', 'new(size(), 2)', 'new(&limit)', 'new(limit, 2)', 'new()'])(
  "Go's %s calls the package's own function from another file, and has its result",
  async (call) => {
    const files = {
      'go.mod': 'module shop',
      'cart.go': `package main
type cart struct{}
type order struct{}
func new(limit *int) *cart { return &cart{} }
func (c *cart) pay() {}
func (o *order) pay() {}
func size() int { return size() }`,
      'main.go': `package main\nfunc main() {\n\tc := ${call}\n\tc.pay()\n\tsize()\n}`,
    };
    const { data } = await toolsFor([write(newFolder(), files)]).call('dead_code', { all: true });
    expect(data.results.map(({ qualified }) => qualified).filter((name) => name !== 'order')).toEqual(['order.pay']);
  },
);

test('Go functions and methods named new keep their names and their callers', async () => {
  const source = `package main
type cart struct{}
type shop struct{}
type maker interface {
\tnew(s *shop)
}
func new(s *shop) *cart { return &cart{} }
func (c *cart) new(s *shop) {}
func (c *cart) unused() {}
func open(s *shop, m maker) {
\tnew(s).new(&shop{})
\tc := new(s)
\tc.pay()
\tm.new(&shop{})
}
func (c *cart) pay() {}
func (s *shop) pay() {}
func main() { open(nil, nil) }`;
  expect(await listed({ 'go.mod': 'module shop', 'main.go': source }, true)).toEqual(['pay', 'unused']);
});
