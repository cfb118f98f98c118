import { expect } from 'vitest';
import { DAY, MINUTE } from '../../src/base/clock.js';
import { previewSend } from '../../src/core/mail/preview.js';
import { messagesLifecycle } from '../../src/core/messages/lifecycle.js';
import { describePreview } from '../../src/render/sent.js';
import { dryRun } from '../../src/store/store.js';
import { startDashboard } from '../support/dashboard.js';
import { range, test } from '../support/test.js';

const sender =
  ({ api }) =>
  async (body, route = 'messages') =>
    (await api(`/rooms/1/${route}`, body)).json();

test('sends with one key store one message, also at once through two servers', async ({ live, world }) => {
  await live.agent();
  const sends = [sender(await startDashboard(world)), sender(await startDashboard(world))];
  const answers = await Promise.all(range(6).map((index) => sends[index % 2]({ content: 'once', key: 'k' })));
  expect(answers.map(({ id }) => id)).toEqual(range(6).map(() => 2));
  expect((await live.history()).filter(({ content }) => content === 'once')).toHaveLength(1);
});

test('a key is kept for 30 days', async ({ live, world }) => {
  await live.agent();
  const send = sender(await startDashboard(world));
  const tidyAfter = (days) =>
    live.store.write((tx) => messagesLifecycle.tidy({ ...dryRun(tx), run: tx.run.bind(tx), now: tx.now + days * DAY }));
  const { id } = await send({ content: 'a', key: 'k' });
  await tidyAfter(29);
  expect((await send({ content: 'a', key: 'k' })).id).toBe(id);
  await tidyAfter(31);
  expect((await send({ content: 'a', key: 'k' })).id).toBe(id + 1);
});

test('a bad key or quiet is refused with the cause', async ({ live, world }) => {
  await live.agent();
  const send = sender(await startDashboard(world));
  expect((await send({ content: 'a', key: 'k'.repeat(65) })).error).toMatch(/^key must be/);
  expect((await send({ content: 'a', quiet: 'maybe' })).error).toMatch(/^quiet must be/);
  expect((await send({ content: 'a', quiet: true, to: ['Hans'] })).error).toContain('cannot go with to');
});

test('a preview says that a pause would end, and does not end it', async ({ live, world }) => {
  const hans = await world.agent();
  const friedrich = await live.startSession('gemini', { env: { AGENT_MESSAGING_WAKE_LIMIT: '1' } });
  for (const message of ['one', 'two']) {
    await hans.send(message, { to: ['Friedrich'] });
    await friedrich.hook('Stop');
  }
  const send = sender(await startDashboard(world));
  for (const _ of range(2))
    expect((await send({ content: '@Hans go' }, 'preview')).delivery.at(-1)).toMatch(/pause ends.*Friedrich/);
});

test('a preview does not promise to wake an agent that may be in a long tool call', async ({ sim }) => {
  const session = await sim.startSession('claude');
  await (await session.connect()).call('get_agent_names');
  await session.hook('UserPromptSubmit', { prompt: 'Build it' });
  const preview = async () => describePreview(await previewSend(sim.context(), 1, { content: '@Hans go' }));
  expect(await preview()).toEqual(['Busy, gets it after the next tool call: Hans.']);
  sim.now += 2 * MINUTE;
  expect(await preview()).toEqual([
    'Quiet for a while, so gets it after the next tool call, or is woken if stopped: Hans.',
  ]);
});

test('the command, the API and its preview refuse a message that opens with an unknown name', async ({
  live,
  world,
}) => {
  await live.agent();
  const send = sender(await startDashboard(world));
  const refusal = /No agent named "Bob" in this room\. Here: Hans\..*write @all in its place\.$/;
  const withFlag = /No agent named "Bob" in this room\. Here: Hans\..*--to all/;
  expect(await world.run(['send', '@Bob stop'])).toMatchObject({ code: 1, stderr: expect.stringMatching(withFlag) });
  expect((await send({ content: '@Bob stop' })).error).toMatch(refusal);
  expect(await send({ content: '@Bob stop' }, 'preview')).toEqual({
    delivery: [],
    warnings: [expect.stringMatching(refusal)],
  });
  expect(await live.history()).toHaveLength(1);
});

test('the command, the API and its preview say that a message to everyone answers no question', async ({
  live,
  world,
}) => {
  const [hans] = [await live.agent(), await live.agent()];
  const id = await hans.send('May I drop the table?', { to: ['human'], wait_seconds: 0.01 });
  const send = sender(await startDashboard(world));
  const remark = `does not answer #${id} from Hans`;
  expect((await send({ content: 'Go ahead' }, 'preview')).warnings.join()).toContain(remark);
  expect((await send({ content: 'Go ahead' })).delivery.join()).toContain(remark);
  expect(await world.cli(['send', 'Go ahead'])).toContain(remark);
  expect(await world.cli(['who'])).toContain('May I drop the table?');
});
