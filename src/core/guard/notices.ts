// Telling an agent what has become of work. These are stored as notes, so they are worded here and not in render/.
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { someLabels } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { HUMAN } from '../../base/person.js';
import { visible } from '../../base/text.js';
import { newestStash } from '../../git/revisions.js';
import { isRemoved } from '../../journal/journal.js';
import { type Loss, lossesToTell, setTold } from '../../journal/losses.js';
import { type Agent, activeAgents } from '../../store/agents.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { isActive } from '../agents/presence.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { ownCommand, type Settings } from '../config/settings.js';
import type { Connection } from '../connection.js';
import type { Recorder } from './recorder.js';

/** The command that gets a loss back. Where its worktree is gone, the one that shows its first file. Undefined if there is no copy. */
export function restoreCommand(
  settings: Settings,
  top: string,
  { number, hasCopy, paths: [first = ''] }: Pick<Loss, 'number' | 'hasCopy' | 'paths'>,
): string | undefined {
  if (!hasCopy) return undefined;
  const start = ['restore', '--loss', String(number)];
  return ownCommand(settings, isRemoved(top) ? [...start, '--print', join(top, first)] : [...start, '--project', top]);
}

const listed = (top: string, paths: string[], directory: string): string =>
  someLabels(
    paths.map((path) => slashedRelative(directory, join(top, path))),
    8,
  );

const whoseOf = ({ owner }: Loss): string => (owner === HUMAN ? "the user's" : `${visible(owner)}'s`);

/** The losses whose work is in the newest stash. After a `restore` of one, git would refuse to pop it. */
async function stashedOf(top: string, losses: Loss[]): Promise<Loss[]> {
  const stash = losses.length > 0 ? await newestStash(top) : undefined;
  return losses.filter(
    ({ since, paths }) => stash && stash.time + 1000 > since && paths.every((path) => stash.paths.includes(path)),
  );
}

const describeStash = (top: string, loss: Loss, directory: string): string =>
  `Your command has left ${whoseOf(loss)} uncommitted work in ${listed(top, loss.paths, directory)} in the stash. Unless the user asked for that, bring it back soon: git stash pop`;

function describeLoss(settings: Settings, top: string, loss: Loss, me: string, directory: string): string {
  const { owner, remover, sure, fate } = loss;
  const [files, command] = [listed(top, loss.paths, directory), restoreCommand(settings, top, loss)];
  const offer = (when: string): string =>
    command === undefined
      ? 'No copy is saved.'
      : isRemoved(top)
        ? `Its worktree is gone. To see a file as it was: ${command}`
        : `${when}: ${command}`;
  if (owner !== me) {
    const whose = whoseOf(loss);
    const what = sure
      ? `You have removed ${whose} uncommitted work in ${files}.`
      : `While your command ran, ${whose} uncommitted work in ${files} was removed.`;
    return `${what} ${offer(sure ? 'Unless the user asked for that, put it back' : 'If your command did that unasked, put it back')}`;
  }
  if (fate === 'doubted')
    return `Uncommitted changes in ${files} went with your command. They were only probably yours. ${offer('If they were not, put them back')}`;
  const start = `Your uncommitted work in ${files} was removed`;
  if (remover === HUMAN)
    return `${start}${sure ? ' by the user' : ', probably by the user'}. ${offer('Ask them before you put it back with')}`;
  if (sure)
    return `${start} by ${remover === me ? 'another of your subagents' : visible(remover)}. ${offer('To put it back, keeping all later lines')}`;
  return `${start}. ${offer('Unless you meant that, put it back, keeping all later lines')}`;
}

/** Leaves the agent a note on each loss that it has yet to hear of. Returns whether it has left one. */
export async function tellOfWork(
  connection: Connection,
  recorder: Recorder,
  agent: Agent,
  directory: string,
): Promise<boolean> {
  const { name, key } = agent;
  const { settings } = connection.context;
  // At a session's first hook, the agent was read before it had a room.
  const ownRoom = agent.ownRoom ?? (await connection.check(async (_, peek) => peek)).agent?.ownRoom;
  if (!ownRoom) return false;
  const leave = (notesOf: (tx: Tx) => Promise<string[]>): Promise<number | undefined> =>
    tryToWrite(
      connection.store.write(
        async (tx) => {
          const notes = await notesOf(tx);
          for (const note of notes) await addNote(tx, ownRoom, key, note);
          return notes.length;
        },
        [ownRoom],
        steadyNow() + BOOKKEEPING_MS,
      ),
    );
  const peers = async (tx: Tx): Promise<Agent[]> =>
    (await activeAgents(tx)).filter((one) => one.name !== name && isActive(one, tx.now));
  let hasLeft = false;
  for (const [top, paths] of await recorder.identify(agent)) {
    const note = `An earlier session of ${name} left uncommitted work in ${listed(top, paths, directory)}. It now counts as probably yours. Do not discard it unasked.`;
    if (await leave(async (tx) => ((await peers(tx)).length > 0 ? [note] : []))) hasLeft = true;
  }
  for (const journal of await recorder.journals()) {
    const due = lossesToTell(journal.tables, name);
    if (due.length === 0) continue;
    const losses = await journal.write((tables) => setTold(tables, due, name, true)).catch(() => []);
    const stashed = await stashedOf(
      journal.top,
      losses.filter(({ owner }) => owner !== name),
    );
    const left = await leave(async (tx) => {
      // An owner that is still there is told itself, and decides.
      const others = await peers(tx);
      return losses
        .filter(({ paths, owner }) => paths.length > 0 && !others.some((one) => one.name === owner))
        .map((loss) =>
          stashed.includes(loss)
            ? describeStash(journal.top, loss, directory)
            : describeLoss(settings, journal.top, loss, name, directory),
        );
    });
    if (left === undefined) await journal.write((tables) => setTold(tables, losses, name, false)).catch(() => {});
    if (left) hasLeft = true;
  }
  return hasLeft;
}
