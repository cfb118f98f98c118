// Work that the person should know of: left by a session that has ended, or lost. And what keeps a journal from its job.
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { findCheckout } from '../../git/checkout.js';
import { isRemoved, Journal } from '../../journal/journal.js';
import { dismissLoss, findLoss } from '../../journal/losses.js';
import {
  activeCheckouts,
  allSummaries,
  type Share,
  type Summary,
  setDismissed,
  summariesToWatch,
} from '../../store/summaries.js';
import { accountOf, type Context } from '../config/context.js';
import { ownCommand, type Settings } from '../config/settings.js';
import { freshJournal, troublesOf } from '../guard/looks.js';
import { restoreCommand } from '../guard/notices.js';
import { isHere, publish, sharesIn, updated } from '../guard/summarising.js';
import { checkoutId, rootOfCheckout } from '../rooms/scope.js';
import type { Endangered, NeedOf } from './need.js';
import { findUnlanded, forgetBranch } from './unlanded.js';

/** Git is asked at most this often, and for at most a fifth of the time. */
const RECHECK_MS = 2000;

type Loss = Share['losses'][number];

const lossId = ({ number, at }: Loss): string => `lost ${number} ${at}`;

/** A worktree that is gone is named by one of its files. */
function dismissCommand(
  settings: Settings,
  top: string,
  { number, hasCopy, paths: [first = ''] }: Loss,
): string | null {
  const start = ['restore', '--dismiss', String(number)];
  if (isRemoved(top)) return ownCommand(settings, [...start, join(top, first)]);
  return hasCopy ? null : ownCommand(settings, [...start, '--project', top]);
}

function needsOf(settings: Settings, summary: Summary): NeedOf<'left' | 'lost'>[] {
  const { room, name: agent, checkout, files, losses, dismissed } = summary;
  const directory = rootOfCheckout(checkout);
  const account = isHere(settings, checkout) ? null : checkout.slice(0, -directory.length - 1);
  const lost = losses.map((loss) => ({
    kind: 'lost' as const,
    id: lossId(loss),
    number: loss.number,
    since: loss.at,
    paths: loss.paths,
    restore: (account === null && restoreCommand(settings, directory, loss)) || null,
    dismiss: account === null ? dismissCommand(settings, directory, loss) : null,
    account,
  }));
  const left =
    summary.stage === null || files.length === 0
      ? []
      : {
          kind: 'left' as const,
          id: `left ${summary.leftAt}`,
          ending: summary.ending,
          since: summary.leftAt,
          lastWords: summary.lastWords,
          paths: files,
        };
  return [lost, left]
    .flat()
    .filter(({ id }) => !dismissed.includes(id))
    .map((need) => ({ ...need, room, agent, directory }));
}

/** Takes a fresh look at a checkout of this machine. An author that the store does not know of yet is put in `room`. */
async function examine(context: Context, top: string, room: number, stored: Summary[]): Promise<Endangered[]> {
  const { settings } = context;
  const earlier = troublesOf(settings.home, top);
  const journal = await freshJournal(context, top);
  const shares = journal && sharesIn(journal);
  const blank = { checkout: checkoutId(accountOf(settings), top), room, dismissed: [], claims: [], stage: null };
  const unknown = (shares ?? []).filter(({ name }) => !stored.some((one) => one.name === name));
  if (journal) await publish(context, journal, room, unknown.length > 0);
  const summaries = await Promise.all(
    [...stored, ...unknown.map((share) => ({ ...share, ...blank }))].map((one) => updated(one, shares)),
  );
  const troubles = new Set([...earlier, ...troublesOf(settings.home, top)]);
  return [
    ...summaries.flatMap((summary) => needsOf(settings, summary)),
    ...[...troubles].map((text) => ({ kind: 'trouble' as const, room, text })),
  ];
}

export async function findEndangered(context: Context, only?: number): Promise<Endangered[]> {
  const { store, settings } = context;
  const [all, watched, active] = await store.read((tx) =>
    Promise.all([allSummaries(tx), summariesToWatch(tx), activeCheckouts(tx)]),
  );
  const inScope = ({ room }: { room: number }): boolean => (only ?? room) === room;
  const isLocal = ({ checkout }: { checkout: string }): boolean => isHere(settings, checkout);
  const rooms = new Map<string, number>();
  for (const { checkout, room } of active.filter(inScope).filter(isLocal)) {
    const top = findCheckout(rootOfCheckout(checkout))?.top;
    if (top !== undefined) rooms.set(top, room);
  }
  for (const { checkout, room } of watched.filter(inScope).filter(isLocal)) rooms.set(rootOfCheckout(checkout), room);
  const found: Endangered[] = watched.flatMap((summary) => (isLocal(summary) ? [] : needsOf(settings, summary)));
  for (const [top, room] of rooms) {
    const stored = all.filter((one) => isLocal(one) && rootOfCheckout(one.checkout) === top);
    found.push(...(await examine(context, top, room, stored)));
  }
  return [...found, ...(await findUnlanded(context, only))].filter(inScope);
}

/** Gives what was last found, and looks again in the background, so that a slow git holds up no page. It starts from the store's summaries. */
export function endangeredWatcher(context: Context): () => Promise<Endangered[]> {
  const { store, settings } = context;
  let found: Endangered[] | undefined;
  let nextLook = 0;
  async function look(): Promise<void> {
    const start = steadyNow();
    nextLook = Infinity;
    found = await findEndangered(context).catch(() => found);
    nextLook = steadyNow() + Math.max(RECHECK_MS, 4 * (steadyNow() - start));
  }
  return async () => {
    if (steadyNow() >= nextLook) void look();
    return found ?? (await store.read(summariesToWatch)).flatMap((summary) => needsOf(settings, summary));
  };
}

export interface Dismissal {
  id: string;
  agent: string;
  directory: string;
}

/** A loss of this machine is dismissed in its journal too, as `restore --dismiss` does. */
export async function dismissWork(context: Context, room: number, { id, agent, directory }: Dismissal): Promise<void> {
  const { store, settings } = context;
  const branch = /^unlanded (.+)/.exec(id)?.[1];
  if (branch) return void (await forgetBranch(context, directory, branch));
  const isMeant = (one: Summary): boolean =>
    one.room === room && one.name === agent && rootOfCheckout(one.checkout) === directory;
  const meant = await store.write(
    async (tx) => {
      const summaries = (await allSummaries(tx)).filter(isMeant);
      for (const summary of summaries)
        if (needsOf(settings, summary).some((need) => need.id === id))
          await setDismissed(tx, summary, [...summary.dismissed, id]);
      return summaries;
    },
    [room],
  );
  if (!meant.some(({ checkout }) => isHere(settings, checkout))) return;
  await (await Journal.find(settings.home, directory))?.write((tables) => {
    const loss = findLoss(tables, Number(id.split(' ')[1]));
    if (loss && lossId(loss) === id) dismissLoss(tables, loss.number);
  });
}
