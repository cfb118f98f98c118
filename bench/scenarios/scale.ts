import { setTimeout as sleep } from 'node:timers/promises';
import { Simulation } from '../../test/support/simulation.js';
import type { TestAgent, World } from '../../test/support/world.js';
import { type Comparison, compare, compareCalls, seconds } from '../support/measure.js';
import { atMost, inWorld, none, type Row, type Scenario } from '../support/scenario.js';

const ROOMS = 1000;
const WAITERS = 100;
const ROUNDS = 241;
const ROLL_CALLS = 5;
/** Long enough for every waiter to be asleep. */
const SETTLE_MS = 2000;
/** "No slower", with room for noise. */
const MAX_AMONG_ROOMS = 1.25;
const MAX_BESIDE_WAITERS = 1.5;
/** What it may cost that all want the write lock at once. */
const MAX_CROWDING = 2;

async function addRooms(world: World): Promise<void> {
  const sim = new Simulation(world);
  sim.now = Date.now();
  const session = sim.session();
  for (let room = 0; room < ROOMS; room++) {
    await session.send('A short message.', { project_path: world.folder('rooms', String(room)) });
  }
  await session.close();
  await sim.store.close();
}

/** On a busy machine the measuring outlasts a single wait. */
async function awaitRollCall(agent: TestAgent): Promise<void> {
  for (let waits = 0; waits < 5; waits++) {
    if ((await agent.call('wait_for_messages', { timeout_seconds: 50 })).includes('Roll call.')) return;
  }
  throw new Error('The message never came.');
}

async function measure(empty: World, full: World): Promise<Row[]> {
  await addRooms(full);
  const sending = (agent: TestAgent) => () => agent.send('A short message.');
  const [alone, among] = [sending(await empty.agent()), sending(await full.agent())];
  const withRooms = await compareCalls(ROUNDS, alone, among);

  const cwd = full.folder('crowded');
  const waiters: TestAgent[] = [];
  while (waiters.length < WAITERS) {
    waiters.push(...(await Promise.all([1, 2, 3, 4].map(() => full.agent({ cwd, era: '2025' })))));
  }
  const speaker = await full.agent({ cwd });
  const unserved: unknown[] = [];
  const fetch = (waiter: TestAgent) => awaitRollCall(waiter).catch((error) => unserved.push(error));
  /** Has all of them wait during `meanwhile`, and gives the seconds from a message until the last has it. */
  async function atOnce(meanwhile?: () => Promise<unknown>): Promise<number> {
    const waits = Promise.all(waiters.map(fetch));
    await sleep(SETTLE_MS);
    await meanwhile?.();
    return seconds(() => Promise.all([speaker.send('@all Roll call.'), waits]));
  }
  async function inTurn(): Promise<number> {
    await speaker.send('@all Roll call.');
    return seconds(async () => {
      for (const waiter of waiters) await fetch(waiter);
    });
  }
  let withWaiters: Comparison;
  await atOnce(async () => {
    withWaiters = await compareCalls(ROUNDS, alone, among);
  });
  const rollCall = await compare(ROLL_CALLS, inTurn, atOnce);
  if (unserved.length > 0) console.error(unserved[0]);
  return [
    atMost('A send among 1,000 rooms, against one in an empty store', withRooms.ratio, MAX_AMONG_ROOMS),
    atMost(`  while ${WAITERS} agents wait in another room`, withWaiters.ratio, MAX_BESIDE_WAITERS),
    none('Waiters not given a message to all', unserved.length),
    { measure: 'Until the last had it', value: `${(rollCall.b * 1000).toFixed(0)} ms` },
    atMost('  against each fetching it in turn', rollCall.ratio, MAX_CROWDING),
  ];
}

export const scale: Scenario = {
  name: 'scale',
  about: `a store of 1,000 rooms, in one of which ${WAITERS} server processes wait`,
  run: () => inWorld((empty) => inWorld((full) => measure(empty, full))),
};
