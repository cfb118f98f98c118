import type { World } from '../../test/support/world.js';
import { compare, seconds } from '../support/measure.js';
import { inWorld, type Row, type Scenario } from '../support/scenario.js';

/** A task that it has dropped is not given to the worker again, so all rounds together take fewer than are ready. */
const ROUNDS = 51;
const CALLS = 4;
const TASKS = 500;
const MAX_RATIO = 3;
const MAX_TOOL_BYTES = 7000;

async function measure(world: World): Promise<Row[]> {
  world.repository();
  const [lead, worker] = [await world.agent(), await world.agent()];
  const add = (n: number, after: number[]) =>
    lead.call('task', { action: 'add', title: `Task ${n}`, after, resources: [`src/file${n}.ts`] });
  // The lead holds the first task, and half of the others wait for it, so each take must pass over those.
  await add(1, []);
  await lead.call('task', { action: 'take' });
  for (let n = 2; n <= TASKS; n++) await add(n, n <= TASKS / 2 ? [n - 1] : []);

  async function takes(): Promise<number> {
    const ids: string[] = [];
    const time = await seconds(async () => {
      for (let index = 0; index < CALLS; index++)
        ids.push(/Task taken: (T\d+)/.exec(await worker.call('task', { action: 'take' }))[1]);
    });
    for (const id of ids) await worker.call('task', { action: 'drop', id });
    return time / CALLS;
  }
  const sends = async (): Promise<number> =>
    (await seconds(async () => {
      for (let index = 0; index < CALLS; index++) await worker.send('A short message.');
    })) / CALLS;
  const { a, b, ratio } = await compare(ROUNDS, sends, takes);
  const { tools } = await worker.client.listTools();
  const bytes = Buffer.byteLength(JSON.stringify(tools));
  return [
    { measure: 'A send, and a take', value: `${(a * 1000).toFixed(2)} ms, ${(b * 1000).toFixed(2)} ms` },
    { measure: 'Take against send', value: ratio.toFixed(2), target: `<= ${MAX_RATIO}`, met: ratio <= MAX_RATIO },
    {
      measure: `Bytes of the ${tools.length} tools`,
      value: String(bytes),
      target: `<= ${MAX_TOOL_BYTES}`,
      met: bytes <= MAX_TOOL_BYTES,
    },
  ];
}

export const take: Scenario = {
  name: 'take',
  about: 'taking a task and its file among 500, of which the first 250 are not ready',
  run: () => inWorld(measure),
};
