// What a release stored of plans and work is shown whole by the new build. These tests know nothing of tables or of the
// home's folders, and no server of the release outlives the upgrade, so they hold through any change of format.
import { chmodSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { createToken, httpAgent } from '../support/http.js';
import { releasesSince } from './support/releases.js';
import { onEachStore, stop, test } from './support/test.js';
import { configure, fillPlans, fillTurns, hooked } from './support/work.js';

const BINARY = Buffer.from(Array.from({ length: 512 }, (_, index) => index % 256));
const FILES = {
  'crlf.txt': Buffer.from('\ufeffone\r\ntwo\nno end'),
  'deep/Größe 🎉.bin': BINARY,
  'latin1.txt': Buffer.from('Größe\n', 'latin1'),
  'empty.txt': Buffer.alloc(0),
  'run.sh': Buffer.from('#!/bin/sh\n'),
};

describe.for(onEachStore(releasesSince('b4b3d37')))('a store of $name on $store', ({ folder, store }) => {
  function repository(machine) {
    const world = machine(folder, store);
    writeFileSync(join(world.project, 'a.ts'), 'committed\n');
    // Git must not be what gives the bytes back: this setting would change their line ends.
    writeFileSync(join(world.project, '.gitattributes'), '*.txt text=auto\n');
    world.repository();
    return world;
  }

  test('keeps tasks in every state, with their order, notes and evidence, and pins', async ({ machine }) => {
    const world = repository(machine);
    await fillPlans(world);
    // An agent with a token keeps its task when `serve` stops.
    const token = await createToken(world, 'Builder');
    const before = await startDashboard(world);
    const builder = await httpAgent(world, before, token);
    await builder.call('task', { action: 'add', title: 'Write the docs', resources: ['docs/'] });
    await builder.call('task', { action: 'take', id: 'T6' });
    await builder.close();
    await stop(before);
    const [tasks, pins] = [await world.json('task'), await world.json('pin')];
    expect(new Set(tasks.map(({ state }) => state))).toEqual(new Set(['open', 'taken', 'done', 'cancelled']));
    expect(tasks.find(({ id }) => id === 'T1').evidence.files).toEqual(['db/schema.sql']);
    expect(pins.map(({ id }) => id)).toEqual(['P1', 'P3']);
    const file = join(world.root, 'room.json.gz');
    await world.cli(['export', file]);

    world.upgrade();
    expect(await world.json('task')).toMatchObject(tasks);
    expect(await world.json('pin')).toMatchObject(pins);
    expect((await hooked(world)).started.context).toMatch(/Money is in cents 💶.*No new dependencies/s);
    const next = await world.agent();
    expect(await next.refused('claim', { resources: ['docs/a.md'] })).toContain('Builder');
    expect(await next.call('task', { action: 'take' })).toMatch(
      /Task taken: T2.*db\/schema\.sql.*Prices are in cents/s,
    );
    expect(await next.call('task', { action: 'take', id: 'T5' })).toContain('Needs a key');
    expect(await next.call('task', { action: 'add', title: 'One more' })).toContain('Task added: T7');
    expect(await next.call('pin', { text: 'One more' })).toContain('Pinned: P5');
    const returned = await httpAgent(world, await startDashboard(world), token, { join: false });
    await returned.call('task', { action: 'done' });
    expect(await next.call('claim', { resources: ['docs/a.md'] })).toMatch(/^Claimed: /m);

    const copy = ['--project', world.folder('copy')];
    await world.cli(['import', file, ...copy]);
    const notTaken = (list) => list.filter(({ id }) => id !== 'T6');
    expect(notTaken(await world.json('task', ...copy))).toMatchObject(notTaken(tasks));
    expect(await world.json('pin', ...copy)).toMatchObject(pins);
  });

  test('does not tell an agent to take the task that it has just taken', async ({ machine }) => {
    const world = repository(machine);
    await (await hooked(world)).hook('SessionEnd');
    for (const title of ['One', 'Two']) await world.cli(['task', 'add', title, '--to', 'Hans']);

    world.upgrade();
    const hans = await world.server({ env: { AGENT_MESSAGING_NAME: 'Hans' } });
    const result = await hans.call('task', { action: 'take', id: 'T1' });
    expect(result).toMatch(/Task taken: T1.*T2 "Two", added by Human, is ready/s);
    expect(result).not.toContain('T1 "One", added by Human, is ready');
  });

  test("keeps the person's claims until they release them", async ({ machine }) => {
    const world = repository(machine);
    await world.cli(['claim', 'a.ts', 'web/**/*.css', 'port:3000', '--reason', 'my own refactoring']);

    world.upgrade();
    const [session, agent] = [await hooked(world), await world.agent()];
    for (const resource of ['a.ts', 'web/styles/a.css', 'port:3000'])
      expect(await agent.refused('claim', { resources: [resource] })).toMatch(/Human.*my own refactoring/s);
    expect(await session.write('a.ts', 'mine\n')).toContain('Human');
    await world.cli(['release', 'a.ts']);
    expect(await session.write('a.ts', 'mine\n')).toBeUndefined();
  });

  test('gives a resumed session its name, and the mail that a stand-in was given', async ({ machine }) => {
    const world = repository(machine);
    await (await hooked(world, { id: 'long' })).hook('SessionEnd');
    await world.cli(['send', '--to', 'Hans', 'for the long session']);
    const standIn = await hooked(world);
    expect(standIn.started.context).toMatch(/You are Hans.*for the long session/s);
    await standIn.hook('SessionEnd');

    world.upgrade();
    const { started } = await hooked(world, { id: 'long', source: 'resume' });
    expect(started.context).toMatch(/You are Hans.*Human → Hans: for the long session/s);
  });

  test('keeps turns, conditions and leftovers, and whose work a file is', async ({ machine }) => {
    const world = repository(machine);
    if (store === 'PostgreSQL') configure(world, { sharePrompts: true });
    await fillTurns(world);
    const [{ turns, leftovers, agents }] = await world.json('status');
    expect(turns).toContainEqual(
      expect.objectContaining({ prompt: 'Add the cart 🛒', lastWords: 'The cart is in.', files: ['cart.ts'] }),
    );
    expect(turns.map(({ outcome }) => outcome)).toContain('failed');
    expect(JSON.stringify(leftovers)).toMatch(/Friedrich.*tax\.ts/);
    expect(agents[0]).toMatchObject({ condition: 'blocked', detail: 'Bash: npm publish', files: ['cart.ts'] });

    world.upgrade();
    expect(await world.json('status')).toMatchObject([{ turns, leftovers, agents }]);
    expect((await world.json('status'))[0]).toMatchObject({ losses: [], troubles: [] });
    expect(await world.json('changes')).toMatchObject([
      { agent: 'Friedrich', path: 'src/tax.ts' },
      { agent: 'Hans', path: 'cart.ts' },
    ]);
    const newcomer = await hooked(world, { env: { AGENT_MESSAGING_NAME: 'Newcomer' } });
    expect(newcomer.started.context).toMatch(/Friedrich.*src\/tax\.ts/);
    expect(await newcomer.denialOf('git clean -fd')).toMatch(/Hans.*cart\.ts|cart\.ts.*Hans/s);
  });

  test("gives back each saved copy byte for byte: every agent's, earlier ones and replaced ones", async ({
    machine,
  }) => {
    const world = repository(machine);
    const at = (name) => join(world.project, name);
    const worktree = world.worktree('side');
    const [hans, friedrich, karl] = [await hooked(world), await hooked(world), await hooked(world, { cwd: worktree })];
    writeFileSync(at('run.sh'), '');
    chmodSync(at('run.sh'), 0o755);
    for (const [name, bytes] of Object.entries(FILES)) await hans.write(name, bytes);
    await hans.write('a.ts', 'first by Hans\n');
    const between = new Date().toISOString();
    await hans.write('a.ts', 'second by Hans\n');
    await friedrich.write('a.ts', 'by Friedrich\n');
    await karl.write('side.ts', 'by Karl\n');
    for (const session of [hans, friedrich, karl]) await session.crash();
    writeFileSync(at('a.ts'), 'by the person\n');
    await world.cli(['restore', '--agent', 'Friedrich', 'a.ts']);
    // From here on the copies are all that is left.
    world.git(world.project, 'reset', '--hard');
    world.git(world.project, 'clean', '-fd');
    rmSync(worktree, { recursive: true });
    const copies = await world.json('restore', '--list');
    expect(copies).toHaveLength(Object.keys(FILES).length + 3);

    world.upgrade();
    expect(await world.json('restore', '--list')).toEqual(
      expect.arrayContaining(copies.map((copy) => expect.objectContaining(copy))),
    );
    await world.cli(['restore', '--agent', 'Hans', ...Object.keys(FILES)]);
    for (const [name, bytes] of Object.entries(FILES)) expect(readFileSync(at(name)), name).toEqual(bytes);
    expect(statSync(at('run.sh')).mode & 0o100).toBe(0o100);
    for (const [flags, text] of [
      [['--agent', 'replaced'], 'by the person\n'],
      [['--agent', 'Friedrich'], 'by Friedrich\n'],
      [['--agent', 'Hans'], 'second by Hans\n'],
      [['--agent', 'Hans', '--before', between], 'first by Hans\n'],
    ]) {
      await world.cli(['restore', ...flags, 'a.ts']);
      expect(readFileSync(at('a.ts'), 'utf8')).toBe(text);
    }
    expect(await world.cli(['restore', '--print', join(worktree, 'side.ts')])).toBe('by Karl\n');
  });
});
