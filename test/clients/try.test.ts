// Codex tries its own work inside its sandbox, where neither `.git` nor our home can be written.
import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { write } from '../support/worktrees.js';
import { PROGRAM } from '../support/world.js';
import { installSandboxedCodex } from './support/codex.js';
import { test } from './support/sandbox.js';
import { step } from './support/scenarios.js';

test("`try` works inside Codex's sandbox", async ({ sandbox }) => {
  const { world } = sandbox;
  write(world.project, { 'shared.txt': 'one\ntwo\nthree\n', '.gitignore': 'node_modules\n' });
  write(world.project, { 'node_modules/tool/name': 'installed\n' });
  world.repository();
  writeFileSync(`${world.project}/shared.txt`, 'one\ntwo\nunfinished\n');
  sandbox.link('agent-messaging', PROGRAM);
  const codex = await installSandboxedCodex(sandbox);
  codex.headless('Work');
  let turn = await codex.model.next();
  async function run(cmd) {
    turn = await step(codex, turn, { tool: 'exec_command', input: { cmd, login: false } });
    return turn.text;
  }
  const show = "-- sh -c 'cat shared.txt node_modules/tool/name | paste -sd+'";
  expect(await run('touch .git/probe')).toContain('Read-only file system');
  await run("sed -i 's/one/mine/' shared.txt");
  expect(await run(`agent-messaging try ${show}`)).toContain('mine+two+three+installed');
  expect(await run(`agent-messaging try --base ${show}`)).toContain('one+two+three+installed');
  // What the same command has written is not recorded yet, and must not be left out in silence.
  expect(await run('echo fresh > new.txt && agent-messaging try -- true')).toContain('as a command of its own');
  expect(await run('agent-messaging try -- sed s/fresh/recorded-now/ new.txt')).toMatch(/Output:\s+recorded-now/);
});
