import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { startSession } from '../support/session.js';
import { Simulation } from '../support/simulation.js';
import { holdLock, suspendedWriter } from '../support/stores.js';
import { range, sqliteTest, test } from '../support/test.js';
import { isAlive, until } from '../support/world.js';

const edit = { tool_name: 'Write', tool_input: { file_path: 'a.ts' } };

sqliteTest(
  'while a suspended process holds the write lock, a claimed edit is denied, reads answer and no mail is lost',
  async ({ world }) => {
    const [hans, friedrich] = [await world.agent(), await startSession(world, 'claude')];
    await (await friedrich.connect()).join();
    await hans.call('claim', { resources: ['a.ts'] });
    await hans.send('hello', { to: ['Friedrich'] });
    const writer = await suspendedWriter(world);
    const newcomer = await startSession(world, 'claude');
    const answers = [
      await friedrich.hook('PreToolUse', edit),
      await friedrich.toolHook('PreToolUse', edit),
      await newcomer.hook('PreToolUse', edit),
    ];
    for (const { json } of answers) expect(json.hookSpecificOutput.permissionDecision).toBe('deny');
    expect(await friedrich.server.call('read_messages')).toContain('Hans → Friedrich: hello');
    expect(await friedrich.server.call('get_agent_names')).toContain('claims: a.ts');
    expect(await world.cli(['who'])).toContain('claims: a.ts');
    writer.kill('SIGCONT');
    await once(writer, 'exit');
    expect((await friedrich.hook('PostToolUse')).context).toContain('hello');
  },
);

test.for(['hook', 'toolHook'])(
  'by %s, hooks with nothing to say write only a sign of life every five seconds',
  async (via, { sim }) => {
    const [, friedrich] = [await sim.agent(), await sim.startSession('claude')];
    await friedrich.connect();
    await friedrich[via]('UserPromptSubmit', { prompt: 'go' });
    await friedrich[via]('PostToolUse');
    const write = sim.store.write.bind(sim.store);
    let writes = 0;
    sim.store.write = (...args) => ++writes && write(...args);
    for (const _ of range(10)) {
      sim.now += 1000;
      await friedrich[via]('PostToolUse');
    }
    expect(writes).toBe(2);
  },
);

test('a claimed edit is denied with no write, even when a peer has just been killed', async ({ sim }) => {
  const [hans, friedrich, karl] = [
    await sim.agent(),
    await sim.startSession('claude'),
    await sim.startSession('claude'),
  ];
  await hans.call('claim', { resources: ['a.ts'] });
  karl.host.kill('SIGKILL');
  await until(() => !isAlive(karl.host.pid));
  const write = vi.spyOn(sim.store, 'write');
  expect((await friedrich.hook('PreToolUse', edit)).json.hookSpecificOutput.permissionDecision).toBe('deny');
  expect(write).not.toHaveBeenCalled();
});

test("a call that the store refuses does not say that the agent's mail is in another room", async ({ world }) => {
  const sim = new Simulation(world, { patienceMs: 100 });
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  await hans.send('hello', { to: ['Friedrich'] });
  const release = await holdLock(world);
  const { text, isError } = await friedrich.raw('send_message', { message: 'hi' });
  await release();
  expect(isError).toBe(true);
  expect(text).not.toContain('another room');
  expect(await friedrich.check()).toContain('hello');
});

sqliteTest('a hook that the machine does not run for a while still denies a claimed edit', async ({ world }) => {
  await (await world.agent()).call('claim', { resources: ['a.ts'] });
  const { child: hook, done } = world.start(['hook', 'claude'], { input: null });
  await setTimeout(600);
  hook.kill('SIGSTOP');
  hook.stdin.end(JSON.stringify({ hook_event_name: 'PreToolUse', session_id: 's', cwd: world.project, ...edit }));
  await setTimeout(2000);
  hook.kill('SIGCONT');
  expect((await done).stdout).toContain('"deny"');
});
