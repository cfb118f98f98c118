// The moment of an upgrade: the migration is cut short, is started by many at once, or finds a release's server running.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect } from 'vitest';
import { psql } from '../support/postgres.js';
import { until } from '../support/world.js';
import { RELEASES } from './support/releases.js';
import { onEachStore, test } from './support/test.js';
import { leave } from './support/work.js';

const NOW = { timeout_seconds: 0 };
const SPILLED_BYTES = 2_000_000;

function sqlite(world, sql) {
  const db = new DatabaseSync(join(world.store, 'store.db'));
  db.exec(sql);
  db.close();
}

/** A trigger holds the migration up where it rewrites the mail, which is after it has taken the agents apart. */
const STALLS = {
  SQLite: {
    // More than the cache holds, so that uncommitted pages reach the disk.
    set: (world) =>
      sqlite(
        world,
        `CREATE TABLE ballast (data);
         CREATE TRIGGER stall AFTER UPDATE ON mail BEGIN
           INSERT INTO ballast VALUES (zeroblob(${10 * SPILLED_BYTES}));
           SELECT (WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT COUNT(*) FROM endless);
         END;
         PRAGMA wal_checkpoint(TRUNCATE)`,
      ),
    isReached: (world) => statSync(join(world.store, 'store.db-wal'), { throwIfNoEntry: false })?.size > SPILLED_BYTES,
    clear: (world) => sqlite(world, 'DROP TRIGGER stall; DROP TABLE ballast'),
  },
  PostgreSQL: {
    set: ({ env }) =>
      psql(
        env.AGENT_MESSAGING_URL,
        `CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
           PERFORM pg_sleep(2); RETURN NULL;
         END $$;
         CREATE TRIGGER stall AFTER UPDATE ON agent_messaging.mail EXECUTE FUNCTION stall()`,
      ),
    isReached: ({ env }) =>
      psql(
        env.AGENT_MESSAGING_URL,
        "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()",
      ) === '1',
    clear: ({ env }) => psql(env.AGENT_MESSAGING_URL, 'DROP FUNCTION stall CASCADE'),
  },
};

describe.for(onEachStore(RELEASES))('upgrading $name on $store', ({ folder, store }) => {
  /** Friedrich has unseen mail. The servers of both are still running. */
  async function room(machine) {
    const world = machine(folder, store);
    const hans = await world.agent({ client: 'first' });
    const friedrich = await world.agent({ client: 'second' });
    await hans.send('seen before', { to: ['Friedrich'] });
    await friedrich.call('wait_for_messages', NOW);
    await hans.call('claim', { resources: ['a.ts'], reason: 'the cart' });
    await hans.send('not yet seen', { to: ['Friedrich'] });
    return { world, hans, friedrich };
  }

  async function expectWhole(world, history) {
    expect((await world.history()).slice(0, history.length)).toMatchObject(history);
    const returned = await world.server({ client: 'second' });
    const mail = await returned.call('wait_for_messages', NOW);
    expect(mail).toMatch(/^You are: Friedrich\n.*not yet seen/s);
    expect(mail).not.toContain('seen before');
    expect(await returned.refused('claim', { resources: ['a.ts'] })).toMatch(/Hans.*the cart/s);
    return returned;
  }

  test('a migration that is killed half way loses nothing', async ({ machine }) => {
    const { world, hans, friedrich } = await room(machine);
    for (const agent of [hans, friedrich]) await leave(agent);
    const history = await world.history();
    STALLS[store].set(world);

    world.upgrade();
    const { child, done } = world.start(['who']);
    try {
      await until(() => STALLS[store].isReached(world), 'the migration to be under way');
    } finally {
      child.kill('SIGKILL');
    }
    await done;
    expect(child.signalCode).toBe('SIGKILL');
    STALLS[store].clear(world);
    await expectWhole(world, history);
  });

  test('eight processes that start it together all succeed', async ({ machine }) => {
    const { world, friedrich } = await room(machine);
    await leave(friedrich);
    const history = await world.history();

    world.upgrade();
    const texts = Array.from({ length: 8 }, (_, index) => `starter ${index}`);
    await Promise.all(texts.map((text) => world.cli(['send', '--to', 'Hans', text])));
    const added = (await world.history()).slice(history.length).map(({ content }) => content);
    expect(added.sort()).toEqual(texts);
    await expectWhole(world, history);
  });

  test('a server that is still running says to restart it, and takes no mail', async ({ machine }) => {
    const { world, hans, friedrich } = await room(machine);
    const history = await world.history();
    const waiting = hans.raw('wait_for_messages', { timeout_seconds: 10 });
    // A later call on the same connection has returned, so the wait has begun.
    await hans.call('get_agent_names', {});

    world.upgrade();
    await world.cli(['send', '--to', 'Hans', 'after the upgrade']);
    const restart = /newer agent-messaging.*restart/s;
    expect((await waiting).text).toMatch(restart);
    expect(await friedrich.refused('wait_for_messages', NOW)).toMatch(restart);
    expect(await friedrich.refused('send_message', { message: 'refused' })).toMatch(restart);
    await leave(friedrich);

    const returned = await expectWhole(world, history);
    expect(JSON.stringify(await world.history())).not.toContain('refused');
    // Hans's session is the one that wrote this, until another takes its name.
    expect(await returned.call('read_messages', {})).not.toMatch(/Hans.*from an earlier session/);
    await leave(hans);
    const next = await world.server({ client: 'first' });
    expect(await next.call('wait_for_messages', NOW)).toMatch(/^You are: Hans\n.*after the upgrade/s);
    // The first release did not record which session sent a message.
    const isMarked = /Hans.*from an earlier session/.test(await returned.call('read_messages', {}));
    expect(isMarked).toBe(folder !== RELEASES[0].folder);
  });
});

test.for(['SQLite', 'PostgreSQL'])(
  'on %s the person keeps a claim that the first release granted again',
  async (store, { machine }) => {
    const [first, second] = RELEASES;
    const world = machine(first.folder, store);
    const hans = await world.agent();
    world.install(second.folder);
    await world.cli(['claim', 'a.ts']);
    await hans.call('claim', { resources: ['a.ts', 'b.ts'] });

    world.upgrade();
    const friedrich = await world.agent({ client: 'second' });
    expect(await friedrich.refused('claim', { resources: ['a.ts'] })).toContain('Human');
    expect(await friedrich.refused('claim', { resources: ['b.ts'] })).toContain('Hans');
  },
);
