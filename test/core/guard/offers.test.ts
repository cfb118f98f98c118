// Our own `commit` and `undo`: as what a denial offers, and as commands that the guard judges.
import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { sqliteTest as test } from '../../support/test.js';
import { shell, textOf, worker } from '../../support/work.js';
import { PROGRAM } from '../../support/world.js';

const START = 'one\ntwo\nthree\nfour\nfive\n';
const offerIn = (denial) => /^For your own lines only: (.*)/m.exec(denial)?.[1];
const git = (world, ...args) => world.git(world.project, ...args);

/** Hans has changed the first line of a.ts, and Friedrich the last. */
async function sharedFile(live) {
  const { world } = live;
  for (const name of ['a.ts', 'b.ts']) writeFileSync(`${world.project}/${name}`, START);
  world.repository();
  git(world, 'config', 'user.name', 'test');
  git(world, 'config', 'user.email', 'test@example.invalid');
  const [hans, friedrich] = [await worker(live), await worker(live)];
  await hans.edit('a.ts', START.replace('one', 'by Hans'));
  await friedrich.edit('a.ts', textOf(world, 'a.ts').replace('five', 'by Friedrich'));
  return { hans, friedrich };
}

test.for([
  [`git commit -am "It's done" -m 'A $reason'`, "It's done\n\nA $reason"],
  ['git add -A && git commit -F - <<EOF\nDone\n\nFirst\nSecond\nEOF', 'Done\n\nFirst\nSecond'],
  ['git commit -a -F .git/message', 'From a file'],
  ['git add .', 'Update a.ts, b.ts'],
])("the offer for %j commits the caller's lines, from any folder", async ([command, message], { live, world }) => {
  const { hans, friedrich } = await sharedFile(live);
  await friedrich.edit('b.ts', 'by Friedrich\n');
  writeFileSync(`${world.project}/.git/message`, 'From a file\n');
  const offer = offerIn((await friedrich.run(command)).denial);
  expect(await friedrich.run(`cd /; ${offer}`)).toEqual({ told: '' });
  expect(git(world, 'log', '-1', '--format=%B').trim()).toBe(message);
  expect(git(world, 'show', 'HEAD:a.ts')).toBe(START.replace('five', 'by Friedrich'));
  expect(git(world, 'status', '--porcelain')).toBe(' M a.ts\n');
  expect(await hans.news()).toBe('');
});

test('the offered commit of an unshared file leaves a clean index under a hook that formats', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedFile(live);
  await friedrich.run('agent-messaging undo --agent Friedrich');
  await friedrich.edit('b.ts', 'untidy\n');
  world.folder('shop', '.git', 'hooks');
  writeFileSync(`${world.project}/.git/hooks/pre-commit`, '#!/bin/sh\necho tidy > b.ts; git add b.ts', { mode: 0o755 });
  expect(await friedrich.run(offerIn((await friedrich.run('git commit -am x')).denial))).toEqual({ told: '' });
  expect([git(world, 'show', 'HEAD:b.ts'), git(world, 'status', '--porcelain')]).toEqual(['tidy\n', ' M a.ts\n']);
  expect(await hans.news()).toBe('');
});

test.for(['git reset --hard', 'git checkout -- a.ts'])(
  "the offer for %s undoes the caller's lines, and nobody is told",
  async (command, { live, world }) => {
    const { hans, friedrich } = await sharedFile(live);
    expect(await friedrich.run(`cd /; ${offerIn((await friedrich.run(command)).denial)}`)).toEqual({ told: '' });
    expect(textOf(world, 'a.ts')).toBe(START.replace('one', 'by Hans'));
    expect(await hans.news()).toBe('');
  },
);

test('neither command is offered for what it would not do', async ({ live }) => {
  const { friedrich } = await sharedFile(live);
  for (const command of ['git stash', 'mv a.ts c.ts', 'rm a.ts', 'git add -A && git commit --amend -m x'])
    expect((await friedrich.run(command)).denial, command).toMatch(/takes whole files.\nName only files/);
});

test("no offer takes the lines of another of the caller's subagents", async ({ live, world }) => {
  const { hans } = await sharedFile(live);
  await hans.subagent('one').edit('b.ts', `first\n${START}`);
  await hans.subagent('two').edit('b.ts', `${textOf(world, 'b.ts')}last\n`);
  expect(offerIn((await hans.subagent('two').run('git commit -am x')).denial)).toMatch(/shop a\.ts$/);
});

test.for([
  { command: 'commit -m "It is done"', subject: 'It is done\n' },
  { command: 'undo', subject: undefined },
  { command: 'undo --agent Hans', subject: undefined },
])("a subagent's $command leaves a running sibling's work", async ({ command, subject }, { live, world }) => {
  const { hans } = await sharedFile(live);
  const [one, two] = [hans.subagent('one'), hans.subagent('two')];
  const before = git(world, 'log', '-1', '--format=%s');
  await one.edit('b.ts', `first\n${START}`);
  await two.edit('c.ts', 'by two\n');
  expect(await two.during(`node dist/index.js ${command.split(' ')[0]}`, () => {})).toEqual({ told: '' });
  const { denial } = await two.run(`agent-messaging ${command}`);
  expect(denial).toContain('- Another of your subagents: b.ts\n');
  expect(await two.run(`cd /; ${/^For your own files only: (.*)/m.exec(denial)[1]}`)).toEqual({ told: '' });
  expect(git(world, 'log', '-1', '--format=%s')).toBe(subject ?? before);
  expect(git(world, 'status', '--porcelain')).toBe(' M a.ts\n M b.ts\n');
  expect(textOf(world, 'b.ts')).toBe(`first\n${START}`);
  expect(git(world, 'diff', 'a.ts')).toContain('+by Hans');
  // Their parent may take it all.
  expect(await hans.run(`agent-messaging ${command} --agent Hans`)).toEqual({ told: '' });
  expect(git(world, 'status', '--porcelain')).toBe(' M a.ts\n');
});

test("a commit or undo of a peer's work is denied in each spelling", async ({ live, world }) => {
  const { friedrich } = await sharedFile(live);
  for (const command of [
    'agent-messaging undo --agent Hans',
    'agent-messaging undo --turn --agent=hans .',
    'agent-messaging commit --agent Friedrich --agent Hans -m x a.ts',
    `cd /; AGENT_MESSAGING_HOME=${world.store} node ${PROGRAM} commit -m x --agent Hans --project ${world.project} a.ts`,
    `${process.execPath} ${PROGRAM} undo --agent Hans`,
    'npx -y agent-messaging@latest undo --agent Hans',
  ])
    expect((await friedrich.during(command, () => {})).denial, command).toContain('- Hans: a.ts');
  for (const command of ['diff --agent Hans', 'undo --agent Hans b.ts', 'undo', 'commit -m x'])
    expect(await friedrich.during(`agent-messaging ${command}`, () => {}), command).toEqual({ told: '' });
});

test("a forced undo of a peer's work is told to the peer", async ({ live }) => {
  const { hans, friedrich } = await sharedFile(live);
  await friedrich.run('AGENT_MESSAGING_FORCE=1 agent-messaging undo --agent Hans');
  expect(await hans.news()).toContain('Your uncommitted work in a.ts was removed');
});

const commandForBoth = (world) =>
  /To commit both: (.*)/.exec(shell(world, 'agent-messaging commit --agent Friedrich -m x').stderr)[1];

test('two that build on each other may commit both, and the other is told once it has succeeded', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedFile(live);
  await friedrich.replace('a.ts', 'by Hans', 'by Hans, and more');
  const both = 'agent-messaging commit --agent Friedrich --agent Hans -m x';
  expect((await friedrich.run(both)).denial).toContain('- Hans: a.ts');
  await hans.replace('a.ts', 'by Friedrich', 'by Friedrich, and more');
  const command = commandForBoth(world);
  const hook = `${world.project}/.git/hooks/pre-commit`;
  writeFileSync(hook, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  await friedrich.run(command);
  expect(await hans.news()).not.toContain('commit');
  writeFileSync(hook, '#!/bin/sh\n');
  expect(await friedrich.run(command)).toEqual({ told: '' });
  expect(git(world, 'status', '--porcelain')).toBe('');
  expect(await hans.news()).toContain(
    `Friedrich has committed your work in a.ts as part of ${git(world, 'rev-parse', 'HEAD').slice(0, 7)}.`,
  );
});

test('a joint commit that is forced past the guard leaves the other one note', async ({ live }) => {
  const { hans, friedrich } = await sharedFile(live);
  await friedrich.run('AGENT_MESSAGING_FORCE=1 agent-messaging commit --agent Friedrich --agent Hans -m x');
  expect((await hans.news()).match(/Friedrich.*/g)).toEqual([
    expect.stringContaining('has committed your work in a.ts'),
  ]);
});

test("the person's work is committed by the command that names its files, and by no other", async ({ live, world }) => {
  const { friedrich } = await sharedFile(live);
  writeFileSync(`${world.project}/b.ts`, 'by the person\n');
  await friedrich.replace('b.ts', 'by the person', 'by the person, and more');
  const unnamed = await friedrich.run('agent-messaging commit --agent Friedrich --agent Human -m x');
  expect(unnamed.denial).toContain('Human (the user): b.ts');
  expect(await friedrich.run(`cd /; ${commandForBoth(world)}`)).toEqual({ told: '' });
  expect(git(world, 'status', '--porcelain')).toBe(' M a.ts\n');
});
