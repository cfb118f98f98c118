import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { HOUR } from '../../src/base/clock.js';
import { test } from '../support/test.js';
import { worker } from '../support/work.js';

const json = async (world, args, options) => JSON.parse(await world.cli([...args, '--json'], options));

async function plan(world) {
  await world.cli(['task', 'add', 'Write the schema', '--resources', 'db/', '--note', 'PostgreSQL']);
  await world.cli(['task', 'add', 'Build', 'the', 'API', '--after', 'T1']);
  await world.cli(['pin', 'Money is stored in cents']);
}

test('the person adds, assigns, finishes, cancels and reopens tasks', async ({ world, live }) => {
  const hans = await live.agent();
  await plan(world);
  expect(await world.cli(['task', 'assign', '2', '--to', 'hans'])).toBe('T2 is for Hans.\n');
  expect(await json(world, ['task'])).toMatchObject([
    {
      id: 'T1',
      title: 'Write the schema',
      state: 'open',
      ready: true,
      holder: null,
      to: null,
      after: [],
      resources: ['db'],
      note: 'PostgreSQL',
      evidence: null,
    },
    { id: 'T2', title: 'Build the API', ready: false, to: 'Hans', after: ['T1'] },
  ]);
  expect(await world.cli(['task', 'cancel', 'T1'])).toContain('These come after it, and cannot start: T2');
  expect(await world.cli(['status'])).toContain(
    'Needs you:\n- T2 (cannot start: it comes after T1, which was cancelled',
  );
  expect(await world.cli(['task', 'drop', 'T1'])).toBe('Task dropped: T1\n');
  expect(await world.cli(['task', 'done', 'T1', '--note', 'By hand'])).toBe('Task done: T1\n');
  expect(await hans.check()).toContain('T1 "Write the schema" was done by Human. Note: "By hand"');
  expect(await world.cli(['status'])).toMatch(
    /Tasks: 1 ready, 1 done\.\nT2[\s\S]*Done in this time:\nT1[\s\S]*P1 by Human/,
  );
  expect(await json(world, ['pin'])).toEqual([
    { id: 'P1', text: 'Money is stored in cents', author: 'Human', timestamp: expect.any(String) },
  ]);
});

test.for([
  [['task', 'take'], 2, 'Allowed choices are list, add, done, drop, cancel'],
  [['task', 'add'], 2, 'title is blank or missing'],
  [['task', 'done'], 2, 'Name one task by its id'],
  [['task', 'done', 'T1', '--to', 'Hans'], 2, '--to does not go with `task done`'],
  [['task', 'done', 'T1'], 1, 'has no room yet'],
  [['task', 'add', 'x', '--after', 'T1'], 1, '--after: There is no task T1'],
  [['pin', 'remove', 'P1'], 2, 'pin --remove P1'],
  [['pin', ' '], 2, 'text is blank'],
])('%j is refused, and leaves no room behind', async ([args, code, expected], { world }) => {
  expect(await world.run(args)).toMatchObject({ code, stderr: expect.stringContaining(expected) });
  expect(await json(world, ['rooms'])).toEqual([]);
});

test('export and import carry tasks and pins, once', async ({ world, live }) => {
  await plan(world);
  const hans = await live.agent();
  await hans.call('task', { action: 'take' });
  await hans.call('task', { action: 'done', note: 'Done' });
  await hans.call('task', { action: 'take' });
  const [file, cwd] = [`${world.root}/room.json`, world.folder('other')];
  expect(await world.cli(['export', file])).toContain('with 2 task(s) and 1 pin(s)');
  expect(await world.cli(['import', file, '--project', cwd])).toContain('with 2 task(s) and 1 pin(s)');
  expect(await world.cli(['import', file, '--project', cwd])).not.toContain('task(s)');
  const [done, taken] = await json(world, ['task']);
  expect(await json(world, ['task'], { cwd })).toEqual([done, { ...taken, state: 'open', ready: true, holder: null }]);
  expect(await json(world, ['pin'], { cwd })).toEqual(await json(world, ['pin']));
});

test('the person edits a task, and a room file carries the new order, the history and the first title', async ({
  world,
}) => {
  await plan(world);
  const [file, cwd] = [`${world.root}/room.json`, world.folder('other')];
  expect(await world.cli(['task', 'edit', 'T2', '--title', 'Build the REST API', '--after', ''])).toBe(
    'Task edited: T2\nIt now has title: "Build the REST API"; after: none.\n',
  );
  await world.cli(['task', 'edit', 'T1', '--after', 'T2', '--resources', '', '--note', '', '--to', 'Human']);
  await world.cli(['task', 'done', 'T2', '--note', 'Mind the limit']);
  await world.cli(['task', 'drop', 'T2', '--note', 'It is slow']);
  const tasks = await json(world, ['task']);
  expect(tasks[0]).toMatchObject({ after: ['T2'], resources: [], description: null, to: 'Human' });
  await world.cli(['export', file]);
  await world.cli(['import', file, '--project', cwd]);
  expect(await json(world, ['task'], { cwd })).toEqual(tasks);
  expect(await world.cli(['task', 'list', 'T2'], { cwd })).toMatch(
    /Human had it before[\s\S]*done by Human: "Mind the limit"/,
  );
  await world.cli(['task', 'edit', 'T1', '--title', 'Renamed'], { cwd });
  expect(await world.cli(['import', file, '--project', cwd])).not.toContain('task(s)');

  const room = JSON.parse(readFileSync(file, 'utf8'));
  room.tasks[1].after = ['T1'];
  writeFileSync(file, JSON.stringify(room));
  expect((await world.run(['import', file, '--project', world.folder('third')])).stderr).toContain(
    'T1 after T2 after T1',
  );
});

test('a file with a bad task is refused whole', async ({ world }) => {
  await plan(world);
  const [file, cwd] = [`${world.root}/room.json`, world.folder('other')];
  await world.cli(['export', file]);
  writeFileSync(file, readFileSync(file, 'utf8').replace('"Build the API"', '""'));
  expect((await world.run(['import', file, '--project', cwd])).stderr).toContain(
    'in entry 2 of its "tasks", title is blank',
  );
  expect(await json(world, ['pin'], { cwd })).toEqual([]);
});

test('init brings the tasks, pins and claims of a subfolder along', async ({ world, live }) => {
  world.repository();
  await plan(world);
  const cwd = world.folder('shop', 'web');
  const hans = await live.agent({ cwd });
  await hans.call('task', { action: 'add', title: 'Cart', resources: ['cart.ts'] });
  await hans.call('task', { action: 'add', title: 'Pay', after: [1] });
  await hans.call('task', { action: 'take' });
  await hans.call('pin', { text: 'No jQuery' });
  await world.cli(['claim', 'mine.ts'], { cwd });
  await world.cli(['init']);
  expect((await json(world, ['task'])).slice(2)).toMatchObject([
    { id: 'T3', title: 'Cart', holder: 'Hans', resources: ['web/cart.ts'] },
    { id: 'T4', after: ['T3'] },
  ]);
  expect(await world.cli(['pin'])).toContain('P2 by Hans: No jQuery');
  expect(await world.cli(['who'])).toContain('Claimed by the person: web/mine.ts');
  expect(await hans.call('task', { action: 'done' })).toMatch(/Task done: T3[\s\S]*T1 is now T3/);
  expect((await live.who())[0].claims).toEqual([]);
});

test('forget deletes tasks and pins, and their ids are not reused', async ({ world }) => {
  await plan(world);
  expect(await world.cli(['forget', '--yes'])).toContain('with 2 task(s) and 1 pin(s)');
  expect(await world.cli(['task'])).toBe('This room has no tasks.\n');
  expect(await world.cli(['task', 'add', 'Again'])).toBe('Task added: T3\n');
  expect(await world.cli(['pin', 'Again'])).toBe('Pinned: P2\n');
});

test("the person's claim stops edits and commands until it is released, also from a subfolder's room", async ({
  world,
  live,
}) => {
  const cwd = world.folder('shop', 'web');
  writeFileSync(`${cwd}/a.ts`, 'committed');
  world.repository();
  expect(await world.cli(['claim', 'web/a.ts', '--reason', 'By hand'])).toContain('Claimed: web/a.ts');
  writeFileSync(`${cwd}/a.ts`, 'by the person');
  const [atTop, inWeb] = [await worker(live), await worker(live, { cwd })];
  expect((await atTop.edit('web/a.ts', 'x')).denial).toMatch(/Human has claimed web\/a.ts .*By hand/);
  expect((await inWeb.edit('a.ts', 'x')).denial).toContain('Human (in the room of');
  expect((await atTop.run('git reset --hard')).denial).toContain('Human (the user): web/a.ts');
  await atTop.run('AGENT_MESSAGING_FORCE=1 git reset --hard');
  await world.cli(['restore', 'web/a.ts']);
  expect(readFileSync(`${cwd}/a.ts`, 'utf8')).toBe('by the person');
  expect(await world.cli(['release', 'web/a.ts'])).toBe('Released web/a.ts, which Human held.\n');
  expect((await atTop.edit('web/a.ts', 'x')).denial).toBe(undefined);
});

test("the person's claim does not lapse, and cannot take an agent's", async ({ world, sim }) => {
  await world.cli(['claim', 'a.ts']);
  sim.now = Date.now() + 48 * HOUR;
  const hans = await sim.agent();
  expect((await hans.raw('claim', { resources: ['a.ts'] })).text).toMatch(/Human has claimed a.ts since [\d :-]+\n/);
  expect((await hans.raw('release', { resources: ['a.ts'] })).text).toContain('Only the person can release it');
  await hans.call('claim', { resources: ['b.ts'] });
  expect((await world.run(['claim', 'b.ts', 'c.ts'])).stderr).toContain('Nothing was claimed: Hans has claimed b.ts');
});

test('`pin list` lists, and a pin in a subfolder that has no agents warns', async ({ world }) => {
  world.repository();
  expect(await world.cli(['pin', 'list'])).toBe('This room has no pins.\n');
  expect((await world.run(['pin', 'No jQuery'], { cwd: world.folder('shop', 'web') })).stderr).toContain(
    `add --project ${world.project}`,
  );
  expect((await world.run(['pin', 'No jQuery'])).stderr).toBe('');
});
