import type { World } from '../../test/support/world.js';
import { compare, seconds } from '../support/measure.js';
import { Random } from '../support/random.js';
import { checkFull, fillRoom, keeping } from '../support/room.js';
import { inWorld, type Row, type Scenario } from '../support/scenario.js';
import { WRITERS } from '../support/text.js';

const FEW = 1000;
const MANY = 50_000;
const ROUNDS = 21;
/** A block's worth, so that every round pays for compressing one block and deleting another. */
const SENDS = 256;
const MIN_RATIO = 0.8;

/** Fills the room and starts a server in it. Gives a function that measures one round, in sends a second. */
async function sender(world: World, kept: number): Promise<() => Promise<number>> {
  await fillRoom(world, kept, 'prose');
  const agent = await world.agent({ env: keeping(kept) });
  await checkFull(world, kept);
  const random = new Random(2);
  return async () => {
    const messages = Array.from({ length: SENDS }, () => WRITERS.prose(random));
    const elapsed = await seconds(async () => {
      for (const message of messages) await agent.send(message);
    });
    return SENDS / elapsed;
  };
}

async function measure(few: World, many: World): Promise<Row[]> {
  const { a, b, ratio } = await compare(ROUNDS, await sender(few, FEW), await sender(many, MANY));
  await checkFull(few, FEW);
  await checkFull(many, MANY);
  return [
    { measure: 'Sends a second, 1,000 kept', value: a.toFixed(0) },
    { measure: 'Sends a second, 50,000 kept', value: b.toFixed(0) },
    { measure: '50,000 against 1,000', value: ratio.toFixed(2), target: `>= ${MIN_RATIO}`, met: ratio >= MIN_RATIO },
  ];
}

export const send: Scenario = {
  name: 'send',
  about: 'one client sends to a full room through a real server, and waits for each result',
  run: () => inWorld((few) => inWorld((many) => measure(few, many))),
};
