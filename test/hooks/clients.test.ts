// What each client's own events mean.
import { expect, vi } from 'vitest';
import { actionOf } from '../../src/clients/actions.js';
import { CLIENTS } from '../../src/clients/index.js';
import { createPlugin } from '../../src/clients/opencode/plugin.js';
import { WAKE_NOTICE } from '../../src/render/hook.js';
import { startSession } from '../support/session.js';
import { test } from '../support/test.js';
import { PROGRAM } from '../support/world.js';

const clientOf = (id) => CLIENTS.find((client) => client.id === id);
const read = (id, event, fields) => clientOf(id).readHook({ hook_event_name: event, session_id: 'a', ...fields });
const stateOf = async (world, name) =>
  JSON.parse(await world.cli(['who', '--json'])).find((agent) => agent.name === name).state;

test.for([
  ['claude', 'PermissionRequest', { tool_name: 'Bash' }, { kind: 'permission', tool: 'Bash' }],
  ['claude', 'StopFailure', {}, { kind: 'failure' }],
  ['codex', 'Interrupt', {}, { kind: 'stop', interrupted: true }],
  ['codex', 'Stop', { last_assistant_message: null }, { kind: 'stop', interrupted: false }],
  [
    'gemini',
    'Notification',
    { notification_type: 'ToolPermission', details: { type: 'exec', command: 'ls' } },
    { kind: 'permission', tool: 'run_shell_command', toolInput: { command: 'ls' } },
  ],
  ['gemini', 'PreCompress', { trigger: 'manual' }, { kind: 'start', cause: 'compact', mute: true }],
  ['cursor', 'stop', { status: 'error' }, { kind: 'failure' }],
])("%s's %s is understood", ([id, event, fields, expected]) => {
  expect(read(id, event, fields)).toMatchObject(expected);
});

test.for([
  ['codex', 'PreToolUse', { tool_name: 'Bash', cwd: '/web' }, {}],
  ['gemini', 'BeforeTool', { tool_name: 'run_shell_command', cwd: '/shop' }, { dir_path: '/web' }],
  ['opencode', 'PreToolUse', { tool_name: 'bash', cwd: '/shop' }, { workdir: '/web' }],
  ['cursor', 'preToolUse', { tool_name: 'Shell', cwd: '/web', workspace_roots: ['/shop'] }, {}],
])("in %s a command's directory is not taken for the session's", ([id, name, fields, input]) => {
  const event = read(id, name, { ...fields, tool_input: { command: 'ls', ...input } });
  expect(actionOf(clientOf(id), event.tool, event.toolInput)).toEqual({
    kind: 'shell',
    command: 'ls',
    directory: '/web',
  });
  expect(event.cwd).not.toBe('/web');
});

test('an interrupted Codex is not kept going by mail', async ({ world }) => {
  const [hans, friedrich] = [await world.agent(), await startSession(world, 'codex')];
  await friedrich.hook('UserPromptSubmit', { prompt: 'go' });
  await hans.send('hello', { to: ['Friedrich'] });
  expect((await friedrich.hook('Interrupt')).json).toEqual({});
  expect(await stateOf(world, 'Friedrich')).toBe('idle');
});

const ABORTED = ['session.error', { error: { name: 'MessageAbortedError' } }];
const REJECTED = ['permission.replied', { reply: 'reject' }];
const BUSY = ['session.status', { status: { type: 'busy' } }];

test.for([
  ['Esc', [ABORTED], 0],
  ['Esc at a permission prompt', [REJECTED], 0],
  ['a rejection after which the model went on', [REJECTED, BUSY], 1],
  ['its last words', [], 1],
])(
  'with mail unread, an OpenCode turn that ends with %s starts the right number of turns',
  async ([, events, turns], { world }) => {
    const hans = await world.agent();
    const promptAsync = vi.fn(async () => {});
    const variables = Object.entries(world.env).map(([name, value]) => `${name}=${value}`);
    const plugin = await createPlugin(['env', '-i', ...variables, process.execPath, PROGRAM, 'hook', 'opencode'])({
      client: { session: { promptAsync } },
      directory: world.project,
    });
    await plugin['chat.message']({ sessionID: 'a' }, { message: { id: 'm' }, parts: [{ text: 'go' }] });
    await hans.send('hello', { to: ['Friedrich'] });
    for (const [type, properties] of [...events, ['session.idle'], ['session.idle']])
      await plugin.event({ event: { type, properties: { sessionID: 'a', ...properties } } });
    expect(promptAsync).toHaveBeenCalledTimes(turns);
    await plugin.event({ event: { type: 'session.deleted', properties: { sessionID: 'a' } } });
  },
);

const UNEXPANDED = `\${workspaceFolder}`;

test.for([
  ['its workspace', ({ project }) => ({ AGENT_MESSAGING_WORKSPACE: project })],
  ['a path from the home', () => ({ AGENT_MESSAGING_WORKSPACE: '~/../shop' })],
  ['the home', ({ home, project }) => ({ AGENT_MESSAGING_WORKSPACE: home, WORKSPACE_FOLDER_PATHS: `${project},/tmp` })],
  ['no expansion', ({ project }) => ({ AGENT_MESSAGING_WORKSPACE: UNEXPANDED, WORKSPACE_FOLDER_PATHS: project })],
])("Cursor's server, started in the home and given %s, is its hooks' agent", async ([, envOf], { world }) => {
  await startSession(world, 'cursor');
  const server = await world.agent({ client: 'cursor-vscode', cwd: world.home, env: envOf(world) });
  await server.send('hello');
  expect((await world.history()).at(-1)).toMatchObject({ sender: 'Hans', content: 'hello' });
});

test('a workspace that was not expanded leaves the server where it started', async ({ world }) => {
  await (await world.agent({ client: 'cursor-vscode', env: { AGENT_MESSAGING_WORKSPACE: UNEXPANDED } })).send('hello');
  expect((await world.history()).at(-1).content).toBe('hello');
});

test('a Claude Code without our server is given its mail with the notice that keeps it going', async ({ world }) => {
  const [hans, friedrich] = [await world.agent(), await startSession(world, 'claude')];
  await friedrich.hook('UserPromptSubmit', { prompt: 'go' });
  await hans.send('secret text', { to: ['Friedrich'] });
  const { notice, context } = await friedrich.hook('Stop');
  expect(notice).toBe(WAKE_NOTICE);
  expect(context).toContain('secret text');
});
