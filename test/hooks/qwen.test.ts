// What Qwen Code's events mean, what wakes it, and what `setup` writes for it.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { actionOf } from '../../src/clients/actions.js';
import { qwen } from '../../src/clients/qwen/hooks.js';
import { qwenSetup } from '../../src/clients/qwen/setup.js';
import { test } from '../support/test.js';

const read = (event, fields) => qwen.readHook({ hook_event_name: event, session_id: 'a', ...fields });
const batch = (...statuses) => ({ tool_calls: statuses.map((status) => ({ status })) });

test.for([
  ['SessionStart', { source: 'startup' }, { kind: 'start', mute: true }],
  ['UserPromptSubmit', { prompt: 'expanded', submitted_prompt: 'typed' }, { prompt: 'typed' }],
  ['UserPromptSubmit', { prompt: 'from the history' }, { prompt: 'from the history' }],
  ['UserPromptSubmit', { prompt: '' }, { prompt: undefined }],
  ['UserPromptSubmit', { prompt: '<system-reminder>Plan</system-reminder>\n' }, { prompt: undefined }],
  ['PostToolBatch', batch('cancelled', 'success'), { kind: 'after-tool' }],
  ['PostToolBatch', batch('cancelled'), { kind: 'stop', interrupted: true }],
  ['PostToolBatch', { ...batch('cancelled'), agent_id: 'b' }, { kind: 'after-tool' }],
  ['Stop', { last_assistant_message: '[no response text]' }, { lastWords: undefined, shows: { line: true } }],
  [
    'StopFailure',
    { error: 'rate_limit', last_assistant_message: '429' },
    { error: 'rate_limit', lastWords: undefined },
  ],
])('Qwen’s %s with %j is read as %j', ([event, fields, wanted]) => {
  expect(read(event, fields)).toMatchObject(wanted);
});

test.for(['run_shell_command', 'monitor'])('Qwen’s %s is checked in the directory where it runs', (tool_name) => {
  const { tool, toolInput } = read('PreToolUse', { tool_name, tool_input: { command: 'ls', directory: '/shop/web' } });
  const inBackground = tool_name === 'monitor' || undefined;
  expect(actionOf(qwen, tool, toolInput)).toEqual({
    kind: 'shell',
    command: 'ls',
    directory: '/shop/web',
    inBackground,
  });
});

const [BEFORE, NOW, AFTER] = [1000, 2000, 3000].map((ms) => new Date(ms).toISOString());
const REQUEST = { type: 'user', timestamp: BEFORE };
const API_ERROR = { type: 'system', systemPayload: { uiEvent: { 'event.name': 'qwen-code.api_error' } } };

test.for([
  ['a request with no answer', true, [REQUEST, { type: 'system' }]],
  ['an answer', undefined, [REQUEST, { type: 'assistant' }]],
  ['an error', undefined, [REQUEST, API_ERROR]],
  ['the request of the next turn', undefined, [{ ...REQUEST, timestamp: AFTER }]],
  ['nothing', undefined, []],
])('for an idle Qwen whose transcript ends with %s, `interrupted` is %s', ([, interrupted, records], { world }) => {
  const transcript_path = join(world.root, 'chat.jsonl');
  writeFileSync(transcript_path, records.map((record) => JSON.stringify(record)).join('\n'));
  const event = read('Notification', { notification_type: 'idle_prompt', transcript_path, timestamp: NOW });
  expect(event?.interrupted).toBe(interrupted);
});

test('Qwen counts as one that can be woken only if it has a socket', () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('QWEN_CODE_MESSAGING_SOCKET', undefined);
  expect(qwen.watchesBell).toBeUndefined();
  vi.stubEnv('QWEN_CODE_MESSAGING_SOCKET', 'inbox');
  expect(qwen.watchesBell).toBe(true);
});

test('a wake gives Qwen’s socket the token and then the notice, and fails if nothing listens', async ({ world }) => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('QWEN_CODE_MESSAGING_TOKEN', 'a-token');
  const socket = join(world.root, 'inbox');
  await expect(qwen.waker.wake(socket, 'a', 'Wake up')).rejects.toThrow('ENOENT');

  const received = new Promise((resolve) => {
    const server = createServer((connection) => resolve(text(connection))).listen(socket);
    onTestFinished(() => void server.close());
  });
  await qwen.waker.wake(socket, 'a', 'Wake up');
  const lines = (await received).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { msgV: 1, type: 'auth', token: 'a-token' },
    { msgV: 1, type: 'user', toSessionId: 'a', message: { role: 'user', content: 'Wake up' } },
  ]);
});

test('QWEN_HOME moves the user’s settings, and may start with ~', () => {
  const { hooks } = qwenSetup.files({ env: { QWEN_HOME: '~/other' }, userHome: '/home/me', project: undefined });
  expect(hooks).toBe('/home/me/other/settings.json');
});

function settingsWith(world, content) {
  mkdirSync(join(world.home, '.qwen'), { recursive: true });
  const file = join(world.home, '.qwen', 'settings.json');
  writeFileSync(file, content);
  return () => readFileSync(file, 'utf8');
}

test('doctor accepts what setup writes for Qwen, and --remove gives back the file with its comments', async ({
  world,
}) => {
  const before = '{\n  // Mine\n  "ui": {}\n}\n';
  const settings = settingsWith(world, before);
  await world.cli(['setup', 'qwen']);
  const { code, stdout } = await world.run(['doctor']);
  expect(stdout).toMatch(/^ok +qwen: .*its server and hook answer/m);
  expect(code, stdout).toBe(0);
  await world.cli(['setup', 'qwen', '--remove']);
  expect(settings()).toBe(before);
});

test('setup refuses a trailing comma, which Qwen cannot read', async ({ world }) => {
  const before = '{ "ui": {}, }';
  const settings = settingsWith(world, before);
  const { code, stdout, stderr } = await world.run(['setup', 'qwen']);
  expect(stdout + stderr).toContain('comma');
  expect(code).not.toBe(0);
  expect(settings()).toBe(before);
});
