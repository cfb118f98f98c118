// The parts of the hook format that several clients share.

import { attempt } from '../base/errors.js';
import { isRecord, parseJson, readPart } from '../base/files.js';
import { LONGEST_PATH, nativePath } from '../base/paths.js';
import { quote } from '../base/text.js';
import type { HookEvent, HookKind, HookOutput, HookResult, Payload } from './client.js';

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A folder as this system spells it. Undefined for one that no system could have. */
export function folderOf(value: unknown): string | undefined {
  const text = textOf(value);
  return text && text.length <= LONGEST_PATH ? nativePath(text) : undefined;
}

/** A client may pass an object as a JSON string. */
export function objectOf(value: unknown): Payload | undefined {
  const parsed = typeof value === 'string' ? parseJson(value) : value;
  return isRecord(parsed) ? parsed : undefined;
}

/** Reads the fields that all clients spell alike. `kinds` maps the client's event names to ours. */
export function readCommonFields(payload: Payload, kinds: Record<string, HookKind>): HookEvent {
  const name = textOf(payload.hook_event_name);
  if (name === undefined) throw new Error('its input has no hook_event_name');
  const kind = Object.hasOwn(kinds, name) ? kinds[name] : undefined;
  if (!kind) throw new Error(`its event ${quote(name)} is unknown`);
  const sessionId = textOf(payload.session_id);
  if (sessionId === undefined) throw new Error(`its ${name} input has no session_id`);
  const subagent = textOf(payload.agent_id);
  // It would be taken for the end of the whole session.
  if (name === 'SubagentStop' && subagent === undefined) throw new Error(`its ${name} input has no agent_id`);
  return {
    kind,
    name,
    sessionId,
    cwd: folderOf(payload.cwd),
    subagent,
    interrupted: name === 'Interrupt',
    cause: textOf(payload.source) ?? textOf(payload.reason),
    prompt: textOf(payload.prompt),
    lastWords: textOf(payload.last_assistant_message),
    error: textOf(payload.error),
    tool: textOf(payload.tool_name),
    toolInput: objectOf(payload.tool_input),
    callId: textOf(payload.tool_use_id) ?? textOf(payload.tool_call_id),
    hasFailed: payload.has_failed === true,
    endsCallOnly: payload.ends_call_only === true,
  };
}

/** The event names of Claude Code and Codex, which our plugin uses too. */
export const COMMON_EVENTS: Record<string, HookKind> = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  PreToolUse: 'before-tool',
  PermissionRequest: 'permission',
  PostToolUse: 'after-tool',
  PostToolUseFailure: 'after-tool',
  Stop: 'stop',
  SubagentStop: 'end',
  StopFailure: 'failure',
  Interrupt: 'stop',
  SessionEnd: 'end',
};

/** Whether this is a moment of the session's own turn at which clients show a line. A subagent's is out of sight. */
export function isInSight({ kind, subagent }: HookEvent): boolean {
  return !subagent && (kind === 'start' || kind === 'prompt' || kind === 'after-tool' || kind === 'stop');
}

/** The output format that Claude Code, Codex and Gemini CLI share. */
export function writeCommonOutput(event: HookEvent, result: HookResult, more?: Payload): HookOutput {
  const output = forModel(event, result, more);
  return result.line ? { json: { ...output.json, systemMessage: result.line } } : output;
}

function forModel({ name }: HookEvent, { context, notice, denial }: HookResult, more?: Payload): HookOutput {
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

/** The events that our own plugins report. */
export const PLUGIN_EVENTS: Record<string, HookKind> = {
  ...COMMON_EVENTS,
  PermissionReplied: 'permitted',
  Wake: 'wake',
};

/** A plugin of ours reads the result as it is. */
export function writeForPlugin(_event: HookEvent, result: HookResult): HookOutput {
  return { json: Object.values(result).some(Boolean) ? { ...result } : undefined };
}

/** A transcript grows without bound, and only its end tells how a turn ended. */
const TAIL_BYTES = 65_536;

/** The last messages in a transcript, oldest first. None if it cannot be read. */
export function lastMessages(file: string | undefined): Payload[] {
  const tail = (file && attempt(() => readPart(file, 'end', TAIL_BYTES).toString())) ?? '';
  return tail
    .split('\n')
    .map(objectOf)
    .flatMap((record) => (typeof record?.type === 'string' ? [record] : []));
}
