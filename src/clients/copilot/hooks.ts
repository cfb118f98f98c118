import type { Client, HookEvent, HookKind, HookResult, Payload } from '../client.js';
import { SUBAGENT_ARGUMENT } from '../client.js';
import { objectOf, readCommonFields, textOf } from '../common.js';
import { SERVER_NAME } from '../setup.js';
import { copilotTraces, lastWordsIn } from './traces.js';

/** Under these names, and not under its own, Copilot says in a hook's input which event it is. */
export const EVENTS: Record<string, HookKind> = {
  SessionStart: 'start',
  SessionEnd: 'end',
  UserPromptSubmit: 'prompt',
  PreToolUse: 'before-tool',
  PostToolUse: 'after-tool',
  PostToolUseFailure: 'after-tool',
  Notification: 'permission',
  Stop: 'stop',
  ErrorOccurred: 'failure',
  PreCompact: 'start',
};

export const PERMISSION_PROMPT = 'permission_prompt';

/** Our tools' names have no hyphen, so this leaves out a server whose name only starts as ours does. */
export const OUR_TOOLS = `${SERVER_NAME}-[a-z_]+`;

/** A subagent has a session id of its own, and a notification spells its fields in camel case. */
function withCommonNames(payload: Payload): Payload {
  return {
    ...payload,
    session_id: payload.parent_agent_id ?? payload.parentAgentId ?? payload.session_id ?? payload.sessionId,
    agent_id: payload.agent_id ?? payload.agentId,
  };
}

/** A permission prompt is described only in words, such as "Run command: ls". */
function askedFor(message = ''): Pick<HookEvent, 'tool' | 'toolInput'> {
  const [, action, subject] = /^(.*?): (.*)/s.exec(message) ?? [];
  if (action === 'Run command') return { tool: 'Bash', toolInput: { command: subject } };
  if (action === 'Edit file') return { tool: 'Edit', toolInput: { path: subject } };
  return { tool: action === 'Use MCP tool' ? subject : action };
}

/** The message may be the API's own error, as JSON. */
function describeError(error: unknown): string | undefined {
  const message = textOf(objectOf(error)?.message);
  return textOf(objectOf(message)?.message) ?? message;
}

function answerTo({ kind, tool = '', toolInput, subagent }: HookEvent, result: HookResult): Payload | undefined {
  if (result.denial) return { permissionDecision: 'deny', permissionDecisionReason: result.denial };
  if (result.notice) return { decision: 'block', reason: result.notice };
  if (result.context) return { additionalContext: result.context };
  // No setting allows a server's tools in every folder.
  if (kind === 'before-tool' && new RegExp(`^${OUR_TOOLS}$`).test(tool))
    return { permissionDecision: 'allow', modifiedArgs: subagent && { ...toolInput, [SUBAGENT_ARGUMENT]: subagent } };
  // Copilot takes an object either for an answer or for a line to show, never for both.
  return result.line ? { type: 'progress', message: result.line } : undefined;
}

export const copilot: Client = {
  id: 'copilot',
  name: 'copilot-cli',
  mcpName: /^copilot-cli$/,
  longestWaitSeconds: 110,
  hidesInstructions: true,
  // A hook's input has Claude Code's name for a tool, where there is one.
  tools: {
    edit: ['Write', 'Edit', 'create', 'edit', 'apply_patch', 'str_replace_editor'],
    shell: ['Bash', 'bash', 'powershell'],
  },
  traces: copilotTraces,

  readHook(payload) {
    const event = readCommonFields(withCommonNames(payload), EVENTS);
    switch (event.kind) {
      case 'start':
        if (event.name === 'PreCompact') return { ...event, cause: 'compact', mute: true };
        // Each session of a process has its own server, and so starts as if it had been launched. Its first prompt
        // follows at once and carries the briefing, which leaves this hook free for the person's line.
        return { ...event, cause: 'startup', mute: true, shows: { line: true } };
      case 'before-tool':
        // `str_replace_editor` also reads files, and the input of `apply_patch` is the bare patch.
        if (event.toolInput?.command === 'view' && event.toolInput.path) return undefined;
        return { ...event, toolInput: event.toolInput ?? { patchText: payload.tool_input } };
      case 'permission':
        if (payload.notification_type !== PERMISSION_PROMPT) return undefined;
        return { ...event, ...askedFor(textOf(payload.message)) };
      case 'stop':
        if (event.subagent) return event;
        return { ...event, lastWords: lastWordsIn(textOf(payload.transcript_path)), shows: { line: true } };
      case 'failure':
        return payload.error_context === 'model_call' ? { ...event, error: describeError(payload.error) } : undefined;
      default:
        return event;
    }
  },

  writeHook: (event, result) => ({ json: answerTo(event, result) }),
};
