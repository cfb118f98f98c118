// The hand-over of a session that has ended with uncommitted work. Git cannot be asked inside a transaction, so the
// leaving only records what might be left, and whoever noticed it posts the notice afterwards.

import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { statOf } from '../../base/files.js';
import { groupBy, someLabels } from '../../base/lists.js';
import { isWithin, slashedRelative } from '../../base/paths.js';
import { visible } from '../../base/text.js';
import { findCheckout } from '../../git/checkout.js';
import { hasCommitSince } from '../../git/status.js';
import { activityOf } from '../../store/activity.js';
import type { Agent } from '../../store/agents.js';
import { claimsOf, type Resource } from '../../store/claims.js';
import {
  advanceLeftover,
  deleteLeftover,
  type Leftover,
  pendingLeftovers,
  putLeftover,
} from '../../store/leftovers.js';
import { type Member, presentInRepositories } from '../../store/members.js';
import type { Transactions, Tx } from '../../store/store.js';
import { tasksHeldBy } from '../../store/tasks.js';
import { workOf } from '../../store/work.js';
import { isOnThisDisk } from '../agents/presence.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { accountOf } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { postNotices } from '../messages/posting.js';
import type { Place } from '../rooms/places.js';
import { checkoutId, rootOfCheckout } from '../rooms/scope.js';
import { ENDINGS } from './endings.js';
import { claimsFromTop, stillUncommitted } from './uncommitted.js';

const MOST_NAMED = 12;

export async function recordLeftover(tx: Tx, agent: Agent, member: Member, ending: Leftover['ending']): Promise<void> {
  if (member.repository === null) return;
  const [work, claims, activity, present, tasks] = await Promise.all([
    workOf(tx, agent.key),
    claimsOf(tx, agent.key),
    activityOf(tx, member.room, agent.key),
    presentInRepositories(tx, member.room),
    tasksHeldBy(tx, agent.key),
  ]);
  if (ending !== 'killed' && tasks.length === 0 && !present.some((other) => other.agent !== agent.key)) return;
  const held = groupBy(
    work.filter(({ state }) => state !== 'gone'),
    ({ checkout }) => rootOfCheckout(checkout),
  );
  const current = isOnThisDisk(tx, member, agent.account) ? findCheckout(member.directory)?.top : undefined;
  const own = claims.filter(({ room }) => room === member.room);
  for (const top of new Set([...held.keys(), ...(current === undefined ? [] : [current])])) {
    const [files, claimed] = [held.get(top) ?? [], top === current ? claimsFromTop(own, top) : []];
    if (files.length + claimed.length === 0) continue;
    await putLeftover(tx, {
      room: member.room,
      name: agent.name,
      sessionId: agent.sessionId,
      checkout: checkoutId(agent.account, top),
      ending,
      leftAt: tx.now,
      lastWords: activity?.lastWords ?? null,
      files: JSON.stringify(files.map(({ path }) => path)),
      claims: JSON.stringify(claimed),
      stage: 'new',
    });
  }
}

/** Whether a member works in the worktree that has this top, as `work` names it. */
export function isWorktreeOf(checkout: string, member: Pick<Member, 'checkout'>): boolean {
  return isWithin(rootOfCheckout(checkout), rootOfCheckout(member.checkout));
}

/** The absolute paths of what is still uncommitted. On another machine, all that was seen to be. */
export async function filesLeft(leftover: Leftover, settings: Settings): Promise<string[]> {
  const top = rootOfCheckout(leftover.checkout);
  const [paths, claims] = [JSON.parse(leftover.files) as string[], JSON.parse(leftover.claims) as Resource[]];
  const isHere = leftover.checkout === checkoutId(accountOf(settings), top);
  const files = isHere ? await stillUncommitted({ top, paths, claims }) : undefined;
  const left: string[] = [];
  for (const path of files ?? paths) {
    // A file that was committed and has been changed again holds someone else's work.
    const isChanged = files && (statOf(join(top, path))?.mtimeMs ?? 0) > leftover.leftAt;
    if (!isChanged || !(await hasCommitSince(top, path, leftover.leftAt))) left.push(join(top, path));
  }
  return left;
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
export async function handOnLeftovers(
  { store, settings }: { store: Transactions; settings: Settings },
  arrival?: Arrival,
  due?: Leftover[],
): Promise<string[]> {
  const own = checkoutOf(arrival, settings);
  const remarks: string[] = [];
  for (const leftover of due ?? (await tryToWrite(store.read((tx) => leftoversDue(tx, settings, arrival)))) ?? []) {
    const files = await filesLeft(leftover, settings);
    const there = rootOfCheckout(leftover.checkout);
    const from = (directory: string): string[] => files.map((file) => slashedRelative(directory, file));
    const heir = leftover.checkout === own ? arrival : undefined;
    const advance = async (tx: Tx): Promise<boolean> => {
      if (files.length === 0) await deleteLeftover(tx, leftover.key);
      if (
        files.length === 0 ||
        !(await advanceLeftover(tx, leftover, heir ? 'told' : 'posted', JSON.stringify(from(there))))
      )
        return false;
      if (leftover.stage === 'new')
        await postNotices(
          tx,
          leftover.room,
          describeLeftover(leftover, visible(there), from(there), settings.sharePrompts),
        );
      return true;
    };
    const isOurs = await tryToWrite(store.write(advance, [leftover.room], steadyNow() + BOOKKEEPING_MS));
    // A session that is resumed knows its own work.
    if (!isOurs || !heir || (leftover.sessionId !== null && leftover.sessionId === heir.agent.sessionId)) continue;
    const name = leftover.name === heir.agent.name ? `The earlier session of ${leftover.name}` : leftover.name;
    const withWords = settings.sharePrompts && leftover.room === heir.room;
    remarks.push(
      `${describeLeftover({ ...leftover, name }, 'this checkout', from(heir.place.directory), withWords)} Do not discard it unasked.`,
    );
  }
  return remarks;
}
