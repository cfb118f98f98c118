import type { TestAgent, World } from '../../test/support/world.js';
import { compare } from '../support/measure.js';
import { fillRoom } from '../support/room.js';
import { atLeast, inWorld, none, type Row, type Scenario } from '../support/scenario.js';

const WRITERS = 8;
const ROUNDS = 31;
const ROUND_MS = 200;

interface Writer {
  agent: TestAgent;
  sent: number;
  longestMs: number;
}

async function measure(few: World, many: World): Promise<Row[]> {
  let failures = 0;
  async function keepSending(writer: Writer, until: number): Promise<void> {
    for (let start = performance.now(); start < until; start = performance.now()) {
      await writer.agent.send('A short message.').then(
        () => writer.sent++,
        () => failures++,
      );
      writer.longestMs = Math.max(writer.longestMs, performance.now() - start);
    }
  }
  const total = (writers: Writer[]): number => writers.reduce((sum, { sent }) => sum + sent, 0);
  const rate = (writers: Writer[]) => async () => {
    const [start, before] = [performance.now(), total(writers)];
    await Promise.all(writers.map((writer) => keepSending(writer, start + ROUND_MS)));
    return (1000 * (total(writers) - before)) / (performance.now() - start);
  };
  async function enter(world: World, length: number): Promise<Writer[]> {
    await fillRoom(world, 1000, 'prose');
    return Promise.all(Array.from({ length }, async () => ({ agent: await world.agent(), sent: 0, longestMs: 0 })));
  }

  const [one, all] = [await enter(few, 1), await enter(many, WRITERS)];
  // Each process has code of its own to compile, so each gets a turn alone first.
  for (const writer of [...one, ...all]) {
    for (let sent = 0; sent < 500; sent++) await writer.agent.send('Warming up.');
  }
  const { a, b, ratio } = await compare(ROUNDS, rate(one), rate(all));
  return [
    { measure: `Sends a second, ${WRITERS} together and one alone`, value: `${b.toFixed(0)}, ${a.toFixed(0)}` },
    atLeast('Together against alone', ratio, 0.5),
    none('Failed sends', failures),
    atLeast(
      'The fewest sends against an even share',
      (WRITERS * Math.min(...all.map(({ sent }) => sent))) / total(all),
      0.5,
    ),
    { measure: 'The longest send', value: `${Math.max(...all.map(({ longestMs }) => longestMs)).toFixed(0)} ms` },
  ];
}

export const writers: Scenario = {
  name: 'writers',
  about: `${WRITERS} server processes send to one room as fast as they can, against one alone in another store`,
  run: () => inWorld((few) => inWorld((many) => measure(few, many))),
};
