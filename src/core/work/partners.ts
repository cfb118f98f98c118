// An agent whose work has gone into another's commit is told, once that commit is on the branch.
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { marksOf } from '../../journal/weave.js';
import { addNote, deleteUnseenNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { isActive } from '../agents/presence.js';
import { tryToWrite } from '../bookkeeping.js';
import { accountOf } from '../config/context.js';
import { agentsInCheckout } from '../guard/company.js';
import { describeLetThrough, listHarmed } from '../guard/wording.js';
import type { Request, Share } from './selection.js';

const PATIENCE_MS = 2000;

export async function tellPartners(
  { context, checkout: { top }, authors, caller }: Request,
  shares: Share[],
  commit: string,
): Promise<void> {
  const partners = authors.filter((name) => name !== caller);
  if (partners.length === 0 || !authors.includes(caller)) return;
  const write = async (tx: Tx): Promise<void> => {
    for (const agent of await agentsInCheckout(tx, accountOf(context.settings), top)) {
      if (!partners.includes(agent.name) || !isActive(agent, tx.now) || agent.ownRoom === null) continue;
      const files = shares.flatMap(({ path, weave }) =>
        marksOf(weave).some(({ by }) => by === agent.name) ? join(top, path) : [],
      );
      const text = `${caller} has committed your work in ${listHarmed('stage', files, agent.directory)} as part of ${commit.slice(0, 7)}.`;
      if (files.length === 0) continue;
      // If the commit was forced past the guard, this says all that the guard's note did.
      await deleteUnseenNote(tx, agent.ownRoom, agent.key, describeLetThrough(caller, 'stage', files, agent.directory));
      await addNote(tx, agent.ownRoom, agent.key, text);
    }
  };
  await tryToWrite(context.store.write(write, undefined, steadyNow() + PATIENCE_MS));
}
