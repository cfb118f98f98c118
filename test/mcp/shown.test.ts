// What a model is shown, word for word. After a change that is meant: npx vitest run test/mcp/shown --update
import { expect } from 'vitest';
import { test } from '../support/test.js';
import { ERAS } from '../support/world.js';

const MINUTE = 60_000;
/** How this program is started differs from machine to machine. */
const asInstalled = (text) => text.replace(/`[^`\n]* commit -m TEXT`/, '`agent-messaging commit -m TEXT`');
const expectShown = (text, file) => expect(`${asInstalled(text)}\n`).toMatchFileSnapshot(`shown/${file}`);

/** Hans is at work in a repository, and Friedrich's session has just begun there. */
async function meet(sim) {
  sim.world.repository();
  const hans = await sim.agent({ client: 'codex-mcp-client' });
  await hans.call('heartbeat', { status: 'the login page' });
  await hans.call('claim', { resources: ['src/login/**', 'task:login'], reason: 'moving to passkeys' });
  sim.now += 5 * MINUTE;
  const friedrich = await sim.startSession('claude');
  await friedrich.connect();
  await friedrich.toolHook('UserPromptSubmit', { prompt: 'go' });
  return { hans, friedrich };
}

async function talk(sim, hans) {
  await hans.send('The build is green again.');
  sim.now += MINUTE;
  await hans.send('Rebase first.\nThe type changed.', {
    to: ['Friedrich'],
    message_type: 'command',
    metadata: { v: 2 },
  });
  sim.now += MINUTE;
  await sim.say('Please leave package.json alone.');
}

test.for(ERAS)('a client of the %s protocol is given these instructions and tools', async (era, { world }) => {
  const { client } = await world.server({ era });
  await expectShown(client.getInstructions(), 'instructions.txt');
  await expectShown(JSON.stringify((await client.listTools()).tools, null, 2), 'tools.txt');
});

test('a session that starts in company is briefed on who is doing what', async ({ sim }) => {
  const { friedrich } = await meet(sim);
  await expectShown(friedrich.started.context, 'briefing.txt');
});

test('after compaction a session is briefed on its own claims and open questions too', async ({ sim }) => {
  const { hans, friedrich } = await meet(sim);
  await friedrich.server.call('claim', { resources: ['src/cart.ts'] });
  await hans.send('Is the migration safe?', { to: ['Friedrich'], wait_seconds: 0.01 });
  await friedrich.hook('PostToolUse');
  await expectShown(
    (await friedrich.hook('SessionStart', { source: 'compact' })).context,
    'briefing-after-compaction.txt',
  );
});

test('a hook delivers mail and chatter inside a frame that names their source', async ({ sim }) => {
  const { hans, friedrich } = await meet(sim);
  await talk(sim, hans);
  await expectShown((await friedrich.hook('PostToolUse')).context, 'delivery-by-hook.txt');
});

test('a result ends with the mail, and leaves the chatter to the hook', async ({ sim }) => {
  const { hans, friedrich } = await meet(sim);
  await talk(sim, hans);
  await expectShown(await friedrich.server.call('heartbeat', { status: 'the cart' }), 'delivery-in-result.txt');
});

test('a denial names the holder, the reason and what to do instead', async ({ sim }) => {
  const { friedrich } = await meet(sim);
  const { json } = await friedrich.hook('PreToolUse', {
    tool_name: 'Edit',
    tool_input: { file_path: 'src/login/form.ts' },
  });
  await expectShown(json.hookSpecificOutput.permissionDecisionReason, 'denial.txt');
});
