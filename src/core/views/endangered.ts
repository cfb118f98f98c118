// Uncommitted work that the person should know of: left by a session that has ended, or removed by something other than its agent.

import { existsSync } from 'node:fs';
import { steadyNow } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { dirtyAmong, wasCommitted } from '../../git/status.js';
import { dismissLeftovers, type Leftover, undismissedLeftovers } from '../../store/leftovers.js';
import { membershipsOf, membersOf } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { putWork, type Work, workInRoom, workToWatch } from '../../store/work.js';
import { accountOf, type Context } from '../config/context.js';
import { hasCopyBy } from '../guard/copies.js';
import { filesLeft } from '../guard/leftovers.js';
import { fileOfWork, versionOf } from '../guard/versions.js';
import { restoreCommand } from '../guard/wording.js';
import { checkoutId, rootOfCheckout } from '../rooms/scope.js';
import type { NeedOf } from './need.js';

export type Endangered = NeedOf<'left' | 'lost'>;

/** Git is asked at most this often. */
const RECHECK_MS = 2000;

interface Suspect {
  room: number;
  agent: string;
  top: string;
  work: Work[];
}

interface Watched {
  leftovers: (Leftover & { takenUp: string[] })[];
  suspects: Suspect[];
}

async function suspectsOf(tx: Tx, account: string): Promise<Suspect[]> {
  const suspects: Suspect[] = [];
  const here = (await workToWatch(tx)).filter(
    ({ checkout }) => checkout === checkoutId(account, rootOfCheckout(checkout)),
  );
  for (const work of groupBy(here, ({ agent, checkout }) => `${agent} ${checkout}`).values()) {
    const [{ agent, checkout }] = work;
    const rooms = await Promise.all((await membershipsOf(tx, agent)).map(({ room }) => membersOf(tx, room)));
    const all = rooms.flat();
    const own = all.filter((member) => member.agent === agent);
    const member = own.find(({ room, ownRoom }) => room === ownRoom) ?? own[0];
    // What vanishes from under an agent that has always been alone is the person's own doing.
    if (member && (all.length > own.length || work.some(({ loss }) => loss)))
      suspects.push({ room: member.room, agent: member.name, top: rootOfCheckout(checkout), work });
  }
  return suspects;
}

async function readWatched(tx: Tx, account: string): Promise<Watched> {
  const leftovers: Watched['leftovers'] = [];
  for (const leftover of await undismissedLeftovers(tx)) {
    const [members, work] = await Promise.all([membersOf(tx, leftover.room), workInRoom(tx, leftover.room)]);
    const active = work.filter(({ agent }) => members.some((member) => member.agent === agent && member.present));
    leftovers.push({ ...leftover, takenUp: active.map(fileOfWork) });
  }
  return { leftovers, suspects: await suspectsOf(tx, account) };
}

/** The rows whose files hold nothing of the agent's any more, although no commit has it. */
async function lostAmong({ top, work }: Suspect): Promise<Work[]> {
  const versions = await Promise.all(work.map((one) => versionOf(fileOfWork(one), one)));
  const changed = work.filter((one, index) => versions[index]?.digest !== one.ownDigest);
  if (changed.length === 0) return [];
  const dirty = existsSync(top)
    ? await dirtyAmong(
        top,
        changed.map(({ path }) => path),
      )
    : undefined;
  const lost: Work[] = [];
  for (const one of dirty ? changed : []) {
    const isGone = !dirty?.has(one.path) || !existsSync(fileOfWork(one));
    if (isGone && !(await wasCommitted(top, one.path, one.ownBlob, one.editedAt))) lost.push(one);
  }
  return lost;
}

async function examine({ settings }: Context, { leftovers, suspects }: Watched): Promise<Endangered[]> {
  const found: Endangered[] = [];
  for (const suspect of suspects) {
    const { room, agent, top } = suspect;
    const lost = await lostAmong(suspect);
    const [first, ...more] = lost.map(fileOfWork).filter((file) => hasCopyBy(settings.home, file, agent));
    const restore = first === undefined ? null : restoreCommand(agent, [first, ...more]);
    found.push({ kind: 'lost', room, agent, directory: top, paths: lost.map(({ path }) => path), restore });
  }
  for (const leftover of leftovers) {
    const { room, name, ending, leftAt, lastWords, takenUp } = leftover;
    const directory = rootOfCheckout(leftover.checkout);
    const files = (await filesLeft(leftover, settings)).filter((file) => !takenUp.includes(file));
    const paths = files.map((file) => slashedRelative(directory, file));
    found.push({
      kind: 'left',
      room,
      agent: name,
      ending,
      since: leftAt,
      lastWords,
      directory,
      paths,
    });
  }
  return found.filter(({ paths }) => paths.length > 0);
}

export async function findEndangered(context: Context, only?: number): Promise<Endangered[]> {
  const { leftovers, suspects } = await context.store.read((tx) => readWatched(tx, accountOf(context.settings)));
  const inScope = ({ room }: { room: number }): boolean => (only ?? room) === room;
  return examine(context, { leftovers: leftovers.filter(inScope), suspects: suspects.filter(inScope) });
}

/** Gives what was last found, and looks again in the background, so that a slow git holds up no page. */
export function endangeredWatcher(context: Context): () => Endangered[] {
  let found: Endangered[] = [];
  let nextLook = 0;
  async function look(): Promise<void> {
    nextLook = Infinity;
    found = await findEndangered(context).catch(() => found);
    nextLook = steadyNow() + RECHECK_MS;
  }
  return () => {
    if (steadyNow() >= nextLook) void look();
    return found;
  };
}

export async function dismissWork(
  context: Context,
  room: number,
  kind: Endangered['kind'],
  agent: string,
): Promise<void> {
  const { store, settings } = context;
  if (kind === 'left') return store.write((tx) => dismissLeftovers(tx, room, agent), [room]);
  const read = (tx: Tx): Promise<Suspect[]> => suspectsOf(tx, accountOf(settings));
  const theirs = (await store.read(read)).filter((one) => one.room === room && one.agent === agent);
  const lost = (await Promise.all(theirs.map(lostAmong))).flat();
  await store.write(async (tx) => {
    for (const work of await workToWatch(tx))
      if (lost.some((one) => one.agent === work.agent && fileOfWork(one) === fileOfWork(work)))
        await putWork(tx, { ...work, loss: 'dismissed' });
  });
}
