import { writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { splitTypedList } from '../../../src/core/claims/typed-list.js';
import { changePins } from '../../../src/core/pins/pins.js';
import { addTask } from '../../../src/core/tasks/adding.js';
import { assignTask, editTask } from '../../../src/core/tasks/editing.js';
import { cancelTask, dropTask, finishTask } from '../../../src/core/tasks/finishing.js';
import { findNeeds } from '../../../src/core/views/needs.js';
import { test } from '../../support/test.js';
import { writeConfig } from '../../support/work.js';

async function pair(sim) {
  const agents = [await sim.agent(), await sim.agent()];
  return agents.map((agent) => ({
    ...agent,
    task: async (action, args) => (await agent.raw('task', { action, ...args })).text,
  }));
}

const add = (sim, title, more) => addTask(sim.person(), { title, ...more });
const needsOf = async (sim) =>
  (await findNeeds(sim.context(), 'person', [])).needs.map(({ id, why }) => `${id} ${why}`);

describe('edit', () => {
  test('tells the holder once, and its claims follow the resources', async ({ sim }) => {
    const [hans, friedrich] = await pair(sim);
    await add(sim, 'Shema', { resources: ['db/', 'old.ts'] });
    await hans.task('take');
    const edit = { id: 1, title: 'Schema', resources: ['db/', 'new.ts'] };
    expect(await friedrich.task('edit', edit)).toContain('\nTask edited: T1\n');
    expect(await friedrich.task('edit', edit)).toContain('It was like that already.');
    expect(
      (await hans.check()).match(/Friedrich has edited T1 "Shema". It now has title: "Schema".*\n.*take it again/g),
    ).toHaveLength(1);
    expect((await sim.who())[0].claims).toEqual(['db']);
    expect(await hans.task('take', { id: 1 })).toContain('"Schema", added by Human, edited by Friedrich.');
    expect((await sim.who())[0].claims.sort()).toEqual(['db', 'new.ts']);
  });

  test.for(['done', 'drop'])('a holder is not told to take a task again after its %s', async (action, { sim }) => {
    const [hans] = await pair(sim);
    await add(sim, 'Schema');
    await hans.task('take');
    await editTask(sim.person(), { id: 1, resources: ['db/'] });
    const told = (await hans.task(action)) + (await hans.check());
    expect(told).toContain('The person has edited T1');
    expect(told).not.toContain('take it again');
  });

  test('frees a stranded task, may put one after a later one, and refuses a cycle', async ({ sim }) => {
    const [hans] = await pair(sim);
    await add(sim, 'One');
    await add(sim, 'Two');
    await add(sim, 'Three', { after: [2] });
    await hans.task('edit', { id: 1, after: [3] });
    expect(await hans.task('edit', { id: 2, title: 'Lost', after: [1] })).toContain(
      'a cycle: T2 after T1 after T3 after T2',
    );
    expect(await hans.task('edit', { id: 2, after: [2] })).toContain('a cycle: T2 after T2');
    expect(await hans.task('list')).not.toContain('Lost');
    expect((await cancelTask(sim.person(), { id: 2 })).stranded.map(({ id }) => id)).toEqual([1, 3]);
    await hans.task('edit', { id: 3, after: [] });
    expect(await needsOf(sim)).toEqual([]);
    expect(await hans.task('take')).toContain('Task taken: T3');
  });

  test('only the person moves a taken task, and a repeat changes nothing', async ({ sim }) => {
    const [hans, friedrich] = await pair(sim);
    await add(sim, 'Schema', { resources: ['db/'] });
    await hans.task('take');
    expect(await friedrich.task('edit', { id: 1, to: 'Friedrich' })).toContain(
      'only the person can give it to another',
    );
    await editTask(sim.person(), { id: 1, to: 'Friedrich' });
    expect(await hans.check()).toMatch(/The person has given Friedrich T1 "Schema".*Stop work on it/);
    expect(await friedrich.check()).toContain('is ready for you');
    expect(await friedrich.task('take')).toMatch(/Claimed for it: db[\s\S]*Hans had it before/);
    expect(await editTask(sim.person(), { id: 1, to: 'Friedrich' })).toMatchObject({
      changes: [],
      task: { holder: 'Friedrich' },
    });
  });

  test('bad input is refused with its cause', async ({ sim }) => {
    const [hans] = await pair(sim);
    await add(sim, 'Deploy', { to: 'Human' });
    await add(sim, 'Gone');
    await cancelTask(sim.person(), { id: 2 });
    const before = await hans.task('list');
    for (const [args, cause] of [
      [{ title: 'x' }, 'id is missing'],
      [{ id: 1 }, 'Nothing to change'],
      [{ id: 9, title: 'x' }, 'There is no task T9'],
      [{ id: 1, title: ' ' }, 'title is blank'],
      [{ id: 1, after: [9] }, 'There is no task T9'],
      [{ id: 1, after: [2] }, 'T2 was cancelled'],
      [{ id: 1, to: 'anyone' }, 'is for Human'],
      [{ id: 2, title: 'x' }, 'is cancelled already'],
    ])
      expect(await hans.task('edit', args)).toContain(cause);
    expect(await hans.task('list')).toBe(before);
  });
});

test('a dropped task needs the person until another takes it, and its dropper gets it only by id', async ({ sim }) => {
  const [hans, friedrich] = await pair(sim);
  await add(sim, 'Deploy');
  await hans.task('take');
  await hans.task('drop', { note: 'the key is missing' });
  expect(await hans.task('take')).toContain('No task is ready.');
  await friedrich.connection.beat();
  expect(await hans.check()).not.toContain('is ready');
  expect(await needsOf(sim)).toEqual(['T1 dropped by Hans: "the key is missing"']);
  expect(await hans.task('take', { id: 1 })).toContain('Task taken: T1');
  await hans.task('drop');
  expect(await friedrich.task('take')).toContain('Earlier it was dropped by Hans: "the key is missing"');
  expect(await needsOf(sim)).toEqual([]);
});

test('a task for Human needs them once, for as long as it is ready, and again when it is reopened', async ({ sim }) => {
  const [hans] = await pair(sim);
  await add(sim, 'Deploy', { to: 'Human' });
  await hans.task('add', { title: 'Get the key', to: 'Human' });
  expect(await needsOf(sim)).toEqual(['T1 ready, for Human', 'T2 ready, for Human']);
  for (const id of [1, 2]) await finishTask(sim.person(), { id, note: 'Never on Fridays' });
  expect(await needsOf(sim)).toEqual([]);
  expect(await dropTask(sim.person(), { id: 1 })).toMatchObject({ assignee: 'Human', note: 'Never on Fridays' });
  expect(await needsOf(sim)).toEqual(['T1 ready, for Human']);
});

test('reopening keeps the closing note beside the reason, and those who come after it are told', async ({ sim }) => {
  const [hans, friedrich] = await pair(sim);
  await add(sim, 'Schema', { to: 'Hans' });
  await add(sim, 'API', { after: [1] });
  await add(sim, 'Docs', { after: [1], to: 'Friedrich' });
  await hans.task('take');
  await hans.task('done', { note: 'Prices are in cents' });
  await friedrich.task('take', { id: 2 });
  await dropTask(sim.person(), { id: 1, note: 'No index' });
  expect(await friedrich.check()).toMatch(
    /reopened T1 "Schema", which T2 "API" comes after. Note: "No index"[\s\S]*offer of T3 no longer holds/,
  );
  expect(await friedrich.task('take', { id: 1 })).toContain('is for Hans');
  expect(await hans.task('take')).toMatch(/done by Hans: "Prices are in cents"\n.*reopened it. Note: "No index"/);
});

test.for([
  ['cancelled', (person) => cancelTask(person, { id: 1 })],
  ['reassigned', (person) => assignTask(person, 1, 'Friedrich')],
])('the offer of a task that is %s is taken back, and its agent is offered the next', async ([, change], { sim }) => {
  const [hans] = await pair(sim);
  await hans.task('take');
  await add(sim, 'One');
  await change(sim.person());
  const told = await hans.check();
  expect(told).toContain('The earlier offer of T1 no longer holds.');
  expect(told).not.toContain('Take it with');
  await add(sim, 'Two');
  expect(await hans.check()).toContain('T2 "Two", added by Human, is ready');
});

test.for([
  ['', false, 'Human removed the pin P1'],
  [', also if its name was taken over', true, 'Those that still hold: none.'],
])('a resumed session hears that a pin was removed%s', async ([, isTakenOver, expected], { sim }) => {
  const hans = await sim.agent({ id: 'one' });
  await changePins(sim.person(), { text: 'No jQuery' });
  await hans.check();
  await hans.close();
  await changePins(sim.person(), { remove: 1 });
  if (isTakenOver) await (await sim.agent({ id: 'two' })).close();
  expect(await sim.session({ id: 'one' }).call('heartbeat')).toContain(expected);
});

test('an agent that has cleared its conversation is doing its new prompt, not its old task', async ({ sim }) => {
  // A team's store keeps no prompts otherwise.
  writeConfig(sim.world, { sharePrompts: true });
  const hans = await sim.startSession('claude');
  const server = await hans.connect();
  await hans.hook('UserPromptSubmit', { prompt: 'Take a task' });
  await add(sim, 'Schema');
  await server.call('task', { action: 'take' });
  expect((await sim.who())[0].doing).toBe('T1: Schema');
  await server.call('heartbeat', { status: 'On the schema' });
  sim.now += 1000;
  await hans.hook('SessionStart', { source: 'clear' });
  await hans.hook('UserPromptSubmit', { prompt: 'Fix the logo' });
  expect((await sim.who())[0].doing).toBe('Fix the logo');
});

test('a result does not send an agent for chatter that its hook is about to give', async ({ sim }) => {
  const hans = await sim.startSession('claude');
  const server = await hans.connect();
  const friedrich = await sim.agent();
  await hans.hook('UserPromptSubmit', { prompt: 'Work' });
  await friedrich.send('The build is green');
  expect(await server.call('claim', { resources: ['a.ts'] })).not.toContain('wait_for_messages');
  expect((await hans.hook('PostToolBatch')).context).toContain('The build is green');
});

test('a typed list is split at commas and spaces, but not inside quotes, braces or an existing name', ({ world }) => {
  writeFileSync(`${world.project}/my notes.md`, '');
  expect(splitTypedList(' a.ts  b.ts,db/ x.{ts, tsx} "new, file.md", my notes.md,', world.project)).toEqual([
    'a.ts',
    'b.ts',
    'db/',
    'x.{ts, tsx}',
    'new, file.md',
    'my notes.md',
  ]);
});
