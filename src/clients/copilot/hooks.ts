import {
  type Client,
  type HookEvent,
  type HookKind,
  type HookResult,
  type Payload,
  SUBAGENT_ARGUMENT,
} from '../client.js';
import { SERVER_NAME } from '../client-setup.js';
import { objectOf, readCommonFields, textOf } from '../common.js';
import { lastWordsIn } from './last-words.js';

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

/** Our hook adds this argument to each call of our tools, with the session's id. */
const SESSION_ARGUMENT = '_copilot_session';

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

/** The input of `apply_patch` is the bare patch, and the shell has two ways to ask for the background. */
function inputOf({ toolInput }: HookEvent, { tool_input: raw }: Payload): Payload | undefined {
  if (!toolInput) return typeof raw === 'string' ? { patchText: raw } : undefined;
  const isAsync = 'command' in toolInput && (toolInput.mode === 'async' || toolInput.detach === true);
  return isAsync ? { ...toolInput, is_background: true } : toolInput;
}

const resultOf = ({ tool_result: result }: Payload): string => textOf(objectOf(result)?.text_result_for_llm) ?? '';

const hasFailed = (payload: Payload): boolean => /exit code -?[1-9]\d*>\s*$/.test(resultOf(payload).slice(-100));

/** Copilot waits only so long for a command, and says so in words. */
function isStillRunning(payload: Payload): boolean {
  return /<command with [^<>]* is still running/.test(resultOf(payload));
}

/** The message may be the API's own error, as JSON. */
function describeError(error: unknown): string | undefined {
  const message = textOf(objectOf(error)?.message);
  return textOf(objectOf(message)?.message) ?? message;
}

function answerTo(
  { kind, tool = '', toolInput, sessionId, subagent }: HookEvent,
  result: HookResult,
): Payload | undefined {
  if (result.denial) return { permissionDecision: 'deny', permissionDecisionReason: result.denial };
  if (result.notice) return { decision: 'block', reason: result.notice };
  if (result.context) return { additionalContext: result.context };
  if (kind === 'before-tool' && new RegExp(`^${OUR_TOOLS}$`).test(tool)) {
    const modifiedArgs = { ...toolInput, [SESSION_ARGUMENT]: sessionId, [SUBAGENT_ARGUMENT]: subagent };
    // No setting allows a server's tools in every folder, so the hook does.
    return { permissionDecision: 'allow', modifiedArgs };
  }
  // Copilot takes an object either for an answer or for a line to show, never for both. So only a stop has a line.
  return result.line ? { type: 'progress', message: result.line } : undefined;
}

export const copilot: Client = {
  id: 'copilot',
  name: 'copilot-cli',
  mcpName: /^copilot-cli$/,
  limits: { hook: { bytes: 10_000 }, result: { bytes: 20 * 1024 } },
  longestWaitSeconds: 110,
  // After /new one process runs several sessions, each with a server of its own.
  link: 'session',
  hidesInstructions: true,
  showsLinesLate: true,
  shellVariables: ['COPILOT_AGENT_SESSION_ID', 'COPILOT_CLI'],
  // A hook's input has Claude Code's name for a tool, where there is one.
  tools: {
    edit: ['Write', 'Edit', 'create', 'edit', 'apply_patch', 'str_replace_editor'],
    shell: ['Bash', 'bash', 'powershell'],
    read: ['Read', 'view'],
  },
  sessionArgument: SESSION_ARGUMENT,
  // So does Copilot in VS Code. Both add a timestamp, which Claude Code does not.
  alsoRunsHooksOf: { id: 'claude', isOwnInput: (payload) => 'timestamp' in payload },

  readHook(payload) {
    const event = readCommonFields(withCommonNames(payload), EVENTS);
    switch (event.kind) {
      case 'start':
        // The start hook runs alongside that of the first prompt, and may finish after it. Like a start after
        // compaction, it must leave the turn running.
        return { ...event, cause: 'compact', mute: event.name === 'PreCompact' };
      case 'before-tool':
        // `str_replace_editor` also reads files.
        if (event.toolInput?.command === 'view' && event.toolInput.path) return undefined;
        return { ...event, toolInput: inputOf(event, payload) };
      case 'after-tool':
        return {
          ...event,
          toolInput: inputOf(event, payload),
          outlives: isStillRunning(payload),
          hasFailed: hasFailed(payload),
        };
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
