import { expect, test } from 'vitest';
import { followLocalRef } from '../../../src/protocol/json/pointer.ts';

const root = { $defs: { 'a/b': 1, '~1': 2, 'a b': 3 }, anyOf: [4, 5] };

test.each([
  ['#', root],
  ['#/$defs/a~1b', 1],
  ['#/$defs/~01', 2],
  ['#/$defs/a%20b', 3],
  ['#/anyOf/1', 5],
  ['#/$defs/constructor', undefined],
  ['#anchor', undefined],
  ['other.json#/anyOf/1', undefined],
])('the reference %s', (ref, target) => {
  expect(followLocalRef(root, ref)).toBe(target);
});
