import { join } from 'node:path';
import { ScriptedModel } from './model.js';
import { pinned } from './pinned.js';
import { DUMMY_KEY } from './sandbox.js';
import { Terminal } from './terminal.js';

const MESSAGES_API = {
  isTurn: (path, body) => path === '/v1/messages' && body.tools?.length > 0,
  aside: (path) => path === '/v1/messages' && { text: 'Nothing to add.' },
  events({ id, text, tool, input }, { model }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const block = tool ? { type: 'tool_use', id: `toolu_${id}`, name: tool, input: {} } : { type: 'text', text: '' };
    const delta = tool
      ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
      : { type: 'text_delta', text };
    return [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', model, content: [], usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ].map((data) => ({ event: data.type, data }));
  },
};

const OFFLINE = {
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_ERROR_REPORTING: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
};

const COMMAND = ['claude', '--permission-mode', 'acceptEdits'];

/** The pinned Claude Code, configured by `setup` with these settings. The replies are for `turn.reply`. */
export async function installClaude(sandbox, { settings, setup = [] } = {}) {
  const { project } = sandbox.world;
  sandbox.link('claude', pinned(`@anthropic-ai/claude-code-${process.platform}-${process.arch}`, 'claude'));
  sandbox.write('.claude.json', {
    hasCompletedOnboarding: true,
    projects: { [project]: { hasTrustDialogAccepted: true, enabledMcpjsonServers: ['agent-messaging'] } },
  });
  await sandbox.setup(['claude', ...setup], settings);

  const model = await ScriptedModel.start(sandbox, MESSAGES_API);
  const env = {
    ...OFFLINE,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_AUTH_TOKEN: DUMMY_KEY,
    CLAUDE_CODE_TMPDIR: sandbox.env.TMPDIR,
  };
  return {
    model,
    headless: (prompt, flags = []) => sandbox.start([...COMMAND, ...flags, '-p', prompt], { env }),
    resume: (prompt) => sandbox.start([...COMMAND, '--continue', '-p', prompt], { env }),
    async interactive(flags = []) {
      const terminal = new Terminal(sandbox, [...COMMAND, ...flags], { env });
      await terminal.shows('accept edits on');
      return terminal;
    },
    replies: {
      ours: (tool, input = {}) => ({ tool: `mcp__agent-messaging__${tool}`, input }),
      work: () => ({ tool: 'Bash', input: { command: 'echo working' } }),
      read: (path) => ({ tool: 'Read', input: { file_path: join(project, path) } }),
      edit: (path, content) => ({ tool: 'Write', input: { file_path: join(project, path), content } }),
      delegate: (prompt) => ({
        tool: 'Agent',
        input: { description: 'Help', prompt, subagent_type: 'general-purpose', run_in_background: false },
      }),
    },
  };
}
