import { setTimeout as sleep } from 'node:timers/promises';
import { startDashboard } from '../../test/support/dashboard.js';
import { createToken, httpAgent } from '../../test/support/http.js';
import type { TestAgent, World } from '../../test/support/world.js';
import { median, seconds } from '../support/measure.js';
import { withPostgres } from '../support/postgres.js';
import { Random } from '../support/random.js';
import { inWorld, type Row, type Scenario } from '../support/scenario.js';
import { WRITERS } from '../support/text.js';

// Together these stay within the burst of 200 requests that a token is allowed.
const ROUNDS = 5;
const SENDS = 30;
const WAKES = 41;
/** Long enough for the waiter to be asleep when the send starts. */
const SETTLE_MS = 40;

/** Gives an agent of that name, served by a process of its own. */
type Connect = (world: World, name: string) => Promise<TestAgent>;

const overStdio: Connect = (world, name) => world.agent({ env: { AGENT_MESSAGING_NAME: name } });

const overHttp: Connect = async (world, name) => {
  const token = await createToken(world, name);
  return httpAgent(world, await startDashboard(world), token);
};

async function wakeSeconds(sender: TestAgent, waiter: TestAgent): Promise<number> {
  const waiting = waiter.call('wait_for_messages', { timeout_seconds: 10 });
  await sleep(SETTLE_MS);
  const start = performance.now();
  const [[text, end]] = await Promise.all([
    waiting.then((result) => [result, performance.now()] as const),
    sender.send('Please rebase.', { to: ['Waiter'] }),
  ]);
  if (!text.includes('Please rebase.')) throw new Error(`The waiter got no message: ${text}`);
  return (end - start) / 1000;
}

async function sendRate(sender: TestAgent, random: Random): Promise<number> {
  const messages = Array.from({ length: SENDS }, () => WRITERS.prose(random));
  const elapsed = await seconds(async () => {
    for (const message of messages) await sender.send(message);
  });
  return SENDS / elapsed;
}

function measure(label: string, connect: Connect, postgres?: string): Promise<Row[]> {
  return inWorld(async (world) => {
    if (postgres) world.usePostgres(postgres);
    const [sender, waiter] = [await connect(world, 'Sender'), await connect(world, 'Waiter')];
    const wakes: number[] = [];
    for (let round = 0; round < WAKES; round++) wakes.push(await wakeSeconds(sender, waiter));

    const random = new Random(2);
    const rates: number[] = [];
    for (let round = 0; round < ROUNDS; round++) rates.push(await sendRate(sender, random));
    return [
      { measure: `${label}: sends a second`, value: median(rates).toFixed(0) },
      { measure: `${label}: wake`, value: `${(median(wakes) * 1000).toFixed(1)} ms` },
    ];
  });
}

export const remote: Scenario = {
  name: 'remote',
  about: 'sending and waking on each transport and store, over loopback',
  run: () =>
    withPostgres(async (postgres) => [
      ...(await measure('stdio, SQLite', overStdio)),
      ...(await measure('stdio, PostgreSQL', overStdio, postgres)),
      ...(await measure('HTTP, SQLite', overHttp)),
      ...(await measure('HTTP, PostgreSQL', overHttp, postgres)),
    ]),
};
