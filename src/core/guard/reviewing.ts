// Sorts the changes to an agent's work into its own, which are saved, and those of others, of which it is told.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MINUTE, steadyNow } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import { once } from '../../base/once.js';
import { exactRelative, slashedRelative } from '../../base/paths.js';
import { findCheckout } from '../../git/checkout.js';
import { dirtyAmong, wasCommitted } from '../../git/status.js';
import { addTurnFile } from '../../store/activity.js';
import type { Agent } from '../../store/agents.js';
import { claimsOf, type Resource } from '../../store/claims.js';
import { workersInRepository } from '../../store/members.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { deleteWork, putWork, type Work, workIn } from '../../store/work.js';
import { timeOfLeaving } from '../agents/presence.js';
import { BOOKKEEPING_MS } from '../bookkeeping.js';
import type { Connection } from '../connection.js';
import { checkoutId, repositoryId, rootOfCheckout } from '../rooms/scope.js';
import { endCopies, hasCopyBy, roomTag } from './copies.js';
import { type Intent, Intents, type Pause, type Watched } from './intents.js';
import { saveWork } from './saving.js';
import { claimsFromTop, isCovered, stemsOf } from './uncommitted.js';
import { fileOfWork, isCommitted, type Version, versionOf } from './versions.js';
import { describeLostWork, type Loss } from './wording.js';

/** So many uncommitted files under an agent's claims are saved at one time. */
const MOST_ADOPTED = 200;

/** For so long after a commit, a reset makes its files the agent's work again. */
const UNDO_WINDOW = 60 * MINUTE;

interface Review extends Watched {
  connection: Connection;
  open: Intent[];
  pause: Pause;
  /** Whether git is asked about all of the work, and not only about files that have changed. */
  isThorough: boolean;
}

interface Change {
  path: string;
  file: string;
  /** Undefined for a file that was not its work before. */
  work: Work | undefined;
  now: Version;
  /** The oldest of its own open tool calls that can have made the change. */
  intent: Intent | undefined;
}

interface Found extends Pick<Loss, 'isGone' | 'by' | 'before'> {
  file: string;
}

interface Outcome {
  put: Work[];
  drop: Work[];
  losses: Found[];
}

async function changesIn({ work, open }: Review, top: string): Promise<Change[]> {
  const own = work.filter(({ checkout }) => rootOfCheckout(checkout) === top);
  const files = new Map<string, Work | undefined>(
    open
      .flatMap(({ paths }) => paths)
      .filter((path) => topOf(path) === top)
      .map((path) => [path, undefined]),
  );
  for (const one of own) files.set(fileOfWork(one), one);
  const changes: Change[] = [];
  for (const [file, known] of files) {
    const now = await versionOf(file, known);
    const intent = open.find(
      ({ isCommand, paths }) => paths.includes(file) || (isCommand && known?.state !== 'gone' && known !== undefined),
    );
    if (known || now.digest !== intent?.before[file])
      changes.push({ path: exactRelative(top, file), file, work: known, now, intent });
  }
  return changes;
}

const topOf = (file: string): string | undefined => findCheckout(dirname(file))?.top;

/** The other agents that are in a checkout, or were since a time, and the work that they have there. */
async function companyIn({ connection, agent, place }: Review, top: string): Promise<{ peers: Agent[]; work: Work[] }> {
  const { checkout } = place;
  const [workers, work] = await connection.store.read((tx) =>
    Promise.all([
      checkout ? workersInRepository(tx, repositoryId(tx, checkout)) : [],
      workIn(tx, checkoutId(agent.account, top)),
    ]),
  );
  // Where the worktree itself is gone, anyone in the repository may have removed it.
  const isThere = ({ checkout: id }: { checkout: string }): boolean =>
    !existsSync(top) || findCheckout(rootOfCheckout(id))?.top === top;
  const peers = workers.filter(
    (peer) =>
      peer.key !== agent.key &&
      peer.account === agent.account &&
      (isThere(peer) || work.some((one) => one.agent === peer.key)),
  );
  return { peers, work };
}

/** The loss that a change means for the agent, if it is one. */
async function lossOf(
  review: Review,
  top: string,
  { path, file, work, now, intent }: Change,
  isDirty: boolean,
  company: () => ReturnType<typeof companyIn>,
): Promise<Found | undefined> {
  if (work?.state !== 'held') return undefined;
  const atStart = intent && intent.startedAt > work.checkedAt ? intent.before[file] : undefined;
  const changedBefore = atStart !== undefined && atStart !== work.digest && atStart !== work.ownDigest;
  const changedSince = now.digest !== work.digest && now.digest !== work.ownDigest;
  const isGone = !isDirty || now.stamp === '';
  if (!changedBefore && !(changedSince && (!intent || (isGone && !intent.paths.includes(file))))) return undefined;

  const { peers: all, work: others } = await company();
  const peers = all.filter((peer) => (timeOfLeaving(peer, Date.now()) ?? Infinity) >= work.checkedAt);
  if (peers.length === 0) return undefined;
  if (intent && !changedBefore) {
    // It vanished during a command of the agent's own. That is the likely cause, unless another ran too, or the turn was cut off.
    const { home } = review.connection.context.settings;
    const overlaps = peers.some(({ client, sessionId }) =>
      new Intents(home, { client, id: sessionId }).ranCommandSince(intent.startedAt),
    );
    if (!overlaps && review.pause.kind !== 'turn-start') return undefined;
  }
  if (await wasCommitted(top, path, work.ownBlob, work.editedAt)) return undefined;
  const edit = others.find(
    (one) =>
      one.path === path &&
      one.agent !== work.agent &&
      one.editedAt >= work.checkedAt &&
      one.ownDigest === (changedBefore ? atStart : now.digest),
  );
  const by = peers.find(({ key }) => key === edit?.agent)?.name;
  return {
    file,
    by,
    isGone: isGone && !changedBefore,
    before: changedBefore && now.digest !== atStart ? intent?.startedAt : undefined,
  };
}

async function claimedIn(
  { connection, agent, place, mayHoldClaims, isThorough }: Review,
  top: string,
): Promise<Resource[]> {
  if (!mayHoldClaims || !isThorough || place.checkout?.top !== top) return [];
  const claims = await connection.store.read((tx) => claimsOf(tx, agent.key));
  return claimsFromTop(
    claims.filter(({ room }) => room === agent.ownRoom),
    top,
  );
}

async function reviewCheckout(review: Review, top: string): Promise<Outcome> {
  const { connection, agent, isThorough } = review;
  const outcome: Outcome = { put: [], drop: [], losses: [] };
  const changes = (await changesIn(review, top)).filter(({ work, now }) => isThorough || now.stamp !== work?.stamp);
  const claimed = await claimedIn(review, top);
  const asked = [...changes.map(({ path }) => path), ...stemsOf(claimed)];
  const dirty =
    asked.length === 0 ? undefined : existsSync(join(top, '.git')) ? await dirtyAmong(top, asked) : new Set<string>();
  if (!dirty) return outcome;

  const company = once(() => companyIn(review, top));
  const toSave = [...dirty]
    .filter((path) => !changes.some((change) => change.path === path) && isCovered(claimed, path))
    .slice(0, MOST_ADOPTED);
  for (const change of changes) {
    const { path, file, work, now, intent } = change;
    const isDirty = dirty.has(path);
    const loss = await lossOf(review, top, change, isDirty, company);
    if (loss) outcome.losses.push(loss);
    const atStart = intent && work && intent.startedAt > work.checkedAt ? intent.before[file] : undefined;
    const isOwnChange = intent !== undefined && now.digest !== (atStart ?? work?.digest) && !loss?.isGone;
    const isTaken =
      loss !== undefined || (work !== undefined && work.state !== 'held' && now.digest !== work.ownDigest);
    const isBack = now.digest === work?.ownDigest;
    // What has vanished during a command that we do not understand may have been removed by someone else.
    const isMeant = intent !== undefined && [...intent.paths, ...intent.discards].includes(file);
    if (work && (isDirty ? now.stamp === '' && isMeant : isBack || (isOwnChange && isMeant)))
      endCopies(connection.context.settings.home, {
        path: file,
        agent: agent.name,
        room: roomTag(connection.context.store, agent.ownRoom),
      });
    if (isDirty && (isOwnChange || (isBack && work?.state === 'gone'))) toSave.push(path);
    else if (!work) continue;
    else if (isCommitted(work)) {
      if (!isBack || Date.now() - work.checkedAt > UNDO_WINDOW) outcome.drop.push(work);
      else if (now.stamp !== work.stamp) outcome.put.push({ ...work, ...now });
    } else if (!isDirty && (isOwnChange || !isTaken))
      outcome.put.push({ ...work, ...now, checkedAt: Date.now(), state: 'gone' });
    else if (now.stamp !== work.stamp) {
      // A commit of its version ends the work, whatever has been done to the file since.
      if (!isTaken && !isBack && (await wasCommitted(top, path, work.ownBlob, work.editedAt))) outcome.drop.push(work);
      else
        outcome.put.push({
          ...work,
          ...now,
          checkedAt: Date.now(),
          state: !isBack && (!isDirty || work.state === 'gone') ? 'gone' : 'held',
          loss: isBack ? null : (work.loss ?? (loss?.isGone || work.state === 'warned' ? 'found' : null)),
        });
    }
  }
  outcome.put.push(...(await saveWork(connection.context, agent, top, toSave)).map(({ work }) => work));
  return outcome;
}

function notesOf({ connection, agent, place }: Review, losses: Found[]): string[] {
  const hasCopy = (path: string): boolean => hasCopyBy(connection.context.settings.home, path, agent.name);
  return [...groupBy(losses, ({ by, isGone, before }) => `${by} ${isGone} ${before}`).values()].map((group) => {
    const paths = group.map(({ file }) => file);
    return describeLostWork(agent.name, place.directory, { ...group[0], paths, copied: paths.filter(hasCopy) });
  });
}

/** An edit that has changed nothing yet may still wait for permission beside the tool that has ended, so it stays open. */
async function endedAt(pause: Pause, open: Intent[]): Promise<Intent[]> {
  if (pause.kind !== 'after-tool' || pause.endsAll) return open;
  const ended = pause.endsCommand ? open.filter(({ isCommand }) => isCommand).slice(0, 1) : [];
  for (const intent of open.filter(({ isCommand }) => !isCommand)) {
    const versions = await Promise.all(
      intent.paths.map(async (path) => (await versionOf(path)).digest === intent.before[path]),
    );
    if (versions.includes(false)) ended.push(intent);
  }
  return ended;
}

/** Returns whether it has left a note for the agent. If the store cannot be written, all is reviewed again at the next hook. */
export async function reviewWork(
  connection: Connection,
  intents: Intents,
  open: Intent[],
  watched: Watched,
  pause: Pause,
): Promise<boolean> {
  const { agent, place, work, mayHoldClaims } = watched;
  const ended = await endedAt(pause, open);
  const isThorough = pause.kind !== 'after-tool' || ended.some(({ isCommand }) => isCommand);
  const review: Review = { ...watched, connection, open, pause, isThorough };
  const tops = new Set([
    ...work.map(({ checkout }) => rootOfCheckout(checkout)),
    ...open.flatMap(({ paths }) => paths).flatMap((path) => topOf(path) ?? []),
    ...(mayHoldClaims && place.checkout ? [place.checkout.top] : []),
  ]);
  const outcomes = await Promise.all([...tops].map((top) => reviewCheckout(review, top)));
  const [put, drop] = [outcomes.flatMap((one) => one.put), outcomes.flatMap((one) => one.drop)];
  const notes = notesOf(
    review,
    outcomes.flatMap(({ losses }) => losses),
  );
  const edited = put
    .filter(
      (one) =>
        agent.state === 'busy' &&
        one.state === 'held' &&
        one.editedAt === one.checkedAt &&
        rootOfCheckout(one.checkout) === place.checkout?.top,
    )
    .map((one) => slashedRelative(place.root, fileOfWork(one)));
  const room = agent.ownRoom;
  if (room !== null && put.length + drop.length + notes.length > 0) {
    const write = async (tx: Tx): Promise<void> => {
      for (const one of drop) await deleteWork(tx, one);
      for (const one of put) await putWork(tx, one);
      for (const path of edited) await addTurnFile(tx, agent.key, path);
      for (const note of notes) await addNote(tx, room, agent.key, note);
    };
    await connection.store.write(write, [room], steadyNow() + BOOKKEEPING_MS);
  }
  intents.rememberWork([...work.filter((one) => !drop.includes(one)), ...put]);
  intents.end(ended);
  return notes.length > 0;
}
