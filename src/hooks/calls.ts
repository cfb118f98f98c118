// What a client's hooks mean for the calls in the journal.
import { sha256 } from '../base/hash.js';
import { actionOf } from '../clients/actions.js';
import type { Client, HookEvent } from '../clients/client.js';
import type { Connection } from '../core/connection.js';
import { tellOfWork } from '../core/guard/notices.js';
import type { Pause, Planned, Recorder } from '../core/guard/recorder.js';

/** The client's id for the call, or else one made from what the call does. Undefined if the hook says neither. */
export function callIdOf(client: Client, { callId, tool, toolInput }: HookEvent): string | undefined {
  const action = actionOf(client, tool, toolInput);
  const what = action.kind === 'shell' ? action.command : action.kind === 'edit' ? action.paths.join('\n') : '';
  return callId ?? (what ? sha256(what.slice(0, 4000)) : undefined);
}

/** Undefined for a hook that ends no call. */
export function pauseOf(client: Client, event: HookEvent): Pause | undefined {
  const { kind, tool, cause, prompt, interrupted } = event;
  const outlives = client.pollsWithoutHooks === true;
  if (kind === 'after-tool') {
    // A client that names no tool reports a whole batch of them.
    if (!tool) return { kind: 'batch' };
    const isAmong = (names: string[]): boolean => names.some((name) => name.toLowerCase() === tool.toLowerCase());
    return {
      kind: 'call',
      of: isAmong(client.tools.edit) ? 'edit' : isAmong(client.tools.shell) ? 'command' : 'other',
      id: callIdOf(client, event),
      ...(event.outlives && { outlives: true }),
    };
  }
  if (kind === 'end') return { kind: 'end', outlives: outlives && event.subagent !== undefined };
  if (kind === 'stop' || kind === 'failure') return { kind: interrupted ? 'interruption' : 'turn', outlives };
  // Some clients also report a prompt between two steps of a turn, with no text.
  if (kind === 'prompt') return prompt === undefined ? { kind: 'batch' } : { kind: 'prompt', outlives };
  return kind === 'start' && cause !== 'compact' ? { kind: 'prompt' } : undefined;
}

/** The store is asked for the agent's name only if no earlier hook of the session has learnt it. */
export async function recordStart(
  connect: () => Promise<Connection>,
  recorder: Recorder,
  call: Planned,
): Promise<void> {
  if (recorder.name === undefined) {
    const connection = await connect();
    const { agent, place } = await connection.check(async (_, peek) => peek);
    if (agent) await tellOfWork(connection, recorder, agent, place.directory);
  }
  await recorder.begin(call);
}
