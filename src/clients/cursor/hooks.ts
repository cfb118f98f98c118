import type { Client } from '../client.js';
import { USUAL_WAIT_SECONDS } from '../client.js';
import { readCommonFields, textOf } from '../common.js';
import { cursorWorkspace } from './workspace.js';

const IGNORED = [
  // Earlier versions set it up. A chat's end is not the agent's: all chats of a window share its server.
  'sessionEnd',
];

export const cursor: Client = {
  id: 'cursor',
  name: 'cursor',
  mcpName: /^cursor/i,
  longestWaitSeconds: USUAL_WAIT_SECONDS,
  link: 'directory',
  variables: { directory: 'CURSOR_PROJECT_DIR' },
  workspace: cursorWorkspace,
  alsoRunsHooksOf: { id: 'claude', isOwnInput: (payload) => 'cursor_version' in payload },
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
  },

  readHook(payload) {
    const [root] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
    if (IGNORED.includes(String(payload.hook_event_name))) return undefined;
    const event = readCommonFields(
      { ...payload, session_id: payload.conversation_id ?? payload.session_id, cwd: root ?? payload.cwd },
      {
        sessionStart: 'start',
        beforeSubmitPrompt: 'prompt',
        preToolUse: 'before-tool',
        postToolUse: 'after-tool',
        // It may come before or after `stop`. This is the one kind that leaves the agent busy or idle as it is.
        afterAgentResponse: 'permitted',
        stop: payload.status === 'error' ? 'failure' : 'stop',
      },
    );
    return {
      ...event,
      // Cursor's own `cwd` is where the tool runs.
      toolInput: event.toolInput && { working_directory: payload.cwd, ...event.toolInput },
      lastWords: event.name === 'afterAgentResponse' ? textOf(payload.text) : undefined,
      interrupted: payload.status === 'aborted',
      mute: event.kind === 'prompt' || event.kind === 'before-tool',
    };
  },

  writeHook({ kind }, { context, notice, denial }) {
    if (denial) return { json: { permission: 'deny', agent_message: denial } };
    if (notice) return { json: { followup_message: notice } };
    // These two are gates, and Cursor may take a reply without their field for a refusal.
    if (kind === 'before-tool') return { json: { permission: 'allow' } };
    if (kind === 'prompt') return { json: { continue: true } };
    return { json: context ? { additional_context: context } : {} };
  },
};
