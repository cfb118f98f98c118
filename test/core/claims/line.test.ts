import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { range, test } from '../../support/test.js';
import { commit } from '../../support/worktrees.js';
import { until } from '../../support/world.js';

const MINUTE = 60_000;
const claim = async (agent, resources, wait_seconds, options) =>
  (await agent.raw('claim', { resources, wait_seconds }, options)).text;

async function room(sim, size) {
  const agents = [];
  for (const _ of range(size)) agents.push(await sim.agent());
  await claim(agents[0], ['a.ts']);
  const lineIs = (names) => until(async () => (await agents[0].call('get_agent_names')).includes(`): ${names}`), names);
  return { agents, lineIs };
}

test('those who wait get a claim in the order in which they first asked', async ({ sim }) => {
  const {
    agents: [hans, friedrich, karl, wilhelm],
    lineIs,
  } = await room(sim, 4);
  await claim(friedrich, ['a.ts'], 0.01);
  const second = claim(karl, ['*.ts'], 50);
  await lineIs('Friedrich, Karl');
  const first = claim(friedrich, ['a.ts'], 50);
  expect(await claim(wilhelm, ['a.ts'])).toContain('In line: Friedrich, Karl');
  const [, late] = await Promise.all([hans.call('release'), claim(wilhelm, ['a.ts'])]);
  expect(late).toContain('Nothing was claimed');
  expect(await first).toContain('Claimed: a.ts');
  await friedrich.call('release');
  expect(await second).toContain('Claimed: *.ts');
});

test('a place that outlasts its wait holds nothing up, and its agent is told once when the resource is free', async ({
  live,
  world,
}) => {
  const {
    agents: [hans, friedrich, karl],
  } = await room(live, 3);
  await claim(friedrich, ['a.ts'], 0.01);
  expect(await world.cli(['who'])).toContain('In line:\n- a.ts (held by Hans): Friedrich');
  await hans.call('release');
  expect(await claim(karl, ['a.ts'])).toContain('Claimed');
  await karl.call('release');
  expect((await friedrich.check()).match(/is free now: a\.ts/g)).toHaveLength(1);
});

test.for([
  [9, true],
  [11, false],
])('%i minutes after the wait, the place is kept: %s', async ([minutes, kept], { sim }) => {
  const {
    agents: [, friedrich, karl],
  } = await room(sim, 3);
  await claim(friedrich, ['a.ts'], 0.01);
  sim.now += minutes * MINUTE;
  expect((await claim(karl, ['a.ts'])).includes('In line: Friedrich')).toBe(kept);
});

test('a waiter that something else blocks, or that was cancelled, holds nobody up', async ({ sim }) => {
  const {
    agents: [hans, friedrich, karl],
    lineIs,
  } = await room(sim, 3);
  const cancel = new AbortController();
  const waiting = claim(friedrich, ['a.ts', 'b.ts'], 50, { signal: cancel.signal });
  await lineIs('Friedrich');
  expect(await claim(karl, ['b.ts'])).toContain('Claimed');
  await hans.call('release');
  expect(await claim(karl, ['a.ts'])).toContain('Claimed');
  cancel.abort();
  await waiting;
  await karl.call('release');
  expect(await claim(hans, ['a.ts', 'b.ts'])).toContain('Claimed');
});

test('braces claim each choice, unless a file has that name', async ({ sim, world }) => {
  const {
    agents: [hans, friedrich],
  } = await room(sim, 2);
  writeFileSync(`${world.project}/{a,b}.md`, '');
  expect(await claim(hans, ['src/*.{ts,tsx}', '{a,b}.md', 'routes/$\u007ba,b}.js'])).toContain(
    'Claimed: src/*.ts, src/*.tsx, {a,b}.md, routes/$a.js, routes/$b.js.',
  );
  for (const file of ['src/a.ts', 'src/a.tsx']) expect(await claim(friedrich, [file])).toContain('Nothing was claimed');
  expect(await hans.call('release', { resources: ['src/*.{ts,tsx}'] })).toContain('Released: src/*.ts, src/*.tsx.');
});

test('braces that expand past the limit are refused by name, and nothing is claimed', async ({ sim }) => {
  const {
    agents: [hans, friedrich],
  } = await room(sim, 2);
  expect(await claim(hans, ['b.ts', '{a,b}'.repeat(100)])).toMatch(/"\{a,b\}.*expands to more than 100 entries/);
  expect(await claim(friedrich, ['b.ts'])).toContain('Claimed');
});

test("a subagent's release frees only what it claimed", async ({ sim }) => {
  const {
    agents: [hans],
  } = await room(sim, 1);
  await claim(hans, ['a.ts', 'one.ts'], 0, { subagent: 'one' });
  await claim(hans, ['two.ts'], 0, { subagent: 'two' });
  expect((await hans.raw('release', {}, { subagent: 'one' })).text).toContain('Released: one.ts.');
  expect(await hans.call('release')).toContain('Released: a.ts, two.ts.');
});

test.for([
  ['src/*.{ts, tsx}', 'src/*.ts, src/*.tsx'],
  ['port:{3000,3001}', 'port:3000, port:3001'],
  ['m{1..3}.ts', 'm1.ts, m2.ts, m3.ts'],
  ['src/*.{ts}', 'src/*.ts'],
  ['routes/{id}.ts', 'routes/{id}.ts'],
])('%s claims %s', async ([given, claimed], { sim }) => {
  expect(await claim(await sim.agent(), [given])).toContain(`Claimed: ${claimed}.`);
});

test('a place in line is kept when part of it is taken, and gives no rank for anything else', async ({ sim }) => {
  const {
    agents: [hans, friedrich, karl, wilhelm],
  } = await room(sim, 4);
  await claim(hans, ['x.ts']);
  await claim(friedrich, ['a.ts', 'b.ts'], 0.01);
  await claim(karl, ['x.ts'], 0.01);
  await claim(friedrich, ['b.ts']);
  await claim(friedrich, ['a.ts', 'x.ts'], 0.01);
  expect(await claim(wilhelm, ['a.ts', 'x.ts'])).toMatch(
    /a\.ts.*In line: Friedrich\n.*x\.ts.*In line: Karl, Friedrich/,
  );
});

test('the line and a wait in it carry over init', async ({ sim, world }) => {
  const cwd = world.folder('shop', 'web');
  const [hans, friedrich] = [await sim.agent({ cwd }), await sim.agent({ cwd })];
  await claim(hans, ['a.ts']);
  const waiting = claim(friedrich, ['a.ts'], 50);
  await until(async () => (await hans.call('get_agent_names')).includes('In line'));
  await sim.init();
  expect(await hans.call('get_agent_names')).toContain('a.ts (held by Hans): Friedrich');
  await hans.call('release');
  expect(await waiting).toContain('Claimed: a.ts.');
});

test('a refusal gives the place in line', async ({ sim }) => {
  const {
    agents: [, friedrich, karl, wilhelm],
  } = await room(sim, 4);
  expect(await claim(friedrich, ['a.ts'], 0.01)).toContain('You are number 1 in line.');
  expect(await claim(karl, ['a.ts'], 0.01)).toContain('You are number 2 in line.');
  expect(await claim(wilhelm, ['a.ts'])).toContain('If you wait, you are number 3 in line.');
  expect(await claim(friedrich, ['a.ts'])).toContain('You are number 1 in line.');
});

test('the result of a wait names what was committed to those files meanwhile', async ({ sim, world }) => {
  world.repository();
  commit(world, world.project, { 'a.ts': 'before\n' });
  const {
    agents: [hans, friedrich],
    lineIs,
  } = await room(sim, 2);
  const waiting = claim(friedrich, ['a.ts'], 50);
  await lineIs('Friedrich');
  commit(world, world.project, { 'a.ts': 'new\n', 'b.ts': 'new\n' });
  const id = world.git(world.project, 'rev-parse', '--short=10', 'HEAD').trim();
  commit(world, world.project, { 'b.ts': 'newer\n' });
  await hans.call('release');
  expect((await waiting).split('\n').slice(1)).toEqual([
    'Claimed: a.ts. Call release when you are done.',
    'Committed to these files while you waited:',
    `- ${id} "Change": a.ts`,
  ]);
});

test("a commit between two waits is named once, also in the holder's worktree", async ({ sim, world }) => {
  const ui = world.worktree('ui', world.repository());
  const [hans, friedrich] = [await sim.agent({ cwd: ui }), await sim.agent()];
  await claim(hans, ['src/']);
  await claim(friedrich, ['src/*.ts'], 0.01);
  commit(world, ui, { 'src/ä.ts': 'new\n' });
  expect(await claim(friedrich, ['src/*.ts'], 0.01)).toContain('(on branch ui, not in your checkout): src/ä.ts');
  await hans.call('release');
  expect(await claim(friedrich, ['src/*.ts'], 0.01)).not.toContain('Committed');
});

test("what the holder merges from the waiter's own branch is no news, nor that what it now holds is free", async ({
  sim,
  world,
}) => {
  const ui = world.worktree('ui', world.repository());
  commit(world, world.project, { 'a.ts': 'long ago\n' });
  const [hans, friedrich] = [await sim.agent({ cwd: ui }), await sim.agent()];
  await claim(hans, ['a.ts']);
  await claim(friedrich, ['a.ts'], 0.01);
  world.git(ui, 'merge', 'main');
  await hans.call('release');
  expect(await claim(friedrich, ['a.ts'], 0.01)).toMatch(/Claimed: a.ts. Call release when you are done.$/);
});
