// GitHub Copilot CLI, configured by our own `setup`, against a scripted Chat Completions API.

import { join } from 'node:path';
import { CHAT_COMPLETIONS } from './chat-completions.js';
import { ScriptedModel } from './model.js';
import { pinned } from './pinned.js';
import { DUMMY_KEY } from './sandbox.js';
import { Terminal } from './terminal.js';

export class Copilot {
  #sandbox;
  #program;
  #env;

  /** Each of these is a reply of the model: `turn.reply(copilot.replies.edit(path, content))`. */
  replies = {
    ours: (name, input = {}) => ({ tool: `agent-messaging-${name}`, input }),
    work: () => ({ tool: 'view', input: { path: this.#sandbox.world.project } }),
    edit: (path, text) => ({
      tool: 'create',
      input: { path: join(this.#sandbox.world.project, path), file_text: text },
    }),
    /** Only a GPT model is given this tool. */
    patch: (path) => ({
      tool: 'apply_patch',
      input: { input: `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch` },
    }),
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Run a command' } }),
    delegate: (prompt) => ({
      tool: 'task',
      input: { agent_type: 'general-purpose', name: 'counter', description: 'Count', prompt, mode: 'sync' },
    }),
  };

  static async install(sandbox, setupFlags = []) {
    const copilot = new Copilot();
    copilot.model = await ScriptedModel.start(sandbox, CHAT_COMPLETIONS);
    copilot.#sandbox = sandbox;
    copilot.#program = sandbox.link('copilot', pinned(`@github/copilot-${process.platform}-${process.arch}/copilot`));
    copilot.#env = {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${copilot.model.url}/v1`,
      COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
      COPILOT_MODEL: 'scripted',
    };
    sandbox.write('.copilot/config.json', { trustedFolders: [sandbox.world.root] });
    await sandbox.setup(['copilot', ...setupFlags]);
    return copilot;
  }

  headless(prompt, { args = [], env } = {}) {
    const command = [this.#program, ...args, '--prompt', prompt];
    return this.#sandbox.start(command, { env: { ...this.#env, ...env } });
  }

  /** A terminal that is ready for a prompt. */
  async interactive() {
    const terminal = new Terminal(this.#sandbox, [this.#program], { env: this.#env });
    await terminal.shows('/ commands');
    return terminal;
  }
}
