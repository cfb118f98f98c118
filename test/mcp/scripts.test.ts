// Calls from a model's script, whose results the model may never see.
import { expect } from 'vitest';
import { startSession } from '../support/session.js';
import { idsIn, range, test } from '../support/test.js';

const ID = 'thread';
const metaOf = (callId) => ({ meta: { threadId: ID, sessionId: ID, callId } });

/** Hans is a peer. Friedrich is Codex, whose hook after a call runs only when the test says so. */
async function pair(world) {
  const hans = await world.agent();
  const friedrich = await startSession(world, 'codex', { id: ID });
  const server = await friedrich.connect();
  return {
    hans,
    mail: (text, more) => hans.send(text, { to: ['Friedrich'], ...more }),
    script: async (tool, args = {}) => (await server.raw(tool, args, metaOf('exec-1'))).text,
    direct: (tool, args = {}) => server.call(tool, args, metaOf('call_1')),
    hook: async () => (await friedrich.toolHook('PostToolUse', {}, { meta: { threadId: ID } })).context,
  };
}

test.for(['heartbeat', 'read_messages', 'wait_for_messages', 'claim'])(
  'mail and chatter come with the hook after a script calls %s, once',
  async (tool, { world }) => {
    const { hans, mail, script, hook } = await pair(world);
    const ids = [await mail('for you'), await hans.send('chatter')];
    await script(tool);
    expect(idsIn(await hook())).toEqual(ids);
    expect(await hook()).toBe('');
    expect(await script('wait_for_messages', { timeout_seconds: 0 })).toBe(
      'You are: Friedrich\nNo new messages in this room.',
    );
  },
);

test("the answer to a script's question comes with the hook", async ({ world }) => {
  const { hans, script, hook } = await pair(world);
  const asking = script('send_message', { message: 'Which port?', to: ['Hans'], wait_seconds: 25 });
  const [question] = idsIn(await hans.call('wait_for_messages'));
  await hans.send('8123', { reply_to: question });
  expect(await asking).toContain('8123');
  expect(await hook()).toContain('8123');
});

test.for(['heartbeat', 'wait_for_messages'])(
  'what a direct call of %s gave is not repeated',
  async (tool, { world }) => {
    const { mail, direct, hook } = await pair(world);
    await mail('for you');
    expect(await direct(tool)).toContain('for you');
    expect(await hook()).toBe('');
  },
);

test("a script's wait takes no more than a hook can repeat", async ({ world }) => {
  const { mail, script, hook } = await pair(world);
  const [sent, shown] = [[], []];
  for (const _ of range(6)) sent.push(await mail('long '.repeat(600)));
  for (const _ of range(3)) {
    await script('wait_for_messages', { timeout_seconds: 0 });
    const context = await hook();
    expect(context.length).toBeLessThanOrEqual(8000);
    shown.push(...idsIn(context));
  }
  expect(shown).toEqual(sent);
});

test('without hooks only a wait uses up mail, and the next wait says once where to find it', async ({ world }) => {
  const { mail, script } = await pair(world);
  const id = await mail('for you');
  await script('read_messages');
  expect(await script('heartbeat')).toContain('1 more of your mail');
  expect(await script('wait_for_messages')).toContain('for you');

  const next = await script('wait_for_messages', { timeout_seconds: 0 });
  expect(next).toContain('No new messages');
  expect(next).toContain(`read_messages with after: ${id - 1}`);
  expect(await script('wait_for_messages', { timeout_seconds: 0 })).not.toContain('read_messages');
});

test("mail that stays unseen ends one of a script's waits for a claim, and not the next", async ({ world }) => {
  const { hans, mail, script } = await pair(world);
  await hans.call('claim', { resources: ['a.ts'] });
  await mail('for you');
  expect(await script('claim', { resources: ['a.ts'], wait_seconds: 25 })).toContain('1 more of your mail');
  const started = performance.now();
  await script('claim', { resources: ['a.ts'], wait_seconds: 1 });
  expect(performance.now() - started).toBeGreaterThan(900);
});

test('the first line of the instructions has the main rule, and every tool asks to be loaded at once', async ({
  world,
}) => {
  const { client } = await world.server();
  const [first] = client.getInstructions().split('\n');
  expect(first).toMatch(/get_agent_names.*read_messages.*claim.*release/);
  for (const tool of (await client.listTools()).tools) expect(tool._meta).toEqual({ 'anthropic/alwaysLoad': true });
});

test('the briefing says how to use the room only where the instructions are hidden, and only in company', async ({
  world,
}) => {
  const alone = await startSession(world, 'codex');
  expect(alone.started.json).toEqual({});
  expect((await startSession(world, 'claude')).started.context).not.toContain('How to use');
  expect((await alone.hook('UserPromptSubmit', { prompt: 'go' })).context).toContain('How to use the room');
});
