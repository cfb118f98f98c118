import type { World } from '../../test/support/world.js';
import { fillRoom } from '../support/room.js';
import { inWorld, type Row, type Scenario } from '../support/scenario.js';
import { folderBytes, kib } from '../support/sizes.js';
import type { Kind } from '../support/text.js';

const KEPT = 1000;
const FURTHER = 4;

async function measure(world: World, kind: Kind): Promise<Row> {
  await fillRoom(world, KEPT, kind);
  const first = folderBytes(world.store);
  const projects = Array.from({ length: FURTHER }, (_, index) => world.folder(`project${index}`));
  for (const project of projects) await fillRoom(world, KEPT, kind, project);
  const stored = (folderBytes(world.store) - first) / FURTHER;
  let plain = 0;
  for (const cwd of projects) plain += Buffer.byteLength(await world.cli(['export', '-'], { cwd })) / FURTHER;
  return {
    measure: `Each further room, ${kind}`,
    value: `${(100 * (1 - stored / plain)).toFixed(1)}% saved: ${kib(stored)} against ${kib(plain)} (the first: ${kib(first)})`,
  };
}

export const rooms: Scenario = {
  name: 'rooms',
  about: "what a room of 1,000 messages adds to a store's folder, against the same room as indented JSON",
  run: async () => [
    await inWorld((world) => measure(world, 'prose')),
    await inWorld((world) => measure(world, 'short')),
  ],
};
