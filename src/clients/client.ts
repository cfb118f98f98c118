import { isRecord } from '../base/files.js';
import { quote } from '../base/text.js';

export type Payload = Record<string, unknown>;

export type HookKind = 'start' | 'prompt' | 'before-tool' | 'after-tool' | 'stop' | 'wake' | 'end';

/** A hook's input, in the same words for every client. */
export interface HookEvent {
  kind: HookKind;
  /** The client's own name for the event. */
  name: string;
  sessionId: string;
  /** Where the session is now, which need not be where it started. */
  cwd: string | undefined;
  subagent: boolean;
  /** For `start` and `end`: startup, resume, clear, compact and the like. */
  cause?: string | undefined;
  /** For `prompt`, if the person may have written it. */
  prompt?: string | undefined;
  tool?: string | undefined;
  toolInput?: Payload | undefined;
  /** The tool runs a subagent, whose hooks and calls cannot be told from its parent's. */
  delegates?: boolean;
  /** The client drops what this hook adds to the model's context. */
  mute?: boolean;
}

export interface HookResult {
  /** For the model. It may hold peers' text. */
  context?: string | undefined;
  /** Keeps or starts a turn. The model may take it for the user's words, so it never holds peers' text. */
  notice?: string | undefined;
  /** Why the edit must not happen. */
  denial?: string | undefined;
  /** The file that changes when this session may need waking. */
  bell?: string | undefined;
}

export interface HookOutput {
  json?: Payload | undefined;
  stderr?: string;
  exitCode?: number;
}

export interface ClientProfile {
  name: string;
  /** A little under the time after which it gives a call up, or lets the model go on without the result. */
  longestWaitSeconds: number;
  /** It sends a cancellation for every call, after it has used the result. */
  cancelsFinishedCalls?: true;
  /**
   * How hooks find their server's agent: by the client process that started both (the default), by a session id that
   * both are given, or failing those by the directory.
   */
  link?: 'session' | 'directory';
}

export interface Client extends ClientProfile {
  /** Its word in `setup` and `hook`. */
  id: string;
  /** Matches the name that it gives as an MCP client. */
  mcpName: RegExp;
  /** Whether something in the client watches the bell file, and then runs the `wake` hook. */
  watchesBell?: true;
  /** What its command hooks are told through the environment. */
  variables?: { pid?: string; directory?: string };
  /** Undefined for an event that is not for us. */
  readHook(payload: Payload): HookEvent | undefined;
  writeHook(event: HookEvent, result: HookResult): HookOutput;
}

/** For a client that we know nothing about. */
export const USUAL_WAIT_SECONDS = 50;

/** Our hook or plugin adds this argument to a subagent's calls. */
export const SUBAGENT_ARGUMENT = '_subagent';

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A client may pass an object as a JSON string. */
function objectOf(value: unknown): Payload | undefined {
  try {
    const parsed: unknown = typeof value === 'string' ? JSON.parse(value) : value;
    return isRecord(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** Reads the fields that all clients spell alike. `kinds` maps the client's event names to ours. */
export function readCommonFields(payload: Payload, kinds: Record<string, HookKind>): HookEvent {
  const name = textOf(payload.hook_event_name);
  if (name === undefined) throw new Error('its input has no hook_event_name');
  const kind = Object.hasOwn(kinds, name) ? kinds[name] : undefined;
  if (!kind) throw new Error(`its event ${quote(name)} is unknown`);
  const sessionId = textOf(payload.session_id);
  if (sessionId === undefined) throw new Error(`its ${name} input has no session_id`);
  return {
    kind,
    name,
    sessionId,
    cwd: textOf(payload.cwd),
    subagent: textOf(payload.agent_id) !== undefined,
    cause: textOf(payload.source) ?? textOf(payload.reason),
    prompt: textOf(payload.prompt),
    tool: textOf(payload.tool_name),
    toolInput: objectOf(payload.tool_input),
  };
}

/** The event names of Claude Code, which Codex and our OpenCode plugin use too. */
export const COMMON_EVENTS: Record<string, HookKind> = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  PreToolUse: 'before-tool',
  PostToolUse: 'after-tool',
  Stop: 'stop',
  SessionEnd: 'end',
};

/** The output format that Claude Code, Codex and Gemini CLI share. */
export function writeCommonOutput(
  { name }: HookEvent,
  { context, notice, denial }: HookResult,
  more?: Payload,
): HookOutput {
  if (notice) return { json: { decision: 'block', reason: notice } };
  if (denial)
    return {
      json: {
        hookSpecificOutput: { hookEventName: name, permissionDecision: 'deny', permissionDecisionReason: denial },
      },
    };
  if (!context && !more) return {};
  return { json: { hookSpecificOutput: { hookEventName: name, additionalContext: context, ...more } } };
}
