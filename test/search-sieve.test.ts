import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matcher } from '../src/core/reading.js';

const unit = fc.constantFrom(...'aAnsSiIİßſK"\\/[]~ \n\t\u0001\u0301\u0303\u0307éΣς😀');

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
        expect(matches.sieve?.(JSON.stringify([[content]]))).toBe(true);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('a block that lacks a word is skipped', () => {
  expect(matcher({ query: 'red fox' }).sieve?.(JSON.stringify([['A red hen']]))).toBe(false);
});
