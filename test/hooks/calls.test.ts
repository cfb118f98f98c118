// Each client's hooks begin and end its calls in the journal.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { codex } from '../../src/clients/codex/hooks.js';
import { copilot } from '../../src/clients/copilot/hooks.js';
import { authorsOf, runningCalls } from '../support/journal-state.js';
import { test } from '../support/test.js';
import { sharedCheckout } from '../support/work.js';

const command = (tool_name, tool_use_id, text = 'npm run build') => ({
  tool_name,
  tool_use_id,
  tool_input: { command: text },
});
const read = (client, event, fields) => client.readHook({ hook_event_name: event, session_id: 'a', ...fields });

function inRepository(sim, client) {
  sim.world.repository();
  return sim.startSession(client);
}

test.for(['postToolUse', 'postToolUseFailure'])("Cursor's %s ends the call with its id", async (event, { sim }) => {
  const { world } = sim;
  const cursor = await inRepository(sim, 'cursor');
  const script = command('Shell', 'first', `python3 -c "open('a.txt', 'w').write('new')"`);
  await cursor.hook('preToolUse', script);
  await cursor.hook('preToolUse', { tool_name: 'Write', tool_use_id: 'second', tool_input: { file_path: 'b.txt' } });
  writeFileSync(join(world.project, 'a.txt'), 'new');
  await cursor.hook(event, script);
  expect(await runningCalls(world)).toEqual(['edit']);
  expect(await authorsOf(world, 'a.txt')).toEqual([{ by: 'Hans', sure: true }]);
});

test("the hook after one of Claude Code's calls leaves the mail to the end of the batch", async ({ sim }) => {
  const hans = await inRepository(sim, 'claude');
  await hans.hook('PreToolUse', command('Bash', 'first'));
  await hans.hook('PreToolUse', command('Bash', 'second'));
  await sim.world.cli(['send', '--to', 'Hans', 'hello']);
  expect((await hans.hook('PostToolUse', { ...command('Bash', 'first'), ends_call_only: true })).json).toEqual({});
  expect(await runningCalls(sim.world)).toEqual(['command']);
  expect((await hans.hook('PostToolBatch')).context).toContain('hello');
  expect(await runningCalls(sim.world)).toEqual([]);
});

test.for([
  ['claude', 'Stop'],
  ['codex', 'SessionEnd'],
])("%s's %s, which needs no server, ends a call whose own hook was lost", async ([client, event], { sim }) => {
  const hans = await inRepository(sim, client);
  await hans.hook('PreToolUse', command('Bash', 'first'));
  expect(await runningCalls(sim.world)).toEqual(['command']);
  await hans.hook(event);
  expect(await runningCalls(sim.world)).toEqual([]);
});

test("the end of a Codex subagent leaves its parent's call running, and its own command as a job", async ({ sim }) => {
  const hans = await inRepository(sim, 'codex');
  await hans.hook('PreToolUse', command('Bash', 'first'));
  await hans.hook('PreToolUse', { ...command('Bash', 'second'), agent_id: 'child' });
  await hans.hook('SubagentStop', { agent_id: 'child' });
  expect(await runningCalls(sim.world)).toEqual(['command', 'background']);
});

test("a subagent's end that names no subagent is not taken for the session's", () => {
  expect(() => read(codex, 'SubagentStop', { agent_id: '' })).toThrow('has no agent_id');
});

test.for([
  ["apply_patch <<'EOF'\npatch\nEOF\n", true],
  ['cd "a b" && apply_patch <<EOF\npatch\nEOF', true],
  ["apply_patch <<'EOF'\npatch\nEOF\nnpm test", false],
  ["apply_patch <<'EOF'\npatch\nEOF\ncat > a <<'EOF'\ntext\nEOF", false],
])('Codex hands %j on to its edit tool: %s', ([text, isHandedOn]) => {
  expect(read(codex, 'PreToolUse', command('Bash', 'first', text))).toMatchObject({ isHandedOn });
});

test.for([
  ['<command with shellId: 5 is still running after 30 seconds.>', true],
  ['the server is still running\n<exited with exit code 0>', false],
])("after %j Copilot's command goes on: %s", ([text_result_for_llm, outlives]) => {
  const fields = { ...command('Bash'), tool_result: { text_result_for_llm } };
  expect(read(copilot, 'PostToolUse', fields)).toMatchObject({ outlives });
});

test("the hook after a script that changed a peer's claimed file tells both", async ({ sim }) => {
  const { hans, friedrich } = await sharedCheckout(sim);
  await (await hans.connect()).call('claim', { resources: ['b.ts'] });
  expect((await friedrich.script('echo more >> b.ts')).told).toContain('b.ts, which Hans has claimed');
  expect(await hans.news()).toContain('b.ts, which you have claimed');
});
