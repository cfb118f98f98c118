// Plays each coding client from its configuration files alone: the server's entry, the hooks' commands and inputs, and
// the plugin are run as `setup` wrote them.
import { fork } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';

const SERVER = 'agent-messaging';
const SESSION = 'session-1';

export function readConfig(file) {
  return (file.endsWith('.toml') ? parseToml : JSON.parse)(readFileSync(file, 'utf8'));
}

const commonOutput = ({ hookSpecificOutput: own = {}, decision, reason }) => ({
  context: own.additionalContext,
  notice: decision === 'block' ? reason : undefined,
  denial: own.permissionDecision === 'deny' ? own.permissionDecisionReason : decision === 'deny' ? reason : undefined,
});

const HOOKED = {
  claude: {
    mcpName: 'claude-code',
    files: ['.claude.json', '.claude/settings.json'],
    events: {
      start: 'SessionStart',
      prompt: 'UserPromptSubmit',
      edit: 'PreToolUse',
      afterTool: 'PostToolBatch',
      stop: 'Stop',
    },
    edit: (file) => ({ tool_name: 'Edit', tool_input: { file_path: file } }),
    env: (world) => ({ CLAUDE_PID: `${process.pid}`, CLAUDE_PROJECT_DIR: world.project }),
  },
  codex: {
    mcpName: 'codex-mcp-client',
    files: ['.codex/config.toml', '.codex/hooks.json'],
    events: {
      start: 'SessionStart',
      prompt: 'UserPromptSubmit',
      edit: 'PreToolUse',
      afterTool: 'PostToolUse',
      stop: 'Stop',
    },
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
};

export const CLIENTS = [...Object.keys(HOOKED), 'opencode'];

/** Fills in a tool hook's `${field}`s, as text. */
function fill(input, payload) {
  const text = (value = '') => (typeof value === 'string' ? value : JSON.stringify(value));
  const filled = (template) => template.replace(/\$\{(\w+)\}/g, (_, field) => text(payload[field]));
  return Object.fromEntries(Object.entries(input).map(([key, template]) => [key, filled(template)]));
}

async function playHooked(world, { mcpName, files, events, edit, env, meta, place, read = commonOutput }) {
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
    call: (tool, args) => server.call(tool, args, { meta }),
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

async function playOpenCode(world) {
  const folder = join(world.home, '.config', 'opencode');
  const entry = readConfig(join(folder, 'opencode.json')).mcp[SERVER];
  const server = await world.server({ client: 'opencode', command: entry.command, env: entry.environment });
  // OpenCode takes any plugin for an ES module. Node 20 may need the extension to say so.
  const plugin = join(world.root, 'plugin.mjs');
  copyFileSync(join(folder, 'plugins', `${SERVER}.js`), plugin);
  const host = fork(new URL('opencode-host.mjs', import.meta.url), [plugin], {
    cwd: world.project,
    env: world.env,
    execArgv: [],
  });
  world.onEnd(() => host.kill());

  const prompts = [];
  let pending = {};
  const reply = () =>
    new Promise((resolve, reject) => {
      pending = { resolve, reject };
    });
  host.on('message', (message) => (message.prompted ? prompts.push(message.prompted) : pending.resolve(message)));
  host.on('exit', (code) => pending.reject(new Error(`The plugin's process exited with ${code}`)));
  await reply();

  function run(hook, input, output) {
    host.send({ hook, input: { sessionID: SESSION, ...input }, output });
    return reply();
  }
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

/** A session that has had its first prompt. Its methods return what the model would be given at that moment. */
export async function playClient(world, client) {
  const session = await (client === 'opencode' ? playOpenCode(world) : playHooked(world, HOOKED[client]));
  await session.prompt();
  const [, name] = /^You are: (.+)/.exec(await session.call('get_agent_names', {}));
  return { ...session, name };
}
