// In which of a repository's worktrees the agents that `try` is asked about have their work.
import { existsSync } from 'node:fs';
import { steadyNow } from '../../base/clock.js';
import { Refusal } from '../../base/errors.js';
import { quote, someNames, visible } from '../../base/text.js';
import { type Checkout, findCheckout, worktreeTops } from '../../git/checkout.js';
import { Journal } from '../../journal/journal.js';
import type { Agent } from '../../store/agents.js';
import { workersInRepository } from '../../store/members.js';
import { accountOf, type Context } from '../config/context.js';
import { isActive } from '../guard/company.js';
import { HUMAN, sameName } from '../messages/names.js';
import { repositoryId, rootOfCheckout } from '../rooms/scope.js';
import { authorsIn } from './selection.js';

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
  /** No hook has recorded its agent, so all that is uncommitted there is taken. */
  isWhole: boolean;
}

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
export function sourcesOf({ workers, journals }: Whereabouts, here: Checkout, names: string[]): [Source, ...Source[]] {
  const recorded = new Map([...journals].map(([top, journal]) => [top, authorsIn(journal)]));
  const known = [...new Set([...[...recorded.values()].flat(), ...workers.map(({ agent }) => agent.name), HUMAN])];
  const sources: [Source, ...Source[]] = [{ checkout: here, authors: [], isWhole: false }];
  for (const given of names) {
    const name = known.find((one) => sameName(one, given));
    if (!name)
      throw new Refusal(
        'not-found',
        `No author named ${quote(given)} has worked in this repository.`,
        `Here: ${visible(someNames(known))}.`,
      );
    const seenIn = [...recorded].flatMap(([top, authors]) => (authors.includes(name) ? top : []));
    // One command in a peer's worktree puts an agent in that journal too, so the store's word comes first.
    const folder = name === HUMAN ? here.top : (workers.find(({ agent }) => agent.name === name)?.folder ?? seenIn[0]);
    const own = folder !== undefined && existsSync(folder) ? findCheckout(folder) : undefined;
    if (own?.repository !== here.repository)
      throw new Refusal(
        'not-found',
        visible(`${name}'s worktree ${folder} is gone.`),
        'Nothing was run. If its branch is left, check that out there again with `git worktree add`.',
      );
    if (own.top === here.top && !seenIn.includes(here.top))
      throw new Refusal(
        'not-found',
        visible(`No hook has recorded ${name} in this checkout, so it is not known which work is theirs.`),
        'Nothing was run. `setup` adds the hooks.',
      );
    if (!sources.some(({ checkout }) => checkout.top === own.top))
      sources.push({ checkout: own, authors: [], isWhole: false });
    for (const source of sources) {
      const { top } = source.checkout;
      if (source.authors.includes(name) || (top !== own.top && !(top === here.top && seenIn.includes(top)))) continue;
      source.authors.push(name);
      source.isWhole ||= !seenIn.includes(top);
    }
  }
  return sources;
}
