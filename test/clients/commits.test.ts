// Claude Code and Codex edit one file, and each commits its own lines.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PROGRAM } from '../support/world.js';
import { installClaude } from './support/claude.js';
import { installCodex, installSandboxedCodex } from './support/codex.js';
import { test } from './support/sandbox.js';
import { step } from './support/scenarios.js';

const START = 'one\ntwo\nthree\nfour\nfive\n';
const offerIn = (text) => /For your own lines only: (.* --project \S+ shared\.txt)/.exec(text)[1];

/** `run` gives all that the model has been sent after the command. */
async function inTurn(client, shell) {
  let turn = await client.model.next();
  const act = async (reply) => {
    turn = await step(client, turn, reply);
    return turn.text;
  };
  return { act, run: (command) => act(shell(command)) };
}

async function inOneFile(sandbox, install, startCodex = (client) => client.headless('Work')) {
  const { world } = sandbox;
  const git = (...args) => world.git(world.project, ...args);
  writeFileSync(join(world.project, 'shared.txt'), START);
  world.repository();
  git('config', 'user.name', 'test');
  git('config', 'user.email', 'test@example.invalid');
  sandbox.link('agent-messaging', PROGRAM);
  const clients = [await installClaude(sandbox), await install(sandbox)];
  clients[0].headless('Work', ['--allowedTools', 'Bash']);
  const claude = await inTurn(clients[0], (command) => ({ tool: 'Bash', input: { command } }));
  const running = await startCodex(clients[1]);
  const codex = await inTurn(clients[1], (cmd) => ({ tool: 'exec_command', input: { cmd, login: false } }));
  await claude.run("sed -i 's/one/by Claude/' shared.txt");
  await codex.run("sed -i 's/five/by Codex/' shared.txt");
  /** Each commit after the first: its subject, and the lines that it changes. */
  const commits = () =>
    git('log', '--reverse', '--min-parents=1', '--format=subject %s', '-U0')
      .split('\n')
      .filter((line) => /^(subject|[-+]\w)/.test(line));
  return { claude, codex, running, commits, status: () => git('status', '--porcelain') };
}

const BY_CLAUDE = ['subject First', '-one', '+by Claude'];
const BY_CODEX = ['subject Last', '-five', '+by Codex'];

test('both are denied `git commit -am`, and their offers give two clean commits', async ({ sandbox }) => {
  const { claude, codex, commits, status } = await inOneFile(sandbox, installCodex);
  const offers = [offerIn(await claude.run('git commit -am First')), offerIn(await codex.run('git commit -am Last'))];
  expect(commits()).toEqual([]);
  expect(await claude.run(offers[0])).toContain('Committed: ');
  expect(await codex.run(offers[1])).toContain('Committed: ');
  expect([commits(), status()]).toEqual([[...BY_CLAUDE, ...BY_CODEX], '']);
  for (const agent of [claude, codex]) expect(await agent.run('echo working')).not.toContain('was removed');
});

test('without --agent, each commits its own lines', async ({ sandbox }) => {
  const { claude, codex, commits, status } = await inOneFile(sandbox, installCodex);
  expect(await codex.run('agent-messaging commit -m Last')).toContain('Committed: ');
  expect(await claude.run('agent-messaging commit -m First')).toContain('Committed: ');
  expect([commits(), status()]).toEqual([[...BY_CODEX, ...BY_CLAUDE], '']);
});

test("in Codex's sandbox the offer changes nothing, and commits once the person approves it", async ({ sandbox }) => {
  const { claude, codex, running, commits, status } = await inOneFile(
    sandbox,
    installSandboxedCodex,
    async (client) => {
      const terminal = await client.interactive();
      await terminal.type('Work');
      return terminal;
    },
  );
  const offer = offerIn(await codex.run('git commit -am Last'));
  expect(await codex.run(offer)).toContain('Ask for approval to run this command outside the sandbox');
  expect([commits(), status()]).toEqual([[], ' M shared.txt\n']);
  const diff = await codex.run('agent-messaging diff');
  expect(diff).toContain('+by Codex');
  expect(diff).not.toContain('+by Claude');

  await claude.run(offerIn(await claude.run('git commit -am First')));
  const input = { cmd: offer, login: false, sandbox_permissions: 'require_escalated', justification: 'To commit' };
  const approved = codex.act({ tool: 'exec_command', input });
  await running.shows('Yes, proceed');
  running.press('Enter');
  expect(await approved).toContain('Committed: ');
  expect([commits(), status()]).toEqual([[...BY_CLAUDE, ...BY_CODEX], '']);
});
