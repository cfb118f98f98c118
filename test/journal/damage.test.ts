import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { SqliteDatabase } from '../../src/store/sqlite/database.js';
import { authors, CHECK, cartWith, journalOf, LOG, losses, shop, WIPE } from '../support/scenes.js';
import { test } from '../support/test.js';
import { follow, offerIn, replacing, sharedCheckout, shell, textOf } from '../support/work.js';
import { PROGRAM, until } from '../support/world.js';

const mountTest = test.runIf(spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0);
const damage = async (world, sql) => (await journalOf(world)).write((tables) => tables.run(sql));

test('a copy that was cut short is never restored', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.script("printf 'a\\0bcdef' > logo.png");
  await friedrich.script(WIPE);
  await damage(world, 'UPDATE blobs SET bytes = substr(bytes, 1, 3)');
  expect(follow(world, await hans.news()).stderr).toMatch(/logo\.png has no copy, or a damaged one/);
  expect((await world.run(['restore', 'logo.png'])).stderr).toContain('The copy of logo.png is damaged');
  expect(existsSync(`${world.project}/logo.png`)).toBe(false);
});

test.for([
  ['weaves', 'weave'],
  ['files', 'work'],
  ['calls', 'names'],
  ['removals', 'pieces'],
  ['removals', 'patch'],
])(
  'with {} in %s.%s, mail comes, work is recorded, and no loss is forgotten',
  async ([table, column], { live, world }) => {
    const { hans, friedrich } = await sharedCheckout(live);
    await friedrich.script('rm new.ts');
    await friedrich.during('npm test', async () => {
      await damage(world, `UPDATE ${table} SET ${column} = '{}'`);
      await live.say('@Hans hello');
      expect((await hans.run('echo more >> a.ts; echo other > new.ts')).told).toContain('hello');
    });
    await hans.run('echo more >> b.ts');
    expect(await authors(world)).toMatchObject({ 'a.ts': expect.any(String), 'b.ts': 'Hans' });
    expect(await losses(world)).toEqual(['Hans: new.ts']);
    if (table === 'weaves') expect(hans.shown).toMatch(/a\.ts.* was damaged/);
  },
);

test.for([
  ['overwritten', (file) => writeFileSync(file, 'x'.repeat(5000))],
  ['cut short', (file) => truncateSync(file, 5000)],
])('a journal that is %s begins anew, and the person is told', async ([, harm], { live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  await friedrich.script('git checkout cart.ts');
  const old = await hans.news();
  const journal = await journalOf(world);
  journal.tables.db.checkpoint();
  journal.close();
  harm(`${journal.folder}/journal.db`);
  expect(await hans.replace(...LOG)).toEqual({ told: '' });
  expect(hans.shown).toContain('the journal was damaged');
  await friedrich.script(WIPE);
  expect(follow(world, old).stderr).toContain('There is no loss');
  follow(world, await hans.news());
  expect(textOf(world, 'cart.ts')).toBe(cartWith(LOG));
});

test("while the journal is locked agents go on, and what they write is not surely the person's", async ({
  live,
  world,
}) => {
  const { hans } = await shop(live);
  const other = new SqliteDatabase(`${(await journalOf(world)).folder}/journal.db`);
  other.run('BEGIN IMMEDIATE', []);
  expect(await hans.replace(...CHECK)).toEqual({ told: '' });
  other.rollBack();
  other.close();
  await hans.hook('UserPromptSubmit', { prompt: 'Go on' });
  expect(hans.shown).toMatch(/cannot be recorded|too slow/);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Human?' });
});

test('what a killed hook did not record, the next one does, under its author', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  const [reached, slow] = [`${world.root}/reached`, world.folder('slow')];
  writeFileSync(`${slow}/git`, `#!/bin/sh\ntouch ${reached}; sleep 1`, { mode: 0o755 });
  await hans.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: replacing(...CHECK) } });
  shell(world, replacing(...CHECK));
  const input = JSON.stringify({ hook_event_name: 'PostToolBatch', session_id: hans.id, cwd: hans.cwd });
  const { child, done } = world.start(['hook', 'claude'], {
    input,
    env: { ...hans.env, PATH: `${slow}:${world.env.PATH}` },
  });
  await until(() => existsSync(reached));
  child.kill('SIGKILL');
  await done;
  await friedrich.script('true');
  expect(await authors(world)).toEqual({ 'cart.ts': 'Hans' });
});

test('restore says so when it is the first to find the journal damaged', async ({ live, world }) => {
  await sharedCheckout(live);
  await damage(world, 'DROP TABLE calls');
  expect((await world.run(['restore', '--list'])).stderr).toContain('the journal was damaged');
});

test('where no journal can be made, agents go on and the person is told', async ({ live, world }) => {
  writeFileSync(`${world.folder('home', '.agent-messaging')}/journals`, '');
  const { hans } = await shop(live);
  expect(await hans.replace(...CHECK)).toEqual({ told: '' });
  expect(hans.shown).toContain('changes cannot be recorded');
});

mountTest.for(['open elsewhere', 'closed'])(
  'in a sandbox whose home is read-only, restore works on a journal that is %s',
  async (state, { live, world }) => {
    const { hans, friedrich } = await shop(live);
    await hans.replace(...CHECK);
    await friedrich.script(WIPE);
    const offer = offerIn(await hans.news());
    const sandbox = `mount --bind -o ro ${world.home} ${world.home} && ! touch ${world.home}/x && ${offer}`;
    const { told } = await hans.during(offer, async () => {
      if (state === 'closed') (await journalOf(world)).close();
      expect(await world.run(['-rm', 'sh', '-c', sandbox], { command: ['unshare'] })).toMatchObject({ code: 0 });
    });
    expect([told, textOf(world, 'cart.ts'), await losses(world)]).toEqual(['', cartWith(CHECK), []]);
  },
);

mountTest(
  'on a full disk agents go on, the person is told, and recording resumes with space',
  async ({ live, world }) => {
    const { hans, friedrich } = await shop(live);
    const journals = `${world.store}/journals`;
    const owner = spawn('unshare', [
      '-rm',
      'sh',
      '-c',
      'mount -t tmpfs -o size=16m tmpfs "$0" && echo && exec cat',
      journals,
    ]);
    world.onEnd(() => owner.kill());
    await once(owner.stdout, 'data');
    const enter = ['nsenter', '-t', String(owner.pid), '-U', '-m', '--preserve-credentials', `--wd=${world.project}`];
    const command = [...enter, process.execPath, PROGRAM];
    for (const agent of [hans, friedrich])
      agent.runHook = (input) => world.run(['hook', 'claude'], { command, input, env: agent.env });
    await hans.replace(...CHECK);
    const filler = `/proc/${owner.pid}/root${journals}/filler`;
    expect(() => writeFileSync(filler, Buffer.alloc(17_000_000))).toThrow('ENOSPC');
    expect(await hans.script('seq 50000 > numbers.txt')).toEqual({ told: '' });
    expect(hans.shown).toContain('changes cannot be recorded');
    await hans.replace('tax.ts', '19', '7');
    expect((await world.run(['restore', '--list'], { command })).stderr).toContain('disk is full');
    rmSync(filler);
    await hans.script('true');
    await friedrich.script(WIPE);
    for (const loss of (await world.cli(['restore', '--list'], { command })).match(/(?<=^Loss )\d+/gm))
      await world.cli(['restore', '--loss', loss], { command });
    expect(textOf(world, 'cart.ts')).toBe(cartWith(CHECK));
    expect(textOf(world, 'tax.ts')).toContain('7');
    expect(textOf(world, 'numbers.txt')).toMatch(/\n50000\n$/);
  },
);

test('a restore that is killed leaves only whole files, and the next one finishes', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.script('mkdir gen; for n in $(seq 300); do echo "part $n" > gen/$n.ts; done');
  await friedrich.script(WIPE);
  const { child, done } = world.start(['restore', '--agent', 'Hans']);
  await until(() => existsSync(`${world.project}/gen`));
  child.kill('SIGKILL');
  await done;
  for (const name of readdirSync(`${world.project}/gen`))
    expect(textOf(world, `gen/${name}`)).toBe(`part ${Number.parseInt(name, 10)}\n`);
  writeFileSync(`${world.project}/.git/.agent-messaging-${child.pid}.tmp`, 'par');
  rmSync(`${world.project}/gen/1.ts`, { force: true });
  await world.cli(['restore', '--agent', 'Hans']);
  expect(readdirSync(`${world.project}/gen`)).toHaveLength(300);
  expect([shell(world, "find . -name '*.tmp'").stdout, await losses(world)]).toEqual(['', []]);
});
