// What is decided without asking Windows. test/windows/ runs the rest.
import { afterAll, expect, test, vi } from 'vitest';
import { windows } from '../../src/base/system/windows.js';

vi.resetModules();
vi.doMock('../../src/base/system/index.js', () => ({ system: windows }));
const { processRef } = await import('../../src/base/processes.js');
const { hasEnded } = await import('../../src/core/agents/presence.js');
vi.doUnmock('../../src/base/system/index.js');
afterAll(() => vi.resetModules());

const MINUTE = 60_000;
const inUse = processRef(process.ppid);
const gone = inUse.replace('||', '|/no/such/file|');
const agent = (fields) => ({
  shared: 0,
  host: inUse,
  bell: `wake-${process.ppid}`,
  server: null,
  actedAt: 0,
  beatAt: 0,
  ...fields,
});

test.for([
  ['whose server has died, while the pid of its client is in use', { server: gone }, 2],
  ['that never had a server, while the pid of its client is in use', {}, 60],
  ['of which no process is known', { host: null, bell: null }, 60],
])('a silent agent %s ends in time', ([, fields, minutes]) => {
  expect(hasEnded(agent(fields), minutes * MINUTE)).toBe(false);
  expect(hasEnded(agent(fields), minutes * MINUTE + 1)).toBe(true);
});

test('an agent whose server runs stays, however long it is silent', () => {
  expect(hasEnded(agent({ server: inUse }), 1000 * MINUTE)).toBe(false);
});

test('a program that is no batch file is started without a shell', () => {
  expect(windows.invocation('C:\\codex.exe', ['"%PATH%"'])).toEqual({ command: 'C:\\codex.exe', args: ['"%PATH%"'] });
});

test.for(['a"b', '%PATH%', 'a\nb'])('a batch file is not given %j', (word) => {
  expect(() => windows.invocation('C:\\codex.CMD', [word])).toThrow('would not take');
});
