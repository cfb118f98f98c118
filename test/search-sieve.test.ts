import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matcher } from '../src/core/searching.js';

const unit = fc.constantFrom(...'aAnsSiIİßſK"\\/[]~.*+()^$|?{ \n\t\u0001\u0301\u0303\u0307éΣς😀');

function passes(query: string, content: string): boolean {
  return matcher({ query }).sieve?.(Buffer.from(JSON.stringify([[content]]))) ?? true;
}

test('a block that holds a match is never skipped', () => {
  fc.assert(
    fc.property(fc.array(unit, { maxLength: 12 }), fc.nat(8), fc.nat(4), (characters, start, length) => {
      const content = characters.join('');
      const query = characters
        .slice(start, start + length + 1)
        .join('')
        .toUpperCase();
      if (query.trim() === '') return;
      const matches = matcher({ query });
      if (matches({ id: 1, origin: 'agent', sender: 'Hans', type: 'text', timestamp: 0, content }))
        expect(passes(query, content)).toBe(true);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.each([
  ['strasse', 'die Straße'],
  ['file', 'the ﬁle'],
  ['5k', '5\u212a'],
  ['ist', 'İST'],
  ['ist', 'I\u0307ST'],
  ['a.b(c)', 'call A.B(C)'],
])('%s is looked for in a block that holds "%s"', (query, content) => {
  expect(passes(query, content)).toBe(true);
});

test.each([
  ['red fox', 'A red hen'],
  ['red fox', 'A red hen — schön 😀'],
  ['a.c', 'abc'],
])('%s is not looked for in a block that holds only "%s"', (query, content) => {
  expect(passes(query, content)).toBe(false);
});
