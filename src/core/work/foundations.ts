// Work that builds on another's is not committed before it, and what others build on is not undone.
import { steadyNow } from '../../base/clock.js';
import { Refusal } from '../../base/errors.js';
import { HUMAN } from '../../base/person.js';
import { someNames, visible } from '../../base/text.js';
import { foundations } from '../../journal/weave.js';
import { allWork } from '../../journal/work.js';
import { activeAgents } from '../../store/agents.js';
import { isActive } from '../agents/presence.js';
import { choiceOfProbable, commandFor, pathsOf, type Request, type Selection, type Share, spell } from './selection.js';

interface Tie {
  other: string;
  path: string;
  line: number;
}

/** Where the selected work rests on other work, or the other way round. */
function tiesOf({ shares, counts }: Pick<Selection, 'shares' | 'counts'>, direction: 'rests' | 'carries'): Tie[] {
  return shares.flatMap(({ path, weave }) =>
    foundations(weave).flatMap(({ mark, base, line }) => {
      const [own, other] = direction === 'rests' ? [mark, base] : [base, mark];
      return counts(own) && !counts(other) ? { other: other.by, path, line } : [];
    }),
  );
}

function describe(request: Request, ties: Tie[]): string {
  const first = new Map(ties.toReversed().map((tie) => [`${tie.other} ${tie.path}`, tie]));
  return visible(
    someNames(
      [...first.values()].reverse().map(({ other, path, line }) => `${other}'s in ${spell(request, path)}:${line}`),
      8,
    ),
  );
}

/** Whether an author is there to commit their own. If the store cannot say, every agent is. */
async function presence({ context }: Request): Promise<(name: string) => boolean> {
  const active = await context.store
    .read(async (tx) => (await activeAgents(tx)).filter((agent) => isActive(agent, tx.now)), steadyNow() + 2000)
    .catch(() => undefined);
  return (name) => name !== HUMAN && (active?.some((agent) => agent.name === name) ?? true);
}

const othersIn = (ties: Tie[]): string[] => [...new Set(ties.map(({ other }) => other))];

/** These authors, and all whom a chain of ties in these files leads to. It does not go on through one who is not `taken`. */
function reach(
  shares: Share[],
  authors: string[],
  direction: 'rests' | 'carries',
  taken: (name: string) => boolean = () => true,
): { all: string[]; left: string[] } {
  const next = othersIn(tiesOf({ shares, counts: ({ by }) => authors.includes(by) }, direction));
  return next.some(taken)
    ? reach(shares, [...authors, ...next.filter(taken)], direction, taken)
    : { all: authors, left: next };
}

/** Undefined if the work can be committed. `canWait`: someone who is there has to commit first. */
export async function obstacleToCommit(
  request: Request,
  selection: Selection,
  words: string[],
  waitSeconds: number,
): Promise<{ refusal: Refusal; canWait: boolean } | undefined> {
  const { authors, files, checkout } = request;
  const { journal, shares } = selection;
  const ties = tiesOf(selection, 'rests');
  const isHere = ties.length > 0 ? await presence(request) : () => true;
  const work = ties.length > 0 ? allWork(journal.tables) : [];
  /** Who has to be in the commit of these files, as they cannot commit first, and who is left to wait for. */
  const planFor = (some: Share[]): { all: string[]; left: string[] } => {
    const above = reach(some, authors, 'carries').all;
    const restsOnUs = (name: string): boolean =>
      above.includes(name) ||
      work.some(({ by, buildsOn }) => by === name && buildsOn.some((base) => authors.includes(base)));
    return reach(some, authors, 'rests', (name) => !isHere(name) || restsOnUs(name));
  };
  const offer = (some: Share[], paths: string[]): string => {
    const { all, left } = planFor(some);
    const wait = left.length > 0 ? ['--wait', String(Math.max(waitSeconds, 60))] : [];
    return commandFor(request, [...words, ...wait], all, paths);
  };
  const choice = choiceOfProbable(request, selection, offer);
  if (ties.length === 0)
    return choice
      ? { refusal: new Refusal('conflict', `Nothing was changed. ${choice}`, ''), canWait: false }
      : undefined;

  const { all, left } = planFor(shares);
  const joined = all.slice(authors.length);
  const own = files.map((file) => (file === checkout.top ? '.' : file.slice(checkout.top.length + 1)));
  const command = offer(shares, joined.length > 0 ? pathsOf(shares) : own);
  const advice = [
    left.length > 0 && `Ask ${someNames(left)} to commit first.`,
    joined.length > 0 &&
      (choice || left.length > 0) &&
      `The work of ${someNames(joined)} has to go in the same commit.`,
    choice ?? `${left.length > 0 ? 'To wait for that' : `To commit ${all.length > 2 ? 'all' : 'both'}`}: ${command}`,
  ];
  return {
    refusal: new Refusal(
      'conflict',
      `Nothing was committed. This work builds on uncommitted work: ${describe(request, ties)}.\n${advice.filter(Boolean).join(' ')}`,
      '',
    ),
    canWait: !choice && left.length > 0,
  };
}

/** `offer` gives the command for these authors and those whom they build on. */
export function refuseIfUnfounded(request: Request, selection: Selection, offer: (authors: string[]) => string): void {
  const ties = tiesOf(selection, 'rests');
  if (ties.length === 0) return;
  throw new Refusal(
    'conflict',
    `Nothing was run. This work builds on uncommitted work that was left out: ${describe(request, ties)}.\nTo try them together: ${offer(reach(selection.shares, request.authors, 'rests').all)}`,
    '',
  );
}

export function refuseIfBuiltOn(request: Request, selection: Selection): void {
  const ties = tiesOf(selection, 'carries');
  if (ties.length === 0) return;
  const below = othersIn(tiesOf(selection, 'rests'));
  const isMutual = !request.lastTurn && ties.some(({ other }) => below.includes(other));
  throw new Refusal(
    'conflict',
    `Other work builds on this: ${describe(request, ties)}.`,
    `Nothing was changed. ${isMutual ? 'Each builds on the other, so take the lines out by editing' : 'That has to be undone first'}, or name only other files.`,
  );
}
