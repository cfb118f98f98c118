import { CAREFUL_LIMITS, type Client, type Payload, USUAL_WAIT_SECONDS } from '../client.js';
import { objectOf, readCommonFields, textOf } from '../common.js';
import { cursorWorkspace } from './workspace.js';

/** Denies by itself, which holds when Cursor misses the output of a hook that ended quickly. */
const DENY = 2;

/** Each of these may be missing or empty. */
function whereItRuns(input: Payload, payload: Payload): string | undefined {
  return textOf(input.working_directory) ?? textOf(input.cwd) ?? textOf(payload.cwd);
}

export const cursor: Client = {
  id: 'cursor',
  name: 'cursor',
  mcpName: /^cursor/i,
  limits: CAREFUL_LIMITS,
  longestWaitSeconds: USUAL_WAIT_SECONDS,
  link: 'directory',
  variables: { directory: 'CURSOR_PROJECT_DIR' },
  workspace: cursorWorkspace,
  alsoRunsHooksOf: { id: 'claude', isOwnInput: (payload) => 'cursor_version' in payload },
  shellVariables: ['CURSOR_AGENT'],
  tools: {
    edit: [
      'Write',
      'Edit',
      'MultiEdit',
      'StrReplace',
      'NotebookEdit',
      'Delete',
      'apply_patch',
      'patch',
      'write_file',
      'replace',
    ],
    shell: ['Shell'],
    read: ['Read'],
  },

  readHook(payload) {
    const [root] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
    const [own, parent] = [payload.conversation_id ?? payload.session_id, textOf(payload.parent_agent_id)];
    const event = readCommonFields(
      // A subagent has a conversation of its own.
      { ...payload, session_id: parent ?? own, agent_id: parent && own, cwd: root ?? payload.cwd },
      {
        sessionStart: 'start',
        beforeSubmitPrompt: 'prompt',
        preToolUse: 'before-tool',
        postToolUse: 'after-tool',
        postToolUseFailure: 'after-tool',
        // It may come before or after `stop`. This is the one kind that leaves the agent busy or idle as it is.
        afterAgentResponse: 'permitted',
        stop: payload.status === 'error' ? 'failure' : 'stop',
      },
    );
    return {
      ...event,
      toolInput: event.toolInput && { ...event.toolInput, working_directory: whereItRuns(event.toolInput, payload) },
      lastWords: event.name === 'afterAgentResponse' ? textOf(payload.text) : undefined,
      interrupted: payload.status === 'aborted',
      hasFailed: event.name === 'postToolUse' && Boolean(objectOf(payload.tool_output)?.exitCode),
      // Cursor takes no text from this hook.
      endsCallOnly: event.name === 'postToolUseFailure',
      mute: event.kind === 'prompt' || event.kind === 'before-tool',
    };
  },

  writeHook({ kind }, { context, notice, denial }) {
    // Its command line gives the model only `user_message`.
    if (denial)
      return {
        json: { permission: 'deny', agent_message: denial, user_message: denial },
        stderr: denial,
        exitCode: DENY,
      };
    if (notice) return { json: { followup_message: notice } };
    // These two are gates, and Cursor may take a reply without their field for a refusal.
    if (kind === 'before-tool') return { json: { permission: 'allow' } };
    if (kind === 'prompt') return { json: { continue: true } };
    return { json: context ? { additional_context: context } : {} };
  },
};
