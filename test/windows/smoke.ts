// The installed package, as clients run it. run.ts bundles this file and puts it beside the package, so that it needs
// nothing but Node, on any system.
// Start processes through the world, and never iterate over a child's output (`for await`, `toArray`): that closes the
// pipe while Node flushes it, which makes Wine 8's server read freed memory and now and then crash.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test as nodeTest } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { codexWaker } from '../../src/clients/codex/queue.js';
import { shellWords } from '../../src/setup/shell.js';
import { until, World } from '../support/world.js';

declare const INSTALLED_PROGRAM: string;

const WINDOWS = process.platform === 'win32';
/** Wine's powershell.exe does nothing, and exits with 0. */
const HAS_POWERSHELL = WINDOWS && !process.argv.includes('--wine');
const command = [process.execPath, fileURLToPath(new URL(INSTALLED_PROGRAM, import.meta.url))];

/** A hook gives up after 2 seconds, which a busy machine may need to start it. This slows its clocks. */
const SLOW_CLOCKS = `const [uptime, interval] = [process.uptime, setInterval];
process.uptime = () => uptime() / 30;
globalThis.setInterval = (action, ms) => interval(action, ms * 30);`;

function test(title, body, applies = true) {
  nodeTest(title, { skip: !applies, timeout: 300_000 }, async () => {
    const world = new World();
    world.env.PATHEXT = process.env.PATHEXT ?? '';
    try {
      await body(world);
    } finally {
      await world.end();
    }
  });
}

const cli = (world, ...args) => world.cli(args, { command });
const hooksIn = (world, folder) => JSON.parse(readFileSync(join(world.home, folder, 'settings.json'), 'utf8')).hooks;
const notices = async (world) => (await cli(world, 'tail')).match(/\w+ has (joined|left)/g);

/** Runs what `setup` wrote: in no shell if it has arguments, or else in a new shell each time. */
async function runHook(world, { command: line, args }, payload, variables = {}, exitCode = 0) {
  const preload = join(world.root, 'slow-clocks.cjs');
  writeFileSync(preload, SLOW_CLOCKS);
  const env = { ...variables, NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
  const forCmd = () =>
    shellWords(line)
      .map((word) => `"${word}"`)
      .join(' ');
  const launch = args
    ? { command: [line, ...args] }
    : HAS_POWERSHELL
      ? { command: ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command', line] }
      : { command: [WINDOWS ? forCmd() : line], shell: true };
  const input = JSON.stringify({ cwd: world.project, ...payload });
  const { code, stdout, stderr } = await world.run([], { ...launch, env, input });
  // PowerShell turns every failure's code into 1.
  assert.equal(code, HAS_POWERSHELL && !args ? Math.sign(exitCode) : exitCode, stderr);
  return JSON.parse(stdout.trim() || '{}');
}

async function setUpGemini(world) {
  await cli(world, 'setup', 'gemini');
  const hooks = hooksIn(world, '.gemini');
  const hook = (session_id, event, more) =>
    runHook(world, hooks[event][0].hooks[0], { session_id, hook_event_name: event, ...more });
  return {
    hook,
    server: () => world.agent({ command, client: 'gemini-cli-mcp-client', era: '2025' }),
    edit: (id, file) =>
      hook(id, 'BeforeTool', { tool_name: 'write_file', tool_input: { file_path: join(world.project, file) } }),
  };
}

test('setup writes entries that doctor accepts, and --remove takes them out', async (world) => {
  await cli(world, 'setup', 'claude', 'codex', 'gemini', 'opencode');
  // Doctor's hooks have their real deadline, which is not what this tests.
  let report = '';
  await until(
    async () => {
      report = (await world.run(['doctor'], { command })).stdout;
      return !/ran out of time|did not answer/.test(report);
    },
    'a run of doctor in which no hook is late',
    200_000,
  );
  for (const check of ['store', 'server', 'claude', 'gemini', 'opencode', 'hooks'])
    assert.match(report, new RegExp(`^ok +${check}:`, 'm'));
  assert.match(report, /^warn +codex: its hooks are not trusted/m);
  await cli(world, 'setup', '--remove');
  assert.deepEqual(
    readdirSync(world.home).filter((name) => name !== '.agent-messaging'),
    [],
  );
});

test('git is looked for on the PATH, and not in the project', async (world) => {
  const name = WINDOWS ? 'git.exe' : 'git';
  const env = { PATH: world.folder('bin') };
  const report = async () => (await world.run(['doctor'], { command, env })).stdout;
  world.folder('shop', '.git');
  // Node stands in for git, and refuses its arguments.
  copyFileSync(process.execPath, join(world.project, name));
  assert.match(await report(), /git: git is not on the PATH/);
  renameSync(join(world.project, name), join(env.PATH, name));
  assert.match(await report(), /git: git refuses/);
});

test('mail goes from one server to another, and a killed one leaves', async (world) => {
  const [hans, friedrich] = [await world.agent({ command }), await world.agent({ command })];
  await hans.send(`@${friedrich.name} is the café open?`);
  assert.match(await friedrich.call('wait_for_messages', { timeout_seconds: 20 }), /is the café open\?/);
  await hans.kill();
  await friedrich.call('get_agent_names');
  assert.deepEqual(await notices(world), ['Hans has joined', 'Friedrich has joined', 'Hans has left']);
});

test("hooks through a shell are one agent with their server: its own claim lets it edit, and a peer's does not", async (world) => {
  const { hook, server, edit } = await setUpGemini(world);
  await hook('one', 'SessionStart', { source: 'startup' });
  const [hans, friedrich] = [await server(), await world.agent({ command })];
  await hans.call('claim', { resources: ['mine.ts'] });
  await friedrich.call('claim', { resources: ['theirs.ts'] });
  assert.deepEqual(await edit('one', 'mine.ts'), {});
  assert.match((await edit('one', 'THEIRS.ts')).reason, /Friedrich/);
  await friedrich.send('@Hans lunch?');
  assert.match(JSON.stringify(await hook('one', 'AfterTool', { tool_name: 'read_file' })), /lunch\?/);
  await hook('one', 'PreCompress', { trigger: 'manual' });
  await hook('resumed without a start hook', 'BeforeAgent', { prompt: 'Go on' });
  assert.deepEqual(await edit('resumed without a start hook', 'mine.ts'), {});
  assert.deepEqual(await notices(world), ['Hans has joined', 'Friedrich has joined']);
});

// Elsewhere two sessions need two client processes.
test(
  'two sessions in one directory stay two agents, whichever of server and hook comes first, and after /clear',
  async (world) => {
    const { hook, server, edit } = await setUpGemini(world);
    await hook('one', 'SessionStart', { source: 'startup' });
    await server();
    const friedrich = await server();
    await hook('two', 'SessionStart', { source: 'startup' });
    await friedrich.call('claim', { resources: ['cart.ts'] });
    await hook('two', 'SessionEnd', { reason: 'clear' });
    await hook('three', 'SessionStart', { source: 'clear' });
    assert.deepEqual(await edit('three', 'cart.ts'), {});
    assert.match((await edit('one', 'cart.ts')).reason, /Friedrich/);
    await hook('three', 'SessionEnd', { reason: 'exit' });
    assert.deepEqual(await notices(world), ['Hans has joined', 'Friedrich has joined', 'Friedrich has left']);
  },
  WINDOWS,
);

test("Claude Code's hooks are one agent with their server", async (world) => {
  await cli(world, 'setup', 'claude');
  const hooks = hooksIn(world, '.claude');
  const hook = (event, more) =>
    runHook(
      world,
      hooks[event][0].hooks[0],
      { session_id: 'one', hook_event_name: event, ...more },
      { CLAUDE_PID: String(process.pid) },
    );
  await hook('SessionStart', { source: 'startup' });
  await world.agent({ command, client: 'claude-code' });
  await cli(world, 'send', '@Hans lunch?');
  assert.match(JSON.stringify(await hook('UserPromptSubmit', { prompt: 'Go on' })), /lunch\?/);
  assert.deepEqual(await notices(world), ['Hans has joined']);
});

test("OpenCode's plugin file loads the plugin", async (world) => {
  await cli(world, 'setup', 'opencode');
  const copy = join(world.root, 'plugin.mjs');
  copyFileSync(join(world.home, '.config/opencode/plugins/agent-messaging.js'), copy);
  const script = `const { AgentMessaging } = await import(process.argv[1]);
    console.log(Object.keys(await AgentMessaging({ client: {}, directory: process.cwd() })));
    process.exit();`;
  const hooks = await world.cli([pathToFileURL(copy).href], {
    command: [process.execPath, '--input-type=module', '-e', script],
  });
  assert.match(hooks, /tool\.execute\.before/);
});

test(
  'a project is one room under any spelling of its case',
  async (world) => {
    const hans = await world.agent({ command });
    await world.cli(['send', 'from above'], { command, cwd: join(world.root, 'SHOP') });
    assert.match(await hans.call('read_messages'), /from above/);
  },
  existsSync(fileURLToPath(new URL('SMOKE.MJS', import.meta.url))),
);

test(
  "Git Bash's and Cursor's spellings of a drive lead to the claimed file",
  async (world) => {
    await cli(world, 'setup', 'cursor');
    const [entry] = JSON.parse(readFileSync(join(world.home, '.cursor', 'hooks.json'), 'utf8')).hooks.preToolUse;
    writeFileSync(join(world.project, 'theirs.ts'), '');
    await (await world.agent({ command })).call('claim', { resources: ['theirs.ts'] });
    const rest = world.project.slice(2).replaceAll('\\', '/');
    const drive = world.project[0].toLowerCase();
    const session = { hook_event_name: 'preToolUse', conversation_id: 'one', workspace_roots: [`/${drive}:${rest}`] };
    for (const [tool_name, tool_input] of [
      ['Write', { file_path: 'theirs.ts' }],
      ['Write', { file_path: `/${drive}:${rest}/theirs.ts` }],
      ['Shell', { command: `cd /${drive}${rest} && echo mine > theirs.ts`, cwd: world.root }],
      ['Shell', { command: `echo mine > /${drive}${rest}/theirs.ts` }],
    ])
      assert.match((await runHook(world, entry, { ...session, tool_name, tool_input }, {}, 2)).user_message, /Hans/);
  },
  WINDOWS,
);

test(
  'a dead server is gone although its pid is in use again',
  async (world) => {
    const hans = await world.agent({ command });
    const friedrich = await world.agent({ command });
    await hans.kill();
    const { DatabaseSync } = createRequire(command[1])('@photostructure/sqlite');
    const store = new DatabaseSync(join(world.store, 'store.db'));
    store.exec(
      `UPDATE sessions SET server = ${process.pid} || substr(server, instr(server, '|')) WHERE agent = (SELECT key FROM agents WHERE name = 'Hans')`,
    );
    store.close();
    await friedrich.call('get_agent_names');
    assert.deepEqual(await notices(world), ['Hans has joined', 'Friedrich has joined', 'Hans has left']);
  },
  WINDOWS,
);

test(
  'waking starts codex.cmd, and its arguments stay text',
  async (world) => {
    const folder = world.folder('npm & co');
    const [program, record] = [join(folder, 'codex.cmd'), join(folder, 'arguments.json')];
    writeFileSync(
      join(folder, 'codex.js'),
      `require('fs').writeFileSync(${JSON.stringify(record)}, JSON.stringify(process.argv.slice(2)))`,
    );
    writeFileSync(program, '@ECHO off\r\nnode "%~dp0codex.js" %*\r\n');
    await codexWaker.wake(program, 'a&b', '[mail] one, two | (three) > four\\');
    assert.deepEqual(JSON.parse(readFileSync(record, 'utf8')), [
      'queue',
      '--thread=a&b',
      '--message=[mail] one, two | (three) > four\\',
    ]);
    await assert.rejects(codexWaker.wake(program, '%PATH%', 'mail'), /would not take/);
  },
  WINDOWS,
);
