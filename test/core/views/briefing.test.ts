import { expect } from 'vitest';
import { test } from '../../support/test.js';
import { replacing, sharedCheckout, shell, worker } from '../../support/work.js';

/** As it is offered where the program is not on the PATH, and the home is not the usual one. */
const LONG_COMMAND =
  'AGENT_MESSAGING_HOME=/Users/friedrich/Library/agent-messaging node /Users/friedrich/.nvm/versions/node/v22.14.0/lib/node_modules/mcp-agent-messaging/dist/agent-messaging.js commit -m TEXT';

test.for(['claude', 'codex'])(
  'hooks give %s under 700 characters from its start to its commit, beside two peers in other files',
  async (client, { live, world }) => {
    const { friedrich } = await sharedCheckout(live);
    await friedrich.edit('b.ts', 'by Friedrich\n');
    const karl = await live.startSession(client);
    const said = [karl.started, await karl.hook('UserPromptSubmit', { prompt: 'Add c.ts' })];
    const commit = 'git add c.ts && git commit -qm Add c.ts';
    for (const command of ['echo one > c.ts', 'cat c.ts', replacing('c.ts', 'one', 'two'), commit]) {
      const call = { tool_name: 'Bash', tool_input: { command } };
      said.push(await karl.hook('PreToolUse', call));
      expect(said.at(-1).json.hookSpecificOutput?.permissionDecisionReason).toBeUndefined();
      expect(shell(world, command).status).toBe(0);
      said.push(await karl.hook('PostToolUse', call));
    }
    said.push(await karl.hook('Stop'));
    const text = said.map(({ context, notice = '' }) => context + notice).join('');
    expect(text).toMatch(/commit -m TEXT.*try -- COMMAND.*Hans.*a\.ts.*Friedrich.*b\.ts/s);
    expect(text).not.toMatch(/get_agent_names|read_messages/);
    expect(text.replace(/(?<=commit with `)[^`]*/, LONG_COMMAND).length, text).toBeLessThan(700);
  },
);

test('an agent that starts alone learns from get_agent_names whether it has hooks', async ({ sim }) => {
  const hooked = await sim.startSession('claude');
  await hooked.hook('UserPromptSubmit', { prompt: 'go' });
  expect(await (await hooked.connect()).call('get_agent_names')).toContain('You have hooks');
  expect(await (await sim.agent()).call('get_agent_names')).not.toContain('You have hooks');
});

test('a briefing names the next tasks, and offers no commit outside git', async ({ sim }) => {
  const hans = await sim.agent();
  await hans.call('task', { action: 'add', title: 'Add the cart' });
  await hans.call('task', { action: 'add', title: 'Test it', after: ['T1'] });
  const { context } = (await worker(sim)).started;
  expect(context).toContain('Next in the task tool: T1 "Add the cart"\n');
  expect(context).not.toContain('commit');
});
