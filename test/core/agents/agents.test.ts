import { expect } from 'vitest';
import { isRunning, thisProcess } from '../../../src/base/processes.js';
import { headings, range, test } from '../../support/test.js';

const MINUTE = 60_000;
const active = async (agent) => (await agent.call('get_agent_names')).split('\n')[2];

test('names come in order, then with a suffix', async ({ sim }) => {
  const names = [];
  for (const _ of range(52)) names.push((await sim.agent()).name);
  expect(names.join(' ')).toBe(
    'Hans Friedrich Karl Wilhelm Otto Heinrich Hermann Ernst Paul Werner Walter Franz Josef Ludwig Georg Klaus Günter Dieter Helmut Jürgen Gerhard Wolfgang Horst Manfred Bernd Greta Frieda Margarete Emma Anna Liesel Helga Gertrud Ingrid Monika Ursula Brigitte Christa Renate Petra Sabine Heike Katrin Claudia Stefanie Anke Ute Beate Karin Martina Hans2 Friedrich2',
  );
});

test('when all names have been used, a new agent gets the one away longest', async ({ sim, world }) => {
  const agents = [];
  for (const _ of range(50)) agents.push(await sim.agent());
  await agents[4].close();
  sim.now += 1000;
  await agents[1].close();
  expect((await sim.agent({ cwd: world.folder('other') })).name).toBe('Otto');
});

test('a name survives kill -9, with one entry in the list', async ({ world }) => {
  await world.agent();
  await (await world.agent()).kill();
  const again = await world.agent();
  expect(again.name).toBe('Friedrich');
  expect(JSON.parse(await world.cli(['who', '--json'])).map(({ name }) => name)).toEqual(['Hans', 'Friedrich']);
  expect(headings(await again.call('read_messages')).slice(2)).toEqual([
    '#3 System: Friedrich has left the chat',
    '#4 System: Friedrich has joined the chat',
  ]);
});

test('another client or directory does not take over an agent', async ({ sim, world }) => {
  await (await sim.agent()).close();
  expect((await sim.agent({ client: 'other' })).name).toBe('Friedrich');
  expect((await sim.agent({ cwd: world.folder('other') })).name).toBe('Karl');
  expect((await sim.agent()).name).toBe('Hans');
});

test('the same client session comes before the agent that left last', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent({ id: 'one' }), await sim.agent({ id: 'two' })];
  await hans.close();
  sim.now += 1000;
  await friedrich.close();
  expect((await sim.agent({ id: 'one' })).name).toBe('Hans');
});

test.for([
  ['JUERGEN', /another live session is Jürgen/],
  ['system', /reserved/],
  ['9 lives', /not a name/],
])('a session that cannot be %s is told once', async ([name, why], { sim }) => {
  await sim.agent({ env: { AGENT_MESSAGING_NAME: 'Ju\u0308rgen' } });
  const second = sim.session({ env: { AGENT_MESSAGING_NAME: name } });
  const first = await second.call('get_agent_names');
  expect(first).toMatch(/^You are: Hans\n/);
  expect(first).toMatch(why);
  expect(await second.call('get_agent_names')).not.toMatch(why);
});

test('sessions that share a process are different agents, and a subagent is its parent', async ({ world }) => {
  const codex = await world.server({ client: 'codex-mcp-client' });
  const name = (meta) => codex.join({ meta });
  expect([
    await name({ threadId: 'a' }),
    await name({ threadId: 'b' }),
    await name({ threadId: 'c', sessionId: 'a' }),
  ]).toEqual(['Hans', 'Friedrich', 'Hans']);
  await codex.kill();
  expect(await active(await world.agent())).toBe('Karl');
});

test('a live process is never gone, however long it is silent', async ({ sim, world }) => {
  await world.agent();
  sim.now = Date.now() + 1000 * MINUTE;
  expect(await active(await sim.agent())).toBe('Hans, Friedrich');
});

test('a process that cannot be checked is gone after two silent minutes, and returns with its next beat', async ({
  sim,
}) => {
  const hans = await sim.agent({ server: '1|1|another machine' });
  const friedrich = await sim.agent();
  sim.now += 1.5 * MINUTE;
  await hans.connection.beat();
  sim.now += 1.5 * MINUTE;
  expect(await active(friedrich)).toBe('Hans, Friedrich');
  sim.now += MINUTE;
  expect(await active(friedrich)).toBe('Friedrich');
  await hans.connection.beat();
  expect(await active(friedrich)).toBe('Friedrich, Hans');
});

test('a session with no process of its own ends after an idle hour, and returns under its name', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  sim.now += 59 * MINUTE;
  expect(await active(friedrich)).toBe('Hans, Friedrich');
  sim.now += 2 * MINUTE;
  expect(await active(friedrich)).toBe('Friedrich');
  expect(await active(hans)).toBe('Friedrich, Hans');
});

test('a reused pid is not the process that had it', () => {
  expect(isRunning(thisProcess().replace(/\|[^|]*\|/, '|1|'))).toBe(false);
});
