import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { journalInRoom, reviewRoom } from '../../src/core/views/review.js';
import { follow, startDashboard } from '../support/dashboard.js';
import { test } from '../support/test.js';
import { sharedCheckout, textOf, worker } from '../support/work.js';

async function serve(world) {
  const dashboard = await startDashboard(world);
  const { api, origin } = dashboard;
  // An open page makes the server look at the checkout.
  await follow(dashboard, '?room=1');
  const [base, whose] = ['/rooms/1/changes', { directory: world.project, agent: 'Hans' }];
  const get = async (route, query) =>
    (await api(`${base}${route}?${new URLSearchParams({ ...whose, ...query })}`)).json();
  const post = async (route, body) => (await api(`${base}${route}`, { ...whose, ...body })).json();
  const work = async () => (await get('')).authors.find(({ agent }) => agent === 'Hans');
  const shown = async (path) => ({ path, version: (await work()).files.find((file) => file.path === path).version });
  return { origin, get, post, work, shown };
}

test('the routes fold what is huge or binary, stay in known checkouts, and act once on what was shown', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.edit('huge.txt', 'line\n'.repeat(6000));
  await hans.edit('logo.png', 'PNG\0');
  await friedrich.edit('a.ts', 'by Hans\nby Friedrich\r\n');
  const { origin, get, post, work, shown } = await serve(world);
  expect(await get('/diff', { path: 'huge.txt' })).toMatchObject({ hunks: [], leftOut: 6000 });
  expect((await get('/diff', { path: 'huge.txt', unfold: 1 })).leftOut).toBe(1000);
  expect(await get('/diff', { path: 'logo.png' })).toMatchObject({ hunks: [], isOpaque: true, file: 'new' });
  expect((await get('/diff', { path: 'a.ts' })).hunks.flat()).toMatchObject([
    { kind: 'removed', text: 'committed' },
    { kind: 'added', text: 'by Hans', number: 1 },
    { kind: 'same', text: 'by Friedrich', number: 2, other: 'Friedrich' },
  ]);

  expect((await fetch(`${origin}/api/rooms/1/changes`)).status).toBe(401);
  const { version } = await work();
  expect((await get('/diff', { directory: world.root, path: 'a.ts' })).error).toContain('no checkout of this room');
  expect((await post('/restore', { directory: world.root, loss: 1 })).error).toContain('no checkout of this room');
  expect((await post('/undo', { path: '..', version })).error).toContain('has no uncommitted work');
  expect((await post('/undo', {})).error).toMatch(/^version/);
  await hans.edit('later.ts', 'not shown\n');
  expect((await post('/undo', { version })).error).toContain('has changed since it was shown');

  const request = await shown('new.ts');
  const answers = await Promise.all([post('/undo', request), post('/undo', request)]);
  expect(answers.flatMap(({ paths = [] }) => paths)).toEqual(['new.ts']);
  const [loss] = answers.flatMap(({ losses = [] }) => losses);
  expect((await get('/loss', { loss })).files[0].diff.hunks).toMatchObject([[{ text: 'new by Hans' }]]);
  expect(await post('/restore', { loss })).toEqual({ paths: ['new.ts'] });
  expect(await post('/restore', { loss })).toEqual({ paths: [] });
  expect(textOf(world, 'new.ts')).toBe('new by Hans\n');
});

test('work that is only white space or line endings is shown as that, and is put back after an undo', async ({
  live,
  world,
}) => {
  const committed = 'if a:\n    b()\nc()\n';
  const edits = {
    'crlf.py': committed.replaceAll('\n', '\r\n'),
    'indented.py': committed.replace('c()', '    c()'),
    'unended.py': committed.trimEnd(),
    'worded.py': `${committed}d()\n`,
  };
  for (const name of Object.keys(edits)) writeFileSync(join(world.project, name), committed);
  world.repository();
  const hans = await worker(live);
  for (const [name, text] of Object.entries(edits)) await hans.edit(name, text);
  await hans.edit('latin.txt', Buffer.from('café\n', 'latin1'));
  const { get, post, work, shown } = await serve(world);
  expect((await get('/diff', { path: 'crlf.py' })).file).toBe('endings');
  expect((await get('/diff', { path: 'latin.txt' })).hunks).toMatchObject([[{ text: 'café' }]]);

  for (const request of [() => shown('indented.py'), async () => ({ version: (await work()).version })]) {
    const { losses } = await post('/undo', await request());
    expect(textOf(world, 'indented.py')).toBe(committed);
    for (const loss of losses) await post('/restore', { loss });
    for (const [name, text] of Object.entries(edits)) expect(textOf(world, name)).toBe(text);
  }
});

test("undoing and restoring run none of the project's hooks, filters or other commands", async ({ live, world }) => {
  const git = (...args) => world.git(world.project, ...args);
  for (const name of ['a.ts', 'b.enc', 'c.enc']) writeFileSync(join(world.project, name), 'committed\n');
  writeFileSync(join(world.project, '.gitattributes'), '*.enc filter=spy\n*.ts diff=spy\n');
  world.repository();
  const hans = await worker(live);
  await hans.edit('a.ts', 'by Hans\n');
  await hans.edit('b.enc', 'by Hans\n');
  git('add', 'a.ts');
  const ran = join(world.root, 'ran');
  const spy = `echo ran >> '${ran}'; cat`;
  for (const name of ['filter.spy.clean', 'filter.spy.smudge', 'diff.spy.textconv', 'diff.external', 'core.fsmonitor'])
    git('config', name, spy);
  for (const name of ['post-index-change', 'reference-transaction'])
    writeFileSync(join(world.project, '.git/hooks', name), `#!/bin/sh\necho ran >> '${ran}'\n`, { mode: 0o755 });
  // Of the same size, so that git has to read it.
  writeFileSync(join(world.project, 'c.enc'), 'COMMITTED\n');

  const { get, post, shown } = await serve(world);
  expect(await get('/unlanded')).toEqual([]);
  expect((await post('/undo', await shown('b.enc'))).error).toMatch(/needs a git filter.*undo --agent Hans/);
  const { losses } = await post('/undo', await shown('a.ts'));
  expect(textOf(world, 'a.ts')).toBe('committed\n');
  expect(await post('/restore', { loss: losses[0] })).toEqual({ paths: ['a.ts'] });
  expect(existsSync(ran)).toBe(false);
  expect(git('-c', 'core.fsmonitor=', 'show', ':a.ts')).toContain('committed');
});

test("another machine's work is listed by name, and its checkout is closed even where the path is the same", async ({
  live,
  world,
}) => {
  await sharedCheckout(live);
  await world.cli(['status']);
  const { store, settings } = live.context();
  const laptop = { store, settings: { ...settings, machine: 'laptop' } };
  await store.write((tx) => tx.run("UPDATE rooms SET machine = 'desktop'"));
  expect(await reviewRoom(laptop, 1)).toMatchObject({
    authors: [],
    elsewhere: [{ agent: 'Hans', paths: ['a.ts', 'new.ts'] }],
  });
  await expect(journalInRoom(laptop, 1, world.project)).rejects.toThrow('no checkout of this room on this machine');
});
