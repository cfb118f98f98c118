import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { listRooms } from '../../../src/core/views/room-list.js';
import { test } from '../../support/test.js';

const DAY = 24 * 3600_000;

test.for([
  [89, ['Hans', 'Friedrich']],
  [91, ['Hans']],
])('after %i days away with unread mail, the agents are %j', async ([days, names], { sim, world }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  await friedrich.close();
  await hans.send('unread', { to: ['Friedrich'] });
  sim.now += days * DAY;
  await hans.check();
  await listRooms(sim.context());
  expect((await sim.who()).map(({ name }) => name)).toEqual(names);
  expect(await world.cli(['tail'])).toContain('unread');
});

test('the bell of a session that ended a week ago is deleted, and that of a running one is kept', async ({
  sim,
  world,
}) => {
  const running = (await sim.startSession('claude')).started.json.hookSpecificOutput.watchPaths[0];
  const ended = `${world.store}/bells/wake-4194000`;
  writeFileSync(ended, '');
  for (const file of [running, ended]) utimesSync(file, 0, new Date(Date.now() - 8 * DAY));
  await listRooms(sim.context());
  expect(existsSync(running)).toBe(true);
  expect(existsSync(ended)).toBe(false);
});
