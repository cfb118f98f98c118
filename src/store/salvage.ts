// Reads a whole room, around any damage.
import { StoreDamage } from '../base/errors.js';
import type { Message } from './message.js';
import { scan } from './paging.js';
import { getRoom } from './rooms.js';
import type { Store } from './store.js';

/** A stretch that cannot be read is halved, until single messages are left. */
async function readable(store: Store, room: number, first: number, last: number): Promise<Message[]> {
  try {
    return await store.read(async (tx) => {
      const messages: Message[] = [];
      for await (const message of scan(tx, room, { after: first - 1, before: last + 1, from: 'oldest' }))
        messages.push(message);
      return messages;
    });
  } catch (error) {
    if (!(error instanceof StoreDamage)) throw error;
    if (first >= last) return [];
    const middle = Math.floor((first + last) / 2);
    return (await readable(store, room, first, middle)).concat(await readable(store, room, middle + 1, last));
  }
}

/** `lost` holds the numbers of the kept messages that cannot be read. */
export async function salvage(store: Store, room: number): Promise<{ messages: Message[]; lost: number[] }> {
  const { lastId } = await store.read((tx) => getRoom(tx, room));
  const messages = await readable(store, room, 1, lastId);
  // Asked afterwards, so that what was pruned meanwhile does not count as lost.
  const { firstId } = await store.read((tx) => getRoom(tx, room));
  const found = new Set(messages.map(({ id }) => id));
  const lost: number[] = [];
  for (let id = firstId; id <= lastId; id++) if (!found.has(id)) lost.push(id);
  return { messages, lost };
}
