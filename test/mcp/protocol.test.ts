import { existsSync, readdirSync, statSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { headings, range, sqliteTest, test } from '../support/test.js';
import { ERAS, isAlive, PROGRAM, until } from '../support/world.js';

describe.for(ERAS)('a client of the %s protocol', (era) => {
  test('talks to an agent of the other era', async ({ world }) => {
    const hans = await world.agent({ era, client: 'claude-code', probe: true });
    const friedrich = await world.agent({ era: ERAS.find((other) => other !== era) });
    if (era === '2026') expect(hans.client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
    expect(
      await hans.call('send_message', {
        message: 'Rebase first.\nThe type changed.',
        message_type: 'command',
        metadata: { v: 1 },
      }),
    ).toMatch(/^You are: Hans\nMessage sent: #3\n/);
    const result = await friedrich.raw('read_messages');
    expect(result.structuredContent).toBeUndefined();
    expect(result.text.replace(/\d\d:\d\d:\d\d/g, 'T').replace(/^\d{4}-\d\d-\d\d \(UTC\+0[12]:00\)$/m, 'DAY')).toBe(
      [
        'You are: Friedrich',
        'Last 3 message(s):',
        'DAY',
        '#1 [T] System: Hans has joined the chat',
        '#2 [T] System: Friedrich has joined the chat',
        '#3 [T] Hans (command): Rebase first.',
        '    The type changed.',
        '    metadata: {"v":1}',
      ].join('\n'),
    );
    expect(await friedrich.call('get_agent_names')).toContain(
      'Agents in this chat room:\nHans, Friedrich\n- Hans (claude-code',
    );
  });

  test('gets small, plain schemas with honest annotations', async ({ world }) => {
    const { client } = await world.server({ era });
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([
      'send_message',
      'read_messages',
      'search_messages',
      'get_agent_names',
      'heartbeat',
      'wait_for_messages',
      'claim',
      'release',
      'task',
      'pin',
    ]);
    expect(client.getServerVersion().name).toBe('agent-messaging');
    expect(Buffer.byteLength(JSON.stringify(tools.slice(0, 8)))).toBeLessThanOrEqual(5500);
    expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(7000);
    expect(Buffer.byteLength(client.getInstructions())).toBeLessThanOrEqual(900);
    expect(JSON.stringify(tools)).not.toMatch(/"(\$ref|const|anyOf|oneOf|allOf|exclusiveM\w+)"/);
    for (const { inputSchema, annotations } of tools) {
      expect(inputSchema.properties).toHaveProperty('project_path');
      for (const property of Object.values(inputSchema.properties)) expect(property.type).toBeTypeOf('string');
      expect(annotations).toMatchObject({ destructiveHint: false, openWorldHint: false });
    }
    expect(tools[0].annotations).toMatchObject({ readOnlyHint: false, idempotentHint: false });
  });

  test('is refused bad input, and goes on', async ({ world }) => {
    const hans = await world.server({ era });
    expect(await hans.refused('send_message', { message: 'x'.repeat(2_000_000) })).toMatch(/^You are: Hans\n.*32 KiB/);
    await expect(hans.raw('no_such_tool')).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('Unknown tool "no_such_tool". Valid tools: send_message'),
    });
    expect(await hans.send('fine')).toBe(2);
  });

  test('has a write of 32 MiB checked, is refused a request past the limit, and goes on', async ({ world }) => {
    const [hans, friedrich] = [await world.agent(), await world.agent({ era, client: 'claude-code' })];
    await hans.call('claim', { resources: ['big.txt'] });
    const write = (mib) =>
      friedrich.call('hook', {
        client: 'claude',
        hook_event_name: 'PreToolUse',
        session_id: 'large',
        tool_name: 'Write',
        tool_input: JSON.stringify({ content: 'x'.repeat(mib * 2 ** 20), file_path: 'big.txt' }),
      });
    expect(await write(32)).toContain('"deny"');
    await expect(write(65)).rejects.toMatchObject({ code: -32600, message: expect.stringContaining('64 MiB') });
    expect(await write(0)).toContain('"deny"');
  });
});

test('twenty servers that only list their tools leave no trace', async ({ world }) => {
  await Promise.all(
    range(20).map(async (index) => (await world.server({ era: ERAS[index % 2], probe: true })).client.listTools()),
  );
  expect(existsSync(world.store)).toBe(false);
  expect((await world.agent()).name).toBe('Hans');
});

sqliteTest('the store is private, and nothing is written into the project', async ({ world }) => {
  await (await world.agent()).send('hello');
  expect(statSync(world.store).mode & 0o777).toBe(0o700);
  expect(readdirSync(world.project)).toEqual([]);
});

test.concurrent.for(['SIGINT', 'SIGTERM', 'SIGKILL'])('after %s the agent leaves once', async (signal, { world }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  await friedrich.kill(signal);
  expect(await hans.call('get_agent_names')).toContain('room:\nHans\n');
  await world.cli(['who']);
  expect(headings(await hans.call('read_messages')).slice(2)).toEqual(['#3 System: Friedrich has left the chat']);
});

test.concurrent('the server exits when its client dies while something else holds its input open', async ({
  world,
}) => {
  const client = `const server = require('child_process').spawn(process.execPath, [process.argv[1]], { stdio: 'inherit' });
    console.error(server.pid);`;
  // The test's own process is what holds the pipe, through a shell that outlives the client.
  const shell = [
    'sh',
    '-c',
    `"$0" -e "$1" "$2" <&0; exec sleep 60`,
    process.execPath,
    `${client} console.error(process.pid);`,
    PROGRAM,
  ];
  const hans = await world.agent({ era: '2025', command: shell });
  const [serverPid, clientPid] = hans.stderr.split('\n').map(Number);
  process.kill(clientPid, 'SIGKILL');
  await until(async () => JSON.parse(await world.cli(['who', '--json']))[0].active === false, 'Hans to leave');
  expect(isAlive(hans.pid)).toBe(true);
  expect(serverPid).not.toBe(hans.pid);
  await hans.kill();
});
