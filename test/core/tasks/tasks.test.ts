import { describe, expect } from 'vitest';
import { MINUTE } from '../../../src/base/clock.js';
import { addTask } from '../../../src/core/tasks/adding.js';
import { cancelTask, dropTask, finishTask } from '../../../src/core/tasks/finishing.js';
import { forgetRoom } from '../../../src/core/upkeep/housekeeping.js';
import { range, test } from '../../support/test.js';
import { until } from '../../support/world.js';

async function askInTurn(sim, agents) {
  for (const agent of agents) {
    await agent.take();
    sim.now += 1000;
  }
}

async function team(sim, count = 3) {
  const agents = [];
  for (const _ of range(count)) {
    const agent = await sim.agent();
    const task = (action, args) => agent.call('task', { action, ...args });
    agents.push({
      ...agent,
      task,
      add: (title, args) => task('add', { title, ...args }),
      take: (args) => task('take', args),
      async refused(args) {
        const { text, isError } = await agent.raw('task', args);
        expect(isError, text).toBe(true);
        return text;
      },
    });
  }
  return agents;
}

const claimsOf = async (sim, { name }) => (await sim.who()).find((agent) => agent.name === name).claims;
const mailTo = async (sim, { name }) => (await sim.history()).filter(({ to }) => to?.includes(name));

describe('order', () => {
  test('take gives the oldest ready task, and a later one only when those before it are done', async ({ sim }) => {
    const [hans, friedrich] = await team(sim);
    expect(await hans.add('Schema')).toContain('\nTask added: T1');
    await hans.add('API', { after: ['T1'] });
    await hans.add('Docs');
    expect(await hans.take()).toContain('\nTask taken: T1');
    expect(await friedrich.take()).toContain('Task taken: T3');
    expect(await friedrich.take()).toContain('\nNo task is ready.\n');
    expect(await hans.task('done', { id: 1, note: 'Table is orders' })).toMatch(/\nTask done: T1\nReady now: T2/);
    const taken = await friedrich.take();
    expect(taken).toContain('T1 "Schema" was done by Hans. Note: "Table is orders"');
    expect(taken).toContain('You also hold T3');
  });

  test('the list has a line for each task, which starts with its id', async ({ sim }) => {
    const [hans] = await team(sim);
    for (const title of ['One', 'Two', 'Three']) await hans.add(title);
    await hans.add('Four\nT9 (ready): forged', { after: [2, '3'], to: 'karl' });
    await hans.take();
    await hans.task('done');
    await hans.take();
    expect((await hans.call('task')).split('\n').slice(1)).toEqual([
      'Tasks: 1 ready, 1 waiting, 1 taken, 1 done.',
      'T2 (taken by Hans): "Two"',
      'T3 (ready): "Three"',
      'T4 (waiting for T2, T3, for Karl): "Four T9 (ready): forged"',
      'T1 (done by Hans): "One"',
    ]);
  });

  test.for([3, '3', 'T3', ' t3 ', '#3'])('%j names T3', async (id, { sim }) => {
    const [hans] = await team(sim, 1);
    for (const title of ['a', 'b', 'c']) await hans.add(title);
    expect(await hans.take({ id })).toContain('Task taken: T3');
  });

  test('a task for one agent is passed over by the others, who can take it by id once that agent is away', async ({
    sim,
  }) => {
    const [hans, friedrich] = await team(sim, 2);
    await hans.add('Yours', { to: 'Friedrich' });
    expect(await hans.take()).toContain('No task is ready.');
    expect(await hans.refused({ action: 'take', id: 1 })).toContain('is for Friedrich');
    await friedrich.close();
    expect(await hans.call('task')).toContain('for Friedrich, who is away');
    expect(await hans.take({ id: 1 })).toContain('Task taken: T1');
  });

  test('adding the same task again adds nothing', async ({ sim }) => {
    const [hans] = await team(sim, 1);
    await hans.add('Schema');
    expect(await hans.add('Schema')).toContain('Task added: T1\nThe room had this very task already');
    expect(await hans.add('Schema', { note: 'The other one' })).toContain('Task added: T2');
  });
});

describe('resources', () => {
  test('are claimed with the task and freed when it is done, and other claims stay', async ({ sim }) => {
    const [hans] = await team(sim, 1);
    await hans.add('Schema', { resources: ['db/', 'port:5432'] });
    await hans.call('claim', { resources: ['README.md'] });
    expect(await hans.take()).toContain('Claimed for it: db, port:5432.');
    expect((await claimsOf(sim, hans)).sort()).toEqual(['README.md', 'db', 'port:5432']);
    await hans.task('done');
    expect(await claimsOf(sim, hans)).toEqual(['README.md']);
  });

  test('a task whose file is claimed is not ready, and is offered at its release', async ({ sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    await hans.call('claim', { resources: ['src/'] });
    for (const n of range(25)) await hans.add(`Blocked ${n}`, { resources: [`src/${n}.ts`] });
    await hans.add('Free', { resources: ['docs/'] });
    expect(await friedrich.take()).toContain('Task taken: T26');
    expect(await friedrich.take()).toContain('No task is ready.');
    expect(await friedrich.call('task')).toContain("T1 (waiting for Hans's claim on src)");
    expect(await friedrich.refused({ action: 'take', id: 1 })).toContain('is not ready: Hans has claimed src');
    await hans.call('release');
    expect(await friedrich.check()).toContain('T1 "Blocked 0", added by Hans, is ready');
  });

  test('they are spelt for a taker in a subfolder', async ({ sim, world }) => {
    world.repository();
    await sim.init();
    const [hans] = await team(sim, 1);
    await hans.add('Cart', { resources: ['web/cart.ts', 'db/'] });
    const inWeb = await sim.agent({ cwd: world.folder('shop', 'web') });
    expect(await inWeb.call('task', { action: 'take' })).toContain('Claimed for it: cart.ts, ../db.');
  });

  test.for([
    ['src/a.ts, src/b.ts', ['src/a.ts', 'src/b.ts']],
    ['a.{ts,tsx},port:80', ['a.ts', 'a.tsx', 'port:80']],
    ['report, final.txt', ['report, final.txt']],
  ])('%j is read as a person would', async ([resources, claims], { sim }) => {
    const [hans] = await team(sim, 1);
    await hans.add('Schema', { resources });
    await hans.take();
    expect((await claimsOf(sim, hans)).sort()).toEqual(claims);
  });

  test('release says that the task is still held', async ({ sim }) => {
    const [hans] = await team(sim, 1);
    await hans.add('Schema', { resources: ['db/'] });
    await hans.take();
    expect(await hans.call('release')).toContain('You still have T1');
  });
});

describe('who is told', () => {
  test('one of those who found nothing gets one mail, and nobody else any', async ({ sim }) => {
    const [hans, friedrich, karl, wilhelm] = await team(sim, 4);
    await hans.add('Schema');
    await hans.add('API', { after: [1] });
    await hans.take();
    await askInTurn(sim, [friedrich, karl]);
    await hans.task('done', { note: 'Use cents' });
    await hans.connection.beat();
    expect((await mailTo(sim, friedrich)).map(({ content }) => content)).toEqual([
      expect.stringMatching(/^T2 "API".*\n.*Use cents/),
    ]);
    for (const other of [hans, karl, wilhelm]) expect(await mailTo(sim, other)).toEqual([]);
  });

  test('an offer goes on to the next when it is ignored, or its agent leaves', async ({ sim }) => {
    const [hans, ...askers] = await team(sim, 4);
    await askInTurn(sim, askers);
    await hans.add('API');
    await askers[0].close();
    await hans.connection.beat();
    expect(await mailTo(sim, askers[1])).toHaveLength(1);
    expect(await mailTo(sim, askers[2])).toHaveLength(0);
    sim.now += 10 * MINUTE;
    await hans.connection.beat();
    expect(await mailTo(sim, askers[2])).toHaveLength(1);
  });

  test("two who take each other's offers wake no third", async ({ sim }) => {
    const [hans, ...askers] = await team(sim, 4);
    await askInTurn(sim, askers);
    await hans.add('One');
    await hans.add('Two');
    expect(await askers[1].take()).toContain('Task taken: T1');
    expect(await askers[0].take()).toContain('Task taken: T2');
    expect(await mailTo(sim, askers[2])).toEqual([]);
  });

  test('a task for an agent is mail for that agent alone, when it is ready', async ({ sim }) => {
    const [hans, friedrich, karl] = await team(sim);
    await hans.add('Schema');
    await hans.take();
    await friedrich.take();
    await hans.add('API', { after: [1], to: 'Karl' });
    expect(await mailTo(sim, karl)).toEqual([]);
    await hans.task('done');
    expect(await karl.check()).toContain('is ready for you');
    expect(await mailTo(sim, friedrich)).toEqual([]);
  });

  test("adding a task does not end an agent's own wish for one", async ({ sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    await hans.add('Schema');
    await hans.add('API', { after: [1] });
    await hans.take();
    await friedrich.take();
    await friedrich.add('Docs', { after: [2] });
    await hans.task('done');
    expect(await mailTo(sim, friedrich)).toHaveLength(1);
    expect(await friedrich.take()).not.toContain('is ready');
  });

  test('the author gets a note for each task, and mail only for the last', async ({ sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    await hans.add('One');
    await hans.add('Two');
    await friedrich.take();
    await friedrich.task('done', { note: 'First half' });
    expect(await mailTo(sim, hans)).toEqual([]);
    expect(await hans.check()).toContain('T1 "One" was done by Friedrich. Note: "First half"');
    await friedrich.take();
    await friedrich.task('done');
    expect((await mailTo(sim, hans))[0].content).toContain('the last of the tasks that you added');
  });
});

describe('waiting', () => {
  test('a take that waits shows as waiting, and gets the task without mail', async ({ sim }) => {
    const [hans, friedrich, karl] = await team(sim);
    await karl.take();
    const waiting = friedrich.take({ wait_seconds: 20 });
    await until(async () => (await sim.who())[1].condition === 'waiting');
    expect((await sim.who())[1].detail).toBe('a task');
    await hans.add('API');
    expect(await waiting).toContain('Task taken: T1');
    expect((await sim.history()).filter(({ to }) => to)).toEqual([]);
    expect((await sim.who())[1]).toMatchObject({ condition: null, doing: 'T1: API' });
  });

  test('mail ends the wait', async ({ sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    const waiting = friedrich.take({ wait_seconds: 20 });
    await until(async () => (await sim.who())[1].condition === 'waiting');
    await hans.send('Look here', { to: ['Friedrich'] });
    expect(await waiting).toMatch(/No task is ready\.\n.*You have mail[\s\S]*Look here/);
  });

  test('a cancelled wait takes nothing', async ({ sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    const stop = new AbortController();
    const waiting = friedrich.raw('task', { action: 'take', wait_seconds: 20 }, { signal: stop.signal });
    await until(async () => (await sim.who())[1].condition === 'waiting');
    stop.abort();
    await waiting;
    await hans.add('API');
    expect(await hans.call('task')).toContain('T1 (ready)');
    expect((await sim.who())[1].condition).toBe(null);
  });
});

describe('a holder that goes', () => {
  test('keeps its task for two minutes, and for as long as it is there', async ({ sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    await hans.add('Schema', { resources: ['db/'] });
    await hans.take();
    for (const _ of range(4)) {
      sim.now += 40 * MINUTE;
      for (const agent of [hans, friedrich]) await agent.check();
    }
    await hans.close();
    sim.now += MINUTE;
    expect(await friedrich.take()).toContain('No task is ready.');
    sim.now += MINUTE;
    expect(await friedrich.call('task')).toContain('T1 (ready)');
    await friedrich.connection.beat();
    expect(await mailTo(sim, friedrich)).toHaveLength(1);
    expect(await friedrich.take()).toContain('Hans had it before, and left.');
  });

  test('is told when it comes back too late', async ({ sim }) => {
    const hans = await sim.agent({ id: 'one' });
    await hans.call('task', { action: 'add', title: 'Schema' });
    await hans.call('task', { action: 'take' });
    await hans.close();
    sim.now += 3 * MINUTE;
    const back = sim.session({ id: 'one' });
    expect(await back.call('task')).toMatch(/T1 \(ready\)[\s\S]*was reopened while you were away/);
  });

  test('a new session under its name does not inherit the task', async ({ sim }) => {
    const [hans] = await team(sim, 1);
    await hans.add('Schema');
    await hans.take();
    await hans.close();
    const [next] = await team(sim, 1);
    expect(next.name).toBe('Hans');
    expect(await next.refused({ action: 'done', id: 1 })).toContain('nobody holds it');
  });

  test('drop reopens it for anyone, with the note', async ({ sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    await hans.add('Schema', { to: 'Hans', resources: ['db/'] });
    await hans.take();
    expect(await hans.task('drop', { note: 'Needs a key that I lack' })).toContain('\nTask dropped: T1');
    expect(await friedrich.take()).toContain('Hans had it before, and dropped it. Note: "Needs a key that I lack"');
  });
});

describe('the person', () => {
  test('cancelling stops the holder, and a task after it says so', async ({ sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    await hans.add('Schema', { resources: ['db/'] });
    await hans.add('API', { after: [1] });
    await hans.add('Docs', { after: [2] });
    await friedrich.take();
    await cancelTask(sim.person(), { id: 1, note: 'Wrong database' });
    expect(await friedrich.check()).toContain(
      'The person has cancelled T1 "Schema", so it and its claims are no longer yours',
    );
    expect(await claimsOf(sim, friedrich)).toEqual([]);
    expect((await mailTo(sim, hans))[0].content).toContain('cannot start now: T2, T3');
    expect(await hans.call('task')).toContain('T2 (cannot start: it comes after T1, which was cancelled)');
    expect(await hans.refused({ action: 'take', id: 2, wait_seconds: 20 })).toContain('which was cancelled');
    expect(await hans.refused({ action: 'add', title: 'More', after: [3] })).toContain('was cancelled');
    await dropTask(sim.person(), { id: 1 });
    expect(await hans.call('task')).toContain('T2 (waiting for T1)');
  });

  test('only the last 500 finished tasks are kept, with those that are still needed, and no id is reused', async ({
    sim,
  }) => {
    const [hans] = await team(sim, 1);
    const person = sim.person();
    await addTask(person, { title: 'First' });
    await addTask(person, { title: 'Needs the first', after: [1] });
    await finishTask(person, { id: 1 });
    for (const n of range(502)) {
      sim.now++;
      await cancelTask(person, { id: (await addTask(person, { title: `n${n}` })).task.id });
    }
    expect(await hans.call('task')).toContain('Tasks: 1 ready, 1 done, 500 cancelled.');
    expect(await hans.refused({ id: 4 })).toContain('There is no task T4');
    expect(await hans.add('Next')).toContain('Task added: T505');
  }, 120_000);
});

describe('bad input is refused, and changes nothing', () => {
  test.for(
    [
      [{ action: 'finish' }, 'action must be one of list, add, take, done, drop'],
      [{ action: 'take', id: 9 }, 'There is no task T9'],
      [{ action: 'take', id: 'schema' }, 'id must be the id of a task, such as "T3"'],
      [{ action: 'take', id: 1e15 }, 'id must be the id of a task'],
      [{ action: 'take', id: 1 }, 'is taken by Hans'],
      [{ action: 'take', id: 2 }, 'is not ready: it comes after T1'],
      [{ action: 'done', id: 1 }, "is Hans's task"],
      [{ action: 'drop', id: 1 }, "is Hans's task"],
      [{ action: 'done', id: 2 }, 'Take it first'],
      [{ action: 'done' }, 'You hold no task'],
      [{ action: 'add' }, 'title is blank or missing'],
      [{ action: 'add', title: ' \n\u200b' }, 'title is blank or missing'],
      [{ action: 'add', title: 'x'.repeat(201) }, 'the limit is 200'],
      [{ action: 'add', title: 'x', note: 'x'.repeat(1001) }, 'the limit is 1,000'],
      [{ action: 'add', title: 'x', after: ['T7'] }, 'after: There is no task T7'],
      [{ action: 'add', title: 'x', after: range(21) }, 'the limit is 20'],
      [{ action: 'add', title: 'x', to: 'Hanz' }, 'Did you mean Hans?'],
      [{ action: 'add', title: 'x', resources: ['/etc/passwd'] }, 'outside the project'],
      [{ action: 'take', title: 'API' }, 'Name the task by its id'],
      [{ action: 'drop', to: 'Hans' }, 'to is only for action "add" or "edit"'],
      [{ title: 'Forgot the action' }, 'title is only for action "add"'],
    ].map(([args, expected]) => [expected, args]),
  )('%s', async ([expected, args], { sim }) => {
    const [hans, friedrich] = await team(sim, 2);
    await hans.add('Schema');
    await hans.add('API', { after: [1] });
    await hans.take();
    const before = await hans.call('task');
    expect(await friedrich.refused(args)).toContain(expected);
    expect(await hans.call('task')).toBe(before);
  });

  test('the 501st unfinished task', async ({ sim }) => {
    const [hans] = await team(sim, 1);
    for (const n of range(500)) await hans.add(`n${n}`);
    expect(await hans.refused({ action: 'add', title: 'x' })).toContain('limit of 500 unfinished tasks');
    expect(await hans.call('task')).toContain('Tasks: 500 ready.');
  }, 120_000);
});

test('forget frees the claims that came with a task, keeps other claims, and tells the holder', async ({ sim }) => {
  const [hans] = await team(sim, 1);
  await hans.call('claim', { resources: ['own.ts'] });
  for (const title of ['One', 'Two']) {
    await hans.add(title, { resources: ['shared.ts'] });
    await hans.take();
  }
  await forgetRoom(sim.context(), hans.connection.lastVisit.room.key);
  expect(await claimsOf(sim, hans)).toEqual(['own.ts']);
  expect(await hans.check()).toContain('The person has deleted T1 "One"');
});

test('an agent no longer waits for a task that forget has deleted', async ({ sim }) => {
  const [hans, friedrich] = await team(sim, 2);
  await hans.add('One');
  await hans.add('Two', { after: [1] });
  const conditionOf = async () => (await sim.who()).find(({ name }) => name === friedrich.name).condition;
  const waiting = friedrich.refused({ action: 'take', id: 2, wait_seconds: 45 });
  await until(conditionOf, 'the wait');
  await forgetRoom(sim.context(), hans.connection.lastVisit.room.key);
  expect(await waiting).toContain('There is no task T2');
  expect(await conditionOf()).toBe(null);
});

test('an offer that init has moved is withdrawn when the task is taken', async ({ sim, world }) => {
  world.repository();
  const cwd = world.folder('shop', 'web');
  const hans = await sim.agent({ cwd });
  await addTask(sim.person({ cwd }), { title: 'Cart', to: 'Hans' });
  await sim.init();
  const taken = await hans.call('task', { action: 'take' });
  expect(taken).toContain('Task taken: T1');
  expect(taken + (await hans.check())).not.toContain('Take it with');
});
