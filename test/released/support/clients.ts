// Plays each coding client from its configuration files alone: the server's entry, the hooks' commands and inputs, and
// the plugin are run as `setup` wrote them.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { releasesSince } from './releases.js';

const SERVER = 'agent-messaging';
const SESSION = 'session-1';
const OPENCODE_HOST = new URL('opencode-host.mjs', import.meta.url);
const PI_HOST = new URL('pi-host.mjs', import.meta.url);

export function readConfig(file) {
  return (file.endsWith('.toml') ? parseToml : JSON.parse)(readFileSync(file, 'utf8'));
}

const HOOKED = {
  claude: { mcpName: 'claude-code', files: ['.claude.json', '.claude/settings.json'] },
  codex: { mcpName: 'codex-mcp-client', files: ['.codex/config.toml', '.codex/hooks.json'] },
  gemini: {
    mcpName: 'gemini-cli-mcp-client',
    files: ['.gemini/settings.json', '.gemini/settings.json'],
    events: ['SessionStart', 'BeforeAgent', 'AfterAgent'],
  },
  qwen: { mcpName: 'qwen-cli-mcp-client-agent-messaging', files: ['.qwen/settings.json', '.qwen/settings.json'] },
  copilot: { mcpName: 'copilot-cli', files: ['.copilot/mcp-config.json', '.copilot/settings.json'] },
};

const PLUGGED = { opencode: playOpenCode, pi: playPi };

const CAME_WITH = {
  '4aa2ca0': ['claude', 'codex', 'gemini', 'cursor', 'opencode'],
  b4b3d37: ['qwen', 'copilot', 'pi'],
};

/** Those that a release can set up. */
export const clientsOf = (release) =>
  Object.entries(CAME_WITH).flatMap(([name, clients]) => (releasesSince(name).includes(release) ? clients : []));

/** Fills in a tool hook's `${field}`s and `${field.inner}`s, as text, at any depth. */
function fill(template, payload) {
  if (typeof template === 'object')
    return Object.fromEntries(Object.entries(template).map(([key, inner]) => [key, fill(inner, payload)]));
  const text = (value = '') => (typeof value === 'string' ? value : JSON.stringify(value));
  const valueAt = (path) => path.split('.').reduce((value, key) => value?.[key], payload);
  return template.replace(/\$\{([\w.]+)\}/g, (_, path) => text(valueAt(path)));
}

async function playHooked(world, { mcpName, files, events = ['SessionStart', 'UserPromptSubmit', 'Stop'] }) {
  const [servers, { hooks }] = files.map((file) => readConfig(join(world.home, file)));
  const entry = (servers.mcpServers ?? servers.mcp_servers)[SERVER];
  const server = await world.server({ client: mcpName, command: [entry.command, ...entry.args], env: entry.env });

  async function run(handler, payload) {
    if (handler.type === 'mcp_tool') return server.call(handler.tool, fill(handler.input, payload));
    return (await world.run([handler.command], { command: ['sh', '-c'], input: JSON.stringify(payload) })).stdout;
  }

  const lines = [];
  for (const event of events) {
    const payload = { hook_event_name: event, session_id: SESSION, cwd: world.project, source: 'startup' };
    for (const handler of hooks[event].flatMap((group) => group.hooks ?? group)) {
      const output = JSON.parse((await run(handler, payload)) || '{}');
      lines.push(output.systemMessage ?? output.message);
    }
  }
  return lines;
}

/** Loads a plugin in a stand-in for its client. `lines` collects what the plugin shows the person. */
async function hostPlugin(world, program, file) {
  // The clients take any plugin for an ES module. Node 20 may need the extension to say so.
  const plugin = join(world.root, 'plugin.mjs');
  copyFileSync(file, plugin);
  const host = fork(program, [plugin], { cwd: world.project, env: world.env, execArgv: [], detached: true });
  // With all that it started, which would otherwise still write to the home while that is removed.
  world.onEnd(() => {
    process.kill(-host.pid, 'SIGKILL');
    return once(host, 'exit');
  });

  const lines = [];
  let pending = {};
  const reply = () =>
    new Promise((resolve, reject) => {
      pending = { resolve, reject };
    });
  host.on('message', (message) => (message.shown ? lines.push(message.shown) : pending.resolve(message)));
  host.on('exit', (code) => pending.reject(new Error(`The plugin's process exited with ${code}`)));
  await reply();
  return {
    lines,
    ask(request) {
      host.send(request);
      return reply();
    },
  };
}

async function playOpenCode(world) {
  const plugin = join(world.home, '.config', 'opencode', 'plugins', `${SERVER}.js`);
  const { lines, ask } = await hostPlugin(world, OPENCODE_HOST, plugin);
  const parts = [{ id: 'prt_1', type: 'text', text: 'Go on' }];
  await ask({ hook: 'chat.message', input: { sessionID: SESSION }, output: { message: { id: 'msg_1' }, parts } });
  return lines;
}

async function playPi(world) {
  const { lines, ask } = await hostPlugin(
    world,
    PI_HOST,
    join(world.home, '.pi', 'agent', 'extensions', `${SERVER}.js`),
  );
  await ask({ name: 'session_start', event: { reason: 'startup' } });
  return lines;
}

/** Starts a session. The function that it gives returns what the person has been shown, since a toast may come late. */
export async function linesOfTurn(world, client) {
  const lines = await (PLUGGED[client]?.(world) ?? playHooked(world, HOOKED[client]));
  return () => lines.join('\n');
}
