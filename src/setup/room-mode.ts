import { existsSync } from 'node:fs';
import { changeConfig } from '../core/config/config-file.js';
import type { Settings } from '../core/config/settings.js';
import type { RoomMode } from '../core/rooms/places.js';

/** Returns what to say. */
export function setRoomMode({ home }: Settings, rooms: RoomMode, dryRun: boolean): string {
  if (dryRun) return `Would make each ${rooms} one room.`;
  const isFirstUse = !existsSync(home);
  changeConfig(home, { rooms });
  if (isFirstUse) return `Each ${rooms} is now one room.`;
  return `Each ${rooms} is now one room, unless a file from \`init\` says otherwise. Agents move at their next call, and every history is kept.`;
}
