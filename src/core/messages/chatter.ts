// Chatter has no row for each reader. A room counts its chatter, and a member counts the part that it need not be
// given any more, so that the unseen part is a subtraction. `seen` holds which numbers have been dealt with.
import { inRanges, type Ranges, unite } from '../../base/ranges.js';
import type { Message, NewMessage } from '../../store/history/message.js';
import { scan } from '../../store/history/paging.js';
import type { Member } from '../../store/members.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';

/** Whether a message is chatter for those who neither sent it nor get it as mail. */
export function isChatter({ origin, to }: NewMessage): boolean {
  return to === undefined && origin !== 'notice' && origin !== 'import';
}

export function seenBy(member: Member): Ranges {
  return JSON.parse(member.seen) as Ranges;
}

export function isUnseenChatter(message: Message, agent: number, seen: Ranges): boolean {
  return (
    isChatter(message) && message.agent !== agent && !message.mailFor?.includes(agent) && !inRanges(seen, message.id)
  );
}

export function unseenChatterCount(room: ChatRoom, member: Member): number {
  return Math.max(0, room.chatter - member.chatterDone);
}

/** The standing of a member for which nothing so far is unseen chatter. */
export function caughtUp(room: ChatRoom): Pick<Member, 'seen' | 'chatterDone'> {
  return { seen: JSON.stringify([[0, room.lastId]]), chatterDone: room.chatter };
}

/** The oldest `most` unseen messages of chatter, and how many were pruned unseen. */
export async function findUnseenChatter(
  tx: Tx,
  room: ChatRoom,
  member: Member,
  most: number,
): Promise<{ messages: Message[]; pruned: number }> {
  const count = unseenChatterCount(room, member);
  const seen = seenBy(member);
  const after = seen[0]?.[1] ?? 0;
  // What was pruned can only be told by counting all that is left.
  const wanted = after + 1 < room.firstId ? count : Math.min(count, most);
  const messages: Message[] = [];
  let found = 0;
  if (wanted === 0) return { messages, pruned: 0 };
  for await (const message of scan(tx, room, { after, from: 'oldest' })) {
    if (!isUnseenChatter(message, member.agent, seen)) continue;
    if (found < most) messages.push(message);
    if (++found === wanted) return { messages, pruned: 0 };
  }
  return { messages, pruned: count - found };
}

/** So far back a resumed session is given the chatter that it missed. */
const MOST_RECOUNTED = 1000;

/** The standing of a member that has seen only `member.seen`, whatever its counter says. */
export async function standingAfter(
  tx: Tx,
  room: ChatRoom,
  member: Member,
): Promise<Pick<Member, 'seen' | 'chatterDone'>> {
  const seen = unite(seenBy(member), [[0, Math.max(room.firstId - 1, room.lastId - MOST_RECOUNTED)]]);
  let unseen = 0;
  for await (const message of scan(tx, room, { after: seen[0]?.[1], from: 'oldest' }))
    if (isUnseenChatter(message, member.agent, seen)) unseen++;
  return { seen: JSON.stringify(seen), chatterDone: room.chatter - unseen };
}

/** Whether there is unseen chatter that no hook has passed over yet. */
export function hasFreshChatter(room: ChatRoom, member: Member): boolean {
  return unseenChatterCount(room, member) > 0 && room.chatter > member.passedChatter;
}

/** The newest `most` messages of that chatter, the newest first. */
export async function findFreshChatter(tx: Tx, room: ChatRoom, member: Member, most: number): Promise<Message[]> {
  const seen = seenBy(member);
  const wanted = hasFreshChatter(room, member) ? Math.min(most, unseenChatterCount(room, member)) : 0;
  const messages: Message[] = [];
  if (wanted === 0) return messages;
  for await (const message of scan(tx, room, { after: Math.max(seen[0]?.[1] ?? 0, member.passedId), from: 'newest' })) {
    if (isUnseenChatter(message, member.agent, seen) && messages.push(message) === wanted) break;
  }
  return messages;
}
