// Who made a stash or a commit. Git has one identity for all agents, so the guard notes each that it foresees.
import { MINUTE } from '../../base/clock.js';
import { exactRelative } from '../../base/paths.js';
import { HUMAN } from '../../base/person.js';
import { findCheckout } from '../../git/checkout.js';
import { headCommit } from '../../git/head.js';
import type { LogEntry } from '../../git/reflog.js';
import type { Commit } from '../../git/revisions.js';
import type { Stash } from '../../git/stashes.js';
import { LONG_MS } from '../../journal/attribution.js';
import { callRows, isAbandoned } from '../../journal/calls.js';
import type { Journal } from '../../journal/journal.js';
import { type Move, movesSince } from '../../journal/moves.js';
import type { LossRow, Tables } from '../../journal/tables.js';
import type { Author } from '../../journal/weave.js';
import type { EffectOf } from '../../shell/effects.js';
import { addMemos, memosIn } from './memos.js';

type Foreseen = Author & { at: number };
/** `earlier` are the newest stashes before it, and `paths` some of its files. */
type Stashing = Foreseen & { earlier: string[]; paths: string[] };
/** `id` is known of a commit that our own command has made. */
type Committing = Foreseen & { parent: string; id?: string | undefined };

/** What was made this long after a command is not taken for that command's. */
const WINDOW_MS = 10 * MINUTE;
/** Git's times are cut to the second. */
const SECOND = 1000;
const MOST_NOTED = 10;

export async function noteMaker(
  journal: Journal | undefined,
  author: Author,
  effect: EffectOf<'make-stash' | 'make-commit'>,
): Promise<void> {
  const foreseen = { ...author, at: Date.now() };
  if (effect.kind === 'make-stash') {
    const earlier = effect.all.slice(0, MOST_NOTED).map(({ commit }) => commit);
    const paths = effect.paths.slice(0, MOST_NOTED).map((path) => exactRelative(effect.top, path));
    await addMemos<Stashing>(journal, 'stashes', [{ ...foreseen, earlier, paths }]);
  } else if (effect.parent !== undefined)
    await addMemos<Committing>(journal, 'commits', [{ ...foreseen, parent: effect.parent }]);
}

/** For a commit that has just become HEAD. */
export async function noteCommit(journal: Journal, author: Author, parent: string): Promise<void> {
  const checkout = findCheckout(journal.top);
  const id = checkout && headCommit(checkout);
  await addMemos<Committing>(journal, 'commits', [{ ...author, at: Date.now(), parent, id }]);
}

const mayHaveMade = ({ at }: Foreseen, time: number): boolean => at < time + SECOND && time < at + WINDOW_MS;

/** The authors whose work left the stash's files at the moment of the stash, as when a script made it. */
function hiddenBy({ time, paths }: Stash, tables: Tables): Author[] {
  const sql = `SELECT DISTINCT owner FROM removals JOIN losses ON number = loss
    WHERE path = $1 AND isOpen = 1 AND fate <> 'committed' AND since < $2 AND at >= $3`;
  const rows = paths.slice(0, MOST_NOTED).flatMap((path) => tables.all<LossRow>(sql, path, time + SECOND, time));
  return rows.map(({ owner }) => ({ by: owner }));
}

/** `journals` are those of all the repository's worktrees, which share their stashes. */
export function makersOfStash(stash: Stash, journals: Journal[]): (Author & { top: string })[] {
  const candidates = journals.flatMap(({ top, tables }) => {
    const foreseen = memosIn<Stashing>(tables, 'stashes').filter(
      ({ earlier, paths }) => !earlier.includes(stash.commit) && paths.every((path) => stash.paths.includes(path)),
    );
    // A commit's hook may keep a stash while it runs. One that was foreseen in the same second is the likelier.
    const running = callRows(tables)
      .filter((row) => row.hides && row.endedAt === null && !isAbandoned(row))
      .map(({ agent, subagent, startedAt }) => ({ by: agent, subagent, at: startedAt, lag: SECOND }));
    return [...foreseen.map((one) => ({ ...one, lag: 0 })), ...running].map((one) => ({ ...one, top }));
  });
  const likeliest = candidates
    .filter((one) => mayHaveMade(one, stash.time))
    .sort((a, b) => b.at - b.lag - (a.at - a.lag));
  if (likeliest.length > 0) return likeliest.slice(0, 1);
  return journals.flatMap(({ top, tables }) => hiddenBy(stash, tables).map((author) => ({ ...author, top })));
}

type Made = Pick<Commit, 'id' | 'parent' | 'time'>;

/** What the journal knows of a commit: the notes that fit it, the latest first, and the work that it took. */
function tracesOf(
  { id, parent, time }: Made,
  tables: Tables,
): { exact: Author | undefined; foreseen: Author[]; taken: LossRow[] } {
  const sql = `SELECT owner, remover, sure FROM losses WHERE fate = 'committed' AND head = $1 AND since < $2 AND at >= $3
    ORDER BY number DESC`;
  const noted = memosIn<Committing>(tables, 'commits').filter((one) => one.parent === parent);
  return {
    exact: noted.findLast((one) => one.id === id),
    foreseen: noted.filter((one) => !one.id && mayHaveMade(one, time)).reverse(),
    taken: tables.all<LossRow>(sql, parent, time + SECOND, time),
  };
}

/** Only of a commit that was made in this checkout. One that was not foreseen is known by the work that it took. */
export function makerOfCommit(commit: Made, tables: Tables): Author | undefined {
  const { exact, foreseen, taken } = tracesOf(commit, tables);
  if (exact) return exact;
  if (taken[0]?.remover === HUMAN && taken[0].sure) return { by: HUMAN };
  const own = taken.find(({ owner, remover }) => owner === remover);
  return foreseen[0] ?? (own && { by: own.owner });
}

/** Of those whose commands ran meanwhile, the one that was about to commit, or whose work it took, or else the likeliest. */
function makerDuring({ movers }: Move, entry: LogEntry, tables: Tables): string | undefined {
  const { exact, foreseen, taken } = tracesOf(entry, tables);
  const likely = movers.filter(({ startedAt, namesGit }) => namesGit || entry.time - startedAt <= LONG_MS);
  const maker =
    exact ??
    foreseen.find(({ by }) => movers.some((mover) => mover.by === by)) ??
    likely.find(({ by }) => taken.some(({ owner }) => owner === by)) ??
    likely.find(({ namesGit }) => namesGit || taken.length === 0);
  return maker?.by;
}

/** Who made each commit of a reflog, also by a script or a cherry-pick. Those that no agent with hooks made are Human's. */
export function makersInReflog(entries: LogEntry[], tables: Tables): Map<LogEntry, string> {
  const moves = movesSince(tables, entries.at(-1)?.time ?? Date.now());
  const makers = new Map<LogEntry, string>();
  // One look may find several steps at once, and knows only where the last of them led.
  let move: Move | undefined;
  for (const entry of entries) {
    const { id, time, isMade } = entry;
    move = moves.find(({ head, since, at }) => head === id && since < time + SECOND && time <= at) ?? move;
    if (!isMade) continue;
    const maker =
      move && move.since < time + SECOND ? makerDuring(move, entry, tables) : makerOfCommit(entry, tables)?.by;
    makers.set(entry, maker ?? HUMAN);
  }
  return makers;
}
