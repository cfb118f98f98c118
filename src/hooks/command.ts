// What the hook command does between reading its input and writing its output.

import type { ProcessRef } from '../base/processes.js';
import { pidOf } from '../base/processes.js';
import type { Client, HookEvent, HookOutput } from '../clients/client.js';
import type { HookSession } from '../core/agents/session.js';
import { bellOf, hookSession } from '../core/agents/session.js';
import type { Context } from '../core/config/context.js';
import { installBell } from '../core/config/context.js';
import { LocalConnection } from '../core/connections/local.js';
import type { Handover } from '../core/mail/handover.js';
import { handleHook, sessionCwd } from './handler.js';

/** Where the hook runs: the directory that its session started in, as far as it knows, and its client's process. */
export interface Origin {
  directory: string;
  host: ProcessRef;
}

export interface Answered {
  output: HookOutput;
  /** To be confirmed once the output has gone out. */
  handover: Handover | undefined;
  connection: LocalConnection;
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
  const connection = await LocalConnection.forHook(context, sessionOf(client, event, origin), deadline);
  const bell = client.watchesBell && event.kind === 'start' ? bellOf(pidOf(origin.host)) : undefined;
  const bellFile = bell && installBell(context.settings, bell);
  const { result, handover } = await handleHook(connection, client, event, bell);
  const output = client.writeHook(event, { ...result, bell: bellFile });
  return { output, handover, connection };
}
