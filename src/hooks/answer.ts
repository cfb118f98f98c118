// What the hook command does between reading its input and writing its output.

import { type ProcessRef, pidOf } from '../base/processes.js';
import type { Client, HookEvent, HookOutput } from '../clients/client.js';
import { awaitNewId } from '../core/agents/matching.js';
import { bellOf, type HookSession, hookSession } from '../core/agents/session.js';
import { type Context, installBell } from '../core/config/context.js';
import { LocalConnection } from '../core/connections/local.js';
import type { Handover } from '../core/mail/handover.js';
import { handleHook, sessionCwd } from './handler.js';

/** Where the hook runs: the directory that its session started in, as far as it knows, and its client's process. */
export interface Origin {
  directory: string;
  host: ProcessRef | null;
}

export interface Answered {
  output: HookOutput;
  /** To be confirmed once the output has gone out. */
  handover: Handover | undefined;
  /** Unset if the hook has not needed the store. */
  connection: LocalConnection | undefined;
}

function sessionOf(client: Client, event: HookEvent, origin: Origin): HookSession {
  const start = event.kind !== 'start' ? undefined : event.cause === 'startup' ? 'launch' : 'other';
  return hookSession({
    ...origin,
    client: client.name,
    id: event.sessionId,
    link: client.link,
    cwd: sessionCwd(event),
    start,
  });
}

export async function answerHook(
  context: Context,
  client: Client,
  event: HookEvent,
  origin: Origin,
  deadline = Infinity,
): Promise<Answered> {
  const session = sessionOf(client, event, origin);
  let connection: LocalConnection | undefined;
  const connect = async (): Promise<LocalConnection> => {
    connection ??= await LocalConnection.forHook(context, session, deadline);
    return connection;
  };
  const bell = client.watchesBell && event.kind === 'start' && origin.host ? bellOf(pidOf(origin.host)) : undefined;
  const bellFile = bell && installBell(context.settings, bell);
  const { result, handover } = await handleHook(
    { context, session, connect, opened: () => connection },
    client,
    event,
    bell,
  );
  // After a real end the agent has left by now, and this finds none.
  if (event.kind === 'end' && !event.subagent && origin.host === null && session.link === 'process')
    await context.store.write((tx) => awaitNewId(tx, session));
  const output = client.writeHook(event, { ...result, bell: bellFile });
  return { output, handover, connection };
}
