import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect } from 'vitest';
import { test } from '../support/test.js';
import { PROGRAM } from '../support/world.js';

const ALL = ['claude', 'codex', 'gemini', 'opencode', 'cursor'];
const NAME = 'agent-messaging';
const finderIn = (world) => join(world.home, '.local/share', NAME, 'node');

/** The real command, with no client and no Node on its PATH. */
const setup = (world, args, env = {}) => world.run(['setup', ...args], { env: { PATH: world.folder('bin'), ...env } });

async function succeed(world, args, env) {
  const result = await setup(world, args, env);
  expect(result).toMatchObject({ code: 0 });
  return result;
}

function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    const raw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.writeFileSync(join(folder, name), raw ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
}

const text = (...path) => fs.readFileSync(join(...path), 'utf8');
const read = (...path) => (path.at(-1).endsWith('.toml') ? parseToml : parse)(text(...path).replace(/^\ufeff/, ''));

function snapshot(folder, ...stats) {
  return Object.fromEntries(
    fs.readdirSync(folder, { recursive: true }).map((name) => {
      const stat = fs.lstatSync(join(folder, name));
      const content = stat.isFile() && fs.readFileSync(join(folder, name), 'latin1');
      return [name, [content, stat.mode, ...stats.map((key) => stat[key])]];
    }),
  );
}

test("other tools' hooks survive, ours appear once, and --remove leaves the files as they began", async ({ world }) => {
  const theirs = { hooks: [{ type: 'command', command: 'node /opt/other/dist/index.js hook claude' }] };
  write(world.home, {
    '.claude.json': { numStartups: 3, mcpServers: { other: { command: 'other' } } },
    '.claude/settings.json': { permissions: { allow: ['Bash(ls)'] }, hooks: { Stop: [theirs], SessionEnd: [] } },
    '.codex/config.toml': '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "other" # theirs\n',
    '.codex/hooks.json': { hooks: { Stop: [theirs] } },
    '.gemini/settings.json': { hooks: { AfterTool: [theirs] }, mcpServers: {} },
    '.cursor/hooks.json': { version: 1, hooks: { stop: [{ command: './audit.sh' }] } },
  });
  world.folder('home', '.config', 'opencode');
  const before = snapshot(world.home);

  expect((await succeed(world, [])).stdout).toMatch(/changed .*config\.toml: server.*Next: Trust each/s);
  const once = snapshot(world.home, 'ino', 'mtimeMs');
  expect((await succeed(world, [])).stdout.match(/already set up/g)).toHaveLength(5);
  expect(snapshot(world.home, 'ino', 'mtimeMs')).toEqual(once);

  const { hooks, permissions } = read(world.home, '.claude/settings.json');
  expect(hooks.Stop).toEqual([
    theirs,
    { hooks: [{ type: 'command', command: expect.stringContaining(`${PROGRAM} hook claude`) }] },
  ]);
  expect(permissions.allow).toEqual(['Bash(ls)', `mcp__${NAME}`]);
  expect(read(world.home, '.cursor/hooks.json').hooks.stop).toHaveLength(2);

  await succeed(world, ['--remove']);
  expect(snapshot(world.home)).toEqual(before);
});

test.for([[[]], [['--local']]])(
  '--remove takes away the files and folders that setup made %j',
  async ([flags], { world }) => {
    world.folder('bin');
    const before = snapshot(world.root);
    await succeed(world, [...ALL, ...flags]);
    await succeed(world, ['--remove', ...flags]);
    expect(snapshot(world.root)).toEqual(before);
  },
);

test.for([
  [
    'comments',
    '// top\n{\n  "a": 1, // one\n  "hooks": { /* none */ },\n  "b": "//" // last\n}\n',
    'a = 1 # one\n# last\n',
  ],
  ['trailing commas', '{\n  "mcpServers": {\n    "x": {},\n  },\n}\n', 'a = [\n  1,\n]\n'],
  ['CRLF', '{\r\n  "a": 1 // one\r\n}\r\n', 'a = 1\r\n\r\n[b]\r\nc = 2\r\n'],
  ['a BOM', '\ufeff{\n  "a": 1\n}\n', '\ufeffa = 1\n'],
  ['nothing in it', '', ''],
  ['only a comment', '// later', '# later'],
  ['empty containers', '{\n\t"hooks": {\n\t},\n\t"mcpServers": { }\n}', '[mcp_servers]\n\n'],
  ['an empty root', '{ }', '\n'],
  ['one line', '{"hooks":{"AfterTool":[{"hooks":[]}]}}', 'mcp_servers = { x = { command = "x" } } # all'],
  ['look-alikes', '{"hooks":1,"hooks":{}}', `a = """\n[mcp_servers.${NAME}]\n"""\nmcp_servers.x.command = "x"\n`],
])('a file with %s gains only our entries, and gets its bytes back', async ([kind, json, toml], { world }) => {
  // Gemini CLI reads no trailing comma.
  const jsonFile = kind === 'trailing commas' ? '.cursor/mcp.json' : '.gemini/settings.json';
  const files = { [jsonFile]: json, '.codex/config.toml': toml };
  write(world.home, files);
  const before = snapshot(world.home);
  await succeed(world, []);
  expect(read(world.home, jsonFile).mcpServers[NAME].args).toEqual([PROGRAM]);
  expect(read(world.home, '.codex/config.toml').mcp_servers[NAME].args).toEqual([PROGRAM]);
  for (const [name, old] of Object.entries(files)) {
    if (old.includes('\r\n')) expect(text(world.home, name)).not.toMatch(/[^\r]\n/);
    if (old.includes('\t')) expect(text(world.home, name)).not.toMatch(/^ /m);
    for (const kept of old.match(/^\ufeff|(\/\/|#) \w+/g) ?? []) expect(text(world.home, name)).toContain(kept);
  }
  await succeed(world, ['--remove']);
  expect(snapshot(world.home)).toEqual(before);
});

test('a symlinked file stays a link and keeps its mode', async ({ world }) => {
  write(world.home, { 'dotfiles/gemini.json': '{}\n' });
  fs.chmodSync(join(world.home, 'dotfiles/gemini.json'), 0o664);
  fs.symlinkSync('../dotfiles/gemini.json', join(world.folder('home', '.gemini'), 'settings.json'));
  const before = snapshot(world.home);
  await succeed(world, []);
  expect(read(world.home, 'dotfiles/gemini.json').mcpServers[NAME].trust).toBe(true);
  await succeed(world, ['--remove']);
  expect(snapshot(world.home)).toEqual(before);
});

test.for([
  ['.codex/hooks.json', '{\n  "hooks": {\n', 'line 3'],
  ['.codex/hooks.json', '[]', 'no JSON object'],
  ['.codex/hooks.json', '{"hooks": {"Stop": "x"}}', '"hooks.Stop" is not a list'],
  ['.codex/hooks.json', Buffer.from('\ufeff{}', 'utf16le'), 'not UTF-8'],
  ['.codex/config.toml', 'a = 1\n[b\n', 'line 2'],
  ['.codex/config.toml', `[mcp_servers.${NAME}]\nurl = "http://127.0.0.1:1/mcp"\n`, 'URL'],
])('an unusable %s is named and left alone, and other clients go on (%#)', async ([name, content, why], { world }) => {
  write(world.home, { [name]: content });
  const before = snapshot(join(world.home, '.codex'));
  const { code, stderr } = await setup(world, ['codex', 'gemini']);
  expect(code).toBe(1);
  expect(stderr).toContain(join(world.home, name));
  expect(stderr).toContain(why);
  expect(snapshot(join(world.home, '.codex'))).toEqual(before);
  expect(read(world.home, '.gemini/settings.json').mcpServers).toHaveProperty(NAME);
});

test('a client whose second file cannot be made is not half set up', async ({ world }) => {
  write(world.home, { '.claude': 'not a folder' });
  expect((await setup(world, ['claude'])).code).toBe(1);
  expect(fs.readdirSync(world.home)).toEqual(['.claude']);
});

test("entries of a moved install are replaced in place, and keep the person's additions", async ({ world }) => {
  await succeed(world, ['codex']);
  const hooks = read(world.home, '.codex/hooks.json');
  Object.assign(hooks.hooks.SessionEnd[0].hooks[0], {
    command: "/old/node '/o ld/dist/index.js' hook codex",
    timeout: 3,
  });
  hooks.hooks.SessionEnd[0].hooks.push({ type: 'command', command: 'theirs' });
  write(world.home, {
    '.codex/hooks.json': hooks,
    '.codex/config.toml': `[mcp_servers."${NAME}"]\ncommand = "/old/node" # why\nargs = [\n  "/o ld/dist/index.js",\n]\n\n[mcp_servers."${NAME}".env]\nMINE = "1"\n\n[tui]\nx = 1\n`,
  });
  await succeed(world, ['codex'], { AGENT_MESSAGING_WAKE_LIMIT: '3' });
  expect(text(world.home, '.codex/config.toml')).toMatch(/# why.*\[tui\]\nx = 1\n$/s);
  expect(read(world.home, '.codex/config.toml').mcp_servers[NAME]).toMatchObject({
    command: finderIn(world),
    args: [PROGRAM],
    env: { MINE: '1', AGENT_MESSAGING_WAKE_LIMIT: '3' },
  });
  const handlers = () => read(world.home, '.codex/hooks.json').hooks.SessionEnd.flatMap((group) => group.hooks);
  expect(handlers()).toMatchObject([{ command: expect.stringContaining(PROGRAM), timeout: 3 }, { command: 'theirs' }]);
  await succeed(world, ['--remove']);
  expect(handlers()).toMatchObject([{ command: 'theirs' }]);
  expect(text(world.home, '.codex/config.toml').trim()).toBe('[tui]\nx = 1');
});

test('the store reaches server and hooks as text, with no Node on PATH, and a name never does', async ({ world }) => {
  const store = join(world.root, `it's "$HOME" $(x) \`y\``);
  await succeed(world, ['gemini'], { AGENT_MESSAGING_HOME: store, AGENT_MESSAGING_NAME: 'Hans' });
  expect((await succeed(world, ['gemini'])).stdout).toContain('already set up');
  const { mcpServers, hooks } = read(world.home, '.gemini/settings.json');
  const { command, args, env } = mcpServers[NAME];
  expect(env).toEqual({ AGENT_MESSAGING_HOME: store });
  const words = execSync(`printf '%s\\n' ${hooks.AfterTool[0].hooks[0].command}`, { env: world.env, encoding: 'utf8' });
  expect(words.trimEnd().split('\n')).toEqual([
    finderIn(world),
    PROGRAM,
    'hook',
    'gemini',
    '--entries',
    '3',
    '--home',
    store,
  ]);
  await world.agent({ command: [command, ...args], env: { ...env, PATH: world.folder('bin') } });
  expect(fs.existsSync(join(store, 'store.db'))).toBe(true);
});

test("the clients' own variables and opencode.jsonc decide which files are written", async ({ world }) => {
  const folder = world.folder('configs');
  write(folder, { 'x/opencode/opencode.jsonc': '{} // mine\n' });
  await succeed(world, ALL.slice(0, 4), {
    CLAUDE_CONFIG_DIR: join(folder, 'a'),
    CODEX_HOME: join(folder, 'b'),
    GEMINI_CLI_HOME: join(folder, 'c'),
    XDG_CONFIG_HOME: join(folder, 'x'),
  });
  const made = ['a/.claude.json', 'a/settings.json', 'b/hooks.json', 'c/.gemini/settings.json', 'x/opencode/plugins'];
  expect(Object.keys(snapshot(folder))).toEqual(expect.arrayContaining(made));
  expect(read(folder, 'x/opencode/opencode.jsonc').mcp[NAME].command).toEqual([finderIn(world), PROGRAM]);
  expect(fs.readdirSync(world.home)).toEqual(['.agent-messaging', '.local']);
});

test('--dry-run and wrong usage write nothing', async ({ world }) => {
  expect((await succeed(world, [...ALL, '--dry-run'])).stdout).toContain('would create');
  expect(await setup(world, [])).toMatchObject({ code: 1, stderr: expect.stringContaining('Found no client') });
  expect((await setup(world, ['claude', 'codx'])).code).toBe(2);
  expect((await setup(world, ['claude', '--local', '--project', 'nowhere'])).code).toBe(2);
  expect(snapshot(world.home)).toEqual({});
});

test('waking Codex stays on until it is turned off', async ({ world }) => {
  expect((await setup(world, ['codex', '--wake-codex'])).stderr).toContain('on PATH');
  const codex = join(world.folder('bin'), 'codex');
  fs.writeFileSync(codex, '', { mode: 0o755 });
  const waker = () => read(world.home, '.codex/config.toml').mcp_servers[NAME].env?.AGENT_MESSAGING_WAKE_CODEX;
  await succeed(world, ['--wake-codex']);
  await succeed(world, []);
  expect(waker()).toBe(codex);
  await succeed(world, ['--no-wake-codex']);
  expect(waker()).toBeUndefined();
});

test('setting up both the user and the project gives a warning', async ({ world }) => {
  expect((await succeed(world, ['claude', '--local'])).stderr).toBe('');
  expect((await succeed(world, ['claude'])).stderr).toContain('hooks may run twice');
});

test("new entries for Codex take the place of ours, and move none of the person's", async ({ world }) => {
  const ours = (event, ...fields) => {
    const filled = ['session_id', ...fields].map((field) => [field, `\${${field}}`]);
    const input = { client: 'codex', hook_event_name: event, ...Object.fromEntries(filled) };
    return { type: 'mcp_tool', server: NAME, tool: 'hook', input };
  };
  const theirs = { type: 'command', command: 'theirs' };
  const edits = { matcher: 'apply_patch', hooks: [ours('PreToolUse', 'cwd', 'tool_name', 'tool_input')] };
  const hooks = { PreToolUse: [edits, { hooks: [theirs] }], Stop: [{ hooks: [ours('Stop')] }, { hooks: [theirs] }] };
  write(world.home, { '.codex/hooks.json': { hooks } });
  await succeed(world, ['codex']);
  const { PreToolUse, Stop } = read(world.home, '.codex/hooks.json').hooks;
  const calls = ours('PreToolUse', 'cwd', 'tool_name', 'tool_input', 'tool_use_id');
  expect(PreToolUse).toEqual([{ matcher: 'apply_patch|Bash', hooks: [calls] }, { hooks: [theirs] }]);
  expect(Stop).toEqual([{ hooks: [ours('Stop', 'cwd', 'last_assistant_message')] }, { hooks: [theirs] }]);
});

test("Cursor's entry names the workspace", async ({ world }) => {
  await succeed(world, ['cursor']);
  expect(read(world.home, '.cursor/mcp.json').mcpServers[NAME].env).toEqual({
    AGENT_MESSAGING_WORKSPACE: `\${workspaceFolder}`,
  });
});

test.for([
  ['claude', '.claude/settings.json', '{\n  "model": "m",\n}\n', 'a trailing comma near line 3'],
  ['claude', '.claude/settings.json', '{ // mine\n}\n', 'a comment near line 1'],
  ['codex', '.codex/hooks.json', '{"hooks": {},}', 'a trailing comma'],
  ['gemini', '.gemini/settings.json', '// fine\n{"a": [1,]}', 'a trailing comma near line 2'],
])(
  'a file that %s would not read is refused by setup, and fails in doctor (%#)',
  async ([client, name, content, why], { world }) => {
    write(world.home, { [name]: content });
    expect(await setup(world, [client])).toMatchObject({ code: 1, stderr: expect.stringContaining(why) });
    expect(text(world.home, name)).toBe(content);
    write(world.home, { [name]: '{}' });
    await succeed(world, [client]);
    write(world.home, { [name]: text(world.home, name).replace(/\s*}\s*$/, ',}') });
    expect(await world.run(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('a trailing comma') });
    await succeed(world, [client, '--remove']);
  },
);

test("--remove says when it moves the person's own Codex hook, which then loses its trust", async ({ world }) => {
  await succeed(world, ['codex']);
  const { hooks } = read(world.home, '.codex/hooks.json');
  const theirs = { hooks: [{ type: 'command', command: 'theirs' }] };
  write(world.home, {
    '.codex/hooks.json': {
      hooks: { ...hooks, Stop: [...hooks.Stop, theirs], SessionEnd: [theirs, ...hooks.SessionEnd] },
    },
  });
  expect((await succeed(world, ['codex', '--remove'])).stderr).toContain(
    'Your own hooks for Stop have moved up, so Codex skips them',
  );
});

test('a mistyped client is refused with the nearest name', async ({ world }) => {
  expect((await world.run(['setup', 'copilto'])).stderr).toContain('No client named "copilto". Did you mean copilot?');
  expect((await world.run(['setup', 'vim'])).stderr).not.toContain('Did you mean');
});
