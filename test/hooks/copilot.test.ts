// What Copilot CLI's own events mean, and its entries.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { actionOf } from '../../src/clients/actions.js';
import { copilot } from '../../src/clients/copilot/hooks.js';
import { copilotSetup } from '../../src/clients/copilot/setup.js';
import { HookedSession, startSession } from '../support/session.js';
import { test } from '../support/test.js';
import { writeConfig } from '../support/work.js';

const PATCH = '*** Begin Patch\n*** Update File: a.ts\n*** End Patch';

const read = (event, fields) => copilot.readHook({ hook_event_name: event, session_id: 'a', ...fields });
const asking = (message) => ({
  session_id: undefined,
  sessionId: 'a',
  notification_type: 'permission_prompt',
  message,
});
const agents = async (world) => JSON.parse(await world.cli(['who', '--json']));

test.for([
  ['Notification', asking('Run command: echo a: b'), { sessionId: 'a', toolInput: { command: 'echo a: b' } }],
  ['Notification', asking('Edit file: /a.ts'), { kind: 'permission', tool: 'Edit', toolInput: { path: '/a.ts' } }],
  ['Notification', asking('Use MCP tool: db/query'), { tool: 'db/query' }],
  ['PostToolUseFailure', { tool_name: 'Bash' }, { kind: 'after-tool' }],
  ['Stop', { session_id: 'b', agent_id: 'b', parent_agent_id: 'a' }, { sessionId: 'a', subagent: 'b' }],
  ['PreCompact', {}, { kind: 'start', cause: 'compact', mute: true }],
  ['ErrorOccurred', { error_context: 'model_call', error: { message: 'Down' } }, { kind: 'failure', error: 'Down' }],
  ['ErrorOccurred', { error_context: 'model_call', error: { message: '{"message":"Down"}' } }, { error: 'Down' }],
])('Copilot’s %s with %j is understood', ([event, fields, wanted]) => {
  expect(read(event, fields)).toMatchObject(wanted);
});

test.for([
  ['Notification', { notification_type: 'shell_completed' }],
  ['ErrorOccurred', { error_context: 'tool_execution' }],
  ['PreToolUse', { tool_name: 'Edit', tool_input: { command: 'view', path: 'a.ts' } }],
])('Copilot’s %s with %j is not for us', ([event, fields]) => {
  expect(read(event, fields)).toBeUndefined();
});

test('a bare patch is an edit of its files', () => {
  const { tool, toolInput } = read('PreToolUse', { tool_name: 'Edit', tool_input: PATCH });
  expect(actionOf(copilot, tool, toolInput)).toEqual({
    kind: 'edit',
    paths: ['a.ts'],
    replaced: {},
    text: expect.any(String),
  });
});

test.for([
  ['agent-messaging-send_message', 'allow'],
  ['agent-messaging-other-send_message', undefined],
  ['Bash', undefined],
])('the hook’s permission for %s is %s', ([tool_name, decision]) => {
  expect(copilot.writeHook(read('PreToolUse', { tool_name }), {}).json?.permissionDecision).toBe(decision);
});

test.for([
  ['SessionStart', 'UserPromptSubmit'],
  ['UserPromptSubmit', 'SessionStart'],
])('Copilot is briefed once and is busy, when %s finishes before %s', async (events, { world }) => {
  writeConfig(world, { sharePrompts: true });
  const peer = await world.agent();
  const fields = { SessionStart: { source: 'new' }, UserPromptSubmit: { prompt: 'Tidy up' } };
  let output = '';
  for (const event of events) {
    const input = JSON.stringify({ hook_event_name: event, session_id: 'a', cwd: world.project, ...fields[event] });
    output += (await world.run(['hook', 'copilot'], { input })).stdout;
  }
  expect(output.match(/How to use the room/g)).toHaveLength(1);
  const others = (await agents(world)).filter(({ name }) => name !== peer.name);
  expect(others).toMatchObject([{ state: 'busy', doing: 'Tidy up' }]);
});

test('Claude Code’s hook is silent for the input of Copilot and VS Code', async ({ world }) => {
  await world.agent();
  const fields = { source: 'new', timestamp: '2026-02-09T10:30:00.000Z' };
  expect((await new HookedSession(world, 'claude', {}).hook('SessionStart', fields)).json).toEqual({});
  expect(await agents(world)).toHaveLength(1);
});

test('a Claude Code that was started from the shell of Copilot or VS Code is briefed', async ({ world }) => {
  await world.agent();
  const env = { COPILOT_CLI: '1', COPILOT_AGENT_SESSION_ID: 'a', TERM_PROGRAM: 'vscode', VSCODE_PID: '1' };
  expect((await startSession(world, 'claude', { env })).started.context).toContain('You are');
});

test('the hook before a tool succeeds when the program is gone, since Copilot would deny the tool', () => {
  const hooks = copilotSetup.hooks.list({ command: 'false', args: [], line: 'false' });
  const { handler } = hooks.find(({ event }) => event === 'PreToolUse');
  expect(spawnSync('sh', ['-c', handler.command]).status).toBe(0);
});

test.for([
  [[], 'home', '.copilot'],
  [['--local'], 'project', '.github/copilot'],
  [['--local', '--portable'], 'project', '.github/copilot'],
])('setup with %j can be repeated, and --remove leaves the person’s hook', async ([flags, root, path], { world }) => {
  const file = join(world[root], path, 'settings.json');
  const theirs = JSON.stringify({ hooks: { PreToolUse: [{ type: 'command', command: 'lint; exit 0' }] } }, null, 2);
  mkdirSync(join(world[root], path), { recursive: true });
  writeFileSync(file, theirs);
  await world.cli(['setup', 'copilot', ...flags]);
  const once = readFileSync(file, 'utf8');
  expect(once).toContain('hook copilot');
  await world.cli(['setup', 'copilot', ...flags]);
  expect(readFileSync(file, 'utf8')).toBe(once);
  await world.cli(['setup', 'copilot', '--remove', ...flags.slice(0, 1)]);
  expect(readFileSync(file, 'utf8')).toBe(theirs);
});

test('COPILOT_HOME moves its files, and doctor finds them in order', async ({ world }) => {
  const env = { COPILOT_HOME: world.folder('elsewhere') };
  await world.cli(['setup', 'copilot'], { env });
  expect(existsSync(join(env.COPILOT_HOME, 'mcp-config.json'))).toBe(true);
  expect(await world.cli(['doctor'], { env })).toMatch(/^ok +copilot:/m);
});

test('setup refuses a project’s file with a comment, which Copilot would skip', async ({ world }) => {
  mkdirSync(join(world.project, '.github'));
  writeFileSync(join(world.project, '.github', 'mcp.json'), '// Ours\n{"mcpServers": {}}');
  const { code, stdout, stderr } = await world.run(['setup', 'copilot', '--local']);
  expect(code).not.toBe(0);
  expect(stdout + stderr).toContain('mcp.json');
});

test('last words are read once the transcript has the answer, and are never an earlier message', ({ world }) => {
  const transcript_path = join(world.root, 'events.jsonl');
  const record = (content, toolRequests) =>
    `${JSON.stringify({ type: 'assistant.message', data: { content, toolRequests } })}\n`;
  const lastWords = () => copilot.readHook({ hook_event_name: 'Stop', session_id: 'a', transcript_path }).lastWords;
  writeFileSync(transcript_path, record('Let me look', [{ name: 'bash' }]));
  expect(lastWords()).toBe(undefined);
  writeFileSync(transcript_path, record('All tidy', []), { flag: 'a' });
  expect(lastWords()).toBe('All tidy');
});
