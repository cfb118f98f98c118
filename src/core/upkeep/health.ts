import { StoreDamage } from '../../base/errors.js';
import { figure, visible } from '../../base/text.js';
import { salvage } from '../../store/history/paging.js';
import { allRooms } from '../../store/rooms.js';
import type { Context } from '../config/context.js';

export function describeLoss(lost: number[]): string {
  return `${figure(lost.length)} message(s) between #${lost[0]} and #${lost.at(-1)} cannot be read`;
}

/** Throws unless every kept message can be read and the store written. Everyday calls touch too little to tell. */
export async function examineStore({ store }: Context): Promise<void> {
  const damaged = (detail: string): StoreDamage =>
    new StoreDamage(`The store in ${store.location} is damaged${detail}.`, store.recovery);
  if (!(await store.isIntact())) throw damaged('');
  for (const { key, path } of await store.read(allRooms)) {
    const { lost } = await salvage(store, key);
    if (lost.length > 0) throw damaged(`: in ${visible(path)}, ${describeLoss(lost)}`);
  }
  await store.tryWriting();
}
