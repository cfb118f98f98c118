// The one handler behind every client's hooks, whether they start a process or call the running server.
import type { HookEvent, HookResult } from '../clients/client.js';
import type { AgentConnection } from '../core/connection.js';
import type { Handover } from '../core/handover.js';
import { collect, takeNewsOfOtherRooms } from '../core/inbox.js';
import { questionsIn, roster } from '../core/roster.js';
import { endSession, type Moment, noteBriefed, noteMoment, takeWake } from '../core/turns.js';
import { describeBriefing, fittingHook, hookText, isWakeNotice, WAKE_NOTICE } from '../render/hook.js';

/** A hook lets its agent go on within 2 seconds. This leaves time for a process to start and to end. */
export const HOOK_DEADLINE_MS = 1500;

export interface Handled {
  result: HookResult;
  /** To be confirmed once the output has gone out. */
  handover?: Handover | undefined;
}

/** `bell` is what to ring to wake this session, if it can be woken. */
export async function handleHook(
  connection: AgentConnection,
  event: HookEvent,
  bell: string | undefined,
): Promise<Handled> {
  const { context, session } = connection;
  const { kind } = event;
  if (kind === 'wake') return { result: (await takeWake(context, session)) ? { notice: WAKE_NOTICE } : {} };
  if (kind === 'end') {
    // After /clear and /resume the same process goes on, and so does its agent.
    const goesOn = !session.shared && (event.cause === 'clear' || event.cause === 'resume');
    if (!goesOn && !event.subagent) await endSession(context, session);
    return { result: {} };
  }

  const moment: Moment = {
    kind,
    bell,
    subagent: event.subagent,
    interrupted: event.cause === 'aborted',
    midTurn: event.cause === 'compact',
    delegates: event.delegates === true,
    typedByPerson: kind === 'prompt' && event.prompt !== undefined && !isWakeNotice(event.prompt),
  };
  const { agent, room, keepGoing, speaks, briefing } = await connection.visit(undefined, async (tx, visit) => {
    const { agent, keepGoing } = await noteMoment(tx, visit.agent, moment);
    const speaks =
      kind !== 'stop' && kind !== 'before-tool' && !event.subagent && !event.mute && agent.delegatedAt === null;
    // An agent that started alone is briefed at the first prompt at which it has company.
    const due = speaks && !agent.briefed && kind !== 'after-tool';
    const room = visit.room.key;
    const briefing = due
      ? describeBriefing(agent.name, { agents: await roster(tx, room), questions: await questionsIn(tx, room) })
      : [];
    if (briefing.length > 0) await noteBriefed(tx, agent);
    return { agent, room, keepGoing, speaks, briefing };
  });
  if (!speaks) return { result: keepGoing ? { notice: WAKE_NOTICE } : {} };

  const before = [...briefing, ...connection.takeRemarks()];
  const inbox = await collect(connection, agent, room, { mail: true, chatter: true, fit: fittingHook(before) });
  const withCounts = inbox.elsewhere.length > 0 && (await takeNewsOfOtherRooms(context.store, agent, room));
  return { result: { context: hookText(agent.name, before, inbox, withCounts) }, handover: inbox.handover };
}
