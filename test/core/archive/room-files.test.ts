import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { FIXTURE, FIXTURE_JSON, FIXTURE_NAME, generatedRoom, save } from '../../support/room-files.js';
import { range, test } from '../../support/test.js';

const OLD = JSON.parse(FIXTURE_JSON);
const IMPORTED = OLD.messages.map(({ id, ...message }, index) => ({ ...message, id: String(index + 1), sourceId: id }));
const SHOP = ['--project', '/home/dev/shop'];

test.for([
  ['gzipped', FIXTURE],
  ['plain', FIXTURE_JSON],
  ['with a BOM and CRLF', `\ufeff${FIXTURE_JSON.replaceAll('\n', '\r\n')}`],
  ['gzipped with a BOM', gzipSync(`\ufeff${FIXTURE_JSON}`)],
  ['in UTF-16', Buffer.from(`\ufeff${FIXTURE_JSON}`, 'utf16le')],
  ['without lastSeen', JSON.stringify({ ...OLD, lastSeen: undefined })],
])('a room file %s gives the same room, once', async ([, content], { live, world }) => {
  await world.cli(['import', save(world.root, 'room.json', content)]);
  expect(await world.cli(['import', save(world.root, 'again.json.gz', FIXTURE)])).toContain('Imported 0 message(s)');
  expect(await live.history({ cwd: SHOP[1] })).toEqual(IMPORTED);
});

test.for([
  ['cut-off gzip', FIXTURE.subarray(0, 400), /cut off/],
  ['cut-off JSON', FIXTURE_JSON.slice(0, 900), /cut off/],
  ['empty', '', /cut off/],
  ['foreign', '{"name": "package"}', /not a room file/],
  [
    'half sound',
    JSON.stringify({ ...OLD, messages: [...OLD.messages, { sender: 'a', content: 'b', timestamp: 'soon' }] }),
    /message 7/,
  ],
  ['Latin-1', Buffer.from(FIXTURE_JSON, 'latin1'), /not UTF-8/],
  ['over 256 MiB unpacked', Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(1024 * 1024, ' ')))), /256 MiB/],
])('a room file that is %s is refused by name and changes nothing', async ([, content, cause], { world }) => {
  const { code, stderr } = await world.run(['import', save(world.root, 'bad.json', content)]);
  expect(code).toBe(1);
  expect(stderr).toContain('bad.json');
  expect(stderr).toMatch(cause);
  expect(await world.cli(['rooms', '--json'])).toBe('[]\n');
});

const TIME = '2026-01-01T00:00:00Z';
const message = (more) => ({ sender: 'Greta', content: 'a', timestamp: TIME, ...more });
const tasks = (count, more) =>
  range(count).map((index) => ({ id: index + 1, title: 't', state: 'done', author: 'Hans', created: TIME, ...more }));
const many = (count, value) => Array(count).fill(value);

test.for([
  ['200,000 finished tasks', () => ({ tasks: tasks(200_000) }), 'more than 11,000 tasks'],
  ['too many messages', () => ({ messages: many(200_001, message()) }), 'more than 200,000 messages'],
  ['too many pins', () => ({ pins: many(1001, {}) }), 'more than 1,000 pins'],
  ['too many resources', () => ({ tasks: tasks(1001, { resources: many(100, 'a.ts') }) }), '100,000 resources'],
  ['braces that make too many', () => ({ tasks: tasks(1001, { resources: ['port:{1..100}'] }) }), '100,000 resources'],
  ['too many recipients', () => ({ messages: [message({ to: many(51, 'Hans') })] }), '50 names in "to"'],
  ['an endless sender', () => ({ messages: [message({ sender: 'x'.repeat(1001) })] }), '1,000 characters in "sender"'],
  ['too much evidence', () => ({ tasks: tasks(1, { evidence: { files: many(201, 'a') } }) }), 'the limit is 200'],
  ['an endless branch', () => ({ tasks: tasks(1, { evidence: { branch: 'x'.repeat(4097) } }) }), 'the limit is 4,096'],
])('a room file with %s is refused with the limit, and makes no room', async ([, parts, limit], { world }) => {
  const file = save(world.root, 'large.json', JSON.stringify({ messages: [], ...parts() }));
  const { code, stderr } = await world.run(['import', file, '--project', '.']);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(limit) });
  expect(await world.cli(['rooms', '--json'])).toBe('[]\n');
});

test('a room file with as many tasks as a room can have is imported', async ({ world }) => {
  const file = save(world.root, 'large.json', JSON.stringify({ messages: [], tasks: tasks(11_000) }));
  expect(await world.cli(['import', file, '--project', '.'])).toMatch(/11,?000 task/);
});

test('a folder is imported file by file, and a bad one does not stop the rest', async ({ world }) => {
  const data = world.folder('data');
  save(data, 'a.json', '{');
  save(data, FIXTURE_NAME, FIXTURE);
  expect((await world.run(['import', data, '--project', '.'])).code).toBe(1);
  expect(await world.history()).toEqual(IMPORTED);
});

test('a new room imports its file from data/, leaves it alone, and not again after forget', async ({ world }) => {
  const file = save(world.folder('shop', 'data'), FIXTURE_NAME, FIXTURE);
  const args = { project_path: '/home/dev/shop' };
  const hans = await world.agent();
  expect(await hans.call('read_messages', args)).toContain('Greta: Starting work on the login page');
  expect(await hans.call('get_agent_names', args)).not.toContain('Greta');
  expect(readFileSync(file)).toEqual(FIXTURE);
  await world.cli(['forget', '--yes', ...SHOP]);
  await hans.close();
  expect(await (await world.agent()).call('read_messages', args)).not.toContain('Greta');
  expect(await world.cli(['import', file])).toContain('Imported 6 message(s)');
});

test('a broken file in data/ is named, and the room works', async ({ world }) => {
  save(world.folder('shop', 'data'), FIXTURE_NAME, FIXTURE.subarray(0, 100));
  const text = await (await world.agent()).call('send_message', { message: 'a', project_path: '/home/dev/shop' });
  expect(text).toContain('Message sent: #2');
  expect(text).toContain(FIXTURE_NAME);
});

test('a file that has grown adds only what is new', async ({ world }) => {
  await world.cli(['import', generatedRoom(world, 5)]);
  expect(await world.cli(['import', generatedRoom(world, 8)])).toContain('Imported 3 message(s)');
});

test('a long import shows progress, raises the limit, and keeps an oversized message whole', async ({
  live,
  world,
}) => {
  const huge = 'long '.repeat(20_000);
  const { stderr } = await world.run(['import', generatedRoom(world, 6000, (index) => (index ? `m${index}` : huge))]);
  expect(stderr).toContain('4,000 of 6,000');
  const hans = await live.agent({ env: { MCP_MESSAGE_RETENTION_LIMIT: '2000' } });
  await hans.send('new');
  expect(Buffer.byteLength(await hans.call('read_messages', { id: 1 }))).toBeLessThan(36_000);
  const { messages } = JSON.parse(await world.cli(['export', '-']));
  expect([messages.length, messages[0].content]).toEqual([6002, huge]);
});

test('an export imports into another room as it was, and into its own adds nothing', async ({ world }) => {
  await world.cli(['send', 'grüß\ndich', '--type', 'command', '--metadata', '{"a":[1]}']);
  for (const name of ['out.json', 'out.json.gz']) await world.cli(['export', name]);
  const exported = JSON.parse(readFileSync(`${world.project}/out.json`, 'utf8'));
  expect(JSON.parse(gunzipSync(readFileSync(`${world.project}/out.json.gz`)))).toEqual(exported);
  expect(Object.keys(exported)).toEqual(['projectPath', 'messages', 'createdAt', 'lastSeen']);
  expect(await world.cli(['import', 'out.json'])).toContain('Imported 0');
  await world.cli(['import', 'out.json.gz', '--project', '/copy']);
  expect(await world.history({}, ['--project', '/copy'])).toEqual([{ ...exported.messages[0], sourceId: '1' }]);
});
