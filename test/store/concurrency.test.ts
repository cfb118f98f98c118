import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'vitest';
import { range, test } from '../support/test.js';
import { ERAS, POSTGRES } from '../support/world.js';

const KEEP_ALL = { MCP_MESSAGE_RETENTION_LIMIT: '50000' };
const servers = (world, count, env) =>
  Promise.all(range(count).map((index) => world.server({ era: ERAS[index % 2], env })));

test('twenty agents that start at once get twenty names', async ({ world }) => {
  const names = await Promise.all((await servers(world, 20)).map((server) => server.join()));
  expect(new Set(names).size).toBe(20);
  expect(names).toEqual(expect.arrayContaining(['Hans', 'Jürgen']));
  expect((await world.history()).map(({ content }) => content).sort()).toEqual(
    names.map((name) => `${name} has joined the chat`).sort(),
  );
});

test('eight processes that send at once lose and double nothing', async ({ world }) => {
  const agents = await servers(world, 8, KEEP_ALL);
  const acknowledged = await Promise.all(
    agents.map(async (agent, sender) => {
      const sent = [];
      for (const number of range(100))
        sent.push([String(await agent.send(`${sender}:${number}`)), `${sender}:${number}`]);
      return sent;
    }),
  );
  const history = await world.history();
  expect(history.map(({ id }) => Number(id))).toEqual(range(808).map((index) => index + 1));
  for (const [sender, sent] of acknowledged.entries()) {
    expect(
      history.filter(({ content }) => content.startsWith(`${sender}:`)).map(({ id, content }) => [id, content]),
    ).toEqual(sent);
  }
});

test('fifty calls at once in one process all succeed', async ({ world }) => {
  const hans = await world.server();
  expect(new Set(await Promise.all(range(50).map((number) => hans.send(`m${number}`)))).size).toBe(50);
  expect(await world.history()).toHaveLength(51);
});

test('kill -9 in the middle of sends loses no acknowledged one and blocks nobody', async ({ world }) => {
  const acknowledged = [];
  for (const round of range(6)) {
    const agents = await servers(world, 2, KEEP_ALL);
    await Promise.all(
      agents.map((agent, sender) =>
        Promise.allSettled(
          range(200).map(async (number) => {
            const content = `${round}:${sender}:${number}`;
            acknowledged.push([String(await agent.send(content)), content]);
            if (number === 10 + 17 * round) await agent.kill();
          }),
        ),
      ),
    );
  }
  await (await world.agent()).send('still works');
  const texts = (await world.history()).filter(({ type }) => type === 'text').map(({ id, content }) => [id, content]);
  expect(acknowledged.length).toBeGreaterThan(600);
  expect(texts).toEqual(expect.arrayContaining(acknowledged));
  expect(new Set(texts.map(([, content]) => content)).size).toBe(texts.length);
  if (POSTGRES) return;
  const db = new DatabaseSync(`${world.store}/store.db`);
  expect(db.prepare('PRAGMA integrity_check').get().integrity_check).toBe('ok');
  db.close();
});

test('eight processes open an empty store together, twenty times over', async ({ world }) => {
  for (const round of range(20)) {
    const env = { AGENT_MESSAGING_HOME: `${world.root}/store-${round}` };
    if (POSTGRES) world.usePostgres(POSTGRES);
    const senders = range(8).map(() => world.start(['send', '--json'], { env, input: null }));
    // They open the store only when their input ends, which lines them up better than starting them does.
    await new Promise((resume) => setTimeout(resume, 300));
    for (const { child } of senders) child.stdin.end('hello');
    const results = await Promise.all(senders.map(({ done }) => done));
    expect(results.map(({ code, stderr }) => code && stderr)).toEqual(Array(8).fill(0));
    expect(new Set(results.map(({ stdout }) => JSON.parse(stdout).id)).size).toBe(8);
  }
});
