import { figure } from '../../src/base/text.js';
import type { World } from '../../test/support/world.js';
import { Random } from '../support/random.js';
import { checkFull } from '../support/room.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';
import { folderBytes, MIB, residentMib } from '../support/sizes.js';
import { WRITERS } from '../support/text.js';

const STAGES = 10;
const SENDS = 50_000;
/** Calls in flight, so that the server never waits for the client. */
const AT_ONCE = 10;
const MAX_GROWTH = 1.1;

async function measure(world: World): Promise<Row[]> {
  const agent = await world.agent();
  const random = new Random(2);
  const memory: number[] = [];
  const disk: number[] = [];
  for (let stage = 0; stage < STAGES; stage++) {
    for (let sent = 0; sent < SENDS; sent += AT_ONCE) {
      await Promise.all(Array.from({ length: AT_ONCE }, () => agent.send(WRITERS.prose(random))));
    }
    memory.push(residentMib(agent.pid));
    disk.push(folderBytes(world.store) / MIB);
  }
  await checkFull(world, 1000);
  return Object.entries({ Memory: memory, Disk: disk }).flatMap(([name, sizes]) => [
    { measure: `${name} after each ${figure(SENDS)}, MiB`, value: sizes.map((size) => size.toFixed(1)).join(' ') },
    atMost(
      "  the second half's peak against the first's",
      Math.max(...sizes.slice(STAGES / 2)) / Math.max(...sizes.slice(0, STAGES / 2)),
      MAX_GROWTH,
    ),
  ]);
}

export const soak: Scenario = {
  name: 'soak',
  about: `${figure(STAGES * SENDS)} sends through one server at the default retention`,
  run: () => inWorld(measure),
};
