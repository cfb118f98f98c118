import { join, relative, resolve } from 'node:path';
import { isoTime } from '../../base/clock.js';
import { groupBy, someLabels } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { shortened, someNames } from '../../base/text.js';
import { currentBranch, findCheckout } from '../../git/checkout.js';
import { activityIn } from '../../store/activity.js';
import type { Agent } from '../../store/agents.js';
import { claimsIn, type Resource } from '../../store/claims.js';
import { PERSON } from '../../store/mail.js';
import { membersOf, type NamedMember } from '../../store/members.js';
import { namesAsked, openQuestions } from '../../store/questions.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { summariesOfMembers } from '../../store/summaries.js';
import { takenTasks } from '../../store/tasks.js';
import { type Wait, waitsIn } from '../../store/waits.js';
import { DOING_LENGTH, type Hindrance, hindranceOf } from '../agents/activity.js';
import { isOnThisDisk } from '../agents/presence.js';
import { lapsedHolders } from '../claims/lapsing.js';
import { lineOf, namesInLineFor } from '../claims/line.js';
import { rebase } from '../claims/resources.js';
import { claimsInScope } from '../claims/scoped.js';
import type { Context } from '../config/context.js';
import { type Settings, seesWords, type Viewer } from '../config/settings.js';
import { isWorktreeOf } from '../guard/leftovers.js';
import { freshJournal } from '../guard/looks.js';
import { sharesIn } from '../guard/summarising.js';
import { claimsFromTop, type Holding, stillUncommitted } from '../guard/uncommitted.js';
import { isStillWaiting } from '../rooms/changes.js';
import type { Place } from '../rooms/places.js';
import { positionOf, rootOfCheckout, scopeOf } from '../rooms/scope.js';
import { isHeldBy } from '../tasks/holding.js';
import { taskId } from '../tasks/wording.js';

export interface RosterEntry {
  name: string;
  active: boolean;
  client: string;
  directory: string;
  branch: string | null;
  status: string | null;
  claims: string[];
  /** Known only for an active agent with hooks. */
  state: Agent['state'];
  condition: Hindrance['condition'] | 'waiting' | null;
  /** What it is blocked on, has failed with or waits for. */
  detail: string | null;
  /** When its present state began, in ISO 8601. */
  since: string | null;
  doing: string | null;
  /** Its uncommitted work. */
  files: string[];
  lastWords: string | null;
}

export interface Roster {
  agents: RosterEntry[];
  /** By name, for the agents on this machine: where to look for their true `files`, and the directory that those are spelt from. */
  holdings: Map<string, Holding & { from: string }>;
  personClaims: string[];
  /** The store's time. */
  now: number;
}

type Waiting = { condition: 'waiting'; detail: string; since: number };

/** What each agent of a room is in a call that waits for, by its key. */
async function waitingIn(
  tx: Tx,
  room: number,
  spell: (resource: Resource) => string,
): Promise<Map<number | null, Waiting>> {
  const [questions, waits] = await Promise.all([openQuestions(tx, room), waitsIn(tx, room)]);
  function detailOf({ kind, task, resources, question }: Wait): string {
    if (kind === 'task') return task === null ? 'a task' : `the task ${taskId({ id: task })}`;
    if (kind === 'claim') return `the claim on ${someLabels(resources.map(spell))}`;
    const asked = questions.filter(({ id }) => id === question).flatMap(namesAsked);
    return `an answer to #${question} from ${someNames(asked, 5) || 'the room'}`;
  }
  const live = waits.filter((wait) => isStillWaiting(wait, tx.now));
  return new Map(live.map((wait) => [wait.agent, { condition: 'waiting', detail: detailOf(wait), since: wait.since }]));
}

/**
 * The active agents in order of joining, then those who are away. Paths are spelt for `place`, and for a remote one
 * the disk is not looked at. `files` are as hooks last saw them.
 */
export async function roster(tx: Tx, room: number, settings: Settings, viewer: Viewer, place?: Place): Promise<Roster> {
  const spell = (resource: Resource): string =>
    (place ? rebase(resource, positionOf(place.root), positionOf(place.directory)) : resource).label;
  const [members, held, lapsed, activities, summaries, waits, tasks] = await Promise.all([
    membersOf(tx, room),
    claimsIn(tx, room),
    lapsedHolders(tx),
    activityIn(tx, room),
    summariesOfMembers(tx, room),
    waitingIn(tx, room, spell),
    takenTasks(tx, room),
  ]);
  const [claims, work] = [groupBy(held, ({ agent }) => agent), groupBy(summaries, ({ name }) => name)];
  for (const { key } of lapsed) claims.delete(key);
  const holdings: Roster['holdings'] = new Map();
  const showsWords = seesWords(viewer, settings);

  function entryOf(member: NamedMember): RosterEntry {
    const { agent, name, present, client, account, directory, status } = member;
    const isHere = !place?.remote && isOnThisDisk(tx, member, account);
    const activity = activities.find((one) => one.agent === agent);
    const hindrance = present ? hindranceOf(member, activity, tx.now, showsWords, viewer) : undefined;
    const cause =
      hindrance && hindrance.condition !== 'silent'
        ? hindrance
        : ((present ? waits.get(agent) : undefined) ?? hindrance);
    const since = cause ? cause.since : present ? member.state && activity?.since : member.leftAt;
    const own = (work.get(name) ?? []).filter(({ checkout }) => isWorktreeOf(checkout, member));
    const from = resolve(rootOfCheckout(member.checkout), place ? relative(place.root, place.directory) : '');
    // A claim makes files its holder's only where no hook reports what it does.
    const claimed = member.state === null ? (claims.get(agent) ?? []) : [];
    const mayHaveWork = own.length + claimed.length > 0 || (present && member.state !== null);
    const top = isHere && mayHaveWork ? findCheckout(directory)?.top : undefined;
    if (top !== undefined) {
      const paths = own.filter(({ checkout }) => rootOfCheckout(checkout) === top).flatMap(({ files }) => files);
      holdings.set(name, { top, from, paths, claims: claimsFromTop(claimed, top) });
    }
    // A task from before the conversation was cleared is still held, but says nothing of the present work.
    const task = present
      ? tasks.findLast(
          (one) =>
            isHeldBy(one, { key: agent, session: member.agentSession }) &&
            (one.takenAt ?? 0) >= (activity?.clearedAt ?? 0),
        )
      : undefined;
    const doing = status ?? (task && `${taskId(task)}: ${task.title}`) ?? (showsWords ? activity?.prompt : null);
    return {
      name,
      active: present === 1,
      client,
      directory,
      branch: isHere ? (currentBranch(directory) ?? null) : member.branch,
      status,
      claims: claims.get(agent)?.map(spell) ?? [],
      state: present ? member.state : null,
      condition: cause?.condition ?? null,
      detail: cause?.detail ?? null,
      since: since ? isoTime(since) : null,
      doing: doing ? shortened(doing, DOING_LENGTH) : null,
      files: own.flatMap(({ checkout, files }) =>
        files.map((path) => slashedRelative(from, join(rootOfCheckout(checkout), path))),
      ),
      lastWords: (showsWords ? activity?.lastWords : null) ?? null,
    };
  }
  return {
    agents: members.sort((a, b) => b.present - a.present).map(entryOf),
    holdings,
    personClaims: claims.get(PERSON)?.map(spell) ?? [],
    now: tx.now,
  };
}

/** The agents, with their files after a fresh look. Call it outside any transaction. */
export async function withTrueFiles(context: Context, { agents, holdings }: Roster): Promise<RosterEntry[]> {
  const files = new Map<string, string[]>();
  const checkouts = [...groupBy([...holdings], ([, { top }]) => top)].map(async ([top, some]) => {
    const journal = await freshJournal(context, top);
    const shares = journal && sharesIn(journal);
    for (const [name, { from, paths, claims }] of some) {
      const unseen = await stillUncommitted({ top, claims, paths: shares ? [] : paths });
      const own = new Set([...(shares?.find((share) => share.name === name)?.files ?? []), ...(unseen ?? paths)]);
      files.set(
        name,
        [...own].sort().map((path) => slashedRelative(from, join(top, path))),
      );
    }
  });
  await Promise.all(checkouts);
  return agents.map((entry) => ({ ...entry, files: files.get(entry.name) ?? entry.files }));
}

export interface Line {
  label: string;
  holder: string;
  names: string[];
}

/** Who is in line for which claim, in all rooms of the repository. */
export async function linesIn(tx: Tx, room: ChatRoom, place: Place): Promise<Line[]> {
  const scope = await scopeOf(tx, room, place);
  const line = await lineOf(tx, scope);
  return (line.length > 0 ? await claimsInScope(tx, scope) : [])
    .map(({ label, stored }) => ({ label, holder: stored.holder, names: namesInLineFor(line, stored) }))
    .filter(({ names }) => names.length > 0);
}
