// What git shows of the work on a task. The facts are read in a transaction, and git is asked after it.

import { join } from 'node:path';
import { statOf } from '../../base/files.js';
import { slashedRelative } from '../../base/paths.js';
import { currentBranch, findCheckout } from '../../git/checkout.js';
import { filesCommittedSince } from '../../git/head.js';
import { isInHead } from '../../git/landed.js';
import { commitOf } from '../../git/revisions.js';
import { dirtyAmong } from '../../git/status.js';
import { claimsIn } from '../../store/claims.js';
import { leftoversIn } from '../../store/leftovers.js';
import { membersOf } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { type Evidence, type Task, tasksDoneSince } from '../../store/tasks.js';
import { workIn } from '../../store/work.js';
import { rebase } from '../claims/resources.js';
import { accountOf, isTokenAccount } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import type { Connection } from '../connection.js';
import { filesLeft, isWorktreeOf } from '../guard/leftovers.js';
import { claimsFromTop, type Holding, isCovered } from '../guard/uncommitted.js';
import { LIMITS } from '../limits.js';
import { checkoutId, positionOf, rootOfCheckout } from '../rooms/scope.js';
import type { Taken } from './taking.js';

/** Where a task was worked on, and which files there are known to be its holder's and others'. */
export interface Workplace {
  since: number;
  base: string | null;
  own: Holding;
  others: Omit<Holding, 'top'>;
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
  const [allClaims, work, done] = await Promise.all([
    claimsIn(tx, task.room),
    workIn(tx, checkout),
    tasksDoneSince(tx, task.room, since),
  ]);
  const claims = allClaims.filter((claim) => isWorktreeOf(checkout, claim));
  const holding = (isOwn: boolean): Omit<Holding, 'top'> => {
    const isTheirs = ({ agent }: { agent: number }): boolean => (agent === task.holderKey) === isOwn;
    return {
      paths: work.filter(isTheirs).map(({ path }) => path),
      claims: claimsFromTop(claims.filter(isTheirs), top),
    };
  };
  const [own, others] = [holding(true), holding(false)];
  own.claims.push(
    ...task.resources
      .filter(({ kind }) => kind !== 'name')
      .map((one) => rebase(one, positionOf(root), positionOf(top))),
  );
  const ofOtherTasks = done.flatMap(({ evidence }) =>
    evidence?.directory === top && !evidence.uncommitted ? evidence.files : [],
  );
  return { since, base: task.base, own: { ...own, top }, others, ofOtherTasks };
}

const holds = ({ paths, claims }: Omit<Holding, 'top'>, path: string): boolean =>
  paths.includes(path) || isCovered(claims, path);

/** A file counts if it is the holder's, or if it changed since the task was taken and is not known to be another's. */
export async function gatherEvidence(workplace: Workplace | undefined): Promise<Evidence | null> {
  if (!workplace) return null;
  const { since, base, own, others, ofOtherTasks } = workplace;
  const { top } = own;
  const asked = await Promise.all([
    commitOf(top, 'HEAD'),
    filesCommittedSince(top, since, base),
    dirtyAmong(top, ['']),
  ]).catch(() => undefined);
  const [commit, committed = [], dirty] = asked ?? [];
  if (!dirty) return null;
  const isNew = (path: string): boolean => (statOf(join(top, path))?.mtimeMs ?? since) >= since;
  const open = [...dirty].filter((path) => holds(own, path) || (isNew(path) && !holds(others, path)));
  const files = new Set([
    ...open,
    ...committed.filter((path) => holds(own, path) || !(holds(others, path) || ofOtherTasks.includes(path))),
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
  const leftovers = (await connection.store.read((tx) => leftoversIn(tx, task.room)).catch(() => [])).filter(
    ({ name }) => name === task.earlier?.name,
  );
  const files = await Promise.all(
    leftovers.map(async (leftover) =>
      (await filesLeft(leftover, connection.context.settings)).map((file) =>
        rootOfCheckout(leftover.checkout) === top ? slashedRelative(place.directory, file) : file,
      ),
    ),
  );
  return { unmerged, leftBehind: [...new Set(files.flat())] };
}
