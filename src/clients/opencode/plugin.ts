// The OpenCode plugin. It runs inside OpenCode, which cannot load our SQLite driver, so it calls the hook command.

import { execFile } from 'node:child_process';
import { type FSWatcher, watch } from 'node:fs';
import { isRecord } from '../../base/files.js';
import { actionOf } from '../actions.js';
import type { HookResult, Payload } from '../client.js';
import { SUBAGENT_ARGUMENT } from '../client.js';
import { textOf } from '../common.js';
import { opencode } from './hooks.js';

interface Host {
  directory: string;
  client: { session: { promptAsync(request: { path: { id: string }; body: Payload }): Promise<unknown> } };
}

interface ToolCall {
  tool: string;
  sessionID: string;
}

interface Hooks {
  event(input: { event: { type: string; properties?: Payload } }): Promise<void>;
  'chat.message'(
    input: { sessionID: string; agent?: string; model?: unknown },
    output: { message: { id: string }; parts: Payload[] },
  ): Promise<void>;
  'experimental.text.complete'(input: { sessionID: string }, output: { text: string }): Promise<void>;
  'tool.execute.before'(input: ToolCall, output: { args: Payload }): Promise<void>;
  'tool.execute.after'(input: ToolCall, output: Payload | undefined): Promise<void>;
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
const HOOK_TIMEOUT_MS = 3000;

export function createPlugin([program = '', ...args]: string[]): (host: Host) => Promise<Hooks> {
  return async ({ client, directory }) => {
    const parents = new Map<string, string>();
    const sessions = new Map<string, SessionState>();
    let watcher: FSWatcher | undefined;

    const rootOf = (id: string): string => (parents.has(id) ? rootOf(parents.get(id) ?? '') : id);

    function hook(name: string, id: string, fields: Payload = {}): Promise<HookResult> {
      const payload = {
        hook_event_name: name,
        session_id: rootOf(id),
        agent_id: parents.has(id) ? id : '',
        cwd: directory,
        ...fields,
      };
      return new Promise((resolve) => {
        const child = execFile(program, args, { timeout: HOOK_TIMEOUT_MS }, (_error, stdout) => {
          try {
            resolve(JSON.parse(stdout) as HookResult);
          } catch {
            resolve({});
          }
        });
        child.stdin?.on('error', () => {}).end(JSON.stringify(payload));
      });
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
      if (ending) await hook(ending.hook, id, { error: ending.error, last_assistant_message: lastWords });
      else await promptIfDue('Stop', id, { last_assistant_message: lastWords });
    }

    function watchBell(file: string): void {
      if (watcher) return;
      try {
        watcher = watch(file, { persistent: false }, () => {
          for (const [id, { idle }] of sessions) if (idle) void promptIfDue('Wake', id);
        }).on('error', () => {});
      } catch {}
    }

    async function end(id: string): Promise<void> {
      if (sessions.delete(id)) await hook('SessionEnd', id);
    }

    /** The person has moved on from the sessions that are idle, so those must not be woken out of sight. */
    async function start(id: string): Promise<string | undefined> {
      for (const [other, { idle }] of sessions) if (idle) await end(other);
      const { context, bell } = await hook('SessionStart', id, { source: 'resume' });
      if (bell) watchBell(bell);
      return context;
    }

    const pending = new Map<string, string>();

    function withPending(id: string, ...texts: (string | undefined)[]): string {
      const text = [pending.get(id), ...texts].filter(Boolean).join('\n');
      pending.delete(id);
      return text;
    }

    return {
      async event({ event: { type, properties = {} } }) {
        const info = isRecord(properties.info) ? properties.info : {};
        const id = textOf(properties.sessionID) ?? textOf(info.id) ?? '';
        const parent = textOf(info.parentID);
        const session = sessions.get(id);
        if (type === 'session.created' && parent) parents.set(id, parent);
        if (type === 'session.deleted') await end(id);
        if (type === 'session.compacted' && session)
          pending.set(id, withPending(id, (await hook('SessionStart', id, { source: 'compact' })).context));
        if (type === 'permission.asked') {
          const { command, filepath }: Payload = isRecord(properties.metadata) ? properties.metadata : {};
          const input = { command, filePath: filepath, patterns: properties.patterns };
          await hook('PermissionRequest', id, { tool_name: properties.permission, tool_input: input });
        }
        if (!session || session.idle) return;
        if (type === 'session.error') session.ending = endingOf(properties.error);
        // Esc at a permission prompt rejects it, and that ends the turn without an error.
        if (type === 'permission.replied' && properties.reply === 'reject') session.ending = { hook: 'Interrupt' };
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
        const prompt = parts.map((part) => textOf(part.text) ?? '').join('\n');
        const text = withPending(sessionID, briefing, (await hook('UserPromptSubmit', sessionID, { prompt })).context);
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

      async 'tool.execute.before'({ tool, sessionID }, output) {
        if (actionOf(opencode, tool, output.args).kind !== 'other') {
          const { denial, context } = await hook('PreToolUse', sessionID, { tool_name: tool, tool_input: output.args });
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

      async 'tool.execute.after'({ tool, sessionID }, output) {
        // A tool that the person interrupted ends after its turn, and its output may never reach the model.
        const session = sessions.get(sessionID);
        if (!output || (session?.idle && session.ending)) return;
        const text = withPending(
          sessionID,
          parents.has(sessionID) ? undefined : (await hook('PostToolUse', sessionID, { tool_name: tool })).context,
        );
        if (!text) return;
        if (Array.isArray(output.content)) output.content.push({ type: 'text', text });
        else output.output = `${output.output ?? ''}\n\n${text}`;
      },
    };
  };
}
