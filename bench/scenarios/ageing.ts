import { readdirSync } from 'node:fs';
import type { World } from '../../test/support/world.js';
import type { Ageing } from '../support/age.js';
import { expectNoFailure, expectQuiet, workingSession } from '../support/hooks.js';
import { compare, timing } from '../support/measure.js';
import { runScript } from '../support/room.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';
import { folderBytes, kib } from '../support/sizes.js';

const SESSIONS = 2000;
const DAYS = 365;
/** What grows with the past would come near 2. */
const LEVEL = 1.2;

async function aged(world: World, share: number) {
  world.repository();
  const ageing: Ageing = { store: world.store, project: world.project, sessions: SESSIONS * share, days: DAYS * share };
  await runScript(world, 'age', ageing);
  const bytes = folderBytes(world.store);
  const files = readdirSync(world.store, { recursive: true }).length;
  await world.agent();
  const session = await workingSession(world);
  // It may have taken over an agent with more mail than one hook gives.
  while ((await session.toolHook('PostToolBatch')).context);
  const agents = JSON.parse(await world.cli(['who', '--json'])).length;
  const samples = {
    'The hook through the server': timing(8, () => expectQuiet(session.toolHook('PostToolBatch'))),
    'The command hook': timing(1, () => expectQuiet(session.hook('PostToolBatch'))),
    'The tool get_agent_names': timing(2, () => session.server.call('get_agent_names')),
    'The command who': timing(1, () => world.cli(['who'])),
  };
  return { bytes, files, agents, samples };
}

async function measure(younger: World, older: World): Promise<Row[]> {
  const [half, year] = await Promise.all([aged(younger, 0.5), aged(older, 1)]);
  const rows = [
    atMost(`The store's size (${kib(half.bytes)}, ${kib(year.bytes)})`, year.bytes / half.bytes, LEVEL),
    atMost(`Its files (${half.files}, ${year.files})`, year.files / half.files, LEVEL),
    atMost(`Agents that who lists (${half.agents}, ${year.agents})`, year.agents / half.agents, LEVEL),
  ];
  for (const name of Object.keys(half.samples) as (keyof typeof half.samples)[]) {
    const { a, b, ratio } = await compare(41, half.samples[name], year.samples[name]);
    rows.push(atMost(`${name} (${a.toFixed(2)} ms, ${b.toFixed(2)} ms)`, ratio, LEVEL));
  }
  for (const world of [younger, older]) expectNoFailure(world);
  return rows;
}

export const ageing: Scenario = {
  name: 'ageing',
  about: 'a room after a year and 2,000 sessions, against one after half of that; two in three leave with mail unread',
  run: () => inWorld((younger) => inWorld((older) => measure(younger, older))),
};
