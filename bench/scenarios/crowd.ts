import { setTimeout as sleep } from 'node:timers/promises';
import { startDashboard } from '../../test/support/dashboard.js';
import { httpAgent } from '../../test/support/http.js';
import type { TestAgent, World } from '../../test/support/world.js';
import { median, percentile } from '../support/measure.js';
import { withPostgres } from '../support/postgres.js';
import { inWorld, none, type Row, type Scenario } from '../support/scenario.js';
import { residentMib } from '../support/sizes.js';
import { createTokens } from '../support/tokens.js';

const ROOMS = 50;
const SEATS = 10;
const SENDS_A_SECOND = 20;
const WAIT_SECONDS = 50;
const SETTLE_MS = 3000;
/** Mail that has not arrived this long after the last send counts as lost. */
const GRACE_MS = 10_000;

type Serve = Awaited<ReturnType<typeof startDashboard>>;

interface Mail {
  to: TestAgent;
  sentAt: number;
  arrivals: { by: TestAgent; at: number }[];
}

/** Numbers the mail, and notes who is given each and when. */
class Ledger {
  readonly mails: Mail[] = [];
  readonly failures: unknown[] = [];
  #open = true;

  send(from: TestAgent, to: TestAgent): Promise<boolean> {
    const number = this.mails.push({ to, sentAt: performance.now(), arrivals: [] }) - 1;
    return this.#call(from, 'send_message', { message: `mail-${number}`, to: [to.name] });
  }

  async keepWaiting(agent: TestAgent): Promise<void> {
    while (await this.#call(agent, 'wait_for_messages', { timeout_seconds: WAIT_SECONDS }));
  }

  /** A last look, in which mail that was given but is still unseen would show as doubled. */
  async close(agents: TestAgent[]): Promise<void> {
    for (const agent of agents) await this.#call(agent, 'wait_for_messages', { timeout_seconds: 0 });
    this.#open = false;
  }

  /** Any result can carry mail, also that of a send. Returns whether to go on. */
  async #call(agent: TestAgent, tool: string, args: object): Promise<boolean> {
    try {
      const text = await agent.call(tool, args);
      for (const [, number] of text.matchAll(/mail-(\d+)/g)) {
        this.mails[Number(number)]?.arrivals.push({ by: agent, at: performance.now() });
      }
      return this.#open;
    } catch (error) {
      if (this.#open) this.failures.push(error);
      return false;
    }
  }
}

/** Neighbours in a room are on different servers. */
async function fillRoom(world: World, room: number, serves: Serve[]): Promise<TestAgent[]> {
  const names = Array.from({ length: SEATS }, (_, seat) => `room${room}-seat${seat}`);
  const tokens = await createTokens(world, world.folder(`room${room}`), names);
  return Promise.all(tokens.map((token, seat) => httpAgent(world, serves[seat % serves.length], token)));
}

/** The pace is fixed, so that a slow server shows as latency. A room's turn passes from seat to seat. */
async function mailEveryone(ledger: Ledger, rooms: TestAgent[][]): Promise<void> {
  const start = performance.now();
  const sends: Promise<unknown>[] = [];
  for (let seat = 0; seat < SEATS; seat++) {
    for (const room of rooms) {
      await sleep(Math.max(0, start + (1000 * sends.length) / SENDS_A_SECOND - performance.now()));
      sends.push(ledger.send(room[seat] as TestAgent, room[(seat + 1) % SEATS] as TestAgent));
    }
  }
  await Promise.all(sends);
  const deadline = performance.now() + GRACE_MS;
  while (performance.now() < deadline && ledger.mails.some(({ arrivals }) => arrivals.length === 0)) await sleep(50);
}

function memory({ child }: Serve): string {
  return `${residentMib(child.pid).toFixed(0)} MiB`;
}

async function measure(world: World, postgres: string): Promise<Row[]> {
  world.usePostgres(postgres);
  const serves = [await startDashboard(world), await startDashboard(world)];
  const empty = serves.map(memory);
  const rooms: TestAgent[][] = [];
  for (let room = 0; room < ROOMS; room++) rooms.push(await fillRoom(world, room, serves));

  const ledger = new Ledger();
  for (const agent of rooms.flat()) void ledger.keepWaiting(agent);
  await sleep(SETTLE_MS);
  await mailEveryone(ledger, rooms);
  const full = serves.map(memory);
  const { mails, failures } = ledger;
  const latencies = mails.flatMap(({ to, sentAt, arrivals }) => {
    const arrival = arrivals.find(({ by }) => by === to);
    return arrival ? [arrival.at - sentAt] : [];
  });
  await ledger.close(rooms.flat());
  if (failures.length > 0) console.error(failures[0]);

  return [
    { measure: 'Mails sent', value: String(mails.length) },
    none('Lost', mails.length - latencies.length),
    none('Doubled', mails.filter(({ arrivals }) => arrivals.length > 1).length),
    none('Given to another agent', mails.filter(({ to, arrivals }) => arrivals.some(({ by }) => by !== to)).length),
    none('Failed calls', failures.length),
    { measure: 'Latency, median', value: `${median(latencies).toFixed(0)} ms` },
    { measure: 'Latency, 99th percentile', value: `${percentile(latencies, 0.99).toFixed(0)} ms` },
    ...full.map((size, index) => ({
      measure: `Memory of serve ${index + 1}`,
      value: `${size}, from ${empty[index]}`,
    })),
  ];
}

export const crowd: Scenario = {
  name: 'crowd',
  about: `two serve processes on one PostgreSQL hold ${ROOMS * SEATS} waiting agents in ${ROOMS} rooms`,
  run: () => withPostgres((postgres) => inWorld((world) => measure(world, postgres))),
};
