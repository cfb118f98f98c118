import type { TestAgent, World } from '../../test/support/world.js';
import { baseline, wholeFile } from '../support/baselines.js';
import { compare, timing } from '../support/measure.js';
import { Random } from '../support/random.js';
import { fillRoom } from '../support/room.js';
import { atLeast, inWorld, type Row, type Scenario } from '../support/scenario.js';
import { WRITERS } from '../support/text.js';

const KEPT = 1000;
const SENDS = 256;

function sending(agent: TestAgent, sends: number): () => Promise<number> {
  const random = new Random(2);
  const messages = Array.from({ length: KEPT }, () => WRITERS.prose(random));
  return timing(sends, () => agent.send(random.pick(messages)));
}

async function measure(world: World): Promise<Row[]> {
  await fillRoom(world, KEPT, 'prose');
  const ours = sending(await world.agent(), SENDS);
  const floor = await compare(31, ours, sending(await world.server({ command: baseline(world, 'floor') }), SENDS));
  const file = await compare(11, ours, sending(await wholeFile(world, KEPT), 8));
  const rate = (ms: number): string => (1000 / ms).toFixed(0);
  return [
    { measure: 'Sends a second, and the floor', value: `${rate(floor.a)}, ${rate(floor.b)}` },
    atLeast('Against the floor', floor.ratio, 0.35),
    { measure: 'Sends a second, and the whole file', value: `${rate(file.a)}, ${rate(file.b)}` },
    { measure: 'Against the whole file', value: file.ratio.toFixed(2) },
  ];
}

export const baselines: Scenario = {
  name: 'baselines',
  about: 'sends to a full room of 1,000, against a server that does nothing and one that rewrites the whole file',
  run: () => inWorld(measure),
};
