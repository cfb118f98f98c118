// Plays a coding client's side of the hook protocol: a process of its own that starts the server and runs the hooks.
import { spawn } from 'node:child_process';
import { PROGRAM } from './world.js';

const EVENTS = {
  claude: {},
  codex: {},
  opencode: {},
  gemini: { UserPromptSubmit: 'BeforeAgent', PreToolUse: 'BeforeTool', PostToolUse: 'AfterTool', Stop: 'AfterAgent' },
  cursor: {
    SessionStart: 'sessionStart',
    UserPromptSubmit: 'beforeSubmitPrompt',
    PreToolUse: 'preToolUse',
    PostToolUse: 'postToolUse',
    Stop: 'stop',
  },
};
const MCP_NAMES = {
  claude: 'claude-code',
  codex: 'codex-mcp-client',
  gemini: 'gemini-cli-mcp-client',
  opencode: 'opencode',
  cursor: 'cursor-vscode',
};

let sessions = 0;

class HookedSession {
  constructor(world, client, { id = `session-${++sessions}`, cwd = world.project, env = {} }) {
    Object.assign(this, { world, client, id, cwd });
    this.host = spawn('sleep', ['600']);
    this.env = { CLAUDE_PID: String(this.host.pid), ...env };
    world.onEnd(() => this.host.kill());
  }

  #payload(event, fields) {
    const place =
      this.client === 'cursor'
        ? { conversation_id: this.id, workspace_roots: [this.cwd] }
        : { session_id: this.id, cwd: this.cwd };
    return { hook_event_name: EVENTS[this.client][event] ?? event, ...place, ...fields };
  }

  /** Runs the hook command. */
  async hook(event, fields = {}) {
    const input = JSON.stringify(this.#payload(event, fields));
    const { code, stdout, stderr } = await this.world.run(['hook', this.client], {
      input,
      env: this.env,
      cwd: this.world.root,
    });
    return { code, stderr, ...read(stdout) };
  }

  /** Calls the running server's hook tool. */
  async toolHook(event, fields = {}, options = undefined) {
    return read(await this.server.call('hook', { client: this.client, ...this.#payload(event, fields) }, options));
  }

  async connect(env = {}) {
    this.server = await this.world.server({
      client: MCP_NAMES[this.client],
      cwd: this.cwd,
      env,
      command: [process.execPath, PROGRAM],
    });
    return this.server;
  }
}

function read(output) {
  const json = JSON.parse(output || '{}');
  const context = json.hookSpecificOutput?.additionalContext ?? json.context ?? json.additional_context ?? '';
  return { json, context, notice: json.reason ?? json.notice ?? json.followup_message };
}

/** A session whose start hook has run. */
export async function startSession(world, client, options = {}) {
  const session = new HookedSession(world, client, options);
  session.started = await session.hook('SessionStart', { source: options.source ?? 'startup' });
  return session;
}
