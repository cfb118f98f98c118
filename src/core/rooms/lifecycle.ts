import { DAY } from '../../base/clock.js';
import { deleteImports } from '../../store/request-keys.js';
import { deleteUnusedRooms, updateRoom } from '../../store/rooms.js';
import type { Lifecycle } from '../lifecycle.js';

export const roomsLifecycle: Lifecycle = {
  async roomForgotten(tx, room) {
    await deleteImports(tx, room.key);
    // A room that counts as used is never dropped, so its numbers are not reused and its room file is not imported again.
    await updateRoom(tx, room.key, { usedAt: room.usedAt ?? tx.now, importRetention: null });
  },
  tidy: (tx) => deleteUnusedRooms(tx, tx.now - DAY),
};
