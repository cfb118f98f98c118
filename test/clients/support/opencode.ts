// OpenCode, configured by our own `setup`, against a scripted Chat Completions API.
import { CHAT_COMPLETIONS } from './chat-completions.js';
import { ScriptedModel } from './model.js';
import { pinned } from './pinned.js';
import { DUMMY_KEY } from './sandbox.js';
import { Terminal } from './terminal.js';

const OFFLINE = {
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  npm_config_offline: 'true',
};

export class OpenCode {
  #sandbox;
  #program;

  static async install(sandbox, setupFlags = [], config = {}) {
    const opencode = new OpenCode();
    opencode.model = await ScriptedModel.start(sandbox, CHAT_COMPLETIONS);
    opencode.#sandbox = sandbox;
    opencode.#program = sandbox.link('opencode', pinned(`opencode-${process.platform}-${process.arch}/bin/opencode`));
    const options = { baseURL: `${opencode.model.url}/v1`, apiKey: DUMMY_KEY };
    sandbox.write('.config/opencode/opencode.json', {
      ...config,
      model: 'scripted/model',
      provider: { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { model: {} } } },
    });
    // As after a first start with a network. Else every start tries to install this, under a lock that an exit can leave for a minute.
    sandbox.write('.config/opencode/node_modules/.keep', '');
    sandbox.write('.config/opencode/package-lock.json', {
      packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
    });
    await sandbox.setup(['opencode', ...setupFlags]);
    return opencode;
  }

  headless(prompt, { args = [], env, ...options } = {}) {
    return this.#sandbox.start([this.#program, 'run', ...args, prompt], { ...options, env: { ...OFFLINE, ...env } });
  }

  /** A terminal that is ready for a prompt. */
  async interactive({ env, ...options } = {}) {
    const terminal = new Terminal(this.#sandbox, [this.#program], { ...options, env: { ...OFFLINE, ...env } });
    await terminal.shows('Ask anything');
    return terminal;
  }

  // Each of these is a reply of the model: `turn.reply(opencode.edit(path, content))`.

  /** Calls one of our tools. */
  tool(name, input = {}) {
    return { tool: `agent-messaging_${name}`, input };
  }

  /** Calls a tool of the client's own that has nothing to do with messages. */
  work() {
    return { tool: 'read', input: { filePath: '.' } };
  }

  read(path) {
    return { tool: 'read', input: { filePath: path } };
  }

  edit(path, content) {
    return { tool: 'write', input: { filePath: path, content } };
  }

  delegate(prompt) {
    return { tool: 'task', input: { subagent_type: 'general', description: 'Help out', prompt } };
  }
}
