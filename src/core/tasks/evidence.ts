// What a task's holder changed and committed after taking it. The facts are read in a transaction, and the journal and
// git are asked after it.
import { join } from 'node:path';
import { statOf } from '../../base/files.js';
import { HUMAN } from '../../base/person.js';
import { currentBranch, findCheckout } from '../../git/checkout.js';
import { dirtyAmong } from '../../git/dirty.js';
import { filesOfCommits, type LogEntry, reflogSince, stillKept } from '../../git/reflog.js';
import { encode } from '../../git/run.js';
import { changesBetween } from '../../git/worktree.js';
import type { Tables } from '../../journal/tables.js';
import { marksOf } from '../../journal/weave.js';
import { allWork, filesChangedSince, weaveOf } from '../../journal/work.js';
import { getAgent } from '../../store/agents.js';
import { claimsIn, type Resource } from '../../store/claims.js';
import { membersOf } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import type { Evidence, Task, Tenure } from '../../store/tasks.js';
import { isActive } from '../agents/presence.js';
import { rebase } from '../claims/resources.js';
import { accountOf, type Context, isTokenAccount } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { agentsInCheckout } from '../guard/company.js';
import { isWorktreeOf } from '../guard/leftovers.js';
import { freshJournal } from '../guard/looks.js';
import { makersInReflog } from '../guard/makers.js';
import { claimsFromTop, isCovered } from '../guard/uncommitted.js';
import { LIMITS } from '../limits.js';
import { checkoutId, positionOf, rootOfCheckout } from '../rooms/scope.js';
import { tenureOf } from './holding.js';

/** Where a task was worked on, and by whom. */
export interface Workplace extends Tenure {
  top: string;
  holder: string;
  hasHooks: boolean;
  /** No other agent has been in the checkout since the task was taken. */
  isAlone: boolean;
  claims: Resource[];
}

/** Undefined for a task that nobody holds, and where git cannot be asked: outside a repository, over HTTP, and on another machine. */
export async function workplaceOf(
  tx: Tx,
  task: Task,
  settings: Settings,
  tenure = tenureOf(task),
): Promise<Workplace | undefined> {
  const account = accountOf(settings);
  const holder = (await membersOf(tx, task.room)).find(({ agent }) => agent === tenure?.agent);
  const top = holder?.account === account && !isTokenAccount(account) ? findCheckout(holder.directory)?.top : undefined;
  if (!tenure || !holder || top === undefined) return undefined;
  const [agent, allClaims, agents] = await Promise.all([
    getAgent(tx, tenure.agent),
    claimsIn(tx, task.room),
    agentsInCheckout(tx, account, top),
  ]);
  const held = allClaims.filter(
    (claim) => claim.agent === tenure.agent && isWorktreeOf(checkoutId(account, top), claim),
  );
  const listed = task.resources
    .filter(({ kind }) => kind !== 'name')
    .map((one) => rebase(one, positionOf(rootOfCheckout(holder.checkout)), positionOf(top)));
  return {
    ...tenure,
    top,
    holder: holder.name,
    hasHooks: Boolean(agent?.state),
    isAlone: !agents.some(
      (one) => one.key !== tenure.agent && (isActive(one, tx.now) || (one.leftAt ?? tx.now) > tenure.since),
    ),
    claims: [...claimsFromTop(held, top), ...listed],
  };
}

interface Findings {
  commits: LogEntry[];
  /** The files in which its changes are uncommitted, and those in which they were committed, by anyone. */
  open: string[];
  landed: string[];
}

function fromJournal({ holder, since, until = Infinity }: Workplace, reflog: LogEntry[], tables: Tables): Findings {
  const isMeanwhile = (time: number): boolean => since <= time && time <= until;
  const hasChanged = (path: string): boolean =>
    marksOf(weaveOf(tables, path) ?? []).some(({ by, at }) => by === holder && isMeanwhile(at));
  const changed = new Set(filesChangedSince(tables, holder, since));
  const sql = `SELECT path, at FROM removals JOIN losses ON number = loss WHERE fate = 'committed' AND owner = $1 AND isOpen = 1`;
  return {
    commits: [...makersInReflog(reflog, tables)].flatMap(([entry, maker]) => (maker === holder ? entry : [])),
    open: allWork(tables).flatMap(({ by, path }) => (by === holder && hasChanged(path) ? path : [])),
    landed: tables
      .all<{ path: string; at: number }>(sql, holder)
      .flatMap(({ path, at }) => (changed.has(path) && isMeanwhile(at) ? path : [])),
  };
}

/** No call of the holder's was seen. If it is alone, all that happened is its work, and otherwise what it has claimed. */
async function withoutHooks(
  workplace: Workplace,
  reflog: LogEntry[],
  tables: Tables | undefined,
): Promise<Findings | undefined> {
  const { top, holder, since, isAlone, claims } = workplace;
  const dirty = await dirtyAmong(top, ['']);
  if (!dirty) return undefined;
  const isClaimed = (path: string): boolean => isCovered(claims, path);
  const isNew = (path: string): boolean => (statOf(join(top, path))?.mtimeMs ?? since) >= since;
  const makers = tables && makersInReflog(reflog, tables);
  const commits: LogEntry[] = [];
  for (const entry of reflog.filter((one) => one.isMade && [HUMAN, holder].includes(makers?.get(one) ?? HUMAN)))
    if (isAlone || (await filesOfCommits(top, [entry])).some(isClaimed)) commits.push(entry);
  const open = [...dirty].filter((path) => isClaimed(path) || (isAlone && isNew(path)));
  // It may well have changed files that it did not claim.
  return isAlone || commits.length + open.length > 0 ? { commits, open, landed: [] } : undefined;
}

async function findEvidence(context: Context, workplace: Workplace): Promise<Evidence | null> {
  const { top, since, until = Infinity, base, hasHooks } = workplace;
  const reflog = await reflogSince(top, since, base);
  const tables = (await freshJournal(context, top))?.tables;
  const found =
    hasHooks && tables ? fromJournal(workplace, reflog, tables) : await withoutHooks(workplace, reflog, tables);
  if (!found) return null;
  const commits = await stillKept(
    top,
    found.commits.filter(({ time }) => time <= until),
  );
  // The commit that took a change may have been undone.
  const differing = base && found.landed.length > 0 ? await changesBetween(top, base, 'HEAD') : undefined;
  const landed = found.landed.filter((path) => differing?.has(encode(path)) ?? true);
  const files = new Set([...found.open, ...landed, ...(await filesOfCommits(top, commits))]);
  return {
    branch: commits[0]?.branch ?? currentBranch(top) ?? null,
    commit: commits[0]?.id ?? null,
    files: [...files].slice(0, LIMITS.evidenceFiles).sort(),
    uncommitted: found.open.length > 0,
    directory: top,
  };
}

/** A task can be ended whatever is wrong with git or the journal. */
export async function gatherEvidence(context: Context, workplace: Workplace | undefined): Promise<Evidence | null> {
  return workplace ? findEvidence(context, workplace).catch(() => null) : null;
}
