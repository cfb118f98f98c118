import { expect } from 'vitest';
import { sendAsPerson } from '../../../src/core/connections/person.js';
import { locate } from '../../../src/core/rooms/places.js';
import { listRooms } from '../../../src/core/views/room-list.js';
import { textsIn } from '../../support/flood.js';
import { generatedRoom } from '../../support/room-files.js';
import { headings, idsIn, range, test } from '../../support/test.js';

const SMALL = { env: { MCP_MESSAGE_RETENTION_LIMIT: '100' } };
const DAY = 24 * 3600_000;
const trio = async (sim, options) => [await sim.agent(options), await sim.agent(options), await sim.agent(options)];
/** The mail at the end of a result that lists nothing else. */
const mailOf = async (agent) => idsIn(await agent.call('get_agent_names'));

test.for([
  ['@Friedrich look', true],
  ['ask (@FRIEDRICH), or not', true],
  ["@Friedrich's turn.", true],
  ['@Karl/@Friedrich', true],
  ['done.@Friedrich(urgent)', true],
  ['see docs/@all', false],
  ['run:\n\n    @all', false],
  ['请@Friedrich看看', true],
  ['**@all** stop', true],
  ['a stray ` and @Friedrich', true],
  ['```\ncode\n```\n@Friedrich', true],
  ['`@Friedrich`', false],
  ['`` a ` @all ``', false],
  ['```ts\n@Friedrich\n```', false],
  ['~~~\n@all', false],
  ['mail@Friedrich.de', false],
  ['@friedrich/package and @types/node', false],
  ['https://example.com/@Friedrich', false],
  ['@Friedrichshain @nobody', false],
])('%j is mail: %s', async ([text, isMail], { sim }) => {
  const [hans, friedrich] = await trio(sim);
  const id = await hans.send(text);
  expect(await mailOf(friedrich)).toEqual(isMail ? [id] : []);
  expect(idsIn(await friedrich.check())).toEqual(isMail ? [] : [id]);
});

test('to decides who is interrupted, and anyone can read it', async ({ sim }) => {
  const [hans, friedrich, karl] = await trio(sim);
  const id = await hans.send('for you', { to: 'friedrich' });
  expect(idsIn(await karl.check())).toEqual([]);
  expect(await karl.call('read_messages')).toContain('Hans → Friedrich: for you');
  expect(await mailOf(friedrich)).toEqual([id]);
  expect(await mailOf(friedrich)).toEqual([]);
});

test('a reply is mail for the asker and chatter for the rest, and the sender sees receipts', async ({ sim }) => {
  const [hans, friedrich, karl] = await trio(sim);
  const id = await hans.send('who?', { to: '["Friedrich", "Karl"]' });
  const reply = await friedrich.send('me', { reply_to: `#${id}` });
  expect(headings(await hans.call('read_messages', { id }))).toEqual([
    `#${id} Hans → Friedrich, Karl (seen by Friedrich): who?`,
    `#${reply} Friedrich (reply to #${id}): me`,
  ]);
  expect(await karl.call('get_agent_names')).toContain('1 of chatter');
  expect(await friedrich.call('read_messages')).toContain(`Friedrich (reply to #${id}, seen): me`);
});

test.for([
  [
    { to: ['Fridrich'] },
    /No agent named "Fridrich" in this room. Did you mean Friedrich\? Here: Hans, Friedrich, Karl\./,
  ],
  [{ to: ['Friedrich', 'Nobody'] }, /No agent named "Nobody" in this room. Here/],
  [{ to: ['hans'] }, /only yourself/],
  [{ to: range(51).map(() => 'Karl') }, /limit is 50/],
  [{ to: [{}] }, /to must be a list of strings/],
  [{ reply_to: 99 }, /reply_to: there is no message #99/],
  [{ wait_seconds: -1 }, /wait_seconds must be/],
])('a send with case %# is refused and stores nothing', async ([args, cause], { sim }) => {
  const [hans] = await trio(sim);
  expect(await hans.raw('send_message', { message: 'x', ...args })).toMatchObject({
    isError: true,
    text: expect.stringMatching(cause),
  });
  expect(await hans.send('next')).toBe(4);
});

test('mail to everyone goes to those active, and the person is heard by all unless they pick someone', async ({
  sim,
  world,
}) => {
  const [hans, friedrich, karl] = await trio(sim);
  await karl.close();
  const person = async (content) =>
    (await sendAsPerson(sim.context(), locate(world.project, '/'), { content })).message.id;
  const [toAll, fromPerson, forHans] = [
    await hans.send('a', { to: ['all'] }),
    await person('b'),
    await person('@Hans c'),
  ];
  expect([await mailOf(hans), await mailOf(friedrich), await mailOf(karl)]).toEqual([
    [fromPerson, forHans],
    [toAll, fromPerson],
    [],
  ]);
});

test('a search hit, the command line and a subagent leave mail unseen', async ({ sim, world }) => {
  sim.now = Date.now();
  const [hans, friedrich] = await trio(sim);
  const [chatter, mail] = [await hans.send('needle'), await hans.send('b', { to: ['Friedrich'] })];
  await world.cli(['tail']);
  await world.cli(['search', 'b']);
  await friedrich.raw('read_messages', {}, { subagent: true });
  expect(idsIn((await friedrich.raw('heartbeat', {}, { subagent: true })).text)).toEqual([]);
  expect(idsIn(await friedrich.call('search_messages', { query: 'needle' }))).toEqual([chatter, mail]);
  expect(idsIn(await friedrich.check())).toEqual([chatter]);
});

test('a refusal ends with mail too, and of another room a result gives only a count', async ({ sim, world }) => {
  const [hans, friedrich] = await trio(sim);
  await hans.send('shop secret', { to: ['Friedrich'] });
  const project_path = world.folder('blog');
  for (const args of [{ message: 'a', project_path }, { project_path }]) {
    const { text } = await friedrich.raw('send_message', args);
    expect(text).toContain(`1 unseen mail in another room: wait_for_messages with project_path "${world.project}"`);
    expect(text).not.toContain('secret');
  }
  expect((await friedrich.raw('send_message')).text).toContain('shop secret');
});

test('300 messages, some of the largest size, come in results that fit, in order and each once', async ({ sim }) => {
  const [hans, friedrich] = await trio(sim);
  const sent = [];
  for (const index of range(300)) {
    const text = '語'.repeat(index % 30 ? 300 : 10_922);
    sent.push([await hans.send(text, { to: ['Friedrich'] }), text]);
  }
  const results = [];
  do results.push(await (results.length % 2 ? friedrich.check() : friedrich.call('heartbeat')));
  while (results.at(-1).includes('more of your mail') && results.length < 400);
  for (const text of results) expect(Buffer.byteLength(text)).toBeLessThanOrEqual(20 * 1024);
  expect([...textsIn(results.join('\n'))]).toEqual(sent);
});

test('unseen mail outlives pruning and can be answered, and pruned chatter is counted', async ({ sim }) => {
  const [hans, friedrich] = await trio(sim, SMALL);
  const id = await hans.send('hand-over', { to: ['Friedrich'] });
  for (const number of range(130)) await hans.send(`m${number}`);
  const text = await friedrich.check();
  expect(idsIn(text)).toEqual([id, ...range(100).map((index) => id + 31 + index)]);
  expect(text).toContain('30 message(s) of chatter were pruned');
  expect(await friedrich.check()).toBe('You are: Friedrich\nNo new messages in this room.');
  const reply = await friedrich.send('got it', { reply_to: id });
  expect(await mailOf(hans)).toEqual([reply]);
});

test.for([
  [29, 1],
  [31, 0],
])('%i days after it was pruned, %i mail waits', async ([days, count], { sim }) => {
  const [hans, friedrich] = await trio(sim, SMALL);
  await friedrich.close();
  await hans.send('hand-over', { to: ['Friedrich'] });
  for (const number of range(100)) await hans.send(`m${number}`);
  sim.now += days * DAY;
  await listRooms(sim.context());
  expect(await mailOf(friedrich)).toHaveLength(count);
});

test('a name with unseen mail is not given away, and a reply never reaches the next holder of a name', async ({
  sim,
  world,
}) => {
  const agents = [];
  for (const _ of range(50)) agents.push(await sim.agent());
  const said = await agents[1].send('old');
  await agents[9].send('wait for you', { to: ['Hans'] });
  await agents[0].close();
  await agents[1].close();
  const newcomer = await sim.agent({ client: 'other' });
  expect(newcomer.name).toBe('Friedrich');
  await agents[9].send('answer', { reply_to: said });
  expect(await mailOf(newcomer)).toEqual([]);
  expect((await sim.agent({ cwd: world.folder('other') })).name).toBe('Hans2');
});

test('after kill -9 the same session gets its mail, and a new one gets it marked', async ({ world }) => {
  const hans = await world.agent();
  const meta = { sessionId: 'one' };
  let friedrich = await world.server();
  await friedrich.join({ meta });
  for (const [options, label] of [
    [{ meta }, ''],
    [{}, ' (sent to an earlier session)'],
  ]) {
    await friedrich.kill();
    expect(await hans.call('send_message', { message: 'hello', to: ['Friedrich'] })).toContain(
      'Away, so it waits: Friedrich',
    );
    friedrich = await world.server();
    const text = await friedrich.call('get_agent_names', {}, options);
    expect(text).toMatch(/^You are: Friedrich\n.*\nHans, Friedrich\n/);
    expect(text).toContain(`Hans → Friedrich${label}: hello`);
  }
});

test('an import makes nothing unseen, and init carries unseen mail into the new room', async ({ live, world }) => {
  const cwd = world.folder('shop', 'web');
  const [hans, friedrich] = [await live.agent({ cwd }), await live.agent({ cwd })];
  await world.cli(['import', generatedRoom(world, 3, () => '@Friedrich'), '--project', cwd]);
  await hans.send('before init', { to: ['Friedrich'] });
  await world.cli(['init']);
  expect(headings(await friedrich.call('wait_for_messages', { timeout_seconds: 0 }))).toEqual([
    expect.stringContaining('Hans → Friedrich: before init'),
  ]);
});

test('a read marks mail to an earlier session, and a refusal for the own path ends with the mail', async ({
  sim,
  world,
}) => {
  const [hans, friedrich] = await trio(sim);
  await friedrich.close();
  await hans.send('old order', { to: ['Friedrich'] });
  const next = sim.session();
  expect(await next.call('read_messages')).toContain('(sent to an earlier session): old order');
  await hans.send('new order', { to: ['Friedrich'] });
  expect((await next.raw('send_message', { project_path: world.project })).text).toContain('Friedrich: new order');
});
