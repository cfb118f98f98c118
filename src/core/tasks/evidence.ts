// What git shows of the work on a task. The facts are read in a transaction, and git is asked after it.

import { join } from 'node:path';
import { statOf } from '../../base/files.js';
import { slashedRelative } from '../../base/paths.js';
import { currentBranch, findCheckout } from '../../git/checkout.js';
import { filesCommittedSince } from '../../git/head.js';
import { isInHead } from '../../git/landed.js';
import { commitOf } from '../../git/revisions.js';
import { dirtyAmong } from '../../git/status.js';
import type { Journal } from '../../journal/journal.js';
import { HUMAN } from '../../journal/weave.js';
import { allWork } from '../../journal/work.js';
import { claimsIn, type Resource } from '../../store/claims.js';
import { membersOf } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { allSummaries } from '../../store/summaries.js';
import { type Evidence, type Task, tasksDoneSince } from '../../store/tasks.js';
import { rebase } from '../claims/resources.js';
import { accountOf, type Context, isTokenAccount } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import type { Connection } from '../connection.js';
import { asItIsNow, isWorktreeOf } from '../guard/leftovers.js';
import { freshJournal } from '../guard/looks.js';
import { claimsFromTop, isCovered } from '../guard/uncommitted.js';
import { LIMITS } from '../limits.js';
import { checkoutId, positionOf, rootOfCheckout } from '../rooms/scope.js';
import type { Taken } from './taking.js';

/** Where a task was worked on, and which files there its holder and others have claimed. */
export interface Workplace {
  since: number;
  base: string | null;
  top: string;
  holder: string;
  ownClaims: Resource[];
  othersClaims: Resource[];
  /** What other tasks that were done meanwhile have committed. */
  ofOtherTasks: string[];
}

/** Undefined for a task that nobody holds, and where git cannot be asked: outside a repository, over HTTP, and on another machine. */
export async function workplaceOf(tx: Tx, task: Task, settings: Settings): Promise<Workplace | undefined> {
  const account = accountOf(settings);
  const holder = (await membersOf(tx, task.room)).find(({ agent }) => agent === task.holderKey);
  const top = holder?.account === account && !isTokenAccount(account) ? findCheckout(holder.directory)?.top : undefined;
  if (!holder || top === undefined || task.takenAt === null) return undefined;
  const [since, checkout, root] = [task.takenAt, checkoutId(account, top), rootOfCheckout(holder.checkout)];
  const [allClaims, done] = await Promise.all([claimsIn(tx, task.room), tasksDoneSince(tx, task.room, since)]);
  const claims = allClaims.filter((claim) => isWorktreeOf(checkout, claim));
  const claimsOf = (isOwn: boolean): Resource[] =>
    claimsFromTop(
      claims.filter(({ agent }) => (agent === task.holderKey) === isOwn),
      top,
    );
  const [ownClaims, othersClaims] = [claimsOf(true), claimsOf(false)];
  ownClaims.push(
    ...task.resources
      .filter(({ kind }) => kind !== 'name')
      .map((one) => rebase(one, positionOf(root), positionOf(top))),
  );
  const ofOtherTasks = done.flatMap(({ evidence }) =>
    evidence?.directory === top && !evidence.uncommitted ? evidence.files : [],
  );
  return { since, base: task.base, top, holder: holder.name, ownClaims, othersClaims, ofOtherTasks };
}

/** The files that agents have work in, or have changed since a time. */
function touchedSince(journal: Journal | undefined, since: number): { by: string; path: string }[] {
  if (!journal) return [];
  const sql = 'SELECT DISTINCT author AS "by", path FROM copies WHERE at >= $1';
  const changed = journal.tables.all<{ by: string; path: string }>(sql, since);
  return [...allWork(journal.tables), ...changed].filter(({ by }) => by !== HUMAN);
}

/** A file counts if it is the holder's, or if it changed since the task was taken and is not known to be another's. */
export async function gatherEvidence(context: Context, workplace: Workplace | undefined): Promise<Evidence | null> {
  if (!workplace) return null;
  const { since, base, top, holder, ownClaims, othersClaims, ofOtherTasks } = workplace;
  const touched = touchedSince(await freshJournal(context, top), since);
  const holds = (isOwn: boolean, claims: Resource[]): ((path: string) => boolean) => {
    const paths = new Set(touched.flatMap(({ by, path }) => ((by === holder) === isOwn ? path : [])));
    return (path) => paths.has(path) || isCovered(claims, path);
  };
  const [isOwn, isOthers] = [holds(true, ownClaims), holds(false, othersClaims)];
  const asked = await Promise.all([
    commitOf(top, 'HEAD'),
    filesCommittedSince(top, since, base),
    dirtyAmong(top, ['']),
  ]).catch(() => undefined);
  const [commit, committed = [], dirty] = asked ?? [];
  if (!dirty) return null;
  const isNew = (path: string): boolean => (statOf(join(top, path))?.mtimeMs ?? since) >= since;
  const open = [...dirty].filter((path) => isOwn(path) || (isNew(path) && !isOthers(path)));
  const files = new Set([
    ...open,
    ...committed.filter((path) => isOwn(path) || !(isOthers(path) || ofOtherTasks.includes(path))),
  ]);
  return {
    branch: currentBranch(top) ?? null,
    commit: commit ?? null,
    files: [...files].slice(0, LIMITS.evidenceFiles).sort(),
    uncommitted: open.length > 0,
    directory: top,
  };
}

export interface Groundwork {
  /** The prerequisites whose commits the taker's branch does not have. */
  unmerged: Task[];
  /** What an earlier holder that left has not committed, as the taker can pass it back. */
  leftBehind: string[];
}

/** What the taker of a task should know before it starts. */
export async function groundworkOf(connection: Connection, { task, place, prerequisites }: Taken): Promise<Groundwork> {
  const top = place.remote ? undefined : place.checkout?.top;
  const unmerged: Task[] = [];
  for (const first of prerequisites) {
    const commit = first.evidence?.commit;
    if (top && commit && !(await isInHead(top, commit).catch(() => true))) unmerged.push(first);
  }
  if (task.earlier?.ending !== 'left') return { unmerged, leftBehind: [] };
  const leftovers = (await connection.store.read(allSummaries).catch(() => [])).filter(
    ({ name, room }) => name === task.earlier?.name && room === task.room,
  );
  const files = await Promise.all(
    leftovers.map(async (leftover) => {
      const there = rootOfCheckout(leftover.checkout);
      const left = (await asItIsNow(connection.context, leftover)).files.map((path) => join(there, path));
      return there === top ? left.map((file) => slashedRelative(place.directory, file)) : left;
    }),
  );
  return { unmerged, leftBehind: [...new Set(files.flat())] };
}
