import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorText, Refusal } from '../../base/errors.js';
import { visible } from '../../base/text.js';
import { touch } from '../../store/migrations/index.js';
import { openPreparedRoom, prepareOpening } from '../archive/opening.js';
import type { Context } from '../config/context.js';
import { locate, MARKER_FILE, type Place } from '../rooms/places.js';
import { absorbReplacedRooms } from './merging.js';

export interface Initialised {
  marker: string;
  written: boolean;
  remarks: string[];
}

/** Makes a directory and all below it one room. */
export async function initRoom(context: Context, before: Place): Promise<Initialised> {
  const existing = before.root === before.directory ? before.marker : undefined;
  const marker = existing ?? join(before.directory, MARKER_FILE);
  // A store that cannot be written should stop us before the project is changed.
  await context.store.write(touch);
  if (!existing) writeMarker(marker);
  const opening = await prepareOpening(context, locate(before.directory, before.directory));
  return context.store.write(async (tx) => {
    const remarks: string[] = [];
    const room = await openPreparedRoom(tx, opening, context.settings, remarks);
    return {
      marker,
      written: !existing,
      remarks: [...remarks, ...(await absorbReplacedRooms(tx, room, opening.place, context.settings, true))],
    };
  });
}

function writeMarker(file: string): void {
  try {
    writeFileSync(file, `{ "room": "${randomUUID()}" }\n`, { flag: 'wx' });
  } catch (cause) {
    throw new Refusal(
      'bad-file',
      visible(`Cannot write ${file} (${errorText(cause)}).`),
      'Run init in a directory that you may write to.',
      { cause },
    );
  }
}
