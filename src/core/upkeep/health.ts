import { StoreDamage } from '../../base/errors.js';
import { figure, visible } from '../../base/text.js';
import { touch } from '../../store/migrations/index.js';
import { allRooms } from '../../store/rooms.js';
import { salvage } from '../../store/salvage.js';
import { SQLITE_RECOVERY } from '../../store/sqlite/failures.js';
import type { Context } from '../config/context.js';

const POSTGRES_RECOVERY =
  'Restore the database from a backup, or `export` the room, which saves all that can be read, `forget` it and `import` the file.';
/** Each writes one page. Together they need the space of a few sends, which one alone may find on a full disk. */
const SQLITE_TRIAL_WRITES = 32;

export function describeLoss(lost: number[]): string {
  return `${figure(lost.length)} message(s) between #${lost[0]} and #${lost.at(-1)} cannot be read`;
}

/** Throws unless every kept message can be read and the store written. Everyday calls touch too little to tell. */
export async function examineStore({ store, settings }: Context): Promise<void> {
  const embedded = settings.url === undefined;
  const damaged = (detail: string): StoreDamage =>
    new StoreDamage(
      `The store in ${store.location} is damaged${detail}. ${embedded ? SQLITE_RECOVERY : POSTGRES_RECOVERY}`,
    );
  if (embedded) {
    const verdict = await store.read((tx) => tx.get<{ quick_check: string }>('PRAGMA quick_check(1)'));
    if (verdict?.quick_check !== 'ok') throw damaged('');
  }
  for (const { key, path } of await store.read(allRooms)) {
    const { lost } = await salvage(store, key);
    if (lost.length > 0) throw damaged(`: in ${visible(path)}, ${describeLoss(lost)}`);
  }
  for (let left = embedded ? SQLITE_TRIAL_WRITES : 1; left > 0; left--) await store.write(touch);
}
