// Work that builds on another's is not committed before it, and what others build on is not undone.
import { steadyNow } from '../../base/clock.js';
import { Refusal } from '../../base/errors.js';
import { someNames, visible } from '../../base/text.js';
import { foundations, HUMAN } from '../../journal/weave.js';
import { allWork } from '../../journal/work.js';
import { activeAgents } from '../../store/agents.js';
import { isActive } from '../guard/company.js';
import { commandFor, type Request, type Selection, spell } from './selection.js';

interface Tie {
  other: string;
  path: string;
  line: number;
}

/** Where the selected work rests on other work, or the other way round. */
function tiesOf({ shares, counts }: Selection, direction: 'rests' | 'carries'): Tie[] {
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

/** Who is there to commit their own. If the store cannot say, everyone is. */
async function stillHere({ context }: Request, names: string[]): Promise<string[]> {
  const active = await context.store
    .read(async (tx) => (await activeAgents(tx)).filter((agent) => isActive(agent, tx.now)), steadyNow() + 2000)
    .catch(() => undefined);
  return names.filter((name) => name !== HUMAN && (active?.some((agent) => agent.name === name) ?? true));
}

/** Undefined if the work can be committed. `canWait`: someone who is there has to commit first. */
export async function obstacleToCommit(
  request: Request,
  selection: Selection,
  words: string[],
): Promise<{ refusal: Refusal; canWait: boolean } | undefined> {
  const ties = tiesOf(selection, 'rests');
  if (ties.length === 0) return undefined;
  const { authors, files, checkout } = request;
  const others = [...new Set(ties.map(({ other }) => other))];
  const work = allWork(selection.journal.tables);
  const restsOnUs = (name: string): boolean =>
    work.some(({ by, buildsOn }) => by === name && buildsOn.some((base) => authors.includes(base)));
  const awaited = (await stillHere(request, others)).filter((name) => !restsOnUs(name));
  const paths = selection.shares.map(({ path }) => path);
  const own = files.map((file) => (file === checkout.top ? '.' : file.slice(checkout.top.length + 1)));
  const fix =
    awaited.length > 0
      ? `Ask ${someNames(awaited)} to commit first. To wait for that: ${commandFor(request, [...words, '--wait', '60'], authors, own)}`
      : `To commit both: ${commandFor(request, words, [...authors, ...others], paths)}`;
  return {
    refusal: new Refusal(
      'conflict',
      `Nothing was committed. This work builds on uncommitted work: ${describe(request, ties)}.\n${fix}`,
      '',
    ),
    canWait: awaited.length > 0,
  };
}

export function refuseIfBuiltOn(request: Request, selection: Selection): void {
  const ties = tiesOf(selection, 'carries');
  if (ties.length > 0)
    throw new Refusal(
      'conflict',
      `Other work builds on this: ${describe(request, ties)}.`,
      'Nothing was changed. That has to be undone first, or name only other files.',
    );
}
