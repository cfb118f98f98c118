// Tells agents in different worktrees that they have changed the same file.
import { steadyNow } from '../../base/clock.js';
import { groupBy, someLabels } from '../../base/lists.js';
import { excerpt } from '../../base/text.js';
import { currentBranch, findCheckout } from '../../git/checkout.js';
import { type FileOverlap, findOverlaps } from '../../git/overlaps.js';
import { membersOf, type NamedMember } from '../../store/members.js';
import { addNote } from '../../store/notes.js';
import { type Overlap, overlapsIn, replaceOverlaps } from '../../store/overlaps.js';
import { getRoom, updateRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { accountOf, type Context } from '../config/context.js';
import { MINUTE } from '../limits.js';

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
  const started = steadyNow();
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
  const pause = Math.min(TURN_LIMIT, Math.max(LEAST_PAUSE, Math.round((steadyNow() - started) * 10)));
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
  const news: News[] = [];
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
      for (const file of files.filter(
        ({ path, conflict }) => !known.has(path) || (conflict && !known.get(path)?.toldConflict),
      )) {
        news.push({ reader: one, peer: other, file }, { reader: other, peer: one, file });
      }
    }
  }
  await tell(tx, news);
  await replaceOverlaps(
    tx,
    room,
    members.map(({ agent }) => agent),
    now,
  );
}

interface News {
  reader: NamedMember;
  peer: NamedMember;
  file: FileOverlap;
}

/** Git cannot say which of the agents in one worktree made a change, so one warning names them all. */
async function tell(tx: Tx, news: News[]): Promise<void> {
  for (const group of groupBy(
    news,
    ({ reader, peer, file }) => `${reader.agent} ${file.conflict} ${peer.checkout}`,
  ).values()) {
    const [{ reader, peer, file }] = group;
    const names = [...new Set(group.map((one) => one.peer.name))].slice(0, 3).join(' or ');
    const branch = currentBranch(peer.directory);
    const who = `${names}${branch ? ` (branch ${excerpt(branch, 60)})` : ''}`;
    const verdict = file.conflict
      ? 'Your versions would conflict in a merge: agree who changes what.'
      : 'So far your versions merge cleanly.';
    await addNote(
      tx,
      reader.room,
      reader.agent,
      `${who} has also changed ${someLabels([...new Set(group.map((one) => one.file.path))])}. ${verdict}`,
    );
  }
}
