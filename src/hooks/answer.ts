// What a hook command does between reading its input and writing its output, in its own process or in its server.

import { pidOf } from '../base/processes.js';
import type { Client, HookEvent, HookOutput } from '../clients/client.js';
import { awaitNewId } from '../core/agents/matching.js';
import { bellOf, type HookSession, hookSession } from '../core/agents/session.js';
import { type Context, installBell } from '../core/config/context.js';
import { LocalConnection } from '../core/connections/local.js';
import type { Handover } from '../core/mail/handover.js';
import { type HookTarget, handleHook, sessionCwd } from './handler.js';
import type { Errand } from './socket.js';

type Origin = Pick<Errand, 'directory' | 'host'>;

interface Options extends Pick<HookTarget, 'isAbandoned'> {
  deadline?: number;
  /** That of an earlier hook of this session. What it knows saves round trips to the store. */
  earlier?: LocalConnection | undefined;
}

export interface Answered {
  output: HookOutput;
  /** To be confirmed once the output has gone out. */
  handover: Handover | undefined;
  /** Unset if the hook has not needed the store. */
  connection: LocalConnection | undefined;
}

function sessionOf(client: Client, event: HookEvent, { directory, host }: Origin): HookSession {
  const start = event.kind !== 'start' ? undefined : event.cause === 'startup' ? 'launch' : 'other';
  return hookSession({
    directory,
    host,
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
  { deadline = Infinity, earlier, isAbandoned }: Options = {},
): Promise<Answered> {
  const session = sessionOf(client, event, origin);
  let connection: LocalConnection | undefined;
  const connect = async (): Promise<LocalConnection> => {
    connection ??=
      earlier?.withSession({ ...session, directory: earlier.session.directory }, deadline) ??
      (await LocalConnection.forHook(context, session, deadline));
    return connection;
  };
  const bell = client.watchesBell && event.kind === 'start' && origin.host ? bellOf(pidOf(origin.host)) : undefined;
  const bellFile = bell && installBell(context.settings, bell);
  const { result, handover } = await handleHook(
    { context, session, connect, opened: () => connection, isAbandoned },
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
