// Keeping a room's tasks true. Every change to them ends with offers, and since tasks also become ready when a claim ends
// or a holder stays away, releases and servers' beats look too.

import { steadyNow } from '../../base/clock.js';
import { getRoom } from '../../store/rooms.js';
import type { Transactions, Tx } from '../../store/store.js';
import { countUnfinished, roomsWithUnfinishedTasks, type Task } from '../../store/tasks.js';
import type { Acting, Actor } from '../actor.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { Comparer } from '../claims/comparing.js';
import { scopeOf } from '../rooms/scope.js';
import { reopenAbandoned } from './holding.js';
import { makeOffers } from './offers.js';

export function changeTasks<T>(actor: Actor, work: (tx: Tx, acting: Acting) => Promise<T>): Promise<T> {
  return new Comparer().run((compare) =>
    actor.write(async (tx, acting) => {
      await reopenAbandoned(tx, acting.room.key);
      const result = await work(tx, acting);
      await makeOffers(tx, acting.room, compare, acting.by.key);
      return result;
    }),
  );
}

/** Returns the tasks that are taken. It does without if the store is busy, since the next beat tries again. */
async function settle(store: Transactions, room: number): Promise<Task[]> {
  const settling = new Comparer().run((compare) =>
    store.write(
      async (tx) => {
        const taken = await reopenAbandoned(tx, room);
        await makeOffers(tx, await getRoom(tx, room), compare);
        return taken;
      },
      [room],
      steadyNow() + BOOKKEEPING_MS,
    ),
  );
  return (await tryToWrite(settling)) ?? [];
}

export async function afterBeat(store: Transactions, agent: number): Promise<void> {
  for (const room of await store.read((tx) => roomsWithUnfinishedTasks(tx, agent))) await settle(store, room);
}

/** A claim in this room has ended, which may free tasks anywhere in its repository. Returns this room's taken tasks. */
export async function afterRelease(store: Transactions, room: number): Promise<Task[]> {
  const reading = store.read(async (tx) => {
    const { rooms } = await scopeOf(tx, await getRoom(tx, room));
    const counts = await Promise.all(rooms.map(({ key }) => countUnfinished(tx, key)));
    return rooms.filter((_, index) => counts[index] !== 0);
  });
  const taken: Task[] = [];
  for (const { key } of (await tryToWrite(reading)) ?? []) taken.push(...(await settle(store, key)));
  return taken.filter((task) => task.room === room);
}
