import { userInfo } from 'node:os';
import { expect } from 'vitest';
import { version } from '../../package.json';
import { COMMANDS } from '../../src/cli/commands/index.js';
import { headings, test } from '../support/test.js';
import { PROGRAM, until } from '../support/world.js';

test('every command has help with examples, and takes --project', async ({ world }) => {
  expect(await world.cli(['--version'])).toBe(`${version}\n`);
  for (const create of COMMANDS) expect(await world.cli([create().name(), '--help'])).toMatch(/--project.*Examples:/s);
});

test.for([
  [['shout'], /unknown command/],
  [['tail', '--nope'], /unknown option/],
  [['tail', '-n', 'many'], /-n must be/],
  [['forget', '--yes', '--project', ''], /--project is empty/],
  [['search'], /missing required argument/],
  [['send', ' '], /blank/],
  [['send', 'x', '--type', 'shout'], /--type must be/],
  [['send', 'x', '--metadata', '{'], /--metadata must be/],
  [['send', 'x', '--as', 'juergen'], /agent's name/],
  [['send', 'x', '--as', 'System'], /reserved/],
  [['export', 'room.txt'], /\.json\.gz or \.json/],
])('%j is wrong usage', async ([args, cause], { world }) => {
  expect(await world.run(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
  expect(await world.cli(['rooms', '--json'])).toBe('[]\n');
});

test('the person and a script send, and programs read it as JSON', async ({ world }) => {
  expect(await world.cli(['send', 'hello'])).toMatch(/^Message sent: #1\n/);
  await world.cli(['send', '--as', 'ci', '--type', 'notification', '--metadata', '{"ok":true}'], {
    input: 'build\npassed\n',
  });
  const timestamp = expect.stringMatching(/^\d{4}-.*\.\d{3}Z$/);
  const fromScript = {
    id: '2',
    sender: 'ci',
    content: 'build\npassed',
    timestamp,
    type: 'notification',
    metadata: { ok: true },
  };
  expect(await world.history()).toEqual([
    { id: '1', sender: 'Human', content: 'hello', timestamp, type: 'text', author: userInfo().username },
    fromScript,
  ]);
  expect(JSON.parse(await world.cli(['search', 'PASSED', 'build', '--json']))).toEqual(fromScript);
  expect(headings(await world.cli(['tail', '-n', '1']))).toEqual(['#2 ci (notification): build']);
});

test('who lists active and absent agents', async ({ world }) => {
  world.repository();
  await (await world.agent()).call('heartbeat', { status: 'login' });
  await (await world.agent({ client: 'opencode' })).kill();
  const shared = { directory: world.project, branch: 'main', claims: [] };
  expect(JSON.parse(await world.cli(['who', '--json']))).toMatchObject([
    { name: 'Hans', active: true, client: 'test-client', status: 'login', ...shared },
    { name: 'Friedrich', active: false, client: 'opencode', status: null, ...shared },
  ]);
});

test('tail -f waits for the room, then shows each message once, through init', async ({ world }) => {
  const { output } = world.start(['tail', '-f']);
  await until(() => output.stderr.includes('no room yet'));
  const hans = await world.agent();
  await hans.send('one');
  await world.cli(['init']);
  await hans.send('two');
  await hans.kill();
  await until(() => output.stdout.includes('has left'));
  expect(headings(output.stdout)).toEqual([
    '#1 System: Hans has joined the chat',
    '#2 Hans: one',
    '#3 Hans: two',
    '#4 System: Hans has left the chat',
  ]);
});

test.runIf(process.platform === 'linux')('senders have colours on a terminal, and nowhere else', async ({ world }) => {
  for (const name of ['one', 'two']) await world.cli(['send', '\x1b[31mred', '--as', name]);
  const terminal = (env) =>
    world.cli([], { env, command: ['script', '-qec', `"${process.execPath}" "${PROGRAM}" tail`, '/dev/null'] });
  const colours = [...(await terminal({})).matchAll(/\[(\d+)m(?:one|two)/g)].map(([, colour]) => colour);
  expect(new Set(colours).size).toBe(2);
  expect(await terminal({ NO_COLOR: '1' })).not.toContain('\x1b');
  expect(await world.cli(['tail'])).not.toContain('\x1b');
});

test('forget asks first, and numbers are not reused', async ({ world }) => {
  await world.cli(['send', 'hello']);
  for (const input of ['', 'n\n']) expect((await world.run(['forget'], { input })).code).toBe(1);
  expect(await world.history()).toHaveLength(1);
  await world.cli(['forget'], { input: 'y\n' });
  expect(await world.history()).toEqual([]);
  expect(await world.cli(['send', 'again'])).toContain('#2');
});
