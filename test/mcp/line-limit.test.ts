import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { LineLimit } from '../../src/mcp/line-limit.js';

const BULK = { id: 99, list: [{ id: 98 }], text: `"id":97}]\\"${'é'.repeat(100)}\\` };

async function limited(input, chunkBytes) {
  const bytes = Buffer.from(input);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunkBytes) chunks.push(bytes.subarray(at, at + chunkBytes));
  const dropped = [];
  const passed = await text(Readable.from(chunks).pipe(new LineLimit(100, (id) => dropped.push(id))));
  return { passed, dropped };
}

test.for([
  ['a request whose id comes first', JSON.stringify({ id: 7, method: 'm', params: BULK }), 7],
  ['a request whose id comes last', JSON.stringify({ method: 'm', params: BULK, id: 'a"}' }), 'a"}'],
  ['a notification', JSON.stringify({ method: 'm', params: BULK }), undefined],
  ['a response', JSON.stringify({ id: 7, result: BULK }), undefined],
  ['a line that is not JSON', '{"'.repeat(5000), undefined],
])('%s is dropped when too long, and its neighbours pass', async ([, line, id]) => {
  for (const chunkBytes of [1, 7, 100_000]) {
    expect(await limited(`before\n${line}\nafter\n`, chunkBytes)).toEqual({ passed: 'before\nafter\n', dropped: [id] });
  }
});

test('the limit is for each line, however many come at once', async () => {
  const lines = `${'x'.repeat(99)}\n`.repeat(5);
  expect(await limited(lines, 1000)).toEqual({ passed: lines, dropped: [] });
});
