// The macOS side, against its manual page ps(1). The `ps` of Linux takes the same flags, so it stands in there.
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { realPath } from '../../src/base/paths.js';
import { darwin, readPsLine } from '../../src/base/system/darwin.js';
import { test } from '../support/test.js';
import { until } from '../support/world.js';

const START = 'Tue Mar  3 09:05:07 2026';

test.for([
  ['Ss', '/bin/zsh', { command: 'zsh' }],
  ['S+', '-zsh', { command: '-zsh' }],
  ['R', '/Applications/Cursor.app/Contents/MacOS/Cursor Helper (Plugin)', { command: 'Cursor Helper (Plugin)' }],
  ['S+', 'npm exec @scope/name', { command: 'npm exec @scope/name' }],
  ['T+', 'node', { command: 'node', suspended: true }],
  ['Z', '(node)', { command: '(node)', ended: true }],
  ['U', 'node', { command: 'node' }],
])('a line of ps with the state %s and the command %s is read', ([state, command, expected]) => {
  expect(readPsLine(`  501 ${state.padEnd(4)} ${START}     ${command}\n`)).toEqual({
    parent: 501,
    start: START,
    ended: false,
    suspended: false,
    ...expected,
  });
});

test('the real ps gives a process its parent and its name, and knows when it is stopped or gone', async ({ world }) => {
  const child = world.idleProcess();
  expect(darwin.inspect(child.pid, true)).toMatchObject({ parent: process.pid, command: 'sleep', suspended: false });
  child.kill('SIGSTOP');
  try {
    await until(() => darwin.inspect(child.pid, true).suspended, 'ps to show the stop');
  } finally {
    child.kill('SIGKILL');
  }
  await once(child, 'exit');
  expect(darwin.inspect(child.pid, true)).toBeUndefined();
});

test('a process with the same pid and another start is another process', () => {
  expect(darwin.isStill(process.pid, darwin.ownStart())).toBe(true);
  expect(darwin.isStill(process.pid, START)).toBe(false);
});

test('a start is spelled the same in every time zone', () => {
  const { start } = darwin.inspect(process.pid, true);
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => vi.unstubAllEnvs());
  expect(darwin.inspect(process.pid, true).start).toBe(start);
});

test('pids are known by the name that the machine has kept, since its host name follows the network', () => {
  expect(darwin.pidSpace('first-name.local')).toBe('first-name.local');
});

test('a path under /var is the one under /private/var, also before its file exists', ({ world }) => {
  mkdirSync(join(world.root, 'private/var/folders'), { recursive: true });
  symlinkSync('private/var', join(world.root, 'var'));
  expect(realPath(join(world.root, 'var/folders/new/a.ts'))).toBe(join(world.root, 'private/var/folders/new/a.ts'));
});
