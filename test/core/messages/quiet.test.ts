import { expect } from 'vitest';
import { placeAt } from '../../../src/core/config/settings.js';
import { sendAsPerson } from '../../../src/core/connections/person.js';
import { headings, idsIn, range, test } from '../../support/test.js';

const HOUR = 3_600_000;

test('a hook gives all mail and the newest chatter, and only a wait comes back to the rest', async ({ sim }) => {
  const [hans, friedrich] = [await sim.startSession('claude'), await sim.agent()];
  await hans.connect();
  await hans.hook('UserPromptSubmit', { prompt: 'go' });
  const mail = await friedrich.send('the schema has changed', { to: ['Hans'] });
  const chatter = [];
  for (const step of range(70)) chatter.push(await friedrich.send(`step ${step}: ${'progress '.repeat(15)}`));

  const { context } = await hans.hook('PostToolBatch');
  const [first, ...given] = idsIn(context);
  expect(first).toBe(mail);
  expect(given).toEqual(chatter.slice(-given.length));
  expect(context.match(/^#.*step .*/gm).join('\n').length).toBeLessThanOrEqual(1500);
  expect(context).toContain(`${70 - given.length} `);
  expect((await hans.hook('PostToolBatch')).context).toBe('');

  const later = await friedrich.send('one more');
  expect(idsIn((await hans.hook('PostToolBatch')).context)).toEqual([later]);
  const rest = await hans.server.call('wait_for_messages', { timeout_seconds: 0 });
  expect(idsIn(rest)).toEqual(chatter.slice(0, -given.length));
});

test('a first read has the last 10 real messages, and a run of notices as one line', async ({ sim }) => {
  const hans = await sim.agent();
  for (const step of range(12)) await hans.send(`note ${step}`);
  for (const _ of range(8)) await (await sim.agent()).close();
  const text = await hans.call('read_messages');
  expect(text.match(/note \d+/g)).toEqual(range(10).map((step) => `note ${step + 2}`));
  expect(text).toContain('16 notices');
  expect(headings(await hans.call('read_messages', { count: 3 }))).toHaveLength(3);
});

test('send --quiet is chatter from Human, which keeps no agent going', async ({ live, world }) => {
  const hans = await live.startSession('claude');
  await hans.hook('UserPromptSubmit', { prompt: 'go' });
  await world.cli(['send', '--quiet', 'back at two, @Hans']);
  expect((await hans.hook('Stop')).notice).toBeUndefined();
  expect((await hans.hook('UserPromptSubmit', { prompt: 'next' })).context).toContain('Human: back at two');
  expect((await world.run(['send', '--quiet', '--to', 'Hans', 'x'])).code).toBe(2);
});

test.for([
  [23, 1],
  [25, 0],
])("a script's mail to an empty room, %i hours later, reaches %i agent", async ([hours, count], { sim }) => {
  const context = sim.context();
  const draft = { content: 'the nightly build is red', to: ['all'] };
  await sendAsPerson(context, placeAt(context.settings, sim.world.project), draft, 'ci');
  sim.now += hours * HOUR;
  const results = [await sim.session().check(), await sim.session().check()];
  expect(results.map((text) => text.includes('nightly'))).toEqual([count === 1, false]);
});
