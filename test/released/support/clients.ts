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

const commonOutput = ({ hookSpecificOutput: own = {}, decision, reason }) => ({
  context: own.additionalContext,
  notice: decision === 'block' ? reason : undefined,
  denial: own.permissionDecision === 'deny' ? own.permissionDecisionReason : decision === 'deny' ? reason : undefined,
});

const COMMON_EVENTS = {
  start: 'SessionStart',
  prompt: 'UserPromptSubmit',
  edit: 'PreToolUse',
  afterTool: 'PostToolUse',
  stop: 'Stop',
};

const HOOKED = {
  claude: {
    mcpName: 'claude-code',
    files: ['.claude.json', '.claude/settings.json'],
    events: { ...COMMON_EVENTS, afterTool: 'PostToolBatch' },
    edit: (file) => ({ tool_name: 'Edit', tool_input: { file_path: file } }),
    env: (world) => ({ CLAUDE_PID: `${process.pid}`, CLAUDE_PROJECT_DIR: world.project }),
  },
  codex: {
    mcpName: 'codex-mcp-client',
    files: ['.codex/config.toml', '.codex/hooks.json'],
    events: COMMON_EVENTS,
    edit: (file) => ({
      tool_name: 'apply_patch',
      tool_input: { command: `*** Begin Patch\n*** Add File: ${file}\n+new\n*** End Patch` },
    }),
    meta: { sessionId: SESSION, threadId: SESSION },
  },
  gemini: {
    mcpName: 'gemini-cli-mcp-client',
    files: ['.gemini/settings.json', '.gemini/settings.json'],
    events: {
      start: 'SessionStart',
      prompt: 'BeforeAgent',
      edit: 'BeforeTool',
      afterTool: 'AfterTool',
      stop: 'AfterAgent',
    },
    edit: (file) => ({ tool_name: 'write_file', tool_input: { file_path: file } }),
    env: (world) => ({ GEMINI_PROJECT_DIR: world.project }),
  },
  cursor: {
    mcpName: 'cursor-vscode',
    files: ['.cursor/mcp.json', '.cursor/hooks.json'],
    events: {
      start: 'sessionStart',
      prompt: 'beforeSubmitPrompt',
      edit: 'preToolUse',
      afterTool: 'postToolUse',
      stop: 'stop',
    },
    edit: (file) => ({ tool_name: 'Write', tool_input: { file_path: file } }),
    place: (world) => ({ conversation_id: SESSION, workspace_roots: [world.project] }),
    read: (output) => ({
      context: output.additional_context,
      notice: output.followup_message,
      denial: output.permission === 'deny' ? output.agent_message : undefined,
    }),
  },
  qwen: {
    mcpName: 'qwen-cli-mcp-client-agent-messaging',
    files: ['.qwen/settings.json', '.qwen/settings.json'],
    events: { ...COMMON_EVENTS, afterTool: 'PostToolBatch' },
    edit: (file) => ({ tool_name: 'write_file', tool_input: { file_path: file } }),
    env: (world) => ({ QWEN_PROJECT_DIR: world.project }),
  },
  copilot: {
    mcpName: 'copilot-cli',
    files: ['.copilot/mcp-config.json', '.copilot/settings.json'],
    events: COMMON_EVENTS,
    edit: (file) => ({ tool_name: 'Write', tool_input: { path: file } }),
    read: (output) => ({ ...commonOutput({ ...output, hookSpecificOutput: output }), args: output.modifiedArgs }),
    hooksOwnCalls: true,
  },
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

async function playHooked(
  world,
  { mcpName, files, events, edit, env, meta, place, hooksOwnCalls, read = commonOutput },
) {
  const [servers, { hooks }] = files.map((file) => readConfig(join(world.home, file)));
  const entry = (servers.mcpServers ?? servers.mcp_servers)[SERVER];
  const server = await world.server({ client: mcpName, command: [entry.command, ...entry.args], env: entry.env });

  async function run(handler, payload) {
    if (handler.type === 'mcp_tool') return { stdout: await server.call(handler.tool, fill(handler.input, payload)) };
    return world.run([handler.command], { command: ['sh', '-c'], input: JSON.stringify(payload), env: env?.(world) });
  }

  async function fire(event, fields = {}) {
    const where = place?.(world) ?? { session_id: SESSION, cwd: world.project };
    const payload = { hook_event_name: event, ...where, ...fields };
    const groups = hooks[event].filter(({ matcher = '' }) => new RegExp(matcher).test(fields.tool_name ?? ''));
    const result = {};
    for (const handler of groups.flatMap((group) => group.hooks ?? group)) {
      const { code = 0, stdout, stderr } = await run(handler, payload);
      if (code === 2 && handler.asyncRewake) return { notice: stderr };
      if (code === 2 && event === events.edit) return { denial: stderr };
      if (code !== 0) throw new Error(`The ${event} hook exited with ${code}: ${stderr}`);
      const output = JSON.parse(stdout || '{}');
      Object.assign(result, read(output), { watched: output.hookSpecificOutput?.watchPaths });
    }
    return result;
  }

  const { watched = [] } = await fire(events.start, { source: 'startup' });
  const bells = () => watched.map((file) => readFileSync(file, 'latin1')).join();
  let rung = bells();
  return {
    async call(tool, args) {
      const hooked = hooksOwnCalls && (await fire(events.edit, { tool_name: `${SERVER}-${tool}`, tool_input: args }));
      return server.call(tool, hooked?.args ?? args, { meta });
    },
    prompt: async () => (await fire(events.prompt, { prompt: 'Go on' })).context ?? '',
    afterTool: async () => (await fire(events.afterTool)).context ?? '',
    edit: async (file) => (await fire(events.edit, edit(file))).denial,
    stop: async () => (await fire(events.stop)).notice,
    async woken() {
      if (rung === bells()) return undefined;
      rung = bells();
      return (await fire('FileChanged')).notice;
    },
  };
}

/** Loads a plugin in a stand-in for its client. `prompts` collects the turns that the plugin starts. */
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

  const prompts = [];
  let pending = {};
  const reply = () =>
    new Promise((resolve, reject) => {
      pending = { resolve, reject };
    });
  host.on('message', (message) => (message.prompted ? prompts.push(message.prompted) : pending.resolve(message)));
  host.on('exit', (code) => pending.reject(new Error(`The plugin's process exited with ${code}`)));
  await reply();
  return {
    prompts,
    ask(request) {
      host.send(request);
      return reply();
    },
  };
}

async function playOpenCode(world) {
  const folder = join(world.home, '.config', 'opencode');
  const entry = readConfig(join(folder, 'opencode.json')).mcp[SERVER];
  const server = await world.server({ client: 'opencode', command: entry.command, env: entry.environment });
  const { prompts, ask } = await hostPlugin(world, OPENCODE_HOST, join(folder, 'plugins', `${SERVER}.js`));
  const run = (hook, input, output) => ask({ hook, input: { sessionID: SESSION, ...input }, output });
  const nextPrompt = () => prompts.shift()?.body.parts[0].text;
  return {
    async call(tool, args) {
      const { output } = await run('tool.execute.before', { tool: `${SERVER}_${tool}` }, { args });
      return server.call(tool, output.args);
    },
    async prompt() {
      const parts = [{ id: 'prt_1', type: 'text', text: 'Go on' }];
      const { output } = await run('chat.message', {}, { message: { id: 'msg_1' }, parts });
      return output.parts.map(({ text }) => text).join('\n');
    },
    afterTool: async () => (await run('tool.execute.after', { tool: 'bash' }, { output: '' })).output.output,
    edit: async (filePath) => (await run('tool.execute.before', { tool: 'edit' }, { args: { filePath } })).error,
    async stop() {
      await run('event', { event: { type: 'session.idle', properties: { sessionID: SESSION } } });
      return nextPrompt();
    },
    woken: nextPrompt,
  };
}

async function playPi(world) {
  const folder = join(world.home, '.pi', 'agent');
  const { prompts, ask } = await hostPlugin(world, PI_HOST, join(folder, 'extensions', `${SERVER}.js`));
  const emit = async (name, event) => (await ask({ name, event })).output;
  await ask({ server: readConfig(join(folder, 'mcp.json')).mcpServers[SERVER] });
  await emit('session_start', { reason: 'startup' });
  return {
    call: async (name, args) => (await ask({ call: { name, arguments: args } })).output.content[0].text,
    prompt: async () => (await emit('before_agent_start', { prompt: 'Go on' }))?.message.content ?? '',
    async afterTool() {
      const { content } = await emit('tool_result', { toolName: 'bash', toolCallId: '1', content: [] });
      return content.map(({ text }) => text).join('\n');
    },
    edit: async (path) => (await emit('tool_call', { toolName: 'write', toolCallId: '1', input: { path } }))?.reason,
    stop: async () => (await emit('agent_before_settle', { outcome: 'completed', entries: [] }))?.entries[0].content,
    woken: () => prompts.shift()?.content,
  };
}

/** A session that has had its first prompt. Its methods return what the model would be given at that moment. */
export async function playClient(world, client) {
  const session = await (PLUGGED[client]?.(world) ?? playHooked(world, HOOKED[client]));
  await session.prompt();
  const [, name] = /^You are: (.+)/.exec(await session.call('get_agent_names', {}));
  return { ...session, name };
}
