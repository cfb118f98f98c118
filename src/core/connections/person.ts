// What the person and scripts do in a room. They have no agent, and so no connection.

import { BadInput } from '../../base/errors.js';
import { shellWord } from '../../base/quoting.js';
import { quote, visible } from '../../base/text.js';
import { allAgents } from '../../store/agents.js';
import { insertKey, madeWithKey } from '../../store/request-keys.js';
import { getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import type { Actor } from '../actor.js';
import { openPreparedRoom, prepareOpening } from '../archive/opening.js';
import { Comparer } from '../claims/comparing.js';
import { type Freed, freeConflicting, freePattern } from '../claims/releasing.js';
import { parseResources } from '../claims/resources.js';
import type { Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { type Draft, type Sender, type Sent, sendIn } from '../mail/sending.js';
import { THE_PERSON } from '../messages/addressing.js';
import { checkMessage } from '../messages/limits.js';
import { findByName, HUMAN, isGivenName, nameProblem } from '../messages/names.js';
import type { Place } from '../rooms/places.js';
import { findRoom, placeOfRoom } from '../rooms/rooms.js';
import { scopeOf } from '../rooms/scope.js';
import { afterRelease } from '../tasks/settling.js';
import { dropEndedIn } from '../upkeep/leaving.js';

async function scriptSender(tx: Tx, name: string): Promise<Sender> {
  const isAgents = isGivenName(name) || findByName(await allAgents(tx), name) !== undefined;
  const problem = nameProblem(name) ?? (isAgents ? `${quote(name)} is an agent's name` : undefined);
  if (problem) throw new BadInput(`as: ${problem}.`, 'Choose a name for the script, such as "ci".', { argument: 'as' });
  return { origin: 'script', sender: name };
}

function personSender({ login }: Settings): Sender {
  return { origin: 'human', sender: HUMAN, author: login };
}

function remarkOnSubfolder({ checkout, root, marker }: Place): string[] {
  if (!checkout || marker || root === checkout.top) return [];
  const top = visible(shellWord(checkout.top));
  return [
    `warning: No agent is in the room of ${visible(root)}. Those started at the repository's top are in another: for theirs, add --project ${top}`,
  ];
}

/** The person, in the room of a place. The room is created if need be, and `tell` gets what they should know of that. */
export function personAt(context: Context, place: Place, tell: (...remarks: string[]) => void): Actor {
  const { store, settings } = context;
  const told = new Set<string>();
  return {
    context,
    place: async () => place,
    async write(work) {
      const opening = await prepareOpening(context, place);
      const { result, said } = await store.write(async (tx) => {
        const said: string[] = [];
        const room = await openPreparedRoom(tx, opening, settings, said);
        if ((await dropEndedIn(tx, room.key)).length === 0) said.push(...remarkOnSubfolder(place));
        return { result: await work(tx, { by: THE_PERSON, room, place }), said };
      });
      tell(...said.filter((remark) => !told.has(remark)));
      for (const remark of said) told.add(remark);
      return result;
    },
  };
}

/** The person, in a room that exists. */
export function personIn(context: Context, key: number): Actor {
  const { store } = context;
  return {
    context,
    place: async () => placeOfRoom(await store.read((tx) => getRoom(tx, key))),
    write: (work) =>
      store.write(
        async (tx) => {
          await dropEndedIn(tx, key);
          const room = await getRoom(tx, key);
          return work(tx, { by: THE_PERSON, room, place: placeOfRoom(room) });
        },
        [key],
      ),
  };
}

/** Sends as Human into a room that exists. A `sendKey` that was used there before stores nothing, and gives that message's number. */
export function sendToRoom(
  { store, settings }: Context,
  key: number,
  draft: Draft,
  sendKey?: string,
): Promise<Sent | { repeats: number }> {
  checkMessage(draft.content, draft.metadata);
  return store.write(
    async (tx) => {
      const repeats = sendKey === undefined ? undefined : await madeWithKey(tx, key, sendKey);
      if (repeats !== undefined) return { repeats };
      const present = await dropEndedIn(tx, key);
      const sent = await sendIn(tx, { room: await getRoom(tx, key), present }, personSender(settings), draft, settings);
      if (sendKey !== undefined) await insertKey(tx, key, sendKey, sent.message.id);
      return sent;
    },
    [key],
  );
}

/** Sends as Human, or under the name of a script. */
export async function sendAsPerson(context: Context, place: Place, draft: Draft, script?: string): Promise<Sent> {
  checkMessage(draft.content, draft.metadata);
  const { store, settings } = context;
  const opening = await prepareOpening(context, place);
  return store.write(async (tx) => {
    const sender: Sender = script === undefined ? personSender(settings) : await scriptSender(tx, script.normalize());
    const remarks: string[] = [];
    const room = await openPreparedRoom(tx, opening, settings, remarks);
    const present = await dropEndedIn(tx, room.key);
    const sent = await sendIn(tx, { room, place, present }, sender, draft, settings);
    return { ...sent, remarks: [...remarks, ...sent.remarks] };
  });
}

export async function freeClaims({ store }: Context, place: Place, given: string[]): Promise<Freed> {
  const resources = parseResources(place, given, 'resource');
  const outcome = await new Comparer().run((compare) =>
    store.write(async (tx) => {
      const room = await findRoom(tx, place);
      if (room) await dropEndedIn(tx, room.key);
      return freeConflicting(tx, await scopeOf(tx, room ?? { key: 0, path: place.path }, place), resources, compare);
    }),
  );
  for (const room of new Set(outcome.freed.map(({ stored }) => stored.room))) await afterRelease(store, room);
  return outcome;
}

/** The person frees one claim, named by its pattern. With `holder`, not one that another has taken since. */
export async function freeClaim({ store }: Context, room: number, pattern: string, holder?: string): Promise<void> {
  await store.write((tx) => freePattern(tx, room, pattern, holder));
  await afterRelease(store, room);
}
