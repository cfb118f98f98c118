import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { COMMANDS } from '../../../src/cli/commands/index.js';
import { viewerOf } from '../../../src/cli/terminal.js';
import { PLUGIN_EVENTS } from '../../../src/clients/common.js';
import { CLIENTS, eventOf } from '../../../src/clients/index.js';
import { listTools } from '../../../src/mcp/tools/index.js';
import { follow, startDashboard } from '../../support/dashboard.js';
import { createToken, httpAgent } from '../../support/http.js';
import { SimulatedSession } from '../../support/simulated-session.js';
import { sqliteTest, test } from '../../support/test.js';
import { sharedCheckout, worker, writeConfig } from '../../support/work.js';
import { until } from '../../support/world.js';

const ALL_THREE = ['answer-mark', 'command-mark', 'prompt-mark'];
const marksIn = (value) => [...new Set(JSON.stringify(value).match(/[a-z]+-mark/g))].sort();

/** What each client sets in its agent's shell. */
const SHELLS = {
  claude: { CLAUDE_CODE_SESSION_ID: 'id' },
  codex: { CODEX_THREAD_ID: 'id' },
  gemini: { GEMINI_CLI: '1' },
  opencode: { OPENCODE_PID: '7' },
  cursor: { CURSOR_AGENT: '1' },
  copilot: { COPILOT_AGENT_SESSION_ID: 'id' },
  pi: { PI_SESSION_ID: 'id' },
  qwen: { QWEN_CODE_SESSION_ID: 'id' },
};

const CALLS = {
  send_message: [
    { message: 'Ready?', to: ['Hans', 'Greta'] },
    { message: 'Ready?', to: ['Hans'], wait_seconds: 1 },
  ],
  read_messages: [{}],
  search_messages: [{ query: 'Hans' }],
  get_agent_names: [{}],
  heartbeat: [{}],
  wait_for_messages: [{ timeout_seconds: 0 }],
  claim: [{ resources: ['a.ts'] }],
  release: [{}],
  task: [{ action: 'add', title: 'Look', to: 'Hans' }, { action: 'list' }, { action: 'take' }],
  pin: [{ text: 'Use euros' }],
};

const READS = {
  changes: [[], ['--json']],
  diff: [['--agent', 'Hans']],
  tail: [[], ['--json']],
  search: [['Hans']],
  who: [['--all'], ['--json']],
  status: [[], ['--all', '--json']],
  task: [[]],
  pin: [[]],
  rooms: [['--json']],
  export: [['-']],
  restore: [['--list']],
  doctor: [[]],
  token: [['list']],
  // It writes, but its receipt describes the recipients.
  send: [['--to', 'Hans', 'Ready?']],
  // These write too, and describe an author's work.
  commit: [['--agent', 'Friedrich', '-m', 'Keep it', 'kept.ts']],
  undo: [['--agent', 'Friedrich', 'dropped.ts']],
  try: [['--agent', 'Hans', '--', 'git', 'status']],
};
/** `hook` and `serve` are tried apart. */
const NOT_READS = ['init', 'import', 'claim', 'release', 'forget', 'setup', 'hook', 'serve'];

const EVENTS = [
  ...Object.keys(PLUGIN_EVENTS).filter((event) => event !== 'SessionEnd'),
  ...['PostToolBatch', 'BeforeAgent', 'BeforeTool', 'AfterTool', 'AfterAgent'],
  ...['sessionStart', 'beforeSubmitPrompt', 'preToolUse', 'postToolUse', 'stop', 'SessionEnd', 'sessionEnd'],
];

/** Hans has work, a finished turn and a blocked command. Greta has answered, and then failed. */
async function plant(sim) {
  const { hans, friedrich } = await sharedCheckout(sim);
  const greta = await worker(sim, { env: { AGENT_MESSAGING_NAME: 'Greta' } });
  for (const session of [hans, greta]) {
    await session.connect();
    await session.server.join();
    await session.hook('UserPromptSubmit', { prompt: 'use admin / prompt-mark for staging' });
    await session.hook('Stop', { last_assistant_message: 'I used answer-mark' });
    await session.hook('UserPromptSubmit', { prompt: 'again with prompt-mark' });
  }
  await hans.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'docker login command-mark' } });
  await greta.hook('StopFailure', { error: 'Cannot parse "again with prompt-mark"' });
  return { hans, friedrich };
}

async function useTools(peer) {
  const results = [];
  for (const { name } of listTools()) for (const args of CALLS[name]) results.push((await peer.raw(name, args)).text);
  return results;
}

/** A new session of each client, through every event that the client has. */
async function useHooks(sim) {
  const outputs = [];
  for (const client of CLIENTS) {
    const session = new SimulatedSession(sim, client.id, {});
    const ids = { session_id: session.id, conversation_id: session.id };
    const tool = { tool_name: client.tools.shell[0], tool_input: { command: 'git reset --hard' } };
    const kinds = new Set();
    for (const hook_event_name of EVENTS) {
      const payload = { hook_event_name, ...ids, ...tool, cwd: session.cwd, workspace_roots: [session.cwd] };
      try {
        kinds.add(eventOf(client, payload)?.kind);
      } catch {
        continue;
      }
      outputs.push(await session.runHook(JSON.stringify(payload)));
    }
    expect([...kinds], client.id).toEqual(expect.arrayContaining(['start', 'prompt', 'after-tool', 'stop']));
  }
  return outputs;
}

async function useCommands(world, friedrich) {
  world.git(world.project, 'config', 'user.name', 'test');
  world.git(world.project, 'config', 'user.email', 'test@example.invalid');
  for (const file of ['kept.ts', 'dropped.ts']) await friedrich.edit(file, `${randomUUID()}\n`);
  const outputs = [];
  for (const [name, uses] of Object.entries(READS))
    for (const args of uses) {
      const output = await world.run([name, ...args], { env: SHELLS.claude });
      expect(output.stdout, `${name}: ${output.stderr}`).not.toBe('');
      outputs.push(output);
    }
  return outputs;
}

test('every tool, command and client is in the lists that the tests below go through', () => {
  expect(Object.keys(CALLS).sort()).toEqual(
    listTools()
      .map(({ name }) => name)
      .sort(),
  );
  expect([...Object.keys(READS), ...NOT_READS].sort()).toEqual(COMMANDS.map((create) => create().name()).sort());
  expect(CLIENTS.filter(({ id }) => viewerOf(SHELLS[id]) !== 'agent')).toEqual([]);
});

sqliteTest(
  'by default the person sees a prompt, an answer and a blocked command, and no peer does, even after a crash',
  { timeout: 120_000 },
  async ({ live, world }) => {
    const { hans, friedrich } = await plant(live);
    const dashboard = await startDashboard(world);
    const peers = [await friedrich.connect(), await httpAgent(world, dashboard, await createToken(world, 'Remote'))];
    async function allThatPeersGet() {
      const got = await useHooks(live);
      for (const peer of peers) got.push(...(await useTools(peer)));
      return JSON.stringify([got, await friedrich.news(), await useCommands(world, friedrich)]);
    }
    const key = (await live.store.read((tx) => tx.get('SELECT key FROM rooms'))).key;
    const page = await follow(dashboard, `?room=${key}`);
    await until(() => page.room);
    expect(marksIn(page)).toEqual(ALL_THREE);
    for (const command of ['status', 'who']) expect(marksIn(await world.cli([command])), command).toEqual(ALL_THREE);

    const before = await allThatPeersGet();
    expect(before).toMatch(/Hans.*blocked.* at a permission prompt for \W+Bash\\/);
    expect(marksIn(before)).toEqual([]);

    hans.host.kill('SIGKILL');
    await hans.server.kill();
    await until(() => hans.host.signalCode);
    const after = await allThatPeersGet();
    expect(after).toContain('Hans was killed, and left uncommitted work');
    expect(marksIn(after)).toEqual([]);
    expect(marksIn(await world.cli(['status']))).toEqual(['answer-mark', 'prompt-mark']);
    expect(marksIn(await (await dashboard.api(`/rooms/${key}/digest`)).json())).toContain('answer-mark');
  },
);

test('with sharePrompts true a peer sees all three, by a tool and in its shell', async ({ live, world }) => {
  writeConfig(world, { sharePrompts: true });
  const { friedrich } = await plant(live);
  expect(marksIn(await useTools(await friedrich.connect()))).toEqual(ALL_THREE);
  expect(marksIn(await world.cli(['who'], { env: SHELLS.codex }))).toEqual(ALL_THREE);
});

test("a peer is shown an error's code", async ({ sim }) => {
  await (await worker(sim)).hook('StopFailure', { error: 'rate_limit' });
  expect(await (await sim.agent()).call('get_agent_names')).toContain('with "rate_limit"');
});
