// Codex's default model calls tools from scripts, and sees only what they print.
import { expect } from 'vitest';
import { INSTRUCTIONS } from '../../src/render/instructions.js';
import { until } from '../support/world.js';
import { installCodex } from './support/codex.js';
import { test } from './support/sandbox.js';
import { activeAgents, mail, NOTICE, nameFromHooks, step } from './support/scenarios.js';

const [MAIN_RULE] = INSTRUCTIONS.split('\n');

/** Codex in its first request to the model, and a peer. */
async function working(sandbox, options) {
  const peer = await sandbox.world.agent();
  const codex = await installCodex(sandbox, { scripts: true, ...options });
  codex.headless('Build the cart');
  const first = await codex.model.next();
  let turn = first;
  /** Answers the last request, and gives the next. */
  async function reply(answer) {
    turn = await step(codex, turn, answer);
    return turn;
  }
  return { peer, first, reply, ...codex.replies };
}

const posted = (world, content) =>
  until(async () => (await world.history()).find((message) => message.content === content), content);

test('alone, its first request has the main rule and no briefing', async ({ sandbox }) => {
  const codex = await installCodex(sandbox, { scripts: true });
  codex.headless('Build the cart');
  const turn = await codex.model.next();
  expect(turn.text).toContain(`mcp__agent_messaging: ${MAIN_RULE}`);
  expect(turn.text).not.toContain('[agent-messaging]');
});

test('with company, its first request says how to use the room', async ({ sandbox }) => {
  const { first } = await working(sandbox);
  expect(first.text).toContain('How to use the room: just begin');
  expect(first.text).toContain('starts with mcp__agent_messaging__');
});

test('mail, chatter and answers reach the model once, although its scripts print nothing', async ({
  world,
  sandbox,
}) => {
  const { peer, first, reply, silently, work } = await working(sandbox);
  const name = nameFromHooks(first);
  const said = [];
  for (const tool of ['heartbeat', 'read_messages', 'wait_for_messages']) {
    said.push(`Mail before ${tool}`, `Chatter before ${tool}`);
    await mail(peer, name, said.at(-2));
    await peer.send(said.at(-1));
    const turn = await reply(silently(tool));
    for (const words of said) expect(turn.count(words), words).toBe(1);
  }

  const asking = reply(silently('send_message', { message: 'Which port?', to: [peer.name], wait_seconds: 25 }));
  await peer.send('It is port 8123', { reply_to: Number((await posted(world, 'Which port?')).id) });
  expect((await asking).count('It is port 8123')).toBe(1);

  const last = await reply(work());
  for (const words of [...said, 'It is port 8123']) expect(last.count(words), words).toBe(1);
});

test('mail outlasts a refused call, after which Codex runs no hook', async ({ sandbox }) => {
  const { peer, first, reply, silently } = await working(sandbox);
  await mail(peer, nameFromHooks(first), 'The build is broken');
  await reply(silently('claim', {}));
  expect((await reply({ text: 'Done' })).text).toContain(NOTICE);
  expect((await reply(silently('wait_for_messages', { timeout_seconds: 0 }))).count('The build is broken')).toBe(1);
});

test('with its hooks untrusted, a silent script uses up no mail', async ({ world, sandbox }) => {
  const { peer, reply, silently, ours } = await working(sandbox, { trusted: false });
  await reply(silently('heartbeat'));
  const { name } = (await activeAgents(world)).find(({ client }) => client === 'codex');
  await mail(peer, name, 'The build is broken');

  await reply(silently('read_messages'));
  expect((await reply(ours('heartbeat'))).text).toContain('1 more of your mail');
  expect((await reply(ours('wait_for_messages'))).count('The build is broken')).toBe(1);
  expect((await reply(ours('wait_for_messages', { timeout_seconds: 0 }))).count('The build is broken')).toBe(1);
});
