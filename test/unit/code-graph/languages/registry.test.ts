import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { builtFile } from '../../../../servers/code-graph/assets.ts';
import { FORMATS } from '../../../../servers/code-graph/formats/registry.ts';
import { LANGUAGES, languageOf } from '../../../../servers/code-graph/languages/registry.ts';
import { languageOfShebang } from '../../../../servers/code-graph/languages/shebang.ts';

test('no two languages claim one extension, file name or interpreter', () => {
  for (const claim of ['extensions', 'fileNames', 'interpreters']) {
    const claims = [...LANGUAGES, ...FORMATS].flatMap((language) => language[claim] ?? []);
    expect(claims.filter((one, at) => claims.indexOf(one) !== at)).toEqual([]);
  }
});

test.each([
  ['analysis/model.R', 'r'],
  ['src/CMakeLists.txt', 'cmake'],
  ['pkg/BUILD.bazel', 'starlark'],
  ['build.gradle.kts', 'kotlin'],
  ['notes.txt', undefined],
  ['Program.fs', undefined],
  ['counter.v', 'systemverilog'],
])('%s is %s', (path, name) => {
  expect(languageOf(path)?.name).toBe(name);
});

test.each([
  ['#!/bin/sh -e\n', 'bash'],
  ['#! /usr/bin/env python3.12\r\n', 'python'],
  ['#!/usr/bin/env -S LANG=C perl -w\n', 'perl'],
  ['#!/usr/bin/env node', 'javascript'],
  ['#!/usr/bin/expect\nruby', undefined],
  ['# ruby\n', undefined],
])('a script that starts with %j is %s', (start, name) => {
  expect(languageOfShebang(start)?.name).toBe(name);
});

test('every grammar ships with its notice', () => {
  const notices = readFileSync(builtFile('grammars/LICENSES.txt'), 'utf8');
  for (const { name, grammar = name } of [...LANGUAGES.filter(({ parser }) => parser !== 'oxc'), ...FORMATS])
    expect(notices).toContain(`\n== ${grammar} (`);
  expect(notices).toContain('Permission is hereby granted');
  expect(notices).toContain('Apache License');
  expect(notices).toContain('Mozilla Public License');
});
