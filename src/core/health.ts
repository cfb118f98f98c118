import { StoreFailure } from '../base/errors.js';
import { scan } from '../store/paging.js';
import { allRooms } from '../store/rooms.js';
import type { Context } from './context.js';

/** Throws unless the store can be written and every kept message read. Everyday calls touch too little to tell. */
export async function examineStore({ store, settings }: Context): Promise<void> {
  await store.write(async () => {});
  if (settings.url === undefined) {
    const verdict = (await store.read((tx) => tx.get<{ quick_check: string }>('PRAGMA quick_check(1)')))?.quick_check;
    if (verdict !== 'ok') {
      throw new StoreFailure(
        `The store in ${store.location} is damaged. Close the agents and \`export\` the rooms that can still be read, then move the store.db* files away and \`import\` them.`,
      );
    }
  }
  for (const { key } of await store.read(allRooms)) {
    await store.read(async (tx) => {
      for await (const _ of scan(tx, key, { from: 'newest' }));
    });
  }
}
