// In which of a repository's worktrees the agents that `try` is asked about have their work.
import { existsSync } from 'node:fs';
import { steadyNow } from '../../base/clock.js';
import { Refusal } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import { visible } from '../../base/text.js';
import { type Checkout, findCheckout, worktreeTops } from '../../git/checkout.js';
import { Journal } from '../../journal/journal.js';
import type { Agent } from '../../store/agents.js';
import { workersInRepository } from '../../store/members.js';
import { isActive } from '../agents/presence.js';
import { accountOf, type Context } from '../config/context.js';
import { HUMAN } from '../messages/names.js';
import { repositoryId, rootOfCheckout } from '../rooms/scope.js';
import { authorsIn, spelledAs } from './selection.js';

export interface Whereabouts {
  /** This machine's agents, each with the folder where it works or last did. None if the store cannot be read. */
  workers: { agent: Agent; folder: string; isActive: boolean }[];
  /** By the worktree's top, this one first. */
  journals: Map<string, Journal>;
}

/** A worktree, and whose work is taken from it. */
export interface Source {
  checkout: Checkout;
  authors: string[];
  /** No hook has recorded its author, so all that is uncommitted there is taken. */
  isWhole: boolean;
  /** Their worktree is gone. This branch is taken, and nothing from the checkout. */
  branch?: string;
}

const checkoutAt = (folder: string | undefined): Checkout | undefined =>
  folder !== undefined && existsSync(folder) ? findCheckout(folder) : undefined;

export async function whereabouts({ store, settings }: Context, checkout: Checkout): Promise<Whereabouts> {
  const workers = await store
    .read(
      async (tx) =>
        (await workersInRepository(tx, repositoryId(tx, checkout)))
          .filter(({ account }) => account === accountOf(settings))
          .map((agent) => ({ agent, folder: rootOfCheckout(agent.checkout), isActive: isActive(agent, tx.now) })),
      steadyNow() + 2000,
    )
    .catch(() => []);
  const journals = new Map<string, Journal>();
  for (const top of worktreeTops(checkout).filter((one) => existsSync(one))) {
    const journal = await Journal.find(settings.home, top);
    if (journal) journals.set(top, journal);
  }
  return { workers, journals };
}

/** This checkout comes first, even if nobody's work is taken from it. */
export async function sourcesOf(
  { workers, journals }: Whereabouts,
  here: Checkout,
  given: string[],
  branchesLeft: () => Promise<{ name: string; top: string; branch: string }[]>,
): Promise<[Source, ...Source[]]> {
  const recorded = new Map([...journals].map(([top, journal]) => [top, authorsIn(journal)]));
  const known = [...new Set([...[...recorded.values()].flat(), ...workers.map(({ agent }) => agent.name), HUMAN])];
  const names = spelledAs(known, given, 'repository');
  const sources: [Source, ...Source[]] = [{ checkout: here, authors: [], isWhole: false }];
  const left: Source[] = [];
  const isIn = ({ top }: Checkout, name: string): boolean => recorded.get(top)?.includes(name) ?? false;
  const homeless: [name: string, folder: string | undefined][] = [];
  for (const name of names) {
    const seenIn = [...recorded].find(([, authors]) => authors.includes(name))?.[0];
    // One command in a peer's worktree puts an agent in that journal too, so the store's word comes first.
    const folder = name === HUMAN ? here.top : (workers.find(({ agent }) => agent.name === name)?.folder ?? seenIn);
    const own = checkoutAt(folder);
    if (own?.repository !== here.repository) {
      const branch = (await branchesLeft()).findLast(
        (one) => one.name === name && isWithin(one.top, folder ?? ''),
      )?.branch;
      if (branch) left.push({ checkout: here, authors: [name], isWhole: false, branch });
      else homeless.push([name, folder]);
      continue;
    }
    const isShared = (): boolean => name !== HUMAN || workers.some((one) => checkoutAt(one.folder)?.top === own.top);
    if (own.top === here.top && !isIn(here, name) && isShared())
      throw new Refusal(
        'not-found',
        visible(`No hook has recorded ${name} in this checkout, so it is not known which work is theirs.`),
        'Nothing was run. `setup` adds the hooks.',
      );
    const source = sources.find(({ checkout }) => checkout.top === own.top) ?? {
      checkout: own,
      authors: [],
      isWhole: false,
    };
    if (!sources.includes(source)) sources.push(source);
    source.authors.push(name);
    source.isWhole ||= !isIn(own, name);
  }
  // Work in one worktree may build on what the person, or an agent of another, wrote there.
  for (const { checkout, authors } of sources)
    authors.push(...names.filter((name) => isIn(checkout, name) && !authors.includes(name)));
  for (const [name, folder] of homeless)
    if (!sources.some(({ authors }) => authors.includes(name)))
      throw new Refusal(
        'not-found',
        visible(`${name}'s worktree ${folder} is gone, and no branch of theirs is waiting to land.`),
        'Nothing was run. To try a branch, check it out there again with `git worktree add`.',
      );
  sources.push(...left);
  return sources;
}
