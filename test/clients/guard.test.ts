import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { startSession } from '../support/session.js';
import { worker } from '../support/work.js';
import { PROGRAM } from '../support/world.js';
import { installClaude } from './support/claude.js';
import { installCodex } from './support/codex.js';
import { Gemini } from './support/gemini.js';
import { OpenCode } from './support/opencode.js';
import { test } from './support/sandbox.js';
import { nameFromHooks, step } from './support/scenarios.js';

const PROMPT = 'Tidy up';
const COMMITTED = 'committed\n';
/** In every notice about an agent's work. */
const NOTICE = 'agent-messaging restore --agent';

const execInput = (cmd) => ({ cmd, login: false });

/** `start` lets the client run commands without asking. `shell` is the model's reply that runs one. */
const CLIENTS = {
  'Claude Code': {
    install: installClaude,
    start: (client) => client.headless(PROMPT, ['--allowedTools', 'Bash']),
    shell: (command) => ({ tool: 'Bash', input: { command } }),
  },
  Codex: {
    install: installCodex,
    shell: (command) => ({ tool: 'exec_command', input: execInput(command) }),
  },
  'Codex with its default model': {
    install: (sandbox) => installCodex(sandbox, { scripts: true }),
    shell: (command) => ({
      tool: 'exec',
      input: `text(await tools.exec_command(${JSON.stringify(execInput(command))}));`,
    }),
  },
  'Gemini CLI': {
    install: Gemini.install,
    start: (client) => client.headless(PROMPT, { args: ['--allowed-tools', 'run_shell_command'] }),
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  },
  OpenCode: {
    install: OpenCode.install,
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
  },
};

/** A real client in the middle of a turn, and a peer with hooks in the same checkout. */
async function besideAPeer(sandbox, { install, start = (client) => client.headless(PROMPT), shell }) {
  const { world } = sandbox;
  for (const name of ['theirs.txt', 'shelled.txt']) writeFileSync(join(world.project, name), COMMITTED);
  writeFileSync(join(world.project, 'format.sh'), 'for file; do echo formatted >> "$file"; done\n');
  world.repository();
  sandbox.link('agent-messaging', PROGRAM);
  const peer = await worker({ world, startSession: (client, options) => startSession(world, client, options) });
  const client = await install(sandbox);
  const running = start(client);
  let turn = await client.model.next();
  const act = async (reply) => {
    turn = await step(client, turn, reply);
    return turn;
  };
  return {
    peer,
    name: nameFromHooks(turn),
    // Each of these two gives the model's next request.
    edit: (path, content) => act((client.replies ?? client).edit(path, content)),
    run: (command) => act(shell(command)),
    content: (path) => readFileSync(join(world.project, path), 'utf8'),
    async finish() {
      turn.say('Done');
      expect((await running.done).code).toBe(0);
    },
  };
}

describe.each(Object.entries(CLIENTS))('%s', (_name, kind) => {
  test("it cannot reset a peer's work, and its own is saved and watched", async ({ world, sandbox }) => {
    const { peer, name, edit, run, content, finish } = await besideAPeer(sandbox, kind);
    const copies = () =>
      Promise.all(
        ['edited.txt', 'shelled.txt'].map((path) => world.cli(['restore', '--agent', name, '--print', path])),
      );
    await peer.edit('theirs.txt', 'by the peer\n');

    await edit('edited.txt', 'by its tool\n');
    await run('echo by its shell > shelled.txt');
    expect(await copies()).toEqual(['by its tool\n', 'by its shell\n']);

    const denied = await run('git reset --hard');
    expect(denied.text).toContain("It would discard or hide another agent's uncommitted work:");
    expect(denied.text).toContain('- Hans: theirs.txt');
    expect(denied.text).toMatch(/For your own files only: git .* shelled\.txt/);
    expect([content('theirs.txt'), content('shelled.txt')]).toEqual(['by the peer\n', 'by its shell\n']);

    const formatted = ['by its tool\nformatted\n', 'by its shell\nformatted\n'];
    await run('sh format.sh edited.txt shelled.txt');
    expect((await run('echo working')).count(NOTICE)).toBe(0);
    expect(await copies()).toEqual(formatted);

    await peer.script('rm edited.txt; git checkout shelled.txt');
    const told = await run('echo working');
    expect(told.text).toContain('Your uncommitted work in edited.txt, shelled.txt was removed');
    const [restore] = new RegExp(`${NOTICE} .*shelled\\.txt`).exec(told.text);
    expect((await run(restore)).count('Your uncommitted work')).toBe(1);
    expect([content('edited.txt'), content('shelled.txt')]).toEqual(formatted);
    expect(await peer.news()).not.toContain(NOTICE);
    await finish();
  });
});

/** The test's home lies in /tmp, where the sandbox would let a command write. A real home does not. */
async function installSandboxedCodex(sandbox) {
  const codex = await installCodex(sandbox);
  const file = '.codex/config.toml';
  const settings = 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.exclude_slash_tmp = true';
  sandbox.write(file, sandbox.read(file).replace(/^sandbox_mode = .*/m, settings));
  return codex;
}

test("inside Codex's sandbox, restore replaces only what git can give back", async ({ world, sandbox }) => {
  const { peer, name, edit, run, content, finish } = await besideAPeer(sandbox, {
    ...CLIENTS.Codex,
    install: installSandboxedCodex,
  });
  expect((await run(`touch ${world.store}/probe`)).text).toContain('Read-only file system');
  await edit('edited.txt', 'by its tool\n');
  await run('echo by its shell > shelled.txt');

  await peer.script('rm edited.txt; git checkout shelled.txt');
  const restored = await run(`agent-messaging restore --agent ${name}`);
  expect(restored.text).toContain(`Restored shelled.txt from the copy by ${name}`);
  expect([content('edited.txt'), content('shelled.txt')]).toEqual(['by its tool\n', 'by its shell\n']);

  writeFileSync(join(world.project, 'shelled.txt'), 'by the person\n');
  const refused = await run('agent-messaging restore shelled.txt');
  expect(refused.text).toContain('shelled.txt has uncommitted changes, and no copy of them can be saved from here.');
  expect(content('shelled.txt')).toBe('by the person\n');
  await finish();
});
