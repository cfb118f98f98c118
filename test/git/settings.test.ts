// The person's git settings apply to the git that we run, and the person hears when it does not work.
import { execSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, expect, vi } from 'vitest';
import { git } from '../../src/git/run.js';
import { createScratch, inside } from '../../src/git/scratch.js';
import { uncommittedVersions } from '../../src/git/uncommitted.js';
import { readWorktree } from '../../src/git/worktree.js';
import { gitLine } from '../../src/hooks/start-lines.js';
import { installForeignGit, numbered } from '../support/foreign-git.js';
import { SimulatedSession } from '../support/simulated-session.js';
import { test } from '../support/test.js';
import { sharedCheckout } from '../support/work.js';

afterEach(() => vi.unstubAllEnvs());

const SAFE = ['safe.directory', '*'];

function useVariables(world, variables) {
  for (const [name, value] of Object.entries({ HOME: world.home, GIT_CONFIG_NOSYSTEM: '1', ...variables }))
    vi.stubEnv(name, value);
}

function foreignPath(world) {
  installForeignGit(world.folder('bin'));
  return { PATH: world.folder('bin'), GIT_CONFIG_NOSYSTEM: '1' };
}

async function gitCheck(world, env) {
  const { code, stdout } = await world.run(['doctor', '--json'], { env });
  return { code, ...JSON.parse(stdout).find(({ name }) => name === 'git') };
}

test.for([
  ['GIT_CONFIG_COUNT', numbered(SAFE)],
  ['GIT_CONFIG_PARAMETERS', { GIT_CONFIG_PARAMETERS: "'safe.directory'='*'" }],
  ['variables of which a client withheld one', { ...numbered(['a.b', 'c'], SAFE), GIT_CONFIG_VALUE_0: undefined }],
])("another user's repository is guarded when it is trusted by %s", async ([, variables], { sim, world }) => {
  const { hans, friedrich } = await sharedCheckout(sim);
  useVariables(world, { ...foreignPath(world), ...variables });
  await hans.edit('b.ts', 'by Hans\n');
  expect((await friedrich.run('git reset --hard')).denial).toContain('b.ts');
  expect(await gitLine(world.project)).toBeUndefined();
});

test("the person's variables make us run no filter, and do not reach a scratch repository", async ({ world }) => {
  writeFileSync(join(world.project, '.gitattributes'), '* filter=own\n');
  writeFileSync(join(world.project, 'a.txt'), 'one\n');
  world.repository();
  writeFileSync(join(world.project, 'a.txt'), 'two\n');
  const trace = join(world.root, 'ran');
  useVariables(world, {
    ...foreignPath(world),
    ...numbered(SAFE, ['filter.own.clean', `echo > '${trace}'`]),
    GIT_CONFIG_PARAMETERS: "'merge.own.driver'='true'",
  });
  expect([...(await uncommittedVersions(world.project)).keys()]).toEqual(['a.txt']);
  expect(existsSync(trace)).toBe(false);

  const scratch = world.folder('scratch');
  await createScratch(scratch, await readWorktree(world.project));
  const settings = await git(world.project, ['config', '--list'], inside(scratch));
  expect(settings).toBe('core.fsmonitor=\n');
});

test('when git refuses the owner, doctor fails and a line says so, with a command that mends it', async ({ world }) => {
  world.repository();
  const env = foreignPath(world);
  useVariables(world, env);
  const { code, status, fix } = await gitCheck(world, env);
  expect({ code, status }).toEqual({ code: 1, status: 'fail' });
  const line = await gitLine(world.folder('shop', 'src'));
  expect(line).toContain('the guard is off');
  expect(line).toContain(fix);

  execSync(/`(.*)`/.exec(fix)[1], { env: world.env });
  expect(await gitCheck(world, env)).toMatchObject({ code: 0, status: 'ok' });
  expect(await gitLine(world.project)).toBeUndefined();
});

test.for([
  ['index', 'index'],
  ['config', 'config'],
  ['refs/heads/main', 'HEAD'],
])('a damaged .git/%s is named', async ([file, word], { world }) => {
  world.repository();
  writeFileSync(join(world.project, '.git', file), `${'1'.repeat(40)}\n`);
  expect(await gitLine(world.project)).toMatch(new RegExp(`git refuses.*\\(.*${word}.*\\).*git status`));
});

test('a missing git is reported in a checkout, and nowhere else', async ({ world }) => {
  const env = { PATH: world.folder('empty') };
  useVariables(world, env);
  expect(await gitLine(world.project)).toBeUndefined();
  world.repository();
  expect(await gitLine(world.project)).toContain('git is not on the PATH');
  expect(await gitCheck(world, env)).toMatchObject({ code: 1, status: 'fail' });
});

test('the person hears that git refuses when a session starts, and not again', async ({ sim, world }) => {
  world.repository();
  const session = new SimulatedSession(sim, 'claude', {});
  useVariables(world, foreignPath(world));
  const start = await session.hook('SessionStart', { source: 'startup' });
  expect(start.json.systemMessage).toContain('the guard is off');
  expect(JSON.stringify(await session.hook('UserPromptSubmit', { prompt: 'Go on' }))).not.toContain('the guard is off');
});

test('a repository with no commit is no fault', async ({ world }) => {
  world.git(world.project, 'init');
  expect(await gitLine(world.project)).toBeUndefined();
});

test.for(['', '.'])('a git in the project is not run, though the PATH starts with %j', async (entry, { world }) => {
  world.repository();
  const trace = join(world.root, 'ran');
  writeFileSync(join(world.project, 'git'), `#!/bin/sh\necho > '${trace}'\n`, { mode: 0o755 });
  const { status } = await gitCheck(world, { PATH: [entry, world.env.PATH].join(delimiter) });
  expect({ status, ran: existsSync(trace) }).toEqual({ status: 'ok', ran: false });
});
