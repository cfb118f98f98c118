// Commits that are not on the default branch: those of each worktree, and those whose agent has left.
import { existsSync } from 'node:fs';
import { steadyNow } from '../../base/clock.js';
import { Refusal } from '../../base/errors.js';
import { groupBy } from '../../base/lists.js';
import { quote } from '../../base/text.js';
import { type Checkout, findCheckout, worktreeTops } from '../../git/checkout.js';
import { commitOf, listCommits, presentName } from '../../git/revisions.js';
import { workBranch } from '../../git/under-way.js';
import { type UnlandedCommits, unlandedCommits } from '../../git/unlanded-commits.js';
import { isRemoved } from '../../journal/journal.js';
import { allBranchesLeft, type LeftBranch, putBranchesLeft } from '../../store/left-branches.js';
import type { Tx } from '../../store/store.js';
import { activeCheckouts } from '../../store/summaries.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import type { Context } from '../config/context.js';
import { ownCommand, type Settings } from '../config/settings.js';
import { isHere } from '../guard/summarising.js';
import { rootOfCheckout } from '../rooms/scope.js';
import type { NeedOf } from './need.js';

export interface UnlandedBranch extends UnlandedCommits {
  branch: string;
  directory: string;
}

const checkoutAt = (top: string): Checkout | undefined => (isRemoved(top) ? undefined : findCheckout(top));

/** The given worktree comes first. */
export async function unlandedInWorktrees(own: Checkout): Promise<UnlandedBranch[]> {
  const found: UnlandedBranch[] = [];
  for (const checkout of worktreeTops(own).flatMap((top) => checkoutAt(top) ?? [])) {
    const branch = workBranch(checkout);
    const unlanded = branch && (await unlandedCommits(checkout, branch));
    if (unlanded && unlanded.commits.length > 0) found.push({ ...unlanded, branch, directory: checkout.top });
  }
  return found;
}

export type Departure = LeftBranch & { name: string; room: number; top: string; recordedAs: string };

const keyOf = ({ mainTop, branch }: Pick<LeftBranch, 'mainTop' | 'branch'>): string => `${mainTop}\0${branch}`;

/** Only those on this machine, since git must be asked. */
async function departures(tx: Tx, settings: Settings): Promise<Departure[]> {
  return (await allBranchesLeft(tx))
    .filter(({ checkout }) => isHere(settings, checkout))
    .flatMap(({ checkout, name, room, branches }) =>
      branches.map((left) => ({ ...left, name, room, recordedAs: left.branch, top: rootOfCheckout(checkout) })),
    );
}

/** With the name that its branch has now, or undefined if that is deleted or git cannot tell. */
async function renamed(left: Departure): Promise<Departure | undefined> {
  const top = (checkoutAt(left.top) ?? checkoutAt(left.mainTop))?.top;
  const branch = top && (await presentName(top, left.branch, left.tip).catch(() => undefined));
  return branch ? { ...left, branch } : undefined;
}

/** The branches that agents have left in this repository and that still exist, the latest last. */
export async function branchesLeft(
  { store, settings }: Context,
  { mainTop }: Pick<Checkout, 'mainTop'>,
): Promise<Departure[]> {
  const all = (await store.read((tx) => departures(tx, settings))).filter((left) => left.mainTop === mainTop);
  return (await Promise.all(all.map(renamed))).flatMap((left) => left ?? []).sort((a, b) => a.leftAt - b.leftAt);
}

const isAmong = (all: Departure[], one: LeftBranch): boolean =>
  all.some(
    ({ mainTop, recordedAs, leftAt }) => mainTop === one.mainTop && recordedAs === one.branch && leftAt === one.leftAt,
  );

/** Returns how many it has forgotten. */
async function forget(tx: Tx, settings: Settings, isMeant: (left: LeftBranch) => boolean): Promise<number> {
  tx.lock();
  const rows = (await allBranchesLeft(tx)).filter(
    ({ checkout, branches }) => isHere(settings, checkout) && branches.some(isMeant),
  );
  for (const row of rows) await putBranchesLeft(tx, { ...row, branches: row.branches.filter((one) => !isMeant(one)) });
  return rows.length;
}

/** Of the agents that left a branch, the last that committed there. In the main worktree, a branch on which no agent committed is the person's own. */
async function answerable(top: string, all: Departure[]): Promise<Departure | undefined> {
  const latestFirst = all.toSorted((a, b) => b.leftAt - a.leftAt);
  for (const left of latestFirst) {
    const [tip] = await listCommits(top, [left.tip ?? `refs/heads/${left.branch}`], 1);
    // A commit's time is in whole seconds.
    if (tip && tip.time + 1000 > left.joinedAt) return left;
  }
  return latestFirst.findLast((left) => left.top !== left.mainTop);
}

/** `over` if it will never need the person. Undefined while git cannot tell. */
async function needOf(
  settings: Settings,
  all: [Departure, ...Departure[]],
): Promise<NeedOf<'unlanded'> | 'over' | undefined> {
  const [{ branch, mainTop, top }] = all;
  const checkout = checkoutAt(top) ?? checkoutAt(mainTop);
  if (!checkout) return undefined;
  const unlanded = await unlandedCommits(checkout, branch);
  // If git answers at all, the branch has been deleted.
  if (!unlanded) return (await commitOf(checkout.top, 'HEAD')) ? 'over' : undefined;
  const { onto, commits, conflicts, isDetached } = unlanded;
  const left = commits.length > 0 ? await answerable(checkout.top, all) : undefined;
  if (!left) return 'over';
  return {
    kind: 'unlanded',
    id: `unlanded ${branch}`,
    room: left.room,
    agent: left.name,
    since: left.leftAt,
    directory: mainTop,
    branch,
    isDetached,
    onto,
    commits: commits.length,
    subject: commits[0]?.subject ?? '',
    conflicts,
    dismiss: ownCommand(settings, ['status', '--dismiss', branch, '--project', mainTop]),
  };
}

/** A branch on which an agent works again needs nobody meanwhile. */
export async function findUnlanded({ store, settings }: Context, only?: number): Promise<NeedOf<'unlanded'>[]> {
  const [left, active] = await store.read((tx) => Promise.all([departures(tx, settings), activeCheckouts(tx)]));
  if (left.length === 0) return [];
  const inHand = active
    .filter(({ checkout }) => isHere(settings, checkout) && existsSync(rootOfCheckout(checkout)))
    .flatMap(({ checkout }) => findCheckout(rootOfCheckout(checkout)) ?? [])
    .map((checkout) => keyOf({ mainTop: checkout.mainTop, branch: workBranch(checkout) ?? '' }));
  const present = await Promise.all(left.map(async (one) => (await renamed(one)) ?? one));
  const needs: NeedOf<'unlanded'>[] = [];
  const over: Departure[] = [];
  for (const [key, all] of groupBy(present, keyOf)) {
    if (inHand.includes(key) || !all.some(({ room }) => (only ?? room) === room)) continue;
    const need = await needOf(settings, all).catch(() => undefined);
    if (need === 'over') over.push(...all);
    else if (need) needs.push(need);
  }
  const isOver = (one: LeftBranch): boolean => isAmong(over, one);
  if (over.length > 0)
    await tryToWrite(store.write((tx) => forget(tx, settings, isOver), [], steadyNow() + BOOKKEEPING_MS));
  return needs;
}

/** Returns whether any agent had left that branch. */
export async function forgetBranch(context: Context, mainTop: string, branch: string): Promise<boolean> {
  const named = (await branchesLeft(context, { mainTop })).filter((left) => left.branch === branch);
  const isMeant = (left: LeftBranch): boolean => isAmong(named, left) || keyOf(left) === keyOf({ mainTop, branch });
  return (await context.store.write((tx) => forget(tx, context.settings, isMeant))) > 0;
}

export async function dismissBranch(context: Context, checkout: Checkout | undefined, branch: string): Promise<void> {
  if (!checkout || !(await forgetBranch(context, checkout.mainTop, branch)))
    throw new Refusal(
      'not-found',
      `No agent has left commits on a branch ${quote(branch)} of this repository.`,
      '`agent-messaging status` lists those that need you.',
    );
}
