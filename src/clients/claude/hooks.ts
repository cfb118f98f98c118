import { type Client, isWakeNotice, SUBAGENT_ARGUMENT } from '../client.js';
import { SERVER_NAME } from '../client-setup.js';
import { COMMON_EVENTS, isInSight, objectOf, readCommonFields, textOf, writeCommonOutput } from '../common.js';
import { claudeTraces } from './status-file.js';

/** With `asyncRewake`, this exit code starts a turn with the hook's standard error. */
const REWAKE = 2;

export const claude: Client = {
  id: 'claude',
  name: 'claude-code',
  mcpName: /^claude-code$/,
  limits: { hook: { characters: 10_000 }, result: { characters: 45_000 } },
  longestWaitSeconds: 110,
  watchesBell: true,
  toolHooksNeedServer: true,
  variables: { pid: 'CLAUDE_PID', directory: 'CLAUDE_PROJECT_DIR' },
  shellVariables: ['CLAUDE_CODE_SESSION_ID', 'CLAUDE_PID', 'CLAUDECODE'],
  tools: { edit: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'], shell: ['Bash', 'PowerShell'], read: ['Read'] },
  traces: claudeTraces,

  readHook(payload) {
    const event = readCommonFields(payload, { ...COMMON_EVENTS, PostToolBatch: 'after-tool', FileChanged: 'wake' });
    // After a failure the last message is Claude Code's own account of the error, and `error` only its class.
    if (event.kind === 'failure')
      return { ...event, error: event.lastWords ?? event.error, lastWords: undefined, shows: { line: false } };
    // The end of a background task arrives as a prompt too. So does a wake, which the handler knows by its notice.
    const isTask = event.prompt?.trimStart().startsWith('<task-notification>') && !isWakeNotice(event.prompt);
    const line = isInSight(event) && !isTask;
    const title = line && (event.kind === 'start' || event.kind === 'prompt') && !textOf(payload.session_title);
    // A command goes to the background at its timeout, or when the person sends it there.
    const outlives = textOf(objectOf(payload.tool_response)?.backgroundTaskId) !== undefined;
    const hasFailed = event.name === 'PostToolUseFailure';
    return { ...event, prompt: isTask ? undefined : event.prompt, outlives, hasFailed, shows: { line, title } };
  },

  writeHook(event, result) {
    if (event.kind === 'wake') return result.notice ? { stderr: result.notice, exitCode: REWAKE } : {};
    if (event.kind === 'stop' && result.context) {
      const { json } = writeCommonOutput(event, { context: result.context, line: result.line });
      return { json: { ...json, decision: 'block', reason: result.notice } };
    }
    const watchPaths = event.kind === 'start' && result.bell ? [result.bell] : undefined;
    if (watchPaths || result.title) return writeCommonOutput(event, result, { watchPaths, sessionTitle: result.title });
    if (event.kind === 'before-tool' && event.subagent && event.tool?.startsWith(`mcp__${SERVER_NAME}__`)) {
      return writeCommonOutput(event, result, {
        updatedInput: { ...event.toolInput, [SUBAGENT_ARGUMENT]: event.subagent },
      });
    }
    return writeCommonOutput(event, result);
  },
};
