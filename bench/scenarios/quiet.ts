import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import type { World } from '../../test/support/world.js';
import { expectNoFailure, expectQuiet, workingSession } from '../support/hooks.js';
import { compareCalls, median, timing } from '../support/measure.js';
import { fillRoom } from '../support/room.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const WATCH_MS = 6000;
/** A sign of life may be written this often. */
const SIGN_OF_LIFE_MS = 2000;
/** Less than the 50 ms that a sign of life waits for the lock, so that each such wait is counted, and ends in its write. */
const LOCK_MARGIN_MS = 35;
const ROUNDS = 361;

type Hook = () => Promise<void>;

/** Runs hooks for a while. `writes` runs one, and tells whether it wrote. */
async function count(measure: string, writes: () => Promise<boolean>): Promise<Row> {
  let [hooks, writers] = [0, 0];
  for (const end = performance.now() + WATCH_MS; performance.now() < end; hooks++) if (await writes()) writers++;
  const most = WATCH_MS / SIGN_OF_LIFE_MS + 1;
  return { measure, value: `${writers} of ${hooks}`, target: `<= ${most}`, met: writers <= most && writers < hooks };
}

async function writesOf(world: World, label: string, hook: Hook): Promise<Row[]> {
  const db = new DatabaseSync(join(world.store, 'store.db'), { timeout: 5000 });
  const statement = db.prepare('PRAGMA data_version');
  // It changes when another connection has committed a change.
  const version = (): number => statement.all()[0].data_version;
  let last = version();
  const times: number[] = [];
  const commits = await count(`${label}: hooks that commit a change`, async () => {
    times.push(await timing(1, hook)());
    const before = last;
    last = version();
    return last !== before;
  });
  // A write transaction that changes nothing leaves no trace. It shows by waiting while we hold the lock.
  const patience = 2 * median(times) + LOCK_MARGIN_MS;
  const waits = await count(`${label}: hooks that wait for the write lock`, async () => {
    db.exec('BEGIN IMMEDIATE');
    const running = hook();
    const waited = await Promise.race([running.then(() => false), sleep(patience, true)]);
    db.exec('ROLLBACK');
    await running;
    return waited;
  });
  db.close();
  return [commits, waits];
}

async function measure(world: World): Promise<Row[]> {
  world.repository();
  await fillRoom(world, 1000, 'prose');
  await world.agent();
  const session = await workingSession(world);
  const throughServer = () => expectQuiet(session.toolHook('PostToolBatch'));
  const writes = [
    ...(await writesOf(world, 'Through the server', throughServer)),
    ...(await writesOf(world, 'As a command', () => expectQuiet(session.hook('PostToolBatch')))),
  ];
  const { a, b, ratio } = await compareCalls(ROUNDS, () => session.server.send('A short message.'), throughServer);
  expectNoFailure(world);
  return [
    ...writes,
    { measure: 'A send, and the hook through the server', value: `${a.toFixed(2)} ms, ${b.toFixed(2)} ms` },
    atMost('Hook against send', ratio, 0.85),
  ];
}

export const quiet: Scenario = {
  name: 'quiet',
  about: 'what a hook with nothing to say writes, and what it costs through the running server',
  run: () => inWorld(measure),
};
