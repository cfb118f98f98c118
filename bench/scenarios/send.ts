import type { World } from '../../test/support/world.js';
import { type Call, compareCalls } from '../support/measure.js';
import { BLOCK, checkFull, fillRoom, keeping, perSecond, sendingProse } from '../support/room.js';
import { atLeast, inWorld, type Row, type Scenario } from '../support/scenario.js';

const FEW = 1000;
const MANY = 50_000;
const ROUNDS = 21;

/** Fills the room and starts a server in it. */
async function sender(world: World, kept: number): Promise<Call> {
  await fillRoom(world, kept, 'prose');
  const agent = await world.agent({ env: keeping(kept) });
  await checkFull(world, kept);
  return sendingProse(agent);
}

async function measure(few: World, many: World): Promise<Row[]> {
  const { a, b, ratio } = await compareCalls(ROUNDS, await sender(many, MANY), await sender(few, FEW), BLOCK);
  await checkFull(few, FEW);
  await checkFull(many, MANY);
  return [
    { measure: 'Sends a second, 1,000 kept', value: perSecond(b) },
    { measure: 'Sends a second, 50,000 kept', value: perSecond(a) },
    atLeast('50,000 against 1,000', ratio, 0.8),
  ];
}

export const send: Scenario = {
  name: 'send',
  about: 'one client sends to a full room through a real server, and waits for each result',
  run: () => inWorld((few) => inWorld((many) => measure(few, many))),
};
