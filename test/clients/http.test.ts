import { expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { createToken } from '../support/http.js';
import { idsIn } from '../support/test.js';
import { installClaude } from './support/claude.js';
import { test } from './support/sandbox.js';
import { activeAgents, nameFromServer, step } from './support/scenarios.js';

test('Claude Code over HTTP asks a stdio agent, answers it, and contends for a claim', async ({ world, sandbox }) => {
  const [dashboard, peer, token] = [
    await startDashboard(world),
    await world.agent(),
    await createToken(world, 'Builder'),
  ];
  const claude = await installClaude(sandbox);
  const { ours } = claude.replies;
  await sandbox.setup(['claude', '--remove']);
  sandbox.write('.claude/settings.json', { permissions: { allow: ['mcp__agent-messaging'] } });
  const add = ['claude', 'mcp', 'add', '--transport', 'http', 'agent-messaging', `${dashboard.origin}/mcp`];
  expect((await sandbox.start([...add, '--header', `Authorization: Bearer ${token}`]).done).code).toBe(0);

  const { done } = claude.headless('Build the page');
  let turn = await claude.model.next();
  turn.reply(ours('send_message', { message: 'Which port?', to: [peer.name], wait_seconds: 60 }));
  const [question] = idsIn(await peer.call('wait_for_messages'));
  await peer.send('It is port 8123', { reply_to: question });
  turn = await claude.model.next();
  expect([nameFromServer(turn), turn.count('It is port 8123')]).toEqual(['Builder', 1]);
  expect(await activeAgents(world)).toMatchObject([{ name: peer.name }, { name: 'Builder', client: 'claude-code' }]);

  const asking = peer.call('send_message', { message: 'Which colour?', to: ['Builder'], wait_seconds: 50 });
  turn = await step(claude, turn, ours('wait_for_messages'));
  expect([turn.count('Which colour?'), turn.count('It is port 8123')]).toEqual([1, 1]);
  turn = await step(claude, turn, ours('send_message', { message: 'Green', reply_to: idsIn(turn.text).at(-1) }));
  expect(await asking).toMatch(/Answer:.*Green/s);

  await peer.call('claim', { resources: ['src/'], reason: 'Moving the cart' });
  turn = await step(claude, turn, ours('claim', { resources: ['src/page.ts'] }));
  expect(turn.text).toContain('Moving the cart');
  turn.reply(ours('claim', { resources: ['src/page.ts'], wait_seconds: 60 }));
  await peer.call('release');
  turn = await claude.model.next();
  expect(turn.text).toContain('Claimed: src/page.ts');
  turn.say('Done');
  expect((await done).code).toBe(0);
});
