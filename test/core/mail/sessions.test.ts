import { expect } from 'vitest';
import { recentHookFailures } from '../../../src/hooks/failure-log.js';
import { headings, test } from '../../support/test.js';

const MINUTE = 60_000;
const tell = (from, name, message = 'secret text') => from.call('send_message', { message, to: [name] });

async function oneShot(sim) {
  const session = await sim.startSession('claude');
  await session.hook('SessionEnd');
  return session;
}

async function hansHasLeft(sim) {
  const [hans, friedrich] = [await sim.startSession('claude', { id: 'long' }), await sim.agent()];
  await (await hans.connect()).call('claim', { resources: ['a.ts'] });
  await hans.hook('SessionEnd');
  await tell(friedrich, 'Hans', 'first');
  return { friedrich, resume: () => sim.startSession('claude', { id: 'long', source: 'resume' }) };
}

test('a resumed session gets the mail and chatter that came while one-shot sessions stood in for it', async ({
  sim,
}) => {
  const { friedrich, resume } = await hansHasLeft(sim);
  await friedrich.send('chatter');
  await oneShot(sim);
  await tell(friedrich, 'Hans', 'second');
  await oneShot(sim);
  const hans = await resume();
  expect(hans.started.context).toMatch(/You are Hans.*Your claims ended/s);
  expect(headings(hans.started.context).map((line) => line.replace(/#\d+ /, ''))).toEqual([
    'Friedrich → Hans: first',
    'Friedrich: chatter',
    'Friedrich → Hans: second',
  ]);
  await hans.hook('SessionEnd');
  await oneShot(sim);
  expect(headings((await resume()).started.context)).toEqual([]);
});

test('a session that is resumed while its stand-in still runs gets its mail under another name', async ({ sim }) => {
  const { resume } = await hansHasLeft(sim);
  await sim.startSession('claude');
  expect((await resume()).started.context).toMatch(/You are Karl.*Friedrich → Hans: first/s);
});

test('what an earlier session of an agent wrote is marked, wherever it is read', async ({ sim }) => {
  const [lead, friedrich] = [await sim.agent(), await sim.agent({ id: 'first' })];
  const id = await friedrich.send('done, delete my worktree', { to: ['Hans'] });
  await friedrich.close();
  const next = await sim.agent();
  await next.send('starting');
  const marked = 'Friedrich → Hans (from an earlier session): done';
  expect(await lead.check()).toMatch(/\(from an earlier session\): done.*Friedrich: starting/s);
  for (const [tool, args] of [['read_messages'], ['read_messages', { id }], ['search_messages', { query: 'done' }]])
    expect(await lead.call(tool, args)).toContain(marked);
  await next.close();
  await sim.agent({ id: 'first' });
  expect(await lead.call('read_messages')).toMatch(/Friedrich → Hans: done.*\(from an earlier session\): starting/s);
});

test('an agent that the person interrupted stays stopped until they write to it', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.startSession('cursor')];
  await friedrich.hook('UserPromptSubmit', { prompt: 'go' });
  await tell(hans, 'Friedrich');
  await friedrich.hook('Stop', { status: 'aborted' });
  await friedrich.hook('PostToolUse');
  expect(await tell(hans, 'Friedrich')).toContain('out of reach');
  expect((await friedrich.hook('Stop')).notice).toBeUndefined();
  await friedrich.hook('UserPromptSubmit', { prompt: 'go on' });
  expect((await friedrich.hook('Stop')).notice).toBeDefined();
});

test('with no hook for Esc, a silent agent is woken only by mail that the person sends afterwards', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.startSession('claude')];
  await friedrich.hook('UserPromptSubmit', { prompt: 'go' });
  await sim.say('before Esc');
  sim.now += 2 * MINUTE;
  await tell(hans, 'Friedrich');
  expect((await friedrich.hook('FileChanged')).code).toBe(0);
  await sim.say('go on');
  expect((await friedrich.hook('FileChanged')).code).toBe(2);
});

test('a sender is told when a busy Claude Code has this server turned off', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.startSession('claude')];
  await friedrich.hook('UserPromptSubmit', { prompt: 'go' });
  expect(await tell(hans, 'Friedrich')).toContain('Busy with this server turned off');
  await (await friedrich.connect()).sessions.attach({ name: 'claude-code' });
  expect(await tell(hans, 'Friedrich')).toContain('Busy, gets it after the next tool call');
});

test('a hook that fails after it has collected mail still hands it over', async ({ sim, world }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.startSession('claude')];
  const project_path = world.folder('blog');
  await (await friedrich.connect()).call('heartbeat', { project_path });
  for (const text of ['one', 'two']) await hans.send(text, { to: ['Friedrich'], project_path });
  await tell(hans, 'Friedrich');
  // The news of the other room is recorded after the mail has been collected, and this makes that write fail.
  await sim.store.write((tx) => tx.run('CREATE UNIQUE INDEX only_one ON mail (announced) WHERE announced = 1'));
  expect((await friedrich.toolHook('PostToolUse')).context).toContain('secret text');
  expect(recentHookFailures(world.store)).toEqual([]);
});

test('a server forgets a session that has ended, and writes nothing more for it', async ({ sim }) => {
  const hans = await sim.startSession('codex');
  const { sessions } = await hans.connect();
  await hans.toolHook('Stop');
  await hans.hook('SessionEnd');
  await sessions.beat();
  const used = [];
  sim.store.write = sim.store.read = async () => used.push('a transaction');
  await sessions.beat();
  expect(used).toEqual([]);
});

test('mail that came while a stand-in ran is given to the resumed session too, marked and once', async ({ sim }) => {
  const { friedrich, resume } = await hansHasLeft(sim);
  const standIn = await sim.startSession('claude');
  await tell(friedrich, 'Hans', 'meanwhile');
  await standIn.hook('PostToolUse');
  await standIn.hook('SessionEnd');
  const hans = await resume();
  expect(hans.started.context).toContain('(sent to an earlier session): meanwhile');
  await hans.hook('SessionEnd');
  sim.now += MINUTE;
  await oneShot(sim);
  expect(headings((await resume()).started.context)).toEqual([]);
});

test('a session keeps how and when it ended after another has taken its name', async ({ sim }) => {
  await oneShot(sim);
  await sim.startSession('claude');
  const rows = await sim.store.read((tx) => tx.all('SELECT agent, ending, left_at FROM sessions ORDER BY key'));
  expect(rows).toEqual([
    { agent: 1, ending: 'ended', left_at: expect.any(Number) },
    { agent: 1, ending: null, left_at: null },
  ]);
});
