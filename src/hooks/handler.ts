// The one handler behind every client's hooks, whether they start a process or call the running server.

import { isAbsolute } from 'node:path';
import { withDeadline } from '../base/clock.js';
import { actionOf, resolvedAction } from '../clients/actions.js';
import { type Client, type HookEvent, type HookResult, isWakeNotice, WAKE_NOTICE } from '../clients/client.js';
import type { Words } from '../core/agents/activity.js';
import type { Session } from '../core/agents/session.js';
import { isUneventful, type Moment, takeWake } from '../core/agents/turns.js';
import { tryToWrite } from '../core/bookkeeping.js';
import type { Context } from '../core/config/context.js';
import type { Connection } from '../core/connection.js';
import type { LocalConnection } from '../core/connections/local.js';
import { besideNotes, findNotices, forgetAllSeen, type Notice } from '../core/guard/fresh-view.js';
import { tellOfWork } from '../core/guard/notices.js';
import { publishWork } from '../core/guard/publishing.js';
import { Recorder } from '../core/guard/recorder.js';
import { tellOfTrespasses } from '../core/guard/trespasses.js';
import type { Handover } from '../core/mail/handover.js';
import { collect, type Inbox, takeNewsOfOtherRooms, tellLater } from '../core/mail/inbox.js';
import { endSession } from '../core/upkeep/leaving.js';
import { reportMoment, type Turn } from '../core/views/turn.js';
import { describeNotices } from '../render/fresh-view.js';
import {
  denialText,
  describeBriefing,
  fittingHook,
  hookText,
  lineForPerson,
  noticeBudget,
  pickChatter,
  splitForHook,
} from '../render/hook.js';
import { callIdOf, pauseOf, recordStart } from './calls.js';
import { checkAction } from './checks.js';
import { BRIEFING_DEADLINE_MS } from './deadlines.js';
import { failureLines, noteReads } from './ended-calls.js';
import { gitLine, outdatedLine } from './start-lines.js';

export interface Handled {
  result: HookResult;
  /** To be confirmed once the output has gone out. */
  handover?: Handover | undefined;
}

/** A hook's way to its session. Only `connect` opens the store. */
export interface HookTarget {
  context: Context;
  session: Session;
  /** Gives the same connection each time. */
  connect(): Promise<Connection>;
  /** That connection, once there is one. */
  opened(): Connection | undefined;
  /** The hook command has stopped waiting for this server, and does the work itself. */
  isAbandoned?: (() => boolean) | undefined;
}

export function targetOfConnection(connection: LocalConnection): HookTarget {
  const { context, session } = connection;
  return { context, session, connect: async () => connection, opened: () => connection };
}

/** The check comes first and only reads, so nothing that fails afterwards can let an edit through. */
async function beforeTool(
  target: HookTarget,
  recorder: Recorder,
  client: Client,
  event: HookEvent,
  moment: Moment,
): Promise<HookResult> {
  const { context, session, connect } = target;
  const cwd = event.cwd ?? session.directory;
  const action = resolvedAction(client, event, cwd);
  const { denial, warnings = [] } = await checkAction({
    action,
    cwd,
    id: callIdOf(client, event) ?? '',
    settings: context.settings,
    recorder,
    connect,
    begin: async (call) =>
      event.isHandedOn || target.isAbandoned?.() ? undefined : recordStart(connect, recorder, call),
  });
  if (denial) return { denial: denialText(client, denial) };
  // Most tools leave the store alone. The check of an edit has just read the agent.
  if (action.kind !== 'edit' && !moment.delegates && warnings.length === 0) return {};
  const connection = await connect();
  const { agent } = connection;
  if (moment.delegates || (agent && !isUneventful(agent, moment))) await tryToWrite(reportMoment(connection, moment));
  if (warnings.length === 0) return {};
  const { now, later } = event.mute ? { now: [], later: warnings } : splitForHook(client, warnings);
  if (later.length > 0) await tellLater(connection, later);
  return event.mute ? {} : { context: hookText(client, agent?.name ?? 'new', now, undefined, false) };
}

function wordsOf(client: Client, { kind, cause, prompt, lastWords, error, tool, toolInput }: HookEvent): Words {
  if (kind === 'start' && cause === 'clear') return { isCleared: true };
  if (kind === 'prompt') return { prompt: isWakeNotice(prompt) ? undefined : prompt };
  if (kind === 'failure') return { error: error ?? 'an error' };
  if (kind !== 'permission') return { lastWords };
  const action = actionOf(client, tool, toolInput);
  return {
    tool: tool ?? 'a tool',
    subject: action.kind === 'shell' ? action.command : action.kind === 'edit' ? action.paths.join(', ') : undefined,
  };
}

/** A briefing is given once, so it must not be lost for want of time to fetch the mail, which the next hook gives. */
async function ifInTime(collecting: Promise<Inbox>, late: Promise<undefined> | undefined): Promise<Inbox | undefined> {
  const inbox = await Promise.race([tryToWrite(collecting), ...(late ? [late] : [])]);
  if (!inbox) collecting.then(({ handover }) => handover?.abandon()).catch(() => {});
  return inbox;
}

async function deliver(
  connection: Connection,
  client: Client,
  { agent, room, place, briefing, unseen }: Turn,
  { failure, takeNotices }: { failure: string[]; takeNotices?: (() => Promise<Notice[]>) | undefined },
  late: Promise<undefined> | undefined,
): Promise<Handled> {
  const { now: before, later } = splitForHook(client, [
    ...(briefing ? describeBriefing(agent.name, briefing, client) : []),
    ...connection.takeRemarks(),
    ...failure,
  ]);
  const budget = takeNotices && noticeBudget(client, before, failure);
  const wanted = { mail: true, chatter: pickChatter, fit: fittingHook(client, before, budget !== undefined) };
  const collecting =
    later.length > 0
      ? tellLater(connection, later).then(() => collect(connection, agent, room, wanted))
      : collect(connection, agent, room, wanted, unseen);
  const isLate = late && (await Promise.race([late, Promise.resolve(true)])) === undefined;
  const inbox = await (before.length > 0 || budget ? ifInTime(collecting, late) : collecting);
  const withCounts = inbox !== undefined && (await takeNewsOfOtherRooms(connection, agent, room, inbox));
  // Notices are given once, so they are taken last, and not by a hook that may already have been given up.
  const taken = budget && !isLate ? besideNotes(await takeNotices(), inbox?.notes ?? []) : [];
  const notices = budget ? describeNotices(connection.context.settings, taken, place.directory, budget) : [];
  return {
    result: { context: hookText(client, agent.name, [...before, ...notices], inbox, withCounts) },
    handover: inbox?.handover,
  };
}

async function respond(
  target: HookTarget,
  client: Client,
  event: HookEvent,
  bell: string | undefined,
  late: Promise<undefined> | undefined,
): Promise<Handled> {
  const { context, session } = target;
  const { kind } = event;
  if (kind === 'wake') return { result: (await takeWake(context, session)) ? { notice: WAKE_NOTICE } : {} };
  const recorder = new Recorder(context, session, event.subagent);
  // This comes first, since it must not wait for the store.
  const pause = pauseOf(client, event);
  if (pause) await recorder.pause(pause);
  const cwd = event.cwd ?? session.directory;
  await noteReads(context, recorder, client, event, cwd);
  if (kind === 'start' && event.cause === 'clear') await forgetAllSeen(recorder);
  const failed = (): Promise<string[]> => failureLines(context, recorder, client, event, cwd);
  if (event.endsCallOnly)
    return { result: { context: hookText(client, recorder.name ?? 'new', await failed(), undefined, false) } };
  if (pause) await publishWork(context, recorder, kind === 'prompt' || kind === 'start');
  if (kind === 'end') {
    // After /clear and /resume the same process goes on, and so does its agent.
    const goesOn = session.link !== 'session' && (event.cause === 'clear' || event.cause === 'resume');
    if (!goesOn && !event.subagent) await endSession(context, session);
    return { result: {} };
  }

  const moment: Moment = {
    kind,
    bell,
    needsServer: client.toolHooksNeedServer === true,
    polls: client.pollsWithoutHooks === true,
    subagent: event.subagent,
    mute: event.mute === true,
    interrupted: event.interrupted === true,
    midTurn: event.cause === 'compact',
    delegates: event.delegates === true,
    showsLine: event.shows?.line === true,
    words: wordsOf(client, event),
  };
  if (kind === 'before-tool') return { result: await beforeTool(target, recorder, client, event, moment) };
  const connection = await target.connect();
  const turn = await reportMoment(connection, moment);
  if (kind === 'permission' || kind === 'permitted') return { result: {} };
  const hasNote = [
    await tellOfWork(connection, recorder, turn.agent, turn.place.directory).catch(() => false),
    await tellOfTrespasses(connection, recorder, turn.agent).catch(() => false),
  ].includes(true);
  // Without our server a model that is kept going has no tool with which to fetch its mail.
  const delivers = turn.unseen !== undefined || (turn.keepGoing && turn.agent.serverless);
  const resumes = kind === 'start' && event.cause !== 'compact';
  const fresh = turn.unseen
    ? { failure: await failed(), takeNotices: await findNotices(context, recorder, resumes).catch(() => undefined) }
    : { failure: [] };
  const { result, handover }: Handled = delivers
    ? await deliver(connection, client, hasNote ? { ...turn, unseen: undefined } : turn, fresh, late)
    : { result: {} };
  const title = event.shows?.title && turn.hasCompany && !event.subagent ? turn.agent.name : undefined;
  // Some clients report no start, and the first that we hear of a session is its prompt.
  const isFirst = moment.showsLine && (kind === 'start' ? event.cause !== 'compact' : turn.isNew);
  const line = [
    lineForPerson(turn),
    turn.warning,
    ...(moment.showsLine ? recorder.takeTroubles().map((trouble) => `agent-messaging: ${trouble}`) : []),
    (isFirst || (moment.showsLine && client.showsLinesLate)) && outdatedLine(client.id, session.directory),
    isFirst && (await gitLine(session.directory, late)),
  ]
    .filter(Boolean)
    .join('\n');
  return {
    result: { ...result, notice: turn.keepGoing ? WAKE_NOTICE : undefined, line: line || undefined, title },
    handover,
  };
}

/** `bell` is what to ring to wake this session, if it can be woken. */
export async function handleHook(
  target: HookTarget,
  client: Client,
  event: HookEvent,
  bell: string | undefined,
): Promise<Handled> {
  const mayTell = event.kind === 'start' || event.kind === 'prompt' || event.kind === 'after-tool';
  const work = (late?: Promise<undefined>): Promise<Handled> => respond(target, client, event, bell, late);
  const handled = await (mayTell ? withDeadline(BRIEFING_DEADLINE_MS, work) : work());
  // What this hook could not say to the model would end with its process.
  const connection = target.opened();
  const unsaid = connection?.takeRemarks() ?? [];
  if (connection && unsaid.length > 0) await tellLater(connection, unsaid);
  return handled;
}

/** A subagent may have a worktree of its own, which says nothing of where its parent is. */
export function sessionCwd({ subagent, cwd }: HookEvent): string | undefined {
  return subagent === undefined && cwd !== undefined && isAbsolute(cwd) && !cwd.includes('\0') ? cwd : undefined;
}
