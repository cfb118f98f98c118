// pi's extension, given the events that are hard to bring about in the real program, and pi's files.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { WAKE_NOTICE } from '../../src/clients/client.js';
import { createPlugin } from '../../src/clients/pi/extension.js';
import { piSetup } from '../../src/clients/pi/setup.js';
import { test } from '../support/test.js';
import { PROGRAM, until } from '../support/world.js';

const MAIL = 'The schema has changed';
const OUTPUT = { type: 'text', text: 'The output' };

/** The extension as Friedrich, in a turn, and its peer Hans. */
async function working(world) {
  const hans = await world.agent();
  const handlers = {};
  const sendMessage = vi.fn();
  const context = {
    cwd: world.project,
    hasUI: true,
    sessionManager: { getSessionId: () => 'a' },
    ui: { notify() {}, setStatus() {} },
    isIdle: vi.fn(() => false),
  };
  const variables = Object.entries(world.env).map(([name, value]) => `${name}=${value}`);
  createPlugin(['env', '-i', ...variables, process.execPath, PROGRAM, 'hook', 'pi'])({
    on: (name, handler) => Object.assign(handlers, { [name]: handler }),
    sendMessage,
  });
  const emit = (name, event = {}) => handlers[name](event, context);
  await emit('session_start', { reason: 'startup' });
  await emit('before_agent_start', { prompt: 'go' });
  return {
    context,
    emit,
    sendMessage,
    send: () => hans.send(MAIL, { to: ['Friedrich'] }),
    endTool: (fields) => emit('tool_result', { toolName: 'read', toolCallId: '1', content: [OUTPUT], ...fields }),
    settle: (fields) => emit('agent_before_settle', { outcome: 'completed', entries: [], continue: false, ...fields }),
    quit: () => emit('session_shutdown', { reason: 'quit' }),
  };
}

test("mail follows a script's result, and not that of a call which the script makes", async ({ world }) => {
  const { send, endTool, quit } = await working(world);
  await send();
  expect(await endTool({ toolCallId: '2', parentToolCallId: '1' })).toBeUndefined();
  expect(await endTool({ toolName: 'codemode', structuredContent: { kept: true } })).toEqual({
    content: [OUTPUT, { type: 'text', text: expect.stringContaining(MAIL) }],
    structuredContent: { kept: true },
  });
  await quit();
});

test('after compaction in the middle of a turn, the next result has the briefing, once', async ({ world }) => {
  const { emit, endTool, quit } = await working(world);
  await emit('session_compact');
  expect((await endTool()).content.at(-1).text).toContain('How to use the room');
  expect((await endTool()).content).toEqual([OUTPUT]);
  await quit();
});

test("mail prevents only a stop that would happen, and keeps other extensions' entries", async ({ world }) => {
  const { send, settle, quit } = await working(world);
  await send();
  expect(await settle({ outcome: 'error' })).toBeUndefined();
  expect(await settle({ continue: true })).toBeUndefined();
  expect(await settle({ entries: [{ type: 'custom' }] })).toMatchObject({
    entries: [{ type: 'custom' }, { type: 'custom_message', content: WAKE_NOTICE }],
    continue: true,
  });
  await quit();
});

test('a bell that rings while pi still ends its turn wakes it afterwards', async ({ world }) => {
  const { context, send, sendMessage, settle, quit } = await working(world);
  await settle();
  await send();
  await until(() => context.isIdle.mock.calls.length > 1, 'the extension to wait');
  expect(sendMessage).not.toHaveBeenCalled();
  context.isIdle.mockReturnValue(true);
  await until(() => sendMessage.mock.calls.length > 0, 'the wake');
  expect(sendMessage).toHaveBeenCalledWith(expect.objectContaining({ content: WAKE_NOTICE }), { triggerTurn: true });
  await quit();
});

test.for([
  [undefined, '/home/me/.pi/agent/mcp.json'],
  ['/etc/pi', '/etc/pi/mcp.json'],
  ['~/work', '/home/me/work/mcp.json'],
])('with PI_CODING_AGENT_DIR as %s the server goes into %s', ([PI_CODING_AGENT_DIR, file]) => {
  const where = { env: { PI_CODING_AGENT_DIR }, userHome: '/home/me', project: undefined };
  expect(piSetup.files(where).server).toEqual([file]);
});

test('setup finds pi by its folder, doctor passes it, and --remove takes both files away', async ({ world }) => {
  mkdirSync(join(world.home, '.pi'));
  await world.cli(['setup']);
  const { mcpServers } = JSON.parse(readFileSync(join(world.home, '.pi/agent/mcp.json'), 'utf8'));
  expect(mcpServers['agent-messaging'].exposure).toBe('direct');
  expect(await world.cli(['doctor'])).toMatch(/^ok +pi\b/m);
  await world.cli(['setup', 'pi', '--remove']);
  expect(existsSync(join(world.home, '.pi/agent'))).toBe(false);
});

test.for(['{} // mine', '{"mcpServers": {},}'])('setup refuses %s, which pi cannot read', async (text, { world }) => {
  const file = join(world.home, '.pi/agent/mcp.json');
  mkdirSync(join(world.home, '.pi/agent'), { recursive: true });
  writeFileSync(file, text);
  await expect(world.cli(['setup', 'pi'])).rejects.toThrow('mcp.json');
  expect(readFileSync(file, 'utf8')).toBe(text);
});
