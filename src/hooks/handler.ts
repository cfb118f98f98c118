// The one handler behind every client's hooks, whether they start a process or call the running server.

import { isAbsolute } from 'node:path';
import { actionOf } from '../clients/actions.js';
import type { Client, HookEvent, HookResult } from '../clients/client.js';
import { takeWake } from '../core/agents/turns.js';
import type { LocalConnection } from '../core/connections/local.js';
import type { Handover } from '../core/mail/handover.js';
import { collect, takeNewsOfOtherRooms, tellLater } from '../core/mail/inbox.js';
import { endSession } from '../core/upkeep/leaving.js';
import type { Turn } from '../core/views/briefing.js';
import { reportMoment } from '../core/views/briefing.js';
import { defuse, describeBriefing, fittingHook, hookText, isWakeNotice, WAKE_NOTICE } from '../render/hook.js';
import { checkAction } from './checks.js';

/** A hook lets its agent go on within 2 seconds. This leaves time for a process to start and to end. */
export const HOOK_DEADLINE_MS = 1500;

export interface Handled {
  result: HookResult;
  /** To be confirmed once the output has gone out. */
  handover?: Handover | undefined;
}

async function beforeTool(
  connection: LocalConnection,
  client: Client,
  event: HookEvent,
  { agent }: Turn,
): Promise<HookResult> {
  const action = actionOf(client, event.tool, event.toolInput);
  const { denial, warnings = [] } = await checkAction(connection, action, event.cwd);
  if (denial) return { denial: defuse(denial) };
  if (!event.mute) return { context: hookText(agent.name, warnings, undefined, false) };
  if (warnings.length > 0) await tellLater(connection, warnings);
  return {};
}

async function deliver(connection: LocalConnection, { agent, room, briefing }: Turn): Promise<Handled> {
  const before = [...(briefing ? describeBriefing(agent.name, briefing) : []), ...connection.takeRemarks()];
  const inbox = await collect(connection, agent, room, { mail: true, chatter: true, fit: fittingHook(before) });
  // Nothing may fail from here on, or the lease would stay taken.
  const withCounts =
    inbox.elsewhere.length > 0 && (await takeNewsOfOtherRooms(connection.store, agent, room).catch(() => true));
  return { result: { context: hookText(agent.name, before, inbox, withCounts) }, handover: inbox.handover };
}

/** `bell` is what to ring to wake this session, if it can be woken. */
export async function handleHook(
  connection: LocalConnection,
  client: Client,
  event: HookEvent,
  bell: string | undefined,
): Promise<Handled> {
  const { context, session } = connection;
  const { kind } = event;
  if (kind === 'wake') return { result: (await takeWake(context, session)) ? { notice: WAKE_NOTICE } : {} };
  if (kind === 'permission') return { result: {} };
  if (kind === 'end') {
    // After /clear and /resume the same process goes on, and so does its agent.
    const goesOn = session.link !== 'session' && (event.cause === 'clear' || event.cause === 'resume');
    if (!goesOn && !event.subagent) await endSession(context, session);
    return { result: {} };
  }

  const turn = await reportMoment(connection, {
    kind,
    bell,
    needsServer: client.toolHooksNeedServer === true,
    subagent: event.subagent !== undefined,
    mute: event.mute === true,
    interrupted: event.interrupted === true,
    midTurn: event.cause === 'compact',
    delegates: event.delegates === true,
    typedByPerson: kind === 'prompt' && event.prompt !== undefined && !isWakeNotice(event.prompt),
  });
  if (kind === 'before-tool') return { result: await beforeTool(connection, client, event, turn) };
  if (turn.isHeard) return deliver(connection, turn);
  return { result: turn.keepGoing ? { notice: WAKE_NOTICE } : {} };
}

/** A subagent may have a worktree of its own, which says nothing of where its parent is. */
export function sessionCwd({ subagent, cwd }: HookEvent): string | undefined {
  return subagent === undefined && cwd !== undefined && isAbsolute(cwd) && !cwd.includes('\0') ? cwd : undefined;
}
