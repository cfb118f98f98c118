import type { TestAgent, World } from '../../test/support/world.js';
import { wholeFile } from '../support/baselines.js';
import { compare, compareCalls, median, timing } from '../support/measure.js';
import { fillRoom, keeping } from '../support/room.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const FEW = 1000;
const MANY = 50_000;

const CALLS: [measure: string, tool: string, args: object][] = [
  ['The last 10', 'read_messages', { count: 10 }],
  ['A search that hits recent messages', 'search_messages', { query: 'the' }],
  ['A wait with nothing unseen', 'wait_for_messages', { timeout_seconds: 0 }],
];

const miss = (agent: TestAgent): Promise<string> => agent.call('search_messages', { query: 'xylophone' });

async function reader(world: World, kept: number): Promise<TestAgent> {
  await fillRoom(world, kept, 'prose');
  return world.agent({ env: keeping(kept) });
}

/** The milliseconds of the slowest of the reads that the same process answers during one long search. */
async function longestStall(agent: TestAgent): Promise<number> {
  let searching = true;
  const search = miss(agent).finally(() => {
    searching = false;
  });
  const read = timing(1, () => agent.call('read_messages', { count: 10 }));
  let longest = 0;
  while (searching) longest = Math.max(longest, await read());
  await search;
  return longest;
}

async function measure(fewWorld: World, manyWorld: World): Promise<Row[]> {
  const [few, many] = await Promise.all([reader(fewWorld, FEW), reader(manyWorld, MANY)]);
  const rows: Row[] = [];
  for (const [measure, tool, args] of CALLS) {
    const calling = (agent: TestAgent) => () => agent.call(tool, args);
    const { a, b, ratio } = await compareCalls(121, calling(few), calling(many));
    rows.push(
      { measure, value: `${b.toFixed(2)} ms, ${a.toFixed(2)} ms` },
      atMost('  50,000 against 1,000', ratio, 1.25),
    );
  }
  const file = await wholeFile(manyWorld, MANY);
  const searching = (agent: TestAgent) => timing(1, () => miss(agent));
  const { a, b, ratio } = await compare(11, searching(file), searching(many));
  const stalls: number[] = [];
  for (let round = 0; round < 5; round++) stalls.push(await longestStall(many));
  return [
    ...rows,
    { measure: 'A search that finds nothing, and the whole file', value: `${b.toFixed(0)} ms, ${a.toFixed(0)} ms` },
    { measure: '  against the whole file', value: ratio.toFixed(2) },
    { measure: '  the slowest read meanwhile, median of 5 searches', value: `${median(stalls).toFixed(1)} ms` },
    atMost('  against the search', median(stalls) / b, 0.5),
  ];
}

export const history: Scenario = {
  name: 'history',
  about: 'reads, searches and waits in a room of 50,000 messages and in one of 1,000',
  run: () => inWorld((few) => inWorld((many) => measure(few, many))),
};
