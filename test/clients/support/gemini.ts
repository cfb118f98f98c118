// Gemini CLI, configured by our own `setup`, against a scripted Gemini API.
import { ScriptedModel } from './model.js';
import { pinned } from './pinned.js';
import { DUMMY_KEY } from './sandbox.js';
import { Terminal } from './terminal.js';

const API = {
  isTurn: (path) => path.endsWith(':streamGenerateContent'),
  events({ id, text, tool, input }) {
    const part = tool ? { functionCall: { id, name: tool, args: input } } : { text };
    const candidates = [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }];
    return [{ data: { candidates } }];
  },
  aside(path) {
    if (path.endsWith(':countTokens')) return { json: { totalTokens: 1 } };
    // The summary for /compress.
    if (path.endsWith(':generateContent')) return { json: API.events({ text: 'A summary' })[0].data };
  },
};

export class Gemini {
  #sandbox;
  #command;
  #env;

  static async install(sandbox, setupFlags = []) {
    const gemini = new Gemini();
    gemini.model = await ScriptedModel.start(sandbox, API);
    gemini.#sandbox = sandbox;
    const program = sandbox.link('gemini', pinned('@google/gemini-cli/bundle/gemini.js'));
    gemini.#command = [program, '--model', 'gemini-2.5-pro', '--approval-mode', 'auto_edit'];
    gemini.#env = { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: gemini.model.url };
    sandbox.write('.gemini/settings.json', {
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
      telemetry: { enabled: false },
    });
    sandbox.write('.gemini/trustedFolders.json', { [sandbox.world.root]: 'TRUST_FOLDER' });
    await sandbox.setup(['gemini', ...setupFlags]);
    return gemini;
  }

  headless(prompt, { args = [], env, ...options } = {}) {
    return this.#sandbox.start([...this.#command, ...args, '--prompt', prompt], {
      ...options,
      env: { ...this.#env, ...env },
    });
  }

  /** A terminal that is ready for a prompt. */
  async interactive({ env, ...options } = {}) {
    const terminal = new Terminal(this.#sandbox, this.#command, { ...options, env: { ...this.#env, ...env } });
    await terminal.shows('Type your message');
    return terminal;
  }

  // Each of these is a reply of the model: `turn.reply(gemini.edit(path, content))`.

  /** Calls one of our tools. */
  tool(name, input = {}) {
    return { tool: `mcp_agent-messaging_${name}`, input };
  }

  /** Calls a tool of the client's own that has nothing to do with messages. */
  work() {
    return { tool: 'list_directory', input: { dir_path: '.' } };
  }

  edit(path, content) {
    return { tool: 'write_file', input: { file_path: path, content } };
  }

  delegate(prompt) {
    return { tool: 'invoke_agent', input: { agent_name: 'generalist', prompt } };
  }

  /** Ends a subagent's work. */
  report(response) {
    return { tool: 'complete_task', input: { result: { response } } };
  }
}
