import { describe, expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { createToken, httpAgent, post, toolCall } from '../support/http.js';
import { idsIn, test } from '../support/test.js';
import { ERAS, until } from '../support/world.js';

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const said = (live, content) => until(async () => (await live.history()).find((line) => line.content === content));

describe.concurrent.each(ERAS)('over HTTP, a client of %s', (era) => {
  async function meet(world, options) {
    const [dashboard, hans, token] = await Promise.all([
      startDashboard(world),
      world.agent(),
      createToken(world, 'Builder'),
    ]);
    return { dashboard, hans, token, builder: await httpAgent(world, dashboard, token, { era, ...options }) };
  }

  test('has the tools of a stdio agent, and joins at its first call', async ({ world }) => {
    const { hans, builder } = await meet(world, { join: false, client: 'claude-code' });
    expect((await builder.client.listTools()).tools).toEqual((await hans.client.listTools()).tools);
    expect(await hans.call('get_agent_names')).toContain('Away: Builder');
    await hans.send('For when you come', { to: ['Builder'] });
    expect(await builder.call('get_agent_names')).toMatch(/^You are: Builder.*Hans, Builder.*For when you come/s);
    expect(await hans.call('get_agent_names')).toContain('- Builder (claude-code)');
  });

  test('asks a stdio agent, answers it, and contends with it for a claim', async ({ world }) => {
    const { hans, builder } = await meet(world);
    for (const [asker, asked] of [
      [builder, hans],
      [hans, builder],
    ]) {
      const asking = asker.call('send_message', { message: 'Which port?', to: [asked.name], wait_seconds: 30 });
      const [id] = idsIn(await asked.call('wait_for_messages'));
      await asked.send('8123', { reply_to: id });
      expect(await asking).toMatch(/Answer:.*8123/s);
      expect(await asker.call('wait_for_messages', { timeout_seconds: 0 })).toContain('No new messages');
    }
    await hans.call('claim', { resources: ['src/'] });
    expect(await builder.refused('claim', { resources: ['src/cart.ts'] })).toContain('Hans');
    const claiming = builder.call('claim', { resources: ['src\\cart.ts'], wait_seconds: 30 });
    await hans.call('release');
    expect(await claiming).toContain('Claimed: src/cart.ts');
    expect(await hans.refused('claim', { resources: ['src/*.ts'] })).toContain('Builder');
  });

  test('loses no mail to a wait that it cancelled, or whose connection closed', async ({ world }) => {
    const { dashboard, token, hans, builder } = await meet(world);
    const other = await httpAgent(world, dashboard, token, { era });
    const control = new AbortController();
    const waits = Promise.allSettled([
      builder.call('wait_for_messages', {}, { signal: control.signal }),
      other.call('wait_for_messages'),
    ]);
    await pause(400);
    control.abort();
    await other.close();
    await waits;
    await pause(300);
    await hans.send('Still here', { to: ['Builder'] });
    await pause(300);
    expect(await builder.call('wait_for_messages', { timeout_seconds: 5 })).toContain('Still here');
  });

  test('has its waits ended by a shutdown, and goes on through another process', async ({ live, world }) => {
    const { dashboard, token, hans, builder } = await meet(world);
    const second = await startDashboard(world);
    const waiting = builder.call('wait_for_messages', { timeout_seconds: 50 });
    const asking = builder.call('send_message', { message: 'Ready?', to: ['Hans'], wait_seconds: 50 });
    const { id } = await said(live, 'Ready?');
    dashboard.child.kill('SIGTERM');
    expect(await waiting).toContain('The server is stopping');
    expect(await asking).toMatch(/Message sent: #\d+.*No answer yet\..*The server is stopping/s);
    expect((await dashboard.done).code).toBe(0);

    await hans.send('Ready now', { reply_to: Number(id) });
    const again = await httpAgent(world, second, token, { era, join: false });
    expect(await again.call('wait_for_messages')).toMatch(/^You are: Builder.*Ready now/s);
    const notices = (await live.history()).filter(({ content }) => content.startsWith('Builder has'));
    expect(notices.map(({ content }) => content)).toEqual(['Builder has joined the chat']);
  });

  test('is cut off in mid-wait when its token is revoked', async ({ live, world }) => {
    const { hans, builder } = await meet(world);
    await builder.call('claim', { resources: ['task:login'] });
    const waiting = builder.refused('wait_for_messages', { timeout_seconds: 50 });
    await world.cli(['token', 'revoke', 'builder']);
    await hans.send('Not for Builder');
    expect(await waiting).toBe('This token has been revoked. Ask whoever runs the server for a new one.');
    await expect(builder.call('read_messages')).rejects.toThrow();
    await hans.call('claim', { resources: ['task:login'] });
    await said(live, 'Builder has left the chat');
  });
});

test('a cancellation ends a wait in another process', async ({ world }) => {
  const [one, other, token] = await Promise.all([
    startDashboard(world),
    startDashboard(world),
    createToken(world, 'Builder'),
  ]);
  const session = { headers: { 'mcp-session-id': 'first' } };
  const waiting = await post(one, token, toolCall('wait_for_messages', { timeout_seconds: 50 }), session);
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
  expect((await post(other, token, cancel, session)).status).toBe(202);
  expect(await waiting.text()).toContain('Cancelled.');
});
