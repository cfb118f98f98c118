import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { attempt } from '../../src/base/errors.js';
import { authorsOf, runningCalls } from '../support/journal-state.js';
import { startSession } from '../support/session.js';
import { shell as personRuns, worker } from '../support/work.js';
import { PROGRAM, until } from '../support/world.js';
import { installClaude } from './support/claude.js';
import { installCodex, installSandboxedCodex } from './support/codex.js';
import { Copilot } from './support/copilot.js';
import { Gemini } from './support/gemini.js';
import { OpenCode } from './support/opencode.js';
import { installPi } from './support/pi.js';
import { installQwen } from './support/qwen.js';
import { test } from './support/sandbox.js';
import { becomesIdle, nameFromHooks, step } from './support/scenarios.js';

const PROMPT = 'Tidy up';
const COMMITTED = 'committed\n';
const REMOVED = 'Your uncommitted work in';
const offerIn = (text) => /(?:lines|with): (.* restore --loss \d+ --project \S+)/.exec(text)?.[1];

const python = (path, line) =>
  `python3 - <<'EOF'\nwith open('${path}', 'a') as file:\n    file.write('${line}\\n')\nEOF`;
const execInput = (cmd, more) => ({ cmd, login: false, ...more });

/**
 * `start` lets the client run commands without asking. `shell` is the model's reply that runs one, `job` what it adds to
 * leave one running.
 */
const CLIENTS = {
  'Claude Code': {
    install: installClaude,
    start: (client) => client.headless(PROMPT, ['--allowedTools', 'Bash']),
    shell: (command, more) => ({ tool: 'Bash', input: { command, ...more } }),
    read: (file_path) => ({ tool: 'Read', input: { file_path } }),
    job: { timeout: 1000 },
    delegates: true,
  },
  Codex: {
    install: installCodex,
    shell: (command, more) => ({ tool: 'exec_command', input: execInput(command, more) }),
  },
  'Codex with its default model': {
    install: (sandbox) => installCodex(sandbox, { scripts: true }),
    shell: (command) => ({
      tool: 'exec',
      input: `text(await tools.exec_command(${JSON.stringify(execInput(command))}));`,
    }),
  },
  'Copilot CLI': {
    install: Copilot.install,
    start: (client) => client.headless(PROMPT, { args: ['--allow-all-tools'] }),
    shell: (command, more) => ({ tool: 'bash', input: { command, description: 'Run it', ...more } }),
    read: (path) => ({ tool: 'view', input: { path } }),
    job: { mode: 'async' },
    delegates: true,
  },
  'Gemini CLI': {
    install: Gemini.install,
    start: (client) => client.headless(PROMPT, { args: ['--allowed-tools', 'run_shell_command'] }),
    read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
    shell: (command, more) => ({ tool: 'run_shell_command', input: { command, ...more } }),
    job: { is_background: true },
  },
  OpenCode: {
    install: OpenCode.install,
    read: (filePath) => ({ tool: 'read', input: { filePath } }),
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
    delegates: true,
  },
  pi: {
    install: installPi,
    read: (path) => ({ tool: 'read', input: { path } }),
    shell: (command) => ({ tool: 'bash', input: { command } }),
  },
  'Qwen Code': {
    install: installQwen,
    start: (client) => client.headless(PROMPT, ['--yolo']),
    read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
    shell: (command, more) => ({ tool: 'run_shell_command', input: { command, ...more } }),
    job: { is_background: true },
    delegates: true,
  },
};

/** A real client in the middle of a turn, and a peer with hooks in the same checkout. */
async function besideAPeer(sandbox, { install, start = (client) => client.headless(PROMPT), shell }) {
  const { world } = sandbox;
  for (const name of ['theirs.txt', 'scripted.txt']) writeFileSync(join(world.project, name), COMMITTED);
  writeFileSync(join(world.project, 'shared.txt'), 'one\ntwo\nthree\nfour\nfive\n');
  writeFileSync(join(world.project, '.gitignore'), 'go\n');
  world.repository();
  sandbox.link('agent-messaging', PROGRAM);
  const peer = await worker({ world, startSession: (client, options) => startSession(world, client, options) });
  const client = await install(sandbox);
  const running = await start(client);
  let turn = await client.model.next();
  const replies = client.replies ?? client;
  /** Gives the model's next request. */
  const act = async (reply) => {
    turn = await step(client, turn, reply);
    return turn;
  };
  return {
    peer,
    client,
    running,
    replies,
    name: nameFromHooks(turn),
    act,
    edit: (path, content) => act(replies.edit(path, content)),
    run: (command, more) => act(shell(command, more)),
    reply: (reply) => turn.reply(reply),
    content: (path) => readFileSync(join(world.project, path), 'utf8'),
    async finish() {
      turn.say('Done');
      expect((await running.done).code).toBe(0);
    },
  };
}

const UNTIL_GO = `python3 -c "import os, time\nwhile not os.path.exists('go'): time.sleep(0.1)"`;

describe.each(Object.entries(CLIENTS))('%s', (title, kind) => {
  test("its script's edit is surely its own, and is guarded and given back, and it hears what a peer changes", async ({
    world,
    sandbox,
  }) => {
    const { peer, name, replies, act, edit, run, content, finish } = await besideAPeer(sandbox, kind);
    const own = [{ by: name, sure: true }];

    await run(python('scripted.txt', 'by its script'));
    expect(await runningCalls(world)).toEqual([]);
    expect(await authorsOf(world, 'scripted.txt')).toEqual(own);
    await edit('edited.txt', 'by its tool\n');
    expect(await runningCalls(world)).toEqual([]);
    expect(await authorsOf(world, 'edited.txt')).toEqual(own);
    await run(`python3 -c "open('failed.txt', 'w').write('half done'); exit(3)"`);
    expect(await runningCalls(world)).toEqual([]);
    expect(await authorsOf(world, 'failed.txt')).toEqual(own);

    // No tool can write below a file. Codex has no hook for a patch that fails.
    if (!title.startsWith('Codex')) await edit('theirs.txt/below.txt', 'never written\n');
    expect(await runningCalls(world)).toEqual([]);

    expect((await peer.run('git reset --hard')).denial).toMatch(new RegExp(`${name}.*scripted\\.txt`));
    await peer.edit('theirs.txt', 'by the peer\n');
    expect((await run('git reset --hard')).text).toMatch(/Hans.*: theirs\.txt/);
    expect([content('theirs.txt'), content('scripted.txt')]).toEqual(['by the peer\n', `${COMMITTED}by its script\n`]);
    expect(await runningCalls(world)).toEqual([]);

    await peer.script('rm edited.txt; git checkout scripted.txt');
    const told = await run('echo working');
    expect(told.text).toContain(`${REMOVED} edited.txt, scripted.txt was removed`);
    expect((await run(offerIn(told.text))).count(REMOVED)).toBe(1);
    expect([content('edited.txt'), content('scripted.txt')]).toEqual(['by its tool\n', `${COMMITTED}by its script\n`]);
    expect(await peer.news()).not.toContain(REMOVED);

    await run('sed -n 1,3p shared.txt');
    await peer.replace('shared.txt', 'two', 'deux');
    expect((await run('echo working')).text).toMatch(/Hans has changed shared\.txt\..*\n\| 2 -two\n\| 2 \+deux/);
    const failed = await run('sh -c "test -e absent || make absent"');
    expect(failed.count('+deux')).toBe(1);
    expect(failed.count('Your command failed')).toBe(title.startsWith('Codex') ? 0 : 1);
    if (kind.read) {
      await peer.edit('unread.txt', 'by the peer\n');
      const read = await act(kind.read(join(world.project, 'unread.txt')));
      expect(read.count('unread.txt holds uncommitted work of Hans, at line 1.')).toBe(1);
    }

    if (kind.delegates) {
      await act(replies.delegate('Write the notes'));
      await run(python('notes.txt', 'by its subagent'));
      expect(await runningCalls(world)).toEqual(['subagent']);
      expect(await authorsOf(world, 'notes.txt')).toEqual(own);
      await act({ text: 'Written' });
      await until(async () => (await runningCalls(world)).length === 0, 'the subagent to end');
    }
    if (kind.job) {
      await run(UNTIL_GO, kind.job);
      expect(await runningCalls(world)).toEqual(['background']);
      writeFileSync(join(world.project, 'go'), '');
    } else await finish();
  });
});

test("Codex's long command runs until the poll that sees its end", async ({ world, sandbox }) => {
  const { name, act, run, finish } = await besideAPeer(sandbox, CLIENTS.Codex);
  const started = await run(`${UNTIL_GO}; ${python('scripted.txt', 'late')}`, { yield_time_ms: 250 });
  const session_id = Number(/session ID (\d+)/.exec(started.text)[1]);
  await run('echo meanwhile');
  expect(await runningCalls(world)).toEqual(['command']);

  writeFileSync(join(world.project, 'go'), '');
  await act({ tool: 'write_stdin', input: { session_id, chars: '', yield_time_ms: 20_000 } });
  expect(await runningCalls(world)).toEqual([]);
  expect(await authorsOf(world, 'scripted.txt')).toMatchObject([{ by: name }]);

  // Codex takes this command over, and applies the patch itself.
  await run("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: patched.txt\n+new\n*** End Patch\nEOF");
  expect(await runningCalls(world)).toEqual([]);
  expect(await authorsOf(world, 'patched.txt')).toEqual([{ by: name, sure: true }]);
  await finish();
});

test("a Codex subagent's script is its parent's work, and its end is reported", async ({ world, sandbox }) => {
  const { client, name, reply } = await besideAPeer(sandbox, CLIENTS.Codex);
  reply({ namespace: 'multi_agent_v1', tool: 'spawn_agent', input: { message: 'Write the notes' } });
  // The parent goes on meanwhile, and its request is left waiting.
  const isSubagent = ({ text }) => !text.includes(PROMPT);
  (await client.model.next(isSubagent)).reply(CLIENTS.Codex.shell(python('notes.txt', 'by its subagent')));
  const turn = await client.model.next(isSubagent);
  expect(await runningCalls(world)).toEqual(['subagent']);
  expect(await authorsOf(world, 'notes.txt')).toEqual([{ by: name, sure: true }]);
  turn.say('Written');
  await until(async () => (await runningCalls(world)).length === 0, 'the subagent to end');
});

/** `rewind` is what the person does in the terminal. It puts back the whole file, as it was before the turn. */
const REWINDS = {
  "Claude Code's /rewind": {
    ...CLIENTS['Claude Code'],
    async rewind(terminal) {
      await terminal.type('/rewind');
      await terminal.shows('Restore the code');
      terminal.press('Up');
      await terminal.shows(new RegExp(`❯ ${PROMPT}[^]*\\(current\\)`));
      terminal.press('Enter');
      await terminal.shows('Restore code and conversation');
      terminal.press('Enter');
    },
  },
  "OpenCode's /undo": { ...CLIENTS.OpenCode, rewind: (terminal) => terminal.type('/undo') },
};

test.for(Object.keys(REWINDS))(
  "%s over a peer's lines is told to the peer, who gets back only its own",
  async (title, { world, sandbox }) => {
    const kind = REWINDS[title];
    const {
      peer,
      client,
      running: terminal,
      name,
      replies,
      act,
      edit,
      reply,
      content,
    } = await besideAPeer(sandbox, {
      ...kind,
      async start(client) {
        const terminal = await client.interactive();
        await terminal.type(PROMPT);
        return terminal;
      },
    });
    const before = content('shared.txt');
    await act(replies.read('shared.txt'));
    await edit('shared.txt', `rewound\n${before}`);
    reply({ text: 'All tidy' });
    await becomesIdle(world, name);
    await peer.edit('shared.txt', `rewound\n${before}by the peer\n`);

    await kind.rewind(terminal);
    // OpenCode removes the file before it writes it.
    await until(() => attempt(() => content('shared.txt')) === before, 'the file to be put back');
    const told = await peer.news();
    expect(told).toContain(`${REMOVED} shared.txt was removed`);
    expect(told).not.toContain(`by ${name}`);
    expect(personRuns(world, offerIn(told))).toMatchObject({ status: 0 });
    expect(content('shared.txt')).toBe(`${before}by the peer\n`);

    // Both clients put the rewound prompt back into the input.
    await terminal.type(' again');
    const { text } = await client.model.next();
    const offers = text.split('\n').filter((line) => line.includes('restore --loss'));
    expect(offers.filter((line) => !line.includes('Ask them before you put it back'))).toEqual([]);
  },
);

test("inside Codex's sandbox, the offered restore works, and none replaces what has no copy", async ({
  world,
  sandbox,
}) => {
  const { peer, edit, run, content, finish } = await besideAPeer(sandbox, {
    ...CLIENTS.Codex,
    install: installSandboxedCodex,
  });
  expect((await run(`touch ${world.store}/probe`)).text).toContain('Read-only file system');
  await edit('edited.txt', 'by its tool\n');
  await run('echo by its shell > scripted.txt');

  await peer.script('rm edited.txt; git checkout scripted.txt');
  await run(offerIn((await run('echo working')).text));
  expect([content('edited.txt'), content('scripted.txt')]).toEqual(['by its tool\n', 'by its shell\n']);

  // The hook before the command has saved all that was there, so only what the command itself writes has no copy.
  await run('echo unsaved > scripted.txt; agent-messaging restore scripted.txt');
  expect(content('scripted.txt')).toBe('unsaved\n');
  await finish();
});
