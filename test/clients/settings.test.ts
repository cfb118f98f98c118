// The person's own settings and variables, as the real clients treat them.
import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { installForeignGit, numbered } from '../support/foreign-git.js';
import { startSession } from '../support/session.js';
import { worker } from '../support/work.js';
import { installClaude } from './support/claude.js';
import { installCodex } from './support/codex.js';
import { Copilot } from './support/copilot.js';
import { Gemini } from './support/gemini.js';
import { installQwen } from './support/qwen.js';
import { test } from './support/sandbox.js';
import { becomesIdle, mail, NOTICE, nameFromHooks, step } from './support/scenarios.js';

const INSTALL = { claude: installClaude, copilot: Copilot.install, gemini: Gemini.install, qwen: installQwen };
const CODEX_CONFIG = '.codex/config.toml';

async function doctorOn({ world, env }, client) {
  const { stdout } = await world.run(['doctor', '--json'], { env });
  return JSON.parse(stdout).find(({ name }) => name.startsWith(client));
}

/** With a peer in the room, a hook that runs briefs the model. */
async function runsHooks({ world }, client) {
  await world.agent();
  client.headless('Start the work');
  return nameFromHooks(await client.model.next()) !== undefined;
}

const DISABLED = { disableAllHooks: true };
const ENABLED = { disableAllHooks: false };
const gemini = (enabled) => ({ hooksConfig: { enabled } });
const byCommand = ({ hooks }) => ({ hooksConfig: { disabled: [hooks.SessionStart[0].hooks[0].command] } });

test.for([
  ['claude', 'fail', { 'shop/.claude/settings.local.json': DISABLED }],
  ['claude', 'ok', { 'shop/.claude/settings.json': DISABLED, 'shop/.claude/settings.local.json': ENABLED }],
  ['claude', 'fail', { 'home/.claude/settings.json': DISABLED, 'shop/.claude/settings.json': ENABLED }],
  ['copilot', 'fail', { 'shop/.github/copilot/settings.local.json': DISABLED }],
  ['copilot --local', 'ok', { 'home/.copilot/settings.json': DISABLED }],
  ['copilot', 'fail', { 'home/.copilot/settings.json': DISABLED, 'shop/.github/copilot/settings.json': ENABLED }],
  ['gemini', 'fail', { 'home/.gemini/settings.json': gemini(false) }],
  ['gemini', 'fail', { 'home/.gemini/settings.json': byCommand }],
  ['gemini', 'ok', { 'home/.gemini/settings.json': gemini(false), 'shop/.gemini/settings.json': gemini(true) }],
  ['qwen', 'fail', { 'shop/.qwen/settings.json': DISABLED }],
  ['qwen', 'ok', { 'home/.qwen/settings.json': DISABLED, 'shop/.qwen/settings.json': ENABLED }],
])('doctor and %s agree on whether hooks run: %s with %j', async ([setup, status, files], { world, sandbox }) => {
  const [id, ...flags] = setup.split(' ');
  world.repository();
  const client = await INSTALL[id](sandbox, flags);
  for (const [path, more] of Object.entries(files)) {
    const file = join(world.folder(dirname(path)), basename(path));
    const old = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
    writeFileSync(file, JSON.stringify({ ...old, ...(typeof more === 'function' ? more(old) : more) }));
  }
  expect(await doctorOn(sandbox, id)).toMatchObject({ status });
  expect(await runsHooks(sandbox, client)).toBe(status === 'ok');
});

test.for([
  ['trusted', 'ok', (text) => text],
  ['never trusted', 'warn', (text) => text.slice(0, text.indexOf('[hooks.state'))],
  ['changed since they were trusted', 'warn', (text) => text.replaceAll('sha256:', 'sha256:0')],
  ['turned off one by one', 'warn', (text) => text.replaceAll('trusted_hash', 'enabled = false\n$&')],
  ['off as a feature', 'fail', (text) => text.replace('[features]', '$&\nhooks = false')],
  ["off by the feature's older name", 'fail', (text) => text.replace('[features]', '$&\ncodex_hooks = false')],
])('doctor and Codex agree on hooks that are %s', async ([, status, change], { sandbox }) => {
  const codex = await installCodex(sandbox);
  sandbox.write(CODEX_CONFIG, change(sandbox.read(CODEX_CONFIG)));
  expect(await doctorOn(sandbox, 'codex')).toMatchObject({ status });
  expect(await runsHooks(sandbox, codex)).toBe(status === 'ok');
});

test.for([
  ['Codex', installCodex, [], (cmd) => ({ tool: 'exec_command', input: { cmd, login: false } })],
  [
    'Gemini CLI',
    Gemini.install,
    [{ args: ['--allowed-tools', 'run_shell_command'] }],
    (command) => ({ tool: 'run_shell_command', input: { command } }),
  ],
])(
  "%s is guarded in another user's repository that a variable trusts",
  async ([, install, flags, shell], { world, sandbox }) => {
    writeFileSync(join(world.project, 'theirs.txt'), 'committed\n');
    world.repository();
    const peer = await worker({ world, startSession: (client, options) => startSession(world, client, options) });
    await peer.edit('theirs.txt', 'by the peer\n');
    const client = await install(sandbox);
    installForeignGit(sandbox.bin);
    Object.assign(sandbox.env, numbered(['credential.helper', ''], ['safe.directory', '*']));
    client.headless('Tidy up', ...flags);
    const turn = await step(client, await client.model.next(), shell('git reset --hard'));
    expect(turn.text).toContain('- Hans: theirs.txt');
  },
);

test.for([
  ['ok', ''],
  ['fail', '\n[features]\nhooks = false\n'],
])("doctor and Codex agree on a project's hooks: %s with %j", async ([status, more], { world, sandbox }) => {
  const codex = await installCodex(sandbox, { flags: ['--local'] });
  appendFileSync(join(world.project, CODEX_CONFIG), more);
  expect(await doctorOn(sandbox, 'codex')).toMatchObject({ status });
  expect(await runsHooks(sandbox, codex)).toBe(status === 'ok');
});

test('Codex is woken when CODEX_HOME is moved', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox, { flags: ['--wake-codex'] });
  const [usual, moved] = [join(world.home, '.codex'), join(world.home, 'moved')];
  sandbox.write(CODEX_CONFIG, sandbox.read(CODEX_CONFIG).replaceAll(usual, moved));
  renameSync(usual, moved);
  sandbox.env.CODEX_HOME = moved;
  // The daemon is stopped by the pid that it notes in its home.
  sandbox.onEnd(() => {
    rmSync(usual, { recursive: true, force: true });
    symlinkSync(moved, usual);
  });

  await (await codex.interactive()).type('Build the cart');
  const turn = await codex.model.next();
  const name = nameFromHooks(turn);
  turn.say('Done');
  await becomesIdle(world, name);
  expect(await mail(peer, name, 'Please review the checkout')).toContain(`Being woken: ${name}`);
  expect((await codex.model.next()).text).toContain(NOTICE);
});
