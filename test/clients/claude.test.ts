import { expect } from 'vitest';
import { until } from '../support/world.js';
import { installClaude } from './support/claude.js';
import { installCodex } from './support/codex.js';
import { test } from './support/sandbox.js';
import {
  activeAgents,
  becomesIdle,
  mail,
  NOTICE,
  nameFromHooks,
  nameFromServer,
  step,
  testHeadlessDelivery,
} from './support/scenarios.js';

testHeadlessDelivery(installClaude);

/** An interactive session that has had no prompt yet, and a peer. */
async function idleClaude(sandbox, options) {
  const { world } = sandbox;
  const peer = await world.agent();
  const claude = await installClaude(sandbox, options);
  const terminal = await claude.interactive();
  const { name } = await until(async () => (await activeAgents(world)).find(({ name }) => name !== peer.name));
  await becomesIdle(world, name);
  return { peer, claude, terminal, name };
}

test('Claude Code asks Codex and gets the answer', async ({ world, sandbox }) => {
  const [claude, codex] = [await installClaude(sandbox), await installCodex(sandbox)];
  codex.headless('Build the server');
  let answering = await codex.model.next();
  claude.headless('Build the page');
  const asking = await claude.model.next();

  const [{ name }] = (await activeAgents(world)).filter(({ client }) => client === 'codex');
  asking.reply(claude.replies.ours('send_message', { message: 'Which port?', to: [name], wait_seconds: 60 }));
  const { id } = await until(async () => (await world.history()).find((line) => line.content === 'Which port?'));
  answering = await step(codex, answering, codex.replies.work());
  expect(answering.count('Which port?')).toBe(1);
  answering.reply(codex.replies.ours('send_message', { message: 'It is port 8123', reply_to: Number(id) }));

  expect((await claude.model.next()).count('It is port 8123')).toBe(1);
});

test('an idle session is woken, and is the same agent after /clear', async ({ world, sandbox }) => {
  const { peer, claude, terminal, name } = await idleClaude(sandbox);

  expect(await mail(peer, name, 'Please review the cart')).toContain(`Being woken: ${name}`);
  let turn = await claude.model.next();
  expect(turn.text).toContain(NOTICE);
  expect(turn.count('Please review the cart')).toBe(1);
  turn.say('Reviewed it');
  await terminal.shows('Reviewed it');
  await becomesIdle(world, name);

  await terminal.type('/clear');
  await until(() => !terminal.screen().includes('Reviewed it'), 'the screen to clear');
  expect(await claude.model.staysQuiet()).toBe(true);
  expect(await mail(peer, name, 'Now the checkout')).toContain(`Being woken: ${name}`);
  turn = await step(claude, await claude.model.next(), claude.replies.ours('get_agent_names'));
  expect(turn.count('Please review the cart')).toBe(0);
  expect(turn.count('Now the checkout')).toBe(1);
  expect([nameFromHooks(turn), nameFromServer(turn)]).toEqual([name, name]);
  expect(await activeAgents(world)).toHaveLength(2);
});

test('a wake does not count as the person typing, so the wake limit holds', async ({ world, sandbox }) => {
  const settings = { AGENT_MESSAGING_WAKE_LIMIT: '2' };
  const { peer, claude, terminal, name } = await idleClaude(sandbox, { settings });
  const finish = async (turn, words) => {
    turn.say(words);
    await terminal.shows(words);
    await becomesIdle(world, name);
  };

  for (const round of [1, 2]) {
    await mail(peer, name, `Ping ${round}`);
    await finish(await claude.model.next(), `Pong ${round}`);
  }
  expect(await mail(peer, name, 'Ping 3')).not.toContain('Being woken');
  expect(await claude.model.staysQuiet()).toBe(true);

  await terminal.type('Carry on');
  const turn = await claude.model.next();
  expect(turn.count('Ping 3')).toBe(1);
  await finish(turn, 'Pong 3');
  await mail(peer, name, 'Ping 4');
  expect((await claude.model.next()).count('Ping 4')).toBe(1);
});

test("a subagent acts as its parent, and is not handed the parent's mail", async ({ world, sandbox }) => {
  const peer = await world.agent();
  const claude = await installClaude(sandbox);
  claude.headless('Start the work');
  const parent = await claude.model.next();
  const name = nameFromHooks(parent);
  parent.reply(claude.replies.delegate('Count the files'));
  const isSubagent = (turn) => !turn.text.includes('Start the work');
  let subagent = await claude.model.next(isSubagent);

  await mail(peer, name, 'For the parent only');
  for (const reply of [claude.replies.work(), claude.replies.ours('get_agent_names')]) {
    subagent.reply(reply);
    subagent = await claude.model.next(isSubagent);
  }
  expect(nameFromServer(subagent)).toBe(name);
  expect(subagent.count('For the parent only')).toBe(0);

  const turn = await step(claude, subagent, { text: 'There are none' });
  expect(isSubagent(turn)).toBe(false);
  expect(turn.count('For the parent only')).toBe(1);
});
