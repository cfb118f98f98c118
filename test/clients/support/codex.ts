import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ScriptedModel } from './model.js';
import { pinned } from './pinned.js';
import { DUMMY_KEY, killGroup } from './sandbox.js';
import { Terminal } from './terminal.js';

const CONFIG = '.codex/config.toml';

/** The default model is given its tools in an item of the input. */
const hasTools = ({ tools, input }) => tools?.length > 0 || input?.some((item) => item.tools?.length > 0);

const RESPONSES_API = {
  isTurn: (path, body) => path === '/v1/responses' && hasTools(body) && !body.text?.format,
  aside: (path) => path === '/v1/responses' && { text: 'Nothing to add.' },
  events(reply) {
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return [
      { type: 'response.created', response: { id: reply.id } },
      { type: 'response.output_item.done', item: outputItem(reply) },
      { type: 'response.completed', response: { id: reply.id, usage } },
    ].map((data) => ({ event: data.type, data }));
  },
};

function outputItem({ id, text, tool, namespace, input }) {
  if (!tool) return { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] };
  if (typeof input === 'string') return { type: 'custom_tool_call', call_id: id, name: tool, input };
  return { type: 'function_call', call_id: id, namespace, name: tool, arguments: JSON.stringify(input) };
}

/** The default model calls tools from scripts. This one calls them directly. */
const DIRECT_MODEL = 'model = "gpt-5.5"';

const config = (model, project, scripts) => `${scripts ? '' : DIRECT_MODEL}
model_provider = "scripted"
check_for_update_on_startup = false
# Codex's own sandbox needs privileges that a container may lack. It runs only what the test scripts.
sandbox_mode = "danger-full-access"
analytics.enabled = false
feedback.enabled = false

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

[features]
daemon_updates = false
plugins = false
apps = false

[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`;

/** Does in the test's home what the person does in `/hooks`. */
async function trustHooks(sandbox, env) {
  const { child, done } = sandbox.start(['codex', 'app-server'], { env, stdin: 'pipe' });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1.0.0' } } });
  send({ method: 'initialized' });
  send({ id: 2, method: 'hooks/list', params: { cwds: [sandbox.world.project] } });
  let hooks = [];
  for await (const line of createInterface({ input: child.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    hooks = result?.data[0].hooks ?? [];
    child.stdin.end();
  }
  await done;
  if (hooks.length === 0) throw new Error(`Codex lists no hooks.\n${sandbox.describe()}`);
  const trust = hooks.map(
    (hook) => `\n[hooks.state.${JSON.stringify(hook.key)}]\ntrusted_hash = "${hook.currentHash}"\n`,
  );
  sandbox.write(CONFIG, sandbox.read(CONFIG) + trust.join(''));
}

/** Interactive Codex leaves a daemon and its updater behind, and notes their pids in the test's home. */
function stopDaemon(sandbox) {
  for (const name of ['daemon-updater', 'daemon']) {
    const file = `.codex/app-server-daemon/${name}.pid`;
    if (existsSync(join(sandbox.home, file))) killGroup(JSON.parse(sandbox.read(file)).pid);
  }
}

const patch = (path, content) =>
  `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch\n`;

const DIRECT_REPLIES = {
  ours: (tool, input = {}) => ({ namespace: 'mcp__agent_messaging', tool, input }),
  work: () => ({ tool: 'exec_command', input: { cmd: 'echo working', login: false } }),
  edit: (path, content) => ({ tool: 'apply_patch', input: patch(path, content) }),
};

const called = (tool, input) => `await tools.${tool}(${JSON.stringify(input)})`;
const printing = (tool, input) => ({ tool: 'exec', input: `text(${called(tool, input)});` });

const SCRIPT_REPLIES = {
  ours: (tool, input = {}) => ({
    tool: 'exec',
    input: `text((${called(`mcp__agent_messaging__${tool}`, input)}).content[0].text);`,
  }),
  /** Calls one of our tools, and prints nothing. */
  silently: (tool, input = {}) => ({ tool: 'exec', input: `${called(`mcp__agent_messaging__${tool}`, input)};` }),
  work: () => printing('exec_command', DIRECT_REPLIES.work().input),
  edit: (path, content) => printing('apply_patch', patch(path, content)),
};

/**
 * The pinned Codex, configured by `setup` with these flags and settings. With `scripts` it has its default model. The
 * replies are for `turn.reply`.
 */
export async function installCodex(sandbox, { flags = [], settings, scripts = false, trusted = true } = {}) {
  sandbox.link('codex', pinned('@openai/codex/bin/codex.js'));
  const model = await ScriptedModel.start(sandbox, RESPONSES_API);
  const env = { SCRIPTED_KEY: DUMMY_KEY };
  sandbox.write(CONFIG, config(model, sandbox.world.project, scripts));
  await sandbox.setup(['codex', ...flags], settings);
  if (trusted) await trustHooks(sandbox, env);
  sandbox.onEnd(() => stopDaemon(sandbox));

  return {
    model,
    headless: (prompt) => sandbox.start(['codex', 'exec', '--skip-git-repo-check', prompt], { env }),
    resume: (prompt) => sandbox.start(['codex', 'exec', '--skip-git-repo-check', 'resume', '--last', prompt], { env }),
    async interactive(flags = []) {
      const terminal = new Terminal(sandbox, ['codex', ...flags], { env });
      await terminal.shows(/gpt-\S+ \w+ ·/i);
      return terminal;
    },
    replies: scripts ? SCRIPT_REPLIES : DIRECT_REPLIES,
  };
}

/** The test's home lies in /tmp, where the sandbox would let a command write. A real home does not. */
export async function installSandboxedCodex(sandbox) {
  const codex = await installCodex(sandbox);
  const settings = 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.exclude_slash_tmp = true';
  sandbox.write(CONFIG, sandbox.read(CONFIG).replace(/^sandbox_mode = .*/m, settings));
  return codex;
}
