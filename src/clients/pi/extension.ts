// The pi extension. pi loads it anew for each session, and waits for its handlers.

import type { FSWatcher } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { actionOf } from '../actions.js';
import type { HookResult, Payload } from '../client.js';
import { SERVER_NAME } from '../client-setup.js';
import { textOf } from '../common.js';
import { createQueue, endOfCall, runHook, watchBell } from '../plugins.js';
import type { CustomMessage, Pi, PiContext, PiMessage } from './extension-api.js';
import { pi as client } from './hooks.js';
import { runningVersion } from './path-tidying.js';

const IDLE_POLL_MS = 200;
/** pi's reasons for a start, in the hooks' words. Any other continues a conversation. */
const SOURCES: Record<string, string> = { startup: 'startup', new: 'clear' };

const hidden = (content: string): CustomMessage => ({ customType: SERVER_NAME, content, display: false });

function wordsOf(message: PiMessage | undefined): string | undefined {
  const content = message?.content ?? [];
  return textOf(typeof content === 'string' ? content : content.flatMap(({ text }) => textOf(text) ?? []).join('\n'));
}

export function createPlugin(command: string[]): (pi: Pi) => void {
  return (pi) => {
    const inOrder = createQueue();
    const version = runningVersion();
    /** What the checks said of calls that they let through, by the id of the call whose result the model sees. */
    const warnings = new Map<string, string[]>();
    /** The ids of the calls that the checks have let through, until they have a result. */
    const running = new Set<string | undefined>();
    let watcher: FSWatcher | undefined;
    /** After this, any use of `pi` or of a context throws. */
    let hasEnded = false;
    let needsBriefing = true;
    let hasRung = false;
    let isAsking = false;
    let turn: { isPromptReported: boolean; answer?: PiMessage; lastWords?: string | undefined } | undefined;

    async function hook(name: string, context: PiContext, fields: Payload = {}): Promise<HookResult> {
      if (hasEnded) return {};
      const session = { session_id: context.sessionManager.getSessionId(), cwd: context.cwd };
      return inOrder(() => runHook(command, { hook_event_name: name, ...session, ...fields }));
    }

    async function hookInSight(name: string, context: PiContext, fields: Payload): Promise<HookResult> {
      if (hasEnded) return {};
      const result = await hook(name, context, { ...fields, has_ui: context.hasUI });
      if (hasEnded) return {};
      if (result.line) context.ui.notify(result.line, 'info');
      if (result.title) context.ui.setStatus(SERVER_NAME, result.title);
      return result;
    }

    /** The room may take the agent for idle while pi still ends a turn or compacts. */
    async function wakeIfDue(context: PiContext): Promise<void> {
      if (hasRung) return;
      hasRung = true;
      while (!hasEnded && !context.isIdle()) await pause(IDLE_POLL_MS, undefined, { ref: false });
      hasRung = false;
      const { notice } = await hook('Wake', context);
      if (notice && !hasEnded) pi.sendMessage(hidden(notice), { triggerTurn: true });
    }

    /** For a turn that has had no prompt to carry the briefing: one that mail started, or that was compacted on the way. */
    async function briefMidTurn(context: PiContext): Promise<string | undefined> {
      if (!needsBriefing) return undefined;
      needsBriefing = false;
      return (await hook('SessionStart', context, { source: 'compact' })).context;
    }

    pi.on('session_start', async ({ reason }, context) => {
      const { bell } = await hookInSight('SessionStart', context, { source: SOURCES[reason] ?? 'resume', mute: true });
      if (bell && context.hasUI && !watcher) watcher = watchBell(bell, () => void wakeIfDue(context).catch(() => {}));
    });

    pi.on('session_compact', async (_event, context) => {
      needsBriefing = true;
      await hook('SessionStart', context, { source: 'compact', mute: true });
    });

    pi.on('session_shutdown', async ({ reason }, context) => {
      watcher?.close();
      // For any other reason the same process goes on, and so does its agent.
      const ending = reason === 'quit' ? hook('SessionEnd', context) : undefined;
      hasEnded = true;
      await ending;
    });

    pi.on('before_agent_start', async ({ prompt }, context) => {
      const isTyped = prompt !== undefined;
      turn = { isPromptReported: isTyped };
      // With no prompt before it, peers' text would be all that the user seems to say.
      const { context: text } = await hookInSight('UserPromptSubmit', context, { prompt, mute: !isTyped });
      if (isTyped) needsBriefing = false;
      return text ? { message: hidden(text) } : undefined;
    });

    pi.on('message_end', async ({ message }, context) => {
      const { toolName: tool_name, toolCallId: tool_use_id } = message;
      // pi reports no `tool_result` for a call that another extension has blocked.
      if (running.delete(tool_use_id))
        await hook('PostToolUse', context, { tool_name, tool_use_id, ends_call_only: true });
      if (!turn) return;
      if (message.role === 'assistant')
        turn = { ...turn, answer: message, lastWords: wordsOf(message) ?? turn.lastWords };
      if (message.role !== 'user') return;
      // What the person types during a turn is queued, and starts no turn of its own.
      if (turn.isPromptReported) turn.isPromptReported = false;
      else await hook('UserPromptSubmit', context, { prompt: wordsOf(message) ?? '', mute: true });
    });

    pi.on('tool_call', async ({ toolName, toolCallId, parentToolCallId, input }, context) => {
      if (actionOf(client, toolName, input).kind === 'other') return undefined;
      const { denial, context: text } = await hook('PreToolUse', context, {
        tool_name: toolName,
        tool_input: input,
        tool_use_id: toolCallId,
        version,
      });
      if (!denial) running.add(toolCallId);
      const id = parentToolCallId ?? toolCallId;
      if (text) warnings.set(id, [...(warnings.get(id) ?? []), text]);
      return denial ? { block: true, reason: denial } : undefined;
    });

    pi.on('tool_result', async (event, context) => {
      const mute = event.parentToolCallId !== undefined || context.signal?.aborted === true;
      running.delete(event.toolCallId);
      const call = {
        tool_name: event.toolName,
        tool_use_id: event.toolCallId,
        version,
        ...endOfCall(event.input, event.isError === true),
      };
      const { context: mail } = await hookInSight('PostToolUse', context, { ...call, mute });
      if (mute) return undefined;
      const texts = [await briefMidTurn(context), ...(warnings.get(event.toolCallId) ?? []), mail];
      const added = texts.flatMap((text) => (text ? [{ type: 'text', text }] : []));
      return { content: [...event.content, ...added], structuredContent: event.structuredContent };
    });

    // pi asks for no permissions, but an extension of the person's may.
    pi.on('ui_prompt_start', async (_event, context) => {
      isAsking = turn !== undefined;
      if (isAsking) await hook('PermissionRequest', context, { tool_name: 'an extension' });
    });

    pi.on('ui_prompt_end', async (_event, context) => {
      if (!isAsking) return;
      isAsking = false;
      await hook('PermissionReplied', context);
    });

    pi.on('agent_before_settle', async (event, context) => {
      if (event.outcome !== 'completed' || event.continue) return undefined;
      const { notice } = await hookInSight('Stop', context, { last_assistant_message: turn?.lastWords });
      if (!notice) return undefined;
      return { entries: [...event.entries, { type: 'custom_message', ...hidden(notice) }], continue: true };
    });

    pi.on('agent_settled', async ({ aborted }, context) => {
      const { answer, lastWords } = turn ?? {};
      turn = undefined;
      warnings.clear();
      running.clear();
      const fields = { last_assistant_message: lastWords };
      if (aborted || answer?.stopReason === 'aborted') await hook('Interrupt', context, fields);
      else if (answer?.stopReason === 'error')
        await hook('StopFailure', context, { ...fields, error: answer.errorMessage });
    });
  };
}
