// The one handler behind every client's hooks, whether they start a process or call the running server.

import { editedFiles } from '../clients/actions.js';
import type { HookEvent, HookResult } from '../clients/client.js';
import { questionsIn, roster } from '../core/agents/roster.js';
import { endSession, type Moment, noteBriefed, noteMoment, takeWake } from '../core/agents/turns.js';
import { checkEdit, warnLater } from '../core/claims/edits.js';
import { lapseClaims } from '../core/claims/lapsing.js';
import type { AgentConnection } from '../core/connections/local.js';
import type { Handover } from '../core/mail/handover.js';
import { collect, takeNewsOfOtherRooms } from '../core/mail/inbox.js';
import { describeDenial, describeEditWarnings } from '../render/claims.js';
import { defuse, describeBriefing, fittingHook, hookText, isWakeNotice, WAKE_NOTICE } from '../render/hook.js';

/** A hook lets its agent go on within 2 seconds. This leaves time for a process to start and to end. */
export const HOOK_DEADLINE_MS = 1500;

export interface Handled {
  result: HookResult;
  /** To be confirmed once the output has gone out. */
  handover?: Handover | undefined;
}

function beforeTool(connection: AgentConnection, event: HookEvent, moment: Moment): Promise<HookResult> {
  const paths = editedFiles(event.tool, event.toolInput);
  return connection.visit(undefined, async (tx, visit) => {
    await noteMoment(tx, visit.agent, moment);
    if (paths.length === 0) return {};
    const check = await checkEdit(tx, visit, paths, event.cwd ?? visit.place.directory);
    const [denial, warnings] = [describeDenial(check), describeEditWarnings(check)];
    if (denial) return { denial: defuse(denial) };
    if (!event.mute) return { context: hookText(visit.agent.name, warnings, undefined, false) };
    for (const warning of warnings) await warnLater(tx, visit, warning);
    return {};
  });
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
  if (kind === 'before-tool') return { result: await beforeTool(connection, event, moment) };
  const { agent, room, keepGoing, speaks, briefing } = await connection.visit(undefined, async (tx, visit) => {
    const { agent, keepGoing } = await noteMoment(tx, visit.agent, moment);
    const speaks = kind !== 'stop' && !event.subagent && !event.mute && agent.delegatedAt === null;
    // An agent that started alone is briefed at the first prompt at which it has company.
    const due = speaks && !agent.briefed && kind !== 'after-tool';
    const room = visit.room.key;
    if (due) await lapseClaims(tx);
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
