import type { Client, EndedCall, HookEvent, Payload } from '../client.js';
import { COMMON_EVENTS, isInSight, objectOf, readCommonFields, textOf, writeCommonOutput } from '../common.js';
import { isCancelledBatch, isCancelledRequest } from './interruption.js';
import { qwenWaker } from './socket.js';

export const SUBAGENT_TOOL = 'agent';
/** The type of the notification that follows every turn. */
export const IDLE = 'idle_prompt';

/** It starts a command, and returns while that runs. */
const MONITOR_TOOL = 'monitor';

const NO_ANSWER = '[no response text]';

/**
 * The prompt hook also fires after each batch of tools, with no text or a reminder of Qwen's. `submitted_prompt` is
 * missing then, but also for a prompt from the history or in Vim mode.
 */
function typedPrompt({ submitted_prompt: submitted, prompt }: Payload): string | undefined {
  return (
    textOf(submitted) ??
    textOf(
      textOf(prompt)
        ?.replace(/<system-reminder>.*?<\/system-reminder>/gs, '')
        .trim(),
    )
  );
}

/** A call that was denied is an error too, of another type. */
function callsIn({ tool_calls: calls }: Payload): EndedCall[] {
  return (Array.isArray(calls) ? calls : []).map(objectOf).map((call) => {
    const input = objectOf(call?.tool_input);
    return {
      tool: textOf(call?.tool_name),
      toolInput: { ...input, workdir: input?.directory },
      hasFailed: objectOf(call?.tool_response)?.error_type === 'shell_execute_error',
    };
  });
}

function interruption(event: HookEvent): HookEvent {
  return { ...event, kind: 'stop', interrupted: true, mute: true };
}

export const qwen: Client = {
  id: 'qwen',
  name: 'qwen-code',
  mcpName: /^qwen-cli-mcp-client/,
  limits: { hook: { characters: 10_000 }, result: { characters: 25_000, lines: 1000 } },
  // It gives up a call that has been silent for 300 seconds.
  longestWaitSeconds: 280,
  variables: { directory: 'QWEN_PROJECT_DIR' },
  shellVariables: ['QWEN_CODE_SESSION_ID', 'QWEN_CODE'],
  tools: {
    edit: ['write_file', 'edit', 'notebook_edit'],
    shell: ['run_shell_command', MONITOR_TOOL],
    read: ['read_file'],
  },
  showsLinesLate: true,
  waker: qwenWaker,
  // There is no socket without a terminal, or if the person has turned it off.
  get watchesBell() {
    return process.env[qwenWaker.variable] ? true : undefined;
  },

  readHook(payload) {
    const event = readCommonFields(payload, { ...COMMON_EVENTS, PostToolBatch: 'after-tool', Notification: 'stop' });
    if (event.name === 'Notification')
      return payload.notification_type === IDLE && isCancelledRequest(payload) ? interruption(event) : undefined;
    switch (event.kind) {
      case 'start':
        // Qwen would put the context into the system prompt, where peers' text does not belong.
        return { ...event, mute: true };
      case 'prompt':
        return { ...event, prompt: typedPrompt(payload) };
      case 'before-tool':
        return {
          ...event,
          toolInput: {
            ...event.toolInput,
            ...(event.tool === MONITOR_TOOL && { is_background: true }),
            workdir: event.toolInput?.directory,
          },
          // The prompt hook after the batch ends the delegation.
          delegates: event.tool === SUBAGENT_TOOL,
          mute: true,
        };
      case 'after-tool':
        return !event.subagent && isCancelledBatch(payload)
          ? interruption(event)
          : { ...event, batch: callsIn(payload) };
      case 'stop':
        // No other hook's line is shown.
        return {
          ...event,
          lastWords: event.lastWords === NO_ANSWER ? undefined : event.lastWords,
          shows: { line: isInSight(event) },
        };
      case 'failure':
        // The last message is Qwen's own account of the error, and `error` only its class.
        return { ...event, error: textOf(payload.error_details) ?? event.error, lastWords: undefined };
      default:
        return event;
    }
  },
  writeHook: writeCommonOutput,
};
