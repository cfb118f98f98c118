// pi, configured by our own `setup`, against a scripted Chat Completions API.

import { node22 } from '../../support/conda.js';
import { CHAT_COMPLETIONS } from './chat-completions.js';
import { ScriptedModel } from './model.js';
import { pinned } from './pinned.js';
import { DUMMY_KEY } from './sandbox.js';
import { Terminal } from './terminal.js';

const API = { ...CHAT_COMPLETIONS, aside: () => ({ text: 'A summary' }) };

const MODEL = 'scripted-model';
const env = { PI_OFFLINE: '1' };

export async function installPi(sandbox, setupFlags = []) {
  const model = await ScriptedModel.start(sandbox, API);
  const scripted = {
    baseUrl: `${model.url}/v1`,
    api: 'openai-completions',
    apiKey: DUMMY_KEY,
    models: [{ id: MODEL }],
  };
  sandbox.write('.pi/agent/models.json', { providers: { scripted } });
  // Otherwise a test's short conversation has nothing to compact.
  sandbox.write('.pi/agent/settings.json', { compaction: { keepRecentTokens: 1 } });
  await sandbox.setup(['pi', ...setupFlags]);
  const program = pinned('@earendil-works/pi-coding-agent/dist/bundle/cli.js');
  const command = [node22(), program, '--provider', 'scripted', '--model', MODEL];
  const headless = (prompt, args = []) => sandbox.start([...command, ...args, '-p', prompt], { env });

  return {
    model,
    headless,
    resume: (prompt) => headless(prompt, ['--continue']),

    /** A terminal that is ready for a prompt. */
    async interactive() {
      const terminal = new Terminal(sandbox, command, { env });
      await terminal.shows(MODEL);
      return terminal;
    },

    replies: {
      ours: (name, input = {}) => ({ tool: `mcp__agent_messaging__${name}`, input }),
      work: () => ({ tool: 'bash', input: { command: 'ls' } }),
      edit: (path, content) => ({ tool: 'write', input: { path, content } }),
      shell: (command) => ({ tool: 'bash', input: { command } }),
    },
  };
}
