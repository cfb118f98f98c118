import { expect } from 'vitest';
import { thisProcess } from '../../../src/base/processes.js';
import { range, test } from '../../support/test.js';
import { ERAS } from '../../support/world.js';

const MINUTE = 60_000;
const pair = async (sim) => [await sim.agent(), await sim.agent()];
const gets = async (agent, ...resources) => !(await agent.raw('claim', { resources })).isError;

test('of twelve processes that race for one resource, exactly one wins, every time', async ({ world }) => {
  const agents = await Promise.all(range(12).map((index) => world.agent({ era: ERAS[index % 2] })));
  for (const round of range(25)) {
    const results = await Promise.all(agents.map((agent) => gets(agent, `task:${round}`)));
    expect(results.filter(Boolean)).toHaveLength(1);
  }
});

test('a conflict names holder, reason and time, and takes nothing; a claim can be renewed', async ({ sim }) => {
  const [hans, friedrich] = await pair(sim);
  await hans.call('claim', { resources: 'src', reason: 'the login page' });
  sim.now += MINUTE;
  await hans.call('claim', { resources: ['src/'] });
  expect(await friedrich.raw('claim', { resources: ['task:api', 'src/a.ts'] })).toMatchObject({
    isError: true,
    text: expect.stringContaining('Hans has claimed src since 2026-12-25 10:30:00, reason: "the login page"'),
  });
  expect((await friedrich.call('get_agent_names')).match(/claims: .*/g)).toEqual(['claims: src']);
});

test.for([
  [['../elsewhere/a.ts'], /"..\/elsewhere\/a.ts" is outside the project/],
  [['/etc/passwd'], /outside the project/],
  [[' '], /blank/],
  [['Task:a'], /lower case/],
  [['file:a.ts'], /path alone/],
  [['task:'], /no name after its kind/],
  [['*/../../x'], /after a wildcard/],
  [['*a'.repeat(9)], /9 wildcards, and the limit is 8/],
  [['x'.repeat(1001)], /1,001 characters/],
  [range(100).map(String), /101 entries, and the limit is 100/],
])('a call with bad resource %# takes none', async ([bad, cause], { sim }) => {
  const [hans, friedrich] = await pair(sim);
  expect(await hans.raw('claim', { resources: ['task:fine', ...bad] })).toMatchObject({
    isError: true,
    text: expect.stringMatching(cause),
  });
  expect(await gets(friedrich, 'task:fine')).toBe(true);
});

test('an agent holds at most 1,000 claims', async ({ sim }) => {
  const [hans, friedrich] = await pair(sim);
  for (const batch of range(10))
    await hans.call('claim', { resources: range(100).map((index) => `port:${batch}-${index}`) });
  expect((await hans.raw('claim', { resources: ['task:more'] })).text).toContain('limit of 1,000');
  expect(await gets(friedrich, 'task:more')).toBe(true);
});

test('a path is the same file from a subfolder and from any worktree', async ({ sim, world }) => {
  const ui = world.worktree('ui', world.repository());
  await sim.init();
  const [hans, friedrich] = [await sim.agent({ cwd: world.folder('shop', 'src') }), await sim.agent({ cwd: ui })];
  expect(await hans.call('claim', { resources: ['a.ts', `${ui}/b.ts`] })).toContain('Claimed: a.ts, ../b.ts');
  expect([
    await gets(friedrich, 'src/a.ts'),
    await gets(friedrich, `${world.project}/b.ts`),
    await gets(friedrich, 'a.ts'),
  ]).toEqual([false, false, true]);
});

test('a wait ends when the claim is free, or with mail', async ({ world }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  await hans.call('claim', { resources: ['db:migrations'] });
  const wait = () => friedrich.raw('claim', { resources: ['db:migrations'], wait_seconds: 50 });
  const first = wait();
  await hans.send('One more minute', { to: ['Friedrich'] });
  expect(await first).toMatchObject({ isError: true, text: expect.stringMatching(/You have mail.*One more minute/s) });
  const second = wait();
  await friedrich.join();
  await hans.call('release');
  expect((await second).text).toContain('Claimed: db:migrations');
});

test('a hand-over is one step, and its note is mail', async ({ sim }) => {
  const [hans, friedrich, karl] = [...(await pair(sim)), await sim.agent()];
  await hans.call('claim', { resources: ['src/a.ts', 'task:login', 'port:3000'] });
  expect(
    await hans.call('release', { resources: ['src/a.ts', 'task:login'], to: 'friedrich', note: 'Tests are missing' }),
  ).toContain('Handed over to Friedrich');
  expect(await gets(karl, 'task:login')).toBe(false);
  expect(await friedrich.call('get_agent_names')).toMatch(
    /claims: port:3000.*claims: src\/a.ts, task:login.*Mail for you:.*Tests are missing/s,
  );
});

test.for([
  [{ resources: ['task:theirs'] }, /Only Friedrich or the person/],
  [{ resources: ['src/b.ts'] }, /your claim on src\. Release that as a whole/],
  [{ resources: ['src/a.ts'], to: 'Friedrich' }, /would still hold src/],
  [{ to: 'Fridrich' }, /Did you mean Friedrich/],
  [{ to: 'Karl' }, /Karl is away/],
  [{ to: 'Hans' }, /yourself/],
])('release case %# is refused and changes nothing', async ([args, cause], { sim }) => {
  const [hans, friedrich] = await pair(sim);
  await (await sim.agent()).close();
  await hans.call('claim', { resources: ['src', 'src/a.ts'] });
  await friedrich.call('claim', { resources: ['task:theirs'] });
  const before = await hans.call('get_agent_names');
  expect(await hans.raw('release', args)).toMatchObject({ isError: true, text: expect.stringMatching(cause) });
  expect(await hans.call('get_agent_names')).toBe(before);
});

test('the claim of a killed holder lapses by itself', async ({ sim, world }) => {
  const hans = await world.agent();
  await hans.call('claim', { resources: ['task:a'] });
  await hans.kill();
  sim.now = Date.now();
  const friedrich = await sim.agent({ client: 'other' });
  expect((await friedrich.raw('claim', { resources: ['task:a'] })).text).toContain('lapses within 2 minutes');
  sim.now += 2 * MINUTE;
  expect(await gets(friedrich, 'task:a')).toBe(true);
});

test('a session that returns in time keeps its claims, one that is late is told once, and a new one gets none', async ({
  sim,
}) => {
  const [hans, friedrich] = await pair(sim);
  await hans.call('claim', { resources: ['task:a'] });
  await hans.close();
  sim.now += MINUTE;
  expect(await hans.call('get_agent_names')).toContain('claims: task:a');
  await hans.close();
  sim.now += 3 * MINUTE;
  expect(await gets(friedrich, 'task:a')).toBe(true);
  expect(await hans.call('heartbeat')).toContain('You no longer hold task:a');
  expect(await hans.call('heartbeat')).not.toContain('task:a');
  await friedrich.close();
  expect(await sim.session().call('get_agent_names')).toMatch(/^You are: Friedrich(?!.*task:a)/s);
});

test('a claim lapses after an hour in which its live holder did nothing', async ({ sim }) => {
  const hans = await sim.agent({ server: thisProcess() });
  await hans.call('claim', { resources: ['task:a'] });
  sim.now += 59 * MINUTE;
  expect(await hans.call('get_agent_names')).toContain('claims: task:a');
  sim.now += 61 * MINUTE;
  expect(await hans.call('heartbeat')).toContain('task:a: the claim lapsed after an idle hour');
});

test('the person sees a claim and frees it, and the holder is told', async ({ world }) => {
  const hans = await world.agent();
  await hans.call('claim', { resources: ['-odd name.ts', 'src'] });
  expect(JSON.parse(await world.cli(['who', '--json']))[0].claims).toEqual(['-odd name.ts', 'src']);
  expect((await world.run(['release', 'task:none'])).code).toBe(1);
  expect(await world.cli(['release', '--', '-odd name.ts'])).toContain('which Hans held');
  expect(await hans.call('wait_for_messages')).toContain('You no longer hold -odd name.ts: the person released it');
});

test('a release says what is still held, and a glob frees the folders below it', async ({ sim }) => {
  const hans = await sim.agent();
  await hans.call('claim', { resources: ['src/api', 'src/api/a.ts', 'src/b.ts'] });
  expect(await hans.call('release', { resources: ['src/api/a.ts'] })).toContain('You still hold src/api,');
  expect(await hans.call('release', { resources: ['src/**'] })).toContain('Released: src/api, src/b.ts.');
});
