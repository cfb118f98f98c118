import type { Client } from '../client.js';
import { SUBAGENT_ARGUMENT } from '../client.js';
import { COMMON_EVENTS, readCommonFields, writeCommonOutput } from '../common.js';

/** With `asyncRewake`, this exit code starts a turn with the hook's standard error. */
const REWAKE = 2;

export const claude: Client = {
  id: 'claude',
  name: 'claude-code',
  mcpName: /^claude-code$/,
  longestWaitSeconds: 110,
  watchesBell: true,
  toolHooksNeedServer: true,
  variables: { pid: 'CLAUDE_PID', directory: 'CLAUDE_PROJECT_DIR' },
  tools: { edit: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'], shell: ['Bash', 'PowerShell'] },

  readHook(payload) {
    // Cursor can run Claude Code's hooks beside its own.
    if ('cursor_version' in payload) return undefined;
    const event = readCommonFields(payload, { ...COMMON_EVENTS, PostToolBatch: 'after-tool', FileChanged: 'wake' });
    // The end of a background task arrives as a prompt too.
    return event?.prompt?.trimStart().startsWith('<task-notification>') ? { ...event, prompt: undefined } : event;
  },

  writeHook(event, result) {
    if (event.kind === 'wake') return result.notice ? { stderr: result.notice, exitCode: REWAKE } : {};
    if (event.kind === 'stop' && result.context) {
      const { json } = writeCommonOutput(event, { context: result.context });
      return { json: { ...json, decision: 'block', reason: result.notice } };
    }
    if (event.kind === 'start' && result.bell) return writeCommonOutput(event, result, { watchPaths: [result.bell] });
    if (event.kind === 'before-tool' && event.subagent && event.tool?.startsWith('mcp__agent-messaging__')) {
      return writeCommonOutput(event, result, {
        updatedInput: { ...event.toolInput, [SUBAGENT_ARGUMENT]: event.subagent },
      });
    }
    return writeCommonOutput(event, result);
  },
};
