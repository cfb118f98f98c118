// Plays a coding client's side of the hook protocol: a process of its own that starts the server and runs the hooks.

const EVENTS = {
  claude: {},
  codex: {},
  opencode: {},
  pi: {},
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
  pi: 'pi',
  cursor: 'cursor-vscode',
};

let sessions = 0;

export class HookedSession {
  constructor(world, client, { id = `session-${++sessions}`, cwd = world.project, env = {} }) {
    Object.assign(this, { world, client, id, cwd });
    this.host = world.idleProcess();
    this.env = { CLAUDE_PID: String(this.host.pid), ...env };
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
    const { code, stdout, stderr } = await this.runHook(JSON.stringify(this.#payload(event, fields)));
    return { code, stderr, ...read(stdout) };
  }

  /** Calls the running server's hook tool. */
  async toolHook(event, fields = {}, options = undefined) {
    return read(await this.server.call('hook', { client: this.client, ...this.#payload(event, fields) }, options));
  }

  async connect(env = {}) {
    this.server = await this.startServer(MCP_NAMES[this.client], env);
    return this.server;
  }

  async start(source = 'startup') {
    this.started = await this.hook('SessionStart', { source });
    return this;
  }

  runHook(input) {
    return this.world.run(['hook', this.client], { input, env: this.env, cwd: this.world.root });
  }

  startServer(client, env) {
    return this.world.server({ client, cwd: this.cwd, env });
  }
}

function read(output) {
  const json = JSON.parse(output || '{}');
  const context = json.hookSpecificOutput?.additionalContext ?? json.context ?? json.additional_context ?? '';
  return { json, context, notice: json.reason ?? json.notice ?? json.followup_message };
}

/** A session whose start hook has run. */
export function startSession(world, client, options = {}) {
  return new HookedSession(world, client, options).start(options.source);
}
