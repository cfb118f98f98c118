import type { World } from '../../test/support/world.js';
import { baseline, wholeFile } from '../support/baselines.js';
import { compare, compareCalls, timing } from '../support/measure.js';
import { BLOCK, fillRoom, perSecond, sendingProse } from '../support/room.js';
import { atLeast, inWorld, type Row, type Scenario } from '../support/scenario.js';

const KEPT = 1000;
const ROUNDS = 31;

async function measure(world: World): Promise<Row[]> {
  await fillRoom(world, KEPT, 'prose');
  const ours = sendingProse(await world.agent());
  const idle = sendingProse(await world.server({ command: baseline(world, 'floor') }));
  const floor = await compareCalls(ROUNDS, ours, idle, BLOCK);
  const file = await compare(11, timing(BLOCK / 8, ours), timing(1, sendingProse(await wholeFile(world, KEPT))), 8);
  return [
    { measure: 'Sends a second, and the floor', value: `${perSecond(floor.a)}, ${perSecond(floor.b)}` },
    atLeast('Against the floor', floor.ratio, 0.28),
    { measure: 'Sends a second, and the whole file', value: `${perSecond(file.a)}, ${perSecond(file.b)}` },
    { measure: 'Against the whole file', value: file.ratio.toFixed(2) },
  ];
}

export const baselines: Scenario = {
  name: 'baselines',
  about: 'sends to a full room of 1,000, against a server that does nothing and one that rewrites the whole file',
  run: () => inWorld(measure),
};
