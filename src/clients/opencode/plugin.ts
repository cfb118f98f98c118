// The OpenCode plugin. It runs inside OpenCode, which cannot load our SQLite driver, so it calls the hook command.

import type { FSWatcher } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { isRecord } from '../../base/files.js';
import { actionOf } from '../actions.js';
import { type HookResult, type Payload, SUBAGENT_ARGUMENT } from '../client.js';
import { textOf } from '../common.js';
import { createQueue, endOfCall, runHook, watchBell } from '../plugins.js';
import { FailedCalls, type Transcript } from './failed-calls.js';
import { opencode } from './hooks.js';
import { Titles } from './titles.js';

interface Host {
  directory: string;
  client: {
    session: Record<'promptAsync' | 'update', (request: { path: { id: string }; body: Payload }) => Promise<unknown>>;
    tui: { showToast(request: { body: Payload }): Promise<unknown> };
  };
}

interface ToolCall {
  tool: string;
  sessionID: string;
  callID: string;
}

interface Hooks {
  event(input: { event: { type: string; properties?: Payload } }): Promise<void>;
  'chat.message'(
    input: { sessionID: string; agent?: string; model?: unknown },
    output: { message: { id: string }; parts: Payload[] },
  ): Promise<void>;
  'experimental.text.complete'(input: { sessionID: string }, output: { text: string }): Promise<void>;
  'experimental.session.compacting'(input: { sessionID: string }): Promise<void>;
  'experimental.chat.messages.transform'(input: unknown, output: { messages: Transcript }): Promise<void>;
  'tool.execute.before'(input: ToolCall, output: { args: Payload }): Promise<void>;
  'tool.execute.after'(input: ToolCall & { args?: Payload }, output: Payload | undefined): Promise<void>;
}

interface SessionState {
  idle: boolean;
  /** The agent and model of the person's last prompt, which a wake must not change. */
  choice: Payload;
  lastWords?: string;
  /** Why the turn is about to end, if not because the model has finished. `session.idle` does not say. */
  ending?: { hook: 'Interrupt' | 'StopFailure'; error?: unknown } | undefined;
}

function endingOf(error: unknown): SessionState['ending'] {
  const { name, data }: Payload = isRecord(error) ? error : {};
  if (name === 'MessageAbortedError') return { hook: 'Interrupt' };
  return { hook: 'StopFailure', error: (isRecord(data) && textOf(data.message)) || name };
}

const OUR_TOOL = /^agent-messaging_/;
const WRITING_TOOLS = [...opencode.tools.edit, ...opencode.tools.shell];
const TOAST_MS = 8000;
/** A toast that is up while OpenCode changes from its home screen to a session loses its text, and so do those that replace it. */
const SCREEN_CHANGE_MS = 2000;

/** Nothing waits for what is only shown, and a failure to show it must not fail the turn. */
function show(request: () => Promise<unknown>): void {
  Promise.resolve()
    .then(request)
    .catch(() => {});
}

export function createPlugin(hookCommand: string[]): (host: Host) => Promise<Hooks> {
  return async ({ client, directory }) => {
    const parents = new Map<string, string>();
    const sessions = new Map<string, SessionState>();
    const titles = new Titles((id, title) => show(() => client.session.update({ path: { id }, body: { title } })));
    /** The permission prompts that are open, by their ids. */
    const asking = new Map<unknown, { id: string; fields: Payload }>();
    /** OpenCode does not wait for our handling of an event, so an answer could be recorded before its question. */
    const inOrder = createQueue();
    let screenIsSteady: Promise<unknown> = Promise.resolve();
    /** A parent goes on as soon as its subagent is idle, and its next call must not find that one still running. */
    let subagentsEnded: Promise<unknown> = Promise.resolve();
    let watcher: FSWatcher | undefined;

    const rootOf = (id: string): string => (parents.has(id) ? rootOf(parents.get(id) ?? '') : id);

    function hook(name: string, id: string, fields: Payload = {}): Promise<HookResult> {
      return runHook(hookCommand, {
        hook_event_name: name,
        session_id: rootOf(id),
        agent_id: parents.has(id) ? id : '',
        cwd: directory,
        ...fields,
      });
    }

    async function hookInSight(name: string, id: string, fields: Payload): Promise<HookResult> {
      const result = await hook(name, id, { ...fields, shows_title: titles.isFree(id) });
      const { line: message, title } = result;
      const body = { message, variant: 'info', duration: TOAST_MS };
      if (message) show(() => screenIsSteady.then(() => client.tui.showToast({ body })));
      if (title) titles.name(id, title);
      return result;
    }

    function openPrompts(id: string): [unknown, { id: string; fields: Payload }][] {
      return [...asking].filter(([, prompt]) => rootOf(prompt.id) === rootOf(id));
    }

    function asked(id: string, { id: request, metadata, patterns, permission }: Payload): Promise<unknown> {
      const { command, filepath }: Payload = isRecord(metadata) ? metadata : {};
      const fields = { tool_name: permission, tool_input: { command, filePath: filepath, patterns } };
      asking.set(request, { id, fields });
      return inOrder(() => hook('PermissionRequest', id, fields));
    }

    /** Tools that run side by side each ask, and the agent is blocked until the last has its answer. */
    function replied(id: string, { requestID }: Payload): Promise<unknown> {
      asking.delete(requestID);
      const next = openPrompts(id)[0]?.[1];
      return inOrder(() => (next ? hook('PermissionRequest', next.id, next.fields) : hook('PermissionReplied', id)));
    }

    async function promptIfDue(name: 'Stop' | 'Wake', id: string, fields?: Payload): Promise<void> {
      const { notice } = await hook(name, id, fields);
      if (!notice) return;
      const body = { ...sessions.get(id)?.choice, parts: [{ type: 'text', text: notice }] };
      await client.session.promptAsync({ path: { id }, body }).catch(() => {});
    }

    async function endTurn(id: string, session: SessionState): Promise<void> {
      session.idle = true;
      const { ending, lastWords } = session;
      for (const [request] of openPrompts(id)) asking.delete(request);
      await inOrder<unknown>(() =>
        ending
          ? hook(ending.hook, id, { error: ending.error, last_assistant_message: lastWords })
          : promptIfDue('Stop', id, { last_assistant_message: lastWords }),
      );
    }

    function wakeIdleSessions(): void {
      for (const [id, { idle }] of sessions) if (idle) void promptIfDue('Wake', id);
    }

    async function end(id: string): Promise<void> {
      if (sessions.delete(id)) await hook('SessionEnd', id);
    }

    /** The person has moved on from the sessions that are idle, so those must not be woken out of sight. */
    async function start(id: string): Promise<string | undefined> {
      for (const [other, { idle }] of sessions) if (idle) await end(other);
      screenIsSteady = pause(SCREEN_CHANGE_MS, undefined, { ref: false });
      const { context, bell } = await hookInSight('SessionStart', id, { source: 'resume' });
      if (bell && !watcher) watcher = watchBell(bell, wakeIdleSessions);
      return context;
    }

    const pending = new Map<string, string>();

    function withPending(id: string, ...texts: (string | undefined)[]): string {
      const text = [pending.get(id), ...texts].filter(Boolean).join('\n');
      pending.delete(id);
      return text;
    }

    async function afterTool(id: string, tool: string, callID: string | undefined, end: Payload = {}): Promise<string> {
      const call = { tool_name: tool, tool_use_id: callID, ...end };
      if (!parents.has(id)) return withPending(id, (await hookInSight('PostToolUse', id, call)).context);
      // A subagent gets no mail, so only a call that may have written is worth a process.
      if (WRITING_TOOLS.includes(tool)) await hook('PostToolUse', id, { ...call, ends_call_only: true });
      return withPending(id);
    }

    const failedCalls = new FailedCalls(afterTool);

    return {
      async event({ event: { type, properties = {} } }) {
        const info = isRecord(properties.info) ? properties.info : {};
        const id = textOf(properties.sessionID) ?? textOf(info.id) ?? '';
        const parent = textOf(info.parentID);
        const session = sessions.get(id);
        if (type === 'session.created' && parent) parents.set(id, parent);
        if (type === 'session.idle' && parents.has(id)) subagentsEnded = inOrder(() => hook('SubagentStop', id));
        if (type === 'session.deleted') await end(id);
        if (type === 'session.compacted' && session)
          pending.set(id, withPending(id, (await hook('SessionStart', id, { source: 'compact' })).context));
        if (type === 'session.created' || type === 'session.updated') titles.note(id, textOf(info.title));
        if (type === 'permission.asked') await asked(id, properties);
        if (type === 'permission.replied') {
          // Esc at a permission prompt rejects it, and that ends the turn without an error.
          if (session && !session.idle && properties.reply === 'reject') session.ending = { hook: 'Interrupt' };
          await replied(id, properties);
        }
        if (!session || session.idle) return;
        if (type === 'session.error') session.ending = endingOf(properties.error);
        // The turn goes on after all, as it does after a rejection with advice or an overflow of the context.
        if (type === 'session.status' && isRecord(properties.status) && properties.status.type === 'busy')
          session.ending = undefined;
        if (type === 'session.idle') await endTurn(id, session);
      },

      async 'experimental.text.complete'({ sessionID }, { text }) {
        const session = sessions.get(sessionID);
        if (session) session.lastWords = text;
      },

      async 'chat.message'({ sessionID, agent, model }, { message, parts }) {
        if (parents.has(sessionID)) return;
        const briefing = sessions.has(sessionID) ? undefined : await start(sessionID);
        sessions.set(sessionID, { idle: false, choice: { agent, model } });
        // OpenCode adds parts of its own, such as the content of a file that the prompt names.
        const prompt = parts.flatMap((part) => (part.synthetic ? [] : (textOf(part.text) ?? []))).join('\n');
        const { context } = await hookInSight('UserPromptSubmit', sessionID, { prompt });
        const text = withPending(sessionID, briefing, context);
        if (text)
          parts.push({
            id: `${parts.at(-1)?.id ?? 'prt_'}m`,
            sessionID,
            messageID: message.id,
            type: 'text',
            text,
            synthetic: true,
          });
      },

      async 'experimental.session.compacting'({ sessionID }) {
        failedCalls.expectSummary(sessionID);
      },

      'experimental.chat.messages.transform': (_input, { messages }) => failedCalls.addTo(messages),

      async 'tool.execute.before'({ tool, sessionID, callID }, output) {
        if (actionOf(opencode, tool, output.args).kind !== 'other') {
          await subagentsEnded;
          const call = { tool_name: tool, tool_input: output.args, tool_use_id: callID };
          const { denial, context } = await hook('PreToolUse', sessionID, call);
          if (denial) throw new Error(denial);
          if (context) pending.set(sessionID, withPending(sessionID, context));
        }
        if (!OUR_TOOL.test(tool)) return;
        Object.assign(
          output.args,
          { sessionID: rootOf(sessionID) },
          parents.has(sessionID) && { [SUBAGENT_ARGUMENT]: sessionID },
        );
      },

      async 'tool.execute.after'({ tool, sessionID, callID, args }, output) {
        // A tool that the person interrupted ends after its turn, and its output may never reach the model.
        const session = sessions.get(sessionID);
        if (!output || (session?.idle && session.ending)) return;
        const hasFailed = isRecord(output.metadata) && Boolean(output.metadata.exit);
        const text = await afterTool(sessionID, tool, callID, endOfCall(args, hasFailed));
        if (!text) return;
        if (!Array.isArray(output.content)) output.output = `${output.output ?? ''}\n\n${text}`;
        // OpenCode is yet to cut the end off a server's long result. Only ours are sure to leave room.
        else output.content[OUR_TOOL.test(tool) ? 'push' : 'unshift']({ type: 'text', text });
      },
    };
  };
}
