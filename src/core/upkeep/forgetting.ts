import { dropBefore } from '../../store/history.js';
import { deleteMail } from '../../store/mail.js';
import { membersOf, updateMember } from '../../store/members.js';
import { deleteImports, getRoom, updateRoom } from '../../store/rooms.js';
import type { Context } from '../config/context.js';
import { caughtUp } from '../messages/chatter.js';
import { messageCount } from '../rooms/rooms.js';

/**
 * Deletes a room's history, and returns how many messages that was. The room itself stays for good, so that its
 * numbers are not reused and its room file is not imported again.
 */
export function forgetRoom({ store }: Context, key: number): Promise<number> {
  return store.write(async (tx) => {
    const room = await getRoom(tx, key);
    await dropBefore(tx, key, room.lastId + 1);
    await deleteImports(tx, key);
    await deleteMail(tx, key);
    for (const member of await membersOf(tx, key)) await updateMember(tx, member, { ...caughtUp(room), lease: null });
    await updateRoom(tx, key, { usedAt: room.usedAt ?? tx.now, importRetention: null });
    tx.changed(key);
    return messageCount(room);
  });
}
