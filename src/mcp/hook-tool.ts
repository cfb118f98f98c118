// The unlisted tool `hook`: a client's hook, handled in the running server instead of a new process.

import { withDeadline } from '../base/clock.js';
import { errorText } from '../base/errors.js';
import type { Payload } from '../clients/client.js';
import { CLIENTS, eventOf } from '../clients/index.js';
import { HOOK_DEADLINE_MS } from '../hooks/deadlines.js';
import { logHookFailure } from '../hooks/failure-log.js';
import { handleHook, targetOfConnection } from '../hooks/handler.js';
import type { ToolOutcome } from './call.js';
import type { Sessions } from './sessions.js';

const NOTHING: ToolOutcome = { text: '{}', isError: false };

async function run(
  sessions: Sessions,
  clientName: string,
  input: Payload,
  meta: Payload | undefined,
): Promise<ToolOutcome> {
  const client = CLIENTS.find(({ id }) => id === input.client) ?? CLIENTS.find(({ name }) => name === clientName);
  if (!client) throw new Error('there is no such client');
  const read = eventOf(client, input);
  if (!read) return NOTHING;
  const { connection, subagent, scripts } = sessions.connect({ ...client, name: clientName }, meta, {}, read);
  const event = { ...read, subagent: read.subagent || subagent };
  const target = targetOfConnection(connection);
  const waited = event.kind === 'after-tool' ? scripts?.takeForHook(subagent) : undefined;
  // It fills the hook's text, and must not be lost to a busy store. What came since follows with the next hook.
  if (waited) {
    await handleHook(target, client, { ...event, endsCallOnly: true }, undefined).catch(() => {});
    return { text: JSON.stringify(client.writeHook(event, { context: waited }).json), isError: false };
  }
  const { result, handover } = await handleHook(
    target,
    client,
    event,
    sessions.wakers.watch(client, connection.session),
  );
  return { text: JSON.stringify(client.writeHook(event, result).json ?? {}), isError: false, handover };
}

/** Always returns in time and without an error: the client would show an error to the person, and wait for a slow reply. */
export async function callHook(
  sessions: Sessions,
  clientName: string,
  input: Payload,
  meta: Payload | undefined,
): Promise<ToolOutcome> {
  const running = run(sessions, clientName, input, meta);
  try {
    const outcome = await withDeadline(HOOK_DEADLINE_MS, (late) => Promise.race([running, late]));
    if (!outcome) throw new Error('it ran out of time; is the store locked, or does it not answer?');
    return outcome;
  } catch (error) {
    running.then(({ handover }) => handover?.abandon()).catch(() => {});
    logHookFailure(sessions.context.settings.home, String(input.client ?? clientName), errorText(error));
    return NOTHING;
  }
}
