import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  cpSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { SETUPS } from '../../src/clients/index.js';
import { test } from '../support/test.js';
import { PROGRAM } from '../support/world.js';

const LAYOUTS = {
  Homebrew: 'brew/Cellar/node/VERSION/bin/node',
  nvm: 'home/.nvm/versions/node/vVERSION/bin/node',
  fnm: 'home/.local/share/fnm/node-versions/vVERSION/installation/bin/node',
  Volta: 'home/.volta/tools/image/node/VERSION/bin/node',
  mise: 'home/.local/share/mise/installs/node/VERSION/bin/node',
};

/** Not a symbolic link, which Node would see through. */
function installNode(world, layout, version) {
  const node = join(world.root, layout.replace('VERSION', version));
  mkdirSync(dirname(node), { recursive: true });
  try {
    linkSync(process.execPath, node);
  } catch {
    copyFileSync(process.execPath, node);
  }
  if (layout === LAYOUTS.Homebrew) {
    const link = join(world.folder('brew', 'opt'), 'node');
    rmSync(link, { force: true });
    symlinkSync(dirname(dirname(node)), link);
  }
  return node;
}

const uninstall = (node) => rmSync(dirname(dirname(node)), { recursive: true });

/** As `npm install -g` does. Returns the program's path. */
function installPackage(prefix) {
  const folder = join(prefix, 'lib/node_modules/mcp-agent-messaging');
  cpSync(dirname(PROGRAM), join(folder, 'dist'), { recursive: true });
  symlinkSync(join(dirname(PROGRAM), '../node_modules'), join(folder, 'node_modules'));
  mkdirSync(join(prefix, 'bin'), { recursive: true });
  symlinkSync(join(folder, 'dist/index.js'), join(prefix, 'bin/agent-messaging'));
  return join(folder, 'dist/index.js');
}

/** Starts the server and runs hooks by Gemini CLI's entries in a folder, and by nothing else. */
function entriesIn(world, folder, env) {
  const { mcpServers, hooks } = JSON.parse(readFileSync(join(folder, '.gemini/settings.json'), 'utf8'));
  const { command, args } = mcpServers['agent-messaging'];
  const options = { env, cwd: folder === world.home ? world.project : folder };
  return {
    server: () => world.server({ ...options, command: [command, ...args], era: '2025' }),
    bareServer: () => world.run(args, { ...options, command: [command] }),
    hook: (event) =>
      world.run(['-c', hooks[event][0].hooks[0].command], {
        ...options,
        command: ['/bin/sh'],
        input: JSON.stringify({ hook_event_name: event, session_id: 's', cwd: options.cwd, source: 'startup' }),
      }),
  };
}

async function expectWorking(entries) {
  const server = await entries.server();
  await server.call('pin', { text: 'It works' });
  expect((await entries.hook('SessionStart')).stdout).toContain('It works');
}

test.for(Object.entries(LAYOUTS))(
  'server and hooks outlast an upgrade of Node under %s',
  async ([, layout], { world }) => {
    const env = { PATH: world.folder('bin') };
    const old = installNode(world, layout, '20.1.0');
    await world.cli(['setup', 'gemini'], { command: [old, PROGRAM], env });
    uninstall(old);
    // One that is too old comes first in the folder.
    const tooOld = join(world.root, layout.replace('VERSION', '18.0.0'));
    mkdirSync(dirname(tooOld), { recursive: true });
    writeFileSync(tooOld, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    const current = installNode(world, layout, '22.2.0');
    const entries = entriesIn(world, world.home, env);
    await expectWorking(entries);
    const { pid } = await entries.server();
    expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')[0]).toBe(
      current.replace(/Cellar\/node\/[^/]+/, 'opt/node'),
    );
    expect((await world.run(['doctor'], { command: [current, PROGRAM], env })).code).toBe(0);
  },
);

test('where the package went with its Node, the person gets one line, and installing it again is enough', async ({
  world,
}) => {
  const env = { PATH: world.folder('bin') };
  const old = installNode(world, LAYOUTS.nvm, '20.1.0');
  await world.cli(['setup', 'gemini'], { command: [old, installPackage(dirname(dirname(old)))], env });
  uninstall(old);
  const current = installNode(world, LAYOUTS.nvm, '22.2.0');
  const entries = entriesIn(world, world.home, env);
  const line =
    'agent-messaging is no longer installed, as after an upgrade of Node. Install it again, then run `agent-messaging setup`.';
  expect(await entries.bareServer()).toMatchObject({ code: 1, stdout: '', stderr: `${line}\n` });
  expect(JSON.parse((await entries.hook('SessionStart')).stdout)).toEqual({ systemMessage: line });
  expect(await entries.hook('AfterTool')).toMatchObject({ code: 0, stdout: '' });
  const program = installPackage(dirname(dirname(current)));
  await expectWorking(entries);
  const { code, stdout } = await world.run(['doctor'], { command: [current, program], env });
  expect(stdout).toMatch(/^warn +gemini: .*Another copy runs in its place/m);
  expect(code).toBe(0);
});

test("the script that finds Node stays while any project's entries name it", async ({ world }) => {
  await world.cli(['setup', 'gemini', '--local']);
  await world.cli(['setup', 'claude']);
  await world.cli(['setup', '--remove']);
  await expectWorking(entriesIn(world, world.project, {}));
});

test('committed portable files work under another home and install path, and are quiet without the package', async ({
  world,
}) => {
  const { stdout } = await world.run(['setup', ...SETUPS.map(({ id }) => id), '--local', '--portable'], {
    env: { AGENT_MESSAGING_HOME: world.store },
  });
  expect(stdout).toContain('These files can be committed');
  expect(await world.cli(['setup', 'gemini', '--local'])).toContain('already set up');
  world.repository();
  const committed = execFileSync('git', ['show'], { cwd: world.project, env: world.env, encoding: 'utf8' });
  for (const path of [world.root, dirname(PROGRAM), process.execPath]) expect(committed).not.toContain(path);

  const clone = join(world.root, 'clone');
  world.git(world.root, 'clone', world.project, clone);
  const prefix = world.folder('their', 'prefix');
  const env = { HOME: world.folder('their', 'home'), PATH: `${prefix}/bin:/usr/bin:/bin` };
  const entries = entriesIn(world, clone, env);
  expect(await entries.hook('SessionStart')).toMatchObject({ code: 0, stdout: '', stderr: '' });
  const empty = await entries.server();
  expect((await empty.client.listTools()).tools).toEqual([]);
  expect(await empty.client.callTool({ name: 'hook', arguments: { id: 7, tool_input: { id: 8 } } })).toMatchObject({
    content: [],
  });
  const plugin = `const { AgentMessaging } = await import('./plugin.mjs'); console.log(Object.keys(await AgentMessaging({})).length);`;
  copyFileSync(join(clone, '.opencode/plugins/agent-messaging.js'), join(clone, 'plugin.mjs'));
  const pluginHooks = async () =>
    Number(await world.cli(['--input-type=module', '-e', plugin], { command: [process.execPath], cwd: clone, env }));
  expect(await pluginHooks()).toBe(0);

  installPackage(prefix);
  symlinkSync(process.execPath, join(prefix, 'bin/node'));
  await expectWorking(entries);
  expect(await pluginHooks()).toBeGreaterThan(0);
  expect(
    await world.run(['doctor'], { command: [join(prefix, 'bin/agent-messaging')], cwd: clone, env }),
  ).toMatchObject({ code: 0 });
});

test('--local names --portable, which is refused without it', async ({ world }) => {
  expect(await world.cli(['setup', 'claude', '--local'])).toContain('add --portable');
  expect(await world.run(['setup', 'claude', '--portable'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Add --local'),
  });
});

test('doctor and one line at the start say to run setup when entries are out of date', async ({ world }) => {
  await world.cli(['setup', 'gemini']);
  const start = async () => (await entriesIn(world, world.home, {}).hook('SessionStart')).stdout;
  expect(await start()).toBe('');
  const file = join(world.home, '.gemini/settings.json');
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll(/ --entries \d+/g, ''));
  expect(JSON.parse(await start()).systemMessage).toBe(
    'agent-messaging: this version has newer entries. Run `agent-messaging setup gemini` again.',
  );
  expect((await entriesIn(world, world.home, {}).hook('AfterTool')).stdout).toBe('');
  expect((await world.run(['doctor'])).stdout).toMatch(/FAIL +gemini: .*out of date.*\n.*agent-messaging setup gemini/);
  await world.cli(['setup', 'gemini']);
  expect(await start()).toBe('');
});

test('the script outlasts --remove while a moved project or an unlisted file names it', async ({ world }) => {
  const script = join(world.home, '.local/share/agent-messaging/node');
  await world.cli(['setup', 'claude', 'gemini']);
  rmSync(script);
  expect(await world.cli(['setup', 'claude', '--dry-run'])).toContain(`Would write ${script}`);
  expect(await world.cli(['setup', 'claude'])).toContain(`Wrote ${script}`);
  await world.cli(['setup', 'claude', '--remove']);
  await expectWorking(entriesIn(world, world.home, {}));

  await world.cli(['setup', 'gemini', '--local', '--project', world.folder('old')]);
  renameSync(join(world.root, 'old'), join(world.root, 'new'));
  await world.cli(['setup', '--remove']);
  chmodSync(script, 0o644);
  await world.cli(['setup', 'codex']);
  await expectWorking(entriesIn(world, join(world.root, 'new'), {}));
});

test('if the script cannot be written, no entry is', async ({ world }) => {
  writeFileSync(join(world.home, '.local'), 'not a folder');
  expect(await world.run(['setup', 'claude'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('set XDG_DATA_HOME'),
  });
  expect(readdirSync(world.home)).toEqual(['.local']);
});

test("portable files keep the person's variables, refuse a waker, and are known when out of date", async ({
  world,
}) => {
  const prefix = world.folder('prefix');
  installPackage(prefix);
  symlinkSync(process.execPath, join(prefix, 'bin/node'));
  symlinkSync(process.execPath, join(prefix, 'bin/codex'));
  const env = { PATH: `${prefix}/bin:/usr/bin:/bin` };
  await world.cli(['setup', 'gemini', 'codex', '--local', '--portable'], { env });
  expect((await world.run(['setup', 'codex', '--local', '--wake-codex'], { env })).stderr).toContain(
    'does not go with portable files',
  );
  const file = join(world.project, '.gemini/settings.json');
  const settings = JSON.parse(readFileSync(file, 'utf8').replaceAll(/--entries \d+/g, '--entries 1'));
  settings.mcpServers['agent-messaging'].env = { NODE_EXTRA_CA_CERTS: '/etc/ssl/corp.pem' };
  settings.hooks.AfterTool[0].hooks[0].shell = 'powershell';
  writeFileSync(file, JSON.stringify(settings));
  expect((await entriesIn(world, world.project, env).hook('SessionStart')).stdout).toContain('setup gemini --local');
  await world.cli(['setup', 'gemini', '--local'], { env });
  expect(readFileSync(file, 'utf8')).toContain('corp.pem');
  expect(readFileSync(file, 'utf8')).not.toMatch(/powershell|--entries 1/);
});

test('--remove says that the script goes with the last entry, and a dry run that it would', async ({ world }) => {
  await world.cli(['setup', 'gemini', 'claude']);
  expect(await world.cli(['setup', 'gemini', '--remove', '--dry-run'])).not.toContain('found Node');
  expect(await world.cli(['setup', '--remove', '--dry-run'])).toMatch(/^Would delete .*node, which found Node/m);
  expect(await world.cli(['setup', '--remove'])).toMatch(/^Deleted .*node, which found Node/m);
});
