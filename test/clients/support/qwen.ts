// Qwen Code, configured by our own `setup`, against a scripted Chat Completions API.

import { node22 } from '../../support/conda.js';
import { CHAT_COMPLETIONS } from './chat-completions.js';
import { ScriptedModel } from './model.js';
import { pinned } from './pinned.js';
import { DUMMY_KEY } from './sandbox.js';
import { Terminal } from './terminal.js';

const API = {
  ...CHAT_COMPLETIONS,
  // Requests on the side, such as for a title, cannot read files.
  isTurn: (_path, body) => body.tools?.some((tool) => tool.function.name === 'read_file'),
  aside: undefined,
};

export async function installQwen(sandbox, setupFlags = []) {
  const model = await ScriptedModel.start(sandbox, API);
  const command = [node22(), pinned('@qwen-code/qwen-code/cli-entry.js')];
  const env = { OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: DUMMY_KEY, OPENAI_MODEL: 'scripted' };
  sandbox.write('.qwen/settings.json', {
    general: { enableAutoUpdate: false },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType: 'openai' } },
    // These two send requests of their own after a turn.
    memory: { enableManagedAutoMemory: false },
    ui: { enableFollowupSuggestions: false },
  });
  await sandbox.setup(['qwen', ...setupFlags]);
  return {
    model,
    headless: (prompt, args = []) => sandbox.start([...command, ...args, '--prompt', prompt], { env }),

    /** A terminal that shows `ready`. */
    async interactive(args = [], ready = 'Type your message') {
      const terminal = new Terminal(sandbox, [...command, ...args], { env });
      await terminal.shows(ready);
      return terminal;
    },

    replies: {
      ours: (name, input = {}) => ({ tool: `mcp__agent-messaging__${name}`, input }),
      work: () => ({ tool: 'glob', input: { pattern: '*' } }),
      edit: (path, content) => ({
        tool: 'write_file',
        input: { file_path: `${sandbox.world.project}/${path}`, content },
      }),
      shell: (line) => ({ tool: 'run_shell_command', input: { command: line } }),
      delegate: (prompt) => ({
        tool: 'agent',
        input: { description: 'Help out', prompt, subagent_type: 'general-purpose', run_in_background: false },
      }),
    },
  };
}
