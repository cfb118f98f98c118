import fc from 'fast-check';
import { expect } from 'vitest';
import { append, dropBefore } from '../../src/store/history/appending.js';
import { scan } from '../../src/store/history/paging.js';
import { getRoom, insertRoom } from '../../src/store/rooms.js';
import { range, test } from '../support/test.js';

test('history reads as one sequence across rows, blocks and pruning', async ({ sim }) => {
  const bound = fc.option(fc.nat(1500), { nil: undefined });
  const step = fc.record({
    add: fc.nat(400),
    keep: fc.nat(900),
    after: bound,
    before: bound,
    since: bound,
    from: fc.constantFrom('oldest', 'newest'),
  });
  let rooms = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 5 }), (steps) =>
    sim.store.write(async (tx) => {
      const { key } = await insertRoom(tx, `room ${rooms++}`, '/');
      let model = [];
      let last = 0;
      for (const { add, keep, ...span } of steps) {
        const fresh = range(add).map((index) => ({
          sender: 'a',
          content: `ü\0\ud800${last + index}`,
          timestamp: ((last + index) * 7) % 1500,
        }));
        await append(tx, key, fresh);
        model.push(...fresh.map((message) => ({ ...message, id: ++last })));
        model = model.slice(Math.max(0, model.length - keep));
        await dropBefore(tx, await getRoom(tx, key), model[0]?.id ?? last + 1);
        const found = [];
        for await (const message of scan(tx, key, span)) found.push(message);
        const wanted = model.filter(
          (m) => m.id > (span.after ?? 0) && m.id < (span.before ?? Infinity) && m.timestamp > (span.since ?? -1),
        );
        expect(found).toEqual(span.from === 'newest' ? wanted.reverse() : wanted);
      }
    }),
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
