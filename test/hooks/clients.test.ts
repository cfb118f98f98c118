// What each client's own events mean.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, vi } from 'vitest';
import { actionOf } from '../../src/clients/actions.js';
import { WAKE_NOTICE } from '../../src/clients/client.js';
import { CLIENTS } from '../../src/clients/index.js';
import { createPlugin } from '../../src/clients/opencode/plugin.js';
import { Titles } from '../../src/clients/opencode/titles.js';
import { startSession } from '../support/session.js';
import { test } from '../support/test.js';
import { writeConfig } from '../support/work.js';
import { PROGRAM, until } from '../support/world.js';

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
  ['claude', 'Stop', { last_assistant_message: 'Done' }, { kind: 'stop', lastWords: 'Done', shows: { line: true } }],
  [
    'claude',
    'StopFailure',
    { error: 'unknown', last_assistant_message: 'API Error: 400' },
    { error: 'API Error: 400', lastWords: undefined, shows: { line: false } },
  ],
  ['claude', 'StopFailure', { error: 'rate_limit' }, { error: 'rate_limit' }],
  ['claude', 'UserPromptSubmit', { prompt: 'go' }, { prompt: 'go', shows: { line: true, title: true } }],
  ['claude', 'UserPromptSubmit', { session_title: 'Mine' }, { shows: { line: true, title: false } }],
  ['claude', 'UserPromptSubmit', { prompt: '<task-notification>Built' }, { prompt: undefined }],
  ['claude', 'PostToolBatch', { agent_id: 'helper' }, { shows: { line: false, title: false } }],
  ['codex', 'Stop', { last_assistant_message: 'Done' }, { lastWords: 'Done', shows: { line: true } }],
  ['gemini', 'AfterAgent', { prompt_response: 'Done' }, { kind: 'stop', lastWords: 'Done' }],
  ['gemini', 'BeforeAgent', { prompt: '<hook_context>You are\nHans</hook_context>\n\ngo' }, { prompt: 'go' }],
  ['gemini', 'BeforeAgent', { prompt: WAKE_NOTICE }, { shows: { line: true } }],
  ['gemini', 'AfterAgent', { prompt_response: 'Done' }, { shows: { line: false } }],
  ['claude', 'UserPromptSubmit', { prompt: `<task-notification>${WAKE_NOTICE}` }, { shows: { line: true } }],
  ['cursor', 'afterAgentResponse', { text: 'Done' }, { lastWords: 'Done' }],
  ['opencode', 'PermissionReplied', {}, { kind: 'permitted' }],
  ['opencode', 'StopFailure', { error: 'No credit' }, { kind: 'failure', error: 'No credit' }],
  ['opencode', 'UserPromptSubmit', {}, { shows: { line: true, title: false } }],
  ['opencode', 'Stop', {}, { shows: { line: false, title: false } }],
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

test.for([
  ['claude', 'SessionStart'],
  ['claude', 'Stop'],
  ['codex', 'UserPromptSubmit'],
  ['gemini', 'BeforeAgent'],
])("at %s's %s a line for the person changes nothing else", ([id, name]) => {
  const write = (result) => clientOf(id).writeHook(read(id, name, {}), result).json;
  for (const result of [{}, { context: 'Mail' }, { notice: 'Go on' }, { context: 'Mail', notice: 'Go on' }])
    expect(write({ ...result, line: 'Hello' })).toEqual({ ...write(result), systemMessage: 'Hello' });
});

function writeLines(file, records) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  return file;
}

const SILENCE = '[no response text]';
const API_ERROR = { type: 'error', content: '[API Error: No credit]' };

test.for([
  ['nothing, and no record', SILENCE, [], ['failure', 'no answer from the model', undefined]],
  ['an error', SILENCE, [API_ERROR, { type: 'info' }], ['failure', API_ERROR.content, undefined]],
  ['an error after some words', 'I will look', [API_ERROR], ['failure', API_ERROR.content, 'I will look']],
  ['an empty answer', SILENCE, [API_ERROR, { type: 'gemini', content: '' }], ['stop', undefined, undefined]],
  ['a second answer', 'I will look\nDone', [{ type: 'gemini', content: 'Done' }], ['stop', undefined, 'Done']],
])('a Gemini turn that ends with %s is understood', ([, response, records, expected], { world }) => {
  const transcript = writeLines(join(world.home, 'chat.jsonl'), records);
  const event = read('gemini', 'AfterAgent', { prompt_response: response, transcript_path: transcript });
  expect([event.kind, event.error, event.lastWords]).toEqual(expected);
});

test.for([
  ['idle', {}, false, 'interrupted'],
  ['busy', {}, true, 'permitted'],
  ['busy', {}, false, undefined],
  ['waiting', {}, true, undefined],
  ['something new', {}, true, undefined],
  ['idle', { statusUpdatedAt: 999 }, false, undefined],
  ['idle', { statusUpdatedAt: 'now' }, false, undefined],
  ['idle', { sessionId: 'another' }, false, undefined],
])("Claude Code's status %s with %j, blocked: %s, means %s", async ([status, more, blocked, kind], { world }) => {
  const { traces } = clientOf('claude');
  const session = { env: { CLAUDE_CONFIG_DIR: world.home }, pid: 7, id: 'a', busy: true, blocked };
  expect(await traces.read(session, 1000)).toBeUndefined();
  writeLines(join(world.home, 'sessions', '7.json'), [{ sessionId: 'a', status, statusUpdatedAt: 2000, ...more }]);
  expect((await traces.read(session, 1000))?.kind).toBe(kind);
});

const cancelledAt = (ms) => ({ type: 'info', content: 'Request cancelled.', timestamp: new Date(ms).toISOString() });

test.for([
  ['a cancellation', [{ type: 'user', content: 'x'.repeat(100_000) }, cancelledAt(2000), { $set: {} }], 'interrupted'],
  ["an earlier turn's cancellation", [cancelledAt(999)], undefined],
  ['a prompt after a cancellation', [cancelledAt(2000), { type: 'user' }], undefined],
  ['a model that says the same words', [{ ...cancelledAt(2000), type: 'gemini' }], undefined],
  ['no messages', [null, 'text', []], undefined],
])("Gemini's transcript with %s is understood", async ([, records, kind], { world }) => {
  const { traces } = clientOf('gemini');
  const session = { env: { GEMINI_CLI_HOME: world.home }, directory: '/shop', id: '12345678-9', busy: true };
  expect(await traces.read(session, 1000)).toBeUndefined();
  writeLines(join(world.home, '.gemini/projects.json'), [{ projects: { '/shop': 'shop' } }]);
  writeLines(join(world.home, '.gemini/tmp/shop/chats/session-1-87654321.jsonl'), [cancelledAt(2000)]);
  writeLines(join(world.home, '.gemini/tmp/shop/chats/session-1-12345678.jsonl'), records);
  expect((await traces.read(session, 1000))?.kind).toBe(kind);
});

test("Cursor's last words are kept whether they come before or after its stop", async ({ world }) => {
  writeConfig(world, { sharePrompts: true });
  const cursor = await startSession(world, 'cursor');
  const shown = async () => JSON.parse(await world.cli(['who', '--json']))[0];
  await cursor.hook('UserPromptSubmit', { prompt: 'go' });
  await cursor.hook('afterAgentResponse', { text: 'Nearly' });
  expect(await shown()).toMatchObject({ state: 'busy', lastWords: 'Nearly' });
  await cursor.hook('Stop', { status: 'completed' });
  await cursor.hook('afterAgentResponse', { text: 'Done' });
  expect(await shown()).toMatchObject({ state: 'idle', lastWords: 'Done' });
});

test('OpenCode is blocked until its last open prompt is answered, and says once who woke it', async ({ world }) => {
  writeConfig(world, { sharePrompts: true });
  const hans = await world.agent();
  const showToast = vi.fn(async () => {});
  const variables = Object.entries(world.env).map(([name, value]) => `${name}=${value}`);
  const prompt = (parts) => plugin['chat.message']({ sessionID: 'a' }, { message: { id: 'm' }, parts });
  const plugin = await createPlugin(['env', '-i', ...variables, process.execPath, PROGRAM, 'hook', 'opencode'])({
    client: { session: { promptAsync: ({ body }) => prompt(body.parts) }, tui: { showToast } },
    directory: world.project,
  });
  const tell = (type, properties) => plugin.event({ event: { type, properties: { sessionID: 'a', ...properties } } });
  const ask = (id) => tell('permission.asked', { id, permission: 'bash', metadata: { command: id } });
  const allow = (requestID) => tell('permission.replied', { requestID, reply: 'once' });
  const shown = async () => JSON.parse(await world.cli(['who', '--json'])).find(({ name }) => name === 'Friedrich');

  await prompt([{ text: 'A file', synthetic: true }, { text: 'go' }]);
  await Promise.all([ask('ls'), ask('pwd'), allow('pwd')]);
  expect(await shown()).toMatchObject({ condition: 'blocked', detail: 'bash: ls', doing: 'go' });
  await allow('ls');
  expect(await shown()).toMatchObject({ state: 'busy', condition: null });
  await hans.send('hello', { to: ['Friedrich'] });
  await tell('session.idle');
  await until(() => showToast.mock.calls.length >= 2, 'both toasts');
  expect(showToast.mock.calls.map(([{ body }]) => body.message)).toEqual([
    expect.stringContaining('Friedrich'),
    expect.stringContaining('Hans'),
  ]);
  await tell('session.deleted');
});

const NEW = 'New session - 2026-01-01T00:00:00.000Z';

test.for([
  ['its own summary', [NEW, 'Tidying'], ['Hans · Tidying']],
  ['no summary yet', [NEW], []],
  ["the person's title", [NEW, 'Tidying', 'Mine'], []],
  ['a title from the start', ['Mine'], []],
])('an OpenCode session with %s gets the right title', ([, seen, expected]) => {
  const set = [];
  const titles = new Titles((_id, title) => set.push(title));
  for (const title of seen) titles.note('a', title);
  titles.name('a', 'Hans');
  expect(set).toEqual(expected);
});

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
