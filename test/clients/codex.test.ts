import { expect } from 'vitest';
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

testHeadlessDelivery(installCodex);

/** The first turn of a new interactive session. */
async function prompted(codex, prompt) {
  await (await codex.interactive()).type(prompt);
  return codex.model.next();
}

test('two interactive sessions in one folder are two agents', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox);
  const turns = [await prompted(codex, 'Build the cart'), await prompted(codex, 'Build the checkout')];
  const names = turns.map(nameFromHooks);
  expect(names[0]).not.toBe(names[1]);

  for (const name of names) await mail(peer, name, `Only for ${name}.`);
  for (const [index, name] of names.entries()) {
    let turn = await step(codex, turns[index], codex.replies.work());
    expect(turn.count(`Only for ${name}.`)).toBe(1);
    turn = await step(codex, turn, codex.replies.ours('get_agent_names'));
    expect(turn.count('Only for ')).toBe(1);
    expect(nameFromServer(turn)).toBe(name);
  }
  expect(await activeAgents(world)).toHaveLength(3);
});

test('an idle session is out of reach, and gets its mail with the next prompt', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox);
  const terminal = await codex.interactive();
  await terminal.type('Build the cart');
  const turn = await codex.model.next();
  const name = nameFromHooks(turn);
  turn.say('Done');
  await becomesIdle(world, name);

  expect(await mail(peer, name, 'Please review the checkout')).toContain('Idle and out of reach');
  expect(await codex.model.staysQuiet()).toBe(true);
  await terminal.type('Carry on');
  expect((await codex.model.next()).count('Please review the checkout')).toBe(1);
});

test('with --wake-codex an idle session is woken, up to the wake limit', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox, { flags: ['--wake-codex'], settings: { AGENT_MESSAGING_WAKE_LIMIT: '1' } });
  let turn = await prompted(codex, 'Build the cart');
  const name = nameFromHooks(turn);
  turn.say('Done');
  await becomesIdle(world, name);

  expect(await mail(peer, name, 'Please review the checkout')).toContain(`Being woken: ${name}`);
  turn = await codex.model.next();
  expect(turn.text).toContain(NOTICE);
  expect(turn.count('Please review the checkout')).toBe(1);
  turn.say('Reviewed it');
  await becomesIdle(world, name);

  expect(await mail(peer, name, 'And the cart')).not.toContain('Being woken');
  expect(await codex.model.staysQuiet()).toBe(true);
});
