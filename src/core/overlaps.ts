// Tells agents in different worktrees that they have changed the same file.
import { excerpt } from '../base/text.js';
import { currentBranch, findCheckout } from '../git/checkout.js';
import { type FileOverlap, findOverlaps } from '../git/overlaps.js';
import { membersOf, type NamedMember } from '../store/members.js';
import { addNote } from '../store/notes.js';
import { type Overlap, overlapsIn, replaceOverlaps } from '../store/overlaps.js';
import { getRoom, updateRoom } from '../store/rooms.js';
import type { Tx } from '../store/store.js';
import { accountOf, type Context } from './context.js';
import { someLabels } from './lapsing.js';
import { MINUTE } from './limits.js';

const LEAST_PAUSE = 5000;
/** If the process that took a turn dies, the next turn comes after this time. */
const TURN_LIMIT = MINUTE;

/** The active agents on this machine that have a peer in another worktree of their repository. */
async function comparable(tx: Tx, { settings }: Context, room: number): Promise<NamedMember[]> {
  const local = (await membersOf(tx, room)).filter(
    ({ present, repository, account }) => present && repository !== null && account === accountOf(settings),
  );
  return local.filter((one) =>
    local.some((other) => other.repository === one.repository && other.checkout !== one.checkout),
  );
}

/** 0 if this process may scan now and no other will, else how long until it may. Undefined if there is nothing to compare. */
export async function takeScanTurn(context: Context, room: number): Promise<number | undefined> {
  async function pause(tx: Tx): Promise<number | undefined> {
    if ((await comparable(tx, context, room)).length === 0) return undefined;
    const left = (await getRoom(tx, room)).scanAfter - tx.now;
    // More than that is left only if the clock was set back.
    return left > TURN_LIMIT ? 0 : Math.max(0, left);
  }
  const first = await context.store.read(pause);
  if (first !== 0) return first;
  return context.store.write(
    async (tx) => {
      const left = await pause(tx);
      if (left === 0) await updateRoom(tx, room, { scanAfter: tx.now + TURN_LIMIT });
      return left;
    },
    [room],
  );
}

/** Call with a turn taken. Git runs outside any transaction. */
export async function scanOverlaps(context: Context, room: number): Promise<void> {
  const started = process.uptime();
  const members = await context.store.read((tx) => comparable(tx, context, room));
  const tops = new Map(members.map(({ agent, directory }) => [agent, findCheckout(directory)?.top]));
  const found: FileOverlap[] = [];
  for (const repository of new Set(members.map((member) => member.repository))) {
    const worktrees = members.flatMap((member) =>
      member.repository === repository ? (tops.get(member.agent) ?? []) : [],
    );
    found.push(...(await findOverlaps([...new Set(worktrees)])));
  }
  // A slow repository is looked at less often, so that git takes a tenth of the time at most.
  const pause = Math.min(TURN_LIMIT, Math.max(LEAST_PAUSE, Math.round((process.uptime() - started) * 10_000)));
  await context.store.write(
    async (tx) => {
      const still = (await comparable(tx, context, room)).filter(({ agent }) => tops.has(agent));
      await record(tx, room, still, (member, top) => tops.get(member.agent) === top, found);
      await updateRoom(tx, room, { scanAfter: tx.now + pause });
    },
    [room],
  );
}

async function record(
  tx: Tx,
  room: number,
  members: NamedMember[],
  worksIn: (member: NamedMember, top: string) => boolean,
  found: FileOverlap[],
): Promise<void> {
  const before = await overlapsIn(tx, room);
  const now: Overlap[] = [];
  for (const one of members) {
    for (const other of members.filter(({ agent }) => agent > one.agent)) {
      const known = new Map(
        before.filter((old) => old.one === one.agent && old.other === other.agent).map((old) => [old.path, old]),
      );
      const files = found.filter(
        ({ tops: [a, b] }) => (worksIn(one, a) && worksIn(other, b)) || (worksIn(one, b) && worksIn(other, a)),
      );
      for (const { path, conflict } of files) {
        now.push({
          one: one.agent,
          other: other.agent,
          path,
          conflict: conflict ? 1 : 0,
          toldConflict: conflict ? 1 : (known.get(path)?.toldConflict ?? 0),
        });
      }
      const news = files.filter(
        ({ path, conflict }) => !known.has(path) || (conflict && !known.get(path)?.toldConflict),
      );
      await tell(tx, one, other, news);
      await tell(tx, other, one, news);
    }
  }
  await replaceOverlaps(
    tx,
    room,
    members.map(({ agent }) => agent),
    now,
  );
}

async function tell(tx: Tx, reader: NamedMember, peer: NamedMember, news: FileOverlap[]): Promise<void> {
  for (const conflict of [true, false]) {
    const files = news.filter((file) => file.conflict === conflict).map(({ path }) => ({ label: path }));
    if (files.length === 0) continue;
    const branch = currentBranch(peer.directory);
    const who = `${peer.name}${branch ? ` (branch ${excerpt(branch, 60)})` : ''}`;
    const verdict = conflict
      ? 'Your versions would conflict in a merge: agree who changes what.'
      : 'So far your versions merge cleanly.';
    await addNote(tx, reader.room, reader.agent, `${who} has also changed ${someLabels(files)}. ${verdict}`);
  }
}
