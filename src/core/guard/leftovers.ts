// The hand-over of a session that has ended with uncommitted work. Git cannot be asked inside a transaction, so the
// leaving only marks the session's summaries, and whoever noticed it looks and posts the notice afterwards.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { someLabels } from '../../base/lists.js';
import { isWithin, slashedRelative } from '../../base/paths.js';
import { visible } from '../../base/text.js';
import { findCheckout, isOnSideBranch } from '../../git/checkout.js';
import { headCommit } from '../../git/head.js';
import { workBranch } from '../../git/under-way.js';
import { Journal } from '../../journal/journal.js';
import { enterSession } from '../../journal/work.js';
import { activityOf } from '../../store/activity.js';
import type { Agent } from '../../store/agents.js';
import { claimsOf } from '../../store/claims.js';
import { getMessages } from '../../store/history/paging.js';
import { allBranchesLeft, putBranchesLeft } from '../../store/left-branches.js';
import { type Member, presentInRepositories } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { advanceLeftover, type Leftover, markLeft, pendingLeftovers, type Summary } from '../../store/summaries.js';
import { tasksHeldBy } from '../../store/tasks.js';
import { isOnThisDisk } from '../agents/presence.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { accountOf, type Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { postNotices } from '../messages/posting.js';
import type { Place } from '../rooms/places.js';
import { checkoutId, rootOfCheckout } from '../rooms/scope.js';
import { ENDINGS } from './endings.js';
import { freshJournal } from './looks.js';
import { isHere, sharesIn, updated } from './summarising.js';
import { claimsFromTop } from './uncommitted.js';

const MOST_NAMED = 12;

/** Notes the side branch that an agent leaves. Git is asked later whether its commits have landed, in views/unlanded.ts. */
async function recordBranch(tx: Tx, { name, account }: Agent, member: Member): Promise<void> {
  const checkout = isOnThisDisk(tx, member, account) && existsSync(member.directory) && findCheckout(member.directory);
  const branch = checkout && isOnSideBranch(checkout) && workBranch(checkout);
  if (!branch) return;
  const { room, joinedId } = member;
  const [rows, [joining]] = await Promise.all([allBranchesLeft(tx), getMessages(tx, room, [joinedId])]);
  const id = checkoutId(account, checkout.top);
  const earlier = rows.find((row) => row.checkout === id && row.name === name)?.branches ?? [];
  const joinedAt = earlier.find((left) => left.branch === branch)?.joinedAt ?? joining?.timestamp ?? 0;
  const left = { branch, tip: headCommit(checkout) ?? null, mainTop: checkout.mainTop, joinedAt, leftAt: tx.now };
  const branches = [...earlier.filter((one) => one.branch !== branch), left];
  await putBranchesLeft(tx, { checkout: id, name, room, branches });
}

export async function recordLeftover(tx: Tx, agent: Agent, member: Member, ending: Leftover['ending']): Promise<void> {
  if (member.repository === null) return;
  const [held, activity, present, tasks] = await Promise.all([
    claimsOf(tx, agent.key),
    activityOf(tx, member.room, agent.key),
    presentInRepositories(tx, member.room),
    tasksHeldBy(tx, agent.key),
    recordBranch(tx, agent, member),
  ]);
  if (ending !== 'killed' && tasks.length === 0 && !present.some((other) => other.agent !== agent.key)) return;
  const { name, session, account } = agent;
  const top = isOnThisDisk(tx, member, account) ? findCheckout(member.directory)?.top : undefined;
  const hasHooks = agent.state !== null;
  const claims = hasHooks ? [] : held.filter(({ room }) => room === member.room);
  await markLeft(
    tx,
    { name, session, room: member.room, ending, lastWords: activity?.lastWords ?? null },
    top !== undefined && (hasHooks || claims.length > 0)
      ? { checkout: checkoutId(account, top), claims: claimsFromTop(claims, top) }
      : undefined,
  );
}

/** Whether a member works in the worktree that has this top, as a summary names it. */
export function isWorktreeOf(checkout: string, member: Pick<Member, 'checkout'>): boolean {
  return isWithin(rootOfCheckout(checkout), rootOfCheckout(member.checkout));
}

/** With the files that are still its author's work. On another machine, those that were last reported. */
export async function asItIsNow<One extends Summary>(context: Context, summary: One): Promise<One> {
  if (!isHere(context.settings, summary.checkout)) return summary;
  const journal = await freshJournal(context, rootOfCheckout(summary.checkout));
  return updated(summary, journal && sharesIn(journal));
}

function describeLeftover(
  { name, ending, lastWords }: Leftover,
  where: string,
  files: string[],
  withWords: boolean,
): string {
  const words = withWords && lastWords ? ` Its last words: ${JSON.stringify(lastWords)}` : '';
  return `${name} ${ENDINGS[ending]}, and left uncommitted work in ${where}: ${someLabels(files, MOST_NAMED)}.${words}`;
}

export interface Arrival {
  agent: Agent;
  room: number;
  place: Place;
}

function checkoutOf(arrival: Arrival | undefined, settings: Settings): string {
  const top = arrival?.place.checkout?.top;
  return top === undefined ? '' : checkoutId(accountOf(settings), top);
}

export function leftoversDue(tx: Tx, settings: Settings, arrival?: Arrival): Promise<Leftover[]> {
  return pendingLeftovers(tx, checkoutOf(arrival, settings));
}

/**
 * Posts the notices that are due. Returns what an agent that has just started should be told of its checkout. Never fails.
 * `due` saves a read.
 */
export async function handOnLeftovers(context: Context, arrival?: Arrival, due?: Leftover[]): Promise<string[]> {
  const { store, settings } = context;
  const own = checkoutOf(arrival, settings);
  const remarks: string[] = [];
  for (const stored of due ?? (await tryToWrite(store.read((tx) => leftoversDue(tx, settings, arrival)))) ?? []) {
    const leftover = await asItIsNow(context, stored);
    const { files, room } = leftover;
    const top = rootOfCheckout(leftover.checkout);
    const heir = leftover.checkout === own ? arrival : undefined;
    const advance = async (tx: Tx): Promise<boolean> => {
      const isOurs = await advanceLeftover(tx, leftover, heir || files.length === 0 ? 'told' : 'posted');
      if (isOurs && files.length > 0 && leftover.stage === 'new')
        await postNotices(tx, room, describeLeftover(leftover, visible(top), files, settings.sharePrompts));
      return isOurs;
    };
    const isOurs = await tryToWrite(store.write(advance, [room], steadyNow() + BOOKKEEPING_MS));
    // A session that is resumed knows its own work.
    if (!isOurs || !heir || files.length === 0 || leftover.session === heir.agent.session) continue;
    const isTakeover = leftover.name === heir.agent.name;
    const name = isTakeover ? `The earlier session of ${leftover.name}` : leftover.name;
    const spelt = files.map((path) => slashedRelative(heir.place.directory, join(top, path)));
    const what = describeLeftover(
      { ...leftover, name },
      'this checkout',
      spelt,
      settings.sharePrompts && room === heir.room,
    );
    const isInherited = isTakeover && (await inherit(settings, top, heir.agent));
    remarks.push(`${what}${isInherited ? ' It now counts as probably yours.' : ''} Do not discard it unasked.`);
  }
  return remarks;
}

/** Gives the new session its predecessor's work. Left to the first hook, that would tell it of the work a second time. */
async function inherit({ home }: Settings, top: string, { name, session }: Agent): Promise<boolean> {
  const journal = await Journal.find(home, top).catch(() => undefined);
  const paths = await journal?.write((tables) => enterSession(tables, name, session)).catch(() => []);
  return Boolean(paths?.length);
}
