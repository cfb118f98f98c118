import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { startSession } from '../support/session.js';
import { roomIds, storeOf } from '../support/stores.js';
import { test } from '../support/test.js';
import { until } from '../support/world.js';

test("mail from another machine rings an idle session's bell through its server", async ({ world }) => {
  const hans = await startSession(world, 'claude', { env: { CLAUDE_PID: String(process.pid) } });
  await hans.connect();
  await world.cli(['send', 'hello'], { env: { HOME: world.folder('other-home') } });
  await until(() => statSync(hans.started.json.hookSpecificOutput.watchPaths[0]).size === 1, 'the bell');
  expect((await hans.hook('FileChanged')).code).toBe(2);
});

test('a watcher hears of each change to its topic, and of no other', async ({ world }) => {
  const [watcher, writer] = [storeOf(world), storeOf(world)];
  await writer.read(roomIds);
  const heard = { rung: 0, quiet: 0 };
  for (const topic of Object.keys(heard)) watcher.watch(topic, () => heard[topic]++);
  await until(() => heard.rung === 1 && heard.quiet === 1, 'the hint that a watch has begun');
  for (const count of [2, 3]) {
    await writer.write(async (tx) => tx.changed('rung'), []);
    await until(() => heard.rung === count, 'the hint');
  }
  expect(heard.quiet).toBe(1);
});
