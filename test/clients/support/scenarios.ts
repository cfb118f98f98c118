// Steps and tests that Claude Code and Codex have in common.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { until } from '../../support/world.js';
import { test } from './sandbox.js';

export const NOTICE = 'you have mail in the chat room';

export const mail = (peer, name, message) => peer.call('send_message', { message, to: [name] });

/** The name that the hooks last gave the model. */
export const nameFromHooks = (turn) => [...turn.text.matchAll(/\[agent-messaging\] You are (\S+) in/g)].at(-1)?.[1];

/** The name that the server last gave the model. */
export const nameFromServer = (turn) => [...turn.text.matchAll(/You are: (\S+)/g)].at(-1)?.[1];

export async function activeAgents(world) {
  const agents = JSON.parse(await world.cli(['who', '--json']));
  return agents.filter(({ active }) => active);
}

export function becomesIdle(world, name) {
  const isIdle = (agent) => agent.name === name && agent.state === 'idle';
  return until(async () => (await activeAgents(world)).some(isIdle), `${name} to be idle`);
}

/** Answers a turn, and gives the next one. */
export function step({ model }, turn, reply) {
  turn.reply(reply);
  return model.next();
}

export function testHeadlessDelivery(install) {
  test('a message sent mid-turn is in the next request, once, and hooks and server are one agent', async ({
    world,
    sandbox,
  }) => {
    const peer = await world.agent();
    const client = await install(sandbox);
    const run = client.headless('Start the work');
    let turn = await client.model.next();
    const name = nameFromHooks(turn);
    expect(turn.text).toContain(`- ${peer.name}`);

    expect(await mail(peer, name, 'The schema has changed')).toMatch(new RegExp(`Busy.*: ${name}`));
    turn = await step(client, turn, client.replies.work());
    expect(turn.count('The schema has changed')).toBe(1);

    turn = await step(client, turn, client.replies.edit('notes.txt', 'Noted\n'));
    turn = await step(client, turn, client.replies.ours('get_agent_names'));
    expect(turn.count('The schema has changed')).toBe(1);
    expect(readFileSync(join(world.project, 'notes.txt'), 'utf8')).toBe('Noted\n');
    expect(nameFromServer(turn)).toBe(name);
    expect(await activeAgents(world)).toHaveLength(2);

    turn.say('Done');
    expect((await run.done).code).toBe(0);
  });

  test('mail keeps it from stopping, once', async ({ world, sandbox }) => {
    const peer = await world.agent();
    const client = await install(sandbox);
    const run = client.headless('Start the work');
    let turn = await client.model.next();

    await mail(peer, nameFromHooks(turn), 'The build is broken');
    turn = await step(client, turn, { text: 'Done' });
    expect(turn.text).toContain(NOTICE);
    turn = await step(client, turn, client.replies.ours('wait_for_messages', { timeout_seconds: 0 }));
    expect(turn.count('The build is broken')).toBe(1);

    turn.say('Done now');
    expect((await run.done).code).toBe(0);
  });

  test('a resumed session is the same agent, and gets the mail that waited', async ({ world, sandbox }) => {
    const peer = await world.agent();
    const client = await install(sandbox);
    const run = client.headless('Start the work');
    let turn = await client.model.next();
    const name = nameFromHooks(turn);
    turn.say('Done');
    await run.done;
    await until(async () => (await activeAgents(world)).length === 1, 'the agent to leave');

    expect(await mail(peer, name, 'While you were out')).toMatch(new RegExp(`Away.*: ${name}`));
    client.resume('Carry on');
    turn = await client.model.next();
    expect(turn.count('While you were out')).toBe(1);
    turn = await step(client, turn, client.replies.ours('get_agent_names'));
    expect([nameFromHooks(turn), nameFromServer(turn)]).toEqual([name, name]);
  });

  test('alone, it is told nothing, exits and leaves the room', async ({ world, sandbox }) => {
    const client = await install(sandbox);
    const run = client.headless('Start the work');
    const turn = await step(client, await client.model.next(), client.replies.work());
    expect(turn.text).not.toContain('[agent-messaging]');

    turn.say('All done');
    expect(await run.done).toMatchObject({ code: 0, stdout: expect.stringContaining('All done') });
    await until(async () => (await activeAgents(world)).length === 0, 'the agent to leave');
  });
}
