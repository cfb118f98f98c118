// What the taker of a task should know before it starts.
import { join } from 'node:path';
import { slashedRelative } from '../../base/paths.js';
import { isInHead } from '../../git/landed.js';
import { allSummaries } from '../../store/summaries.js';
import type { Evidence, Task } from '../../store/tasks.js';
import type { Connection } from '../connection.js';
import { asItIsNow } from '../guard/leftovers.js';
import { rootOfCheckout } from '../rooms/scope.js';
import { gatherEvidence, workplaceOf } from './evidence.js';
import type { Taken } from './taking.js';

export interface Groundwork {
  /** The prerequisites whose commits the taker's branch does not have. */
  unmerged: Task[];
  /** What an earlier holder that left has not committed, as the taker can pass it back. */
  leftBehind: string[];
  /** What that holder did, if it committed anything. */
  earlierEvidence?: Evidence;
}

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
  const { context, store } = connection;
  const { tenure } = task.earlier;
  const workplace =
    tenure && (await store.read((tx) => workplaceOf(tx, task, context.settings, tenure)).catch(() => undefined));
  const evidence = await gatherEvidence(context, workplace);
  return { unmerged, leftBehind: [...new Set(files.flat())], ...(evidence?.commit && { earlierEvidence: evidence }) };
}
