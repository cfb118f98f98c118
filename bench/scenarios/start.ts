import { setTimeout as sleep } from 'node:timers/promises';
import { PROGRAM, type TestAgent, type World } from '../../test/support/world.js';
import { baseline } from '../support/baselines.js';
import { compare, median } from '../support/measure.js';
import { fillRoom } from '../support/room.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';
import { residentMib } from '../support/sizes.js';

const ROUNDS = 41;
const REST_MS = 3000;
const RESTING_PAIRS = 5;

async function measure(world: World): Promise<Row[]> {
  await fillRoom(world, 1000, 'prose');
  const [floor, ours] = [baseline(world, 'floor'), [process.execPath, PROGRAM]];
  // The 2025 client starts one process, with no throw-away one to probe the protocol.
  async function started(command: string[]): Promise<TestAgent> {
    const agent = await world.server({ era: '2025', command });
    await agent.send('Hello.');
    return agent;
  }
  const starting = (command: string[]) => async () => {
    const start = performance.now();
    const agent = await started(command);
    const elapsed = performance.now() - start;
    await agent.close();
    return elapsed;
  };
  const time = await compare(ROUNDS, starting(floor), starting(ours));
  const resting: TestAgent[][] = [];
  while (resting.length < RESTING_PAIRS) resting.push([await started(floor), await started(ours)]);
  await sleep(REST_MS);
  const [least = 0, memory = 0] = [0, 1].map((side) => median(resting.map((pair) => residentMib(pair[side].pid))));
  return [
    { measure: 'Start to first result, and the floor', value: `${time.b.toFixed(0)} ms, ${time.a.toFixed(0)} ms` },
    atMost('Against the floor', time.ratio, 1.6),
    { measure: 'Memory at rest, and the floor', value: `${memory.toFixed(0)} MiB, ${least.toFixed(0)} MiB` },
    atMost('Against the floor', memory / least, 1.3),
  ];
}

export const start: Scenario = {
  name: 'start',
  about: 'a server starts, joins a full room and sends once, against a server that does nothing',
  run: () => inWorld(measure),
};
