import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '../../test/support/world.js';
import { compare, seconds } from '../support/measure.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const ROUNDS = 301;
const MAX_RATIO = 8;
const IDLE_SECONDS = 45;
const MAX_CPU_PERCENT = 0.2;
/** Long enough for the waiter to be asleep when the send starts. */
const SETTLE_MS = 10;

/** The time that all of a process's threads have run, from Linux's scheduler. */
function cpuSeconds(pid: number): number {
  const nanoseconds = (task: string): number =>
    Number(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0]);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanoseconds(task), 0) / 1e9;
}

async function measure(world: World): Promise<Row[]> {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const mail = () => hans.send('Please rebase.', { to: ['Friedrich'] });
  const wait = (timeout_seconds: number) => friedrich.call('wait_for_messages', { timeout_seconds });

  async function sendAlone(): Promise<number> {
    await sleep(SETTLE_MS);
    const elapsed = await seconds(mail);
    await wait(0);
    return elapsed;
  }

  async function sendToWaiter(): Promise<number> {
    const waiting = wait(10);
    await sleep(SETTLE_MS);
    const start = performance.now();
    const [[text, end]] = await Promise.all([waiting.then((result) => [result, performance.now()]), mail()]);
    if (!text.includes('Please rebase.')) throw new Error(`The waiter got no message: ${text}`);
    return (end - start) / 1000;
  }

  const { a, b, ratio } = await compare(ROUNDS, sendAlone, sendToWaiter);
  const rows: Row[] = [
    { measure: "A send's round trip", value: `${(a * 1000).toFixed(2)} ms` },
    { measure: "From a send's start to the waiter's result", value: `${(b * 1000).toFixed(2)} ms` },
    atMost('Wake against send', ratio, MAX_RATIO),
  ];
  if (process.platform !== 'linux') return rows;

  async function cpuPercent(): Promise<number> {
    const before = cpuSeconds(friedrich.pid);
    const elapsed = await seconds(() => wait(IDLE_SECONDS));
    return (100 * (cpuSeconds(friedrich.pid) - before)) / elapsed;
  }

  // V8 compacts its heap once when a busy process falls quiet, so that stretch is reported on its own.
  const [settling, steady] = [await cpuPercent(), await cpuPercent()];
  return [
    ...rows,
    {
      measure: `A waiting server, first ${IDLE_SECONDS} s after that work`,
      value: `${settling.toFixed(2)}% of a core`,
    },
    {
      measure: `A waiting server, next ${IDLE_SECONDS} s`,
      value: `${steady.toFixed(2)}% of a core`,
      target: `< ${MAX_CPU_PERCENT}%`,
      met: steady < MAX_CPU_PERCENT,
    },
  ];
}

export const wake: Scenario = {
  name: 'wake',
  about: 'mail to an agent that waits in another process',
  run: () => inWorld(measure),
};
