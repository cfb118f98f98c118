// A pin is a decision that lasts. Every briefing has all of them.

import { Refusal } from '../../base/errors.js';
import { visible } from '../../base/text.js';
import { PERSON } from '../../store/mail.js';
import { membersOf } from '../../store/members.js';
import { addNote } from '../../store/notes.js';
import { deletePin, insertPin, type Pin, pinsIn } from '../../store/pins.js';
import { takeNumber } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import type { Acting, Actor } from '../actor.js';
import { livingIn } from '../agents/presence.js';
import type { Connection } from '../connection.js';
import { checkLine, LIMITS } from '../limits.js';
import { HUMAN } from '../messages/names.js';

export const pinId = ({ id }: Pick<Pin, 'id'>): string => `P${id}`;

export const describePin = (pin: Pin): string => `${pinId(pin)} by ${visible(pin.author)}: ${visible(pin.text)}`;

export const checkPinText = (text: string): string =>
  checkLine('text', text, LIMITS.pin, 'Write the decision in a sentence or two.');

export function tooManyPins(): Refusal {
  return new Refusal(
    'limit',
    `That would take the room past the limit of ${LIMITS.pins} pins.`,
    'Remove one that no longer holds, or join two.',
  );
}

async function tellOthers(tx: Tx, { room, by }: Acting, agents: number[], text: string): Promise<void> {
  for (const key of agents) if (key !== by.key) await addNote(tx, room.key, key, text);
}

/** Pinning a text again gives the pin that it has. The person's pin takes the place of an agent's, so that only they can remove it. */
async function add(tx: Tx, acting: Acting, text: string): Promise<Pin> {
  const { room, by } = acting;
  const pins = await pinsIn(tx, room.key);
  const same = pins.find((pin) => pin.text === text);
  if (same && (by.key !== PERSON || same.author === HUMAN)) return same;
  if (same) await deletePin(tx, same);
  else if (pins.length >= LIMITS.pins) throw tooManyPins();
  const id = same?.id ?? (await takeNumber(tx, room.key, 'last_pin'));
  const pin = { room: room.key, id, text, author: by.name, createdAt: tx.now };
  await insertPin(tx, pin);
  const present = (await livingIn(tx, room.key)).map(({ key }) => key);
  await tellOthers(tx, acting, present, `New pin ${describePin(pin)}`);
  return pin;
}

async function remove(tx: Tx, acting: Acting, id: number): Promise<Pin> {
  const pins = await pinsIn(tx, acting.room.key);
  const pin = pins.find((one) => one.id === id);
  if (!pin)
    throw new Refusal(
      'not-found',
      `There is no pin ${pinId({ id })} in this room.`,
      pins.length > 0 ? `Its pins: ${pins.map(pinId).join(', ')}.` : 'It has no pins.',
    );
  if (pin.author === HUMAN && acting.by.key !== PERSON)
    throw new Refusal(
      'not-allowed',
      `${pinId(pin)} is the person's pin, and only they can remove it.`,
      'Ask them with send_message (to: ["Human"]).',
    );
  await deletePin(tx, pin);
  // Also those who are away: a resumed session has the pin in its context, and a briefing names only those that hold.
  const members = (await membersOf(tx, acting.room.key)).map(({ agent }) => agent);
  await tellOthers(tx, acting, members, `${acting.by.name} removed the pin ${describePin(pin)}`);
  return pin;
}

export interface PinChange {
  room: number;
  added: Pin | undefined;
  removed: Pin | undefined;
}

/** With both, one pin replaces another in one step. */
export function changePins(
  actor: Actor,
  change: { text?: string | undefined; remove?: number | undefined },
): Promise<PinChange> {
  const text = change.text === undefined ? undefined : checkPinText(change.text);
  return actor.write(async (tx, acting) => ({
    room: acting.room.key,
    removed: change.remove === undefined ? undefined : await remove(tx, acting, change.remove),
    added: text === undefined ? undefined : await add(tx, acting, text),
  }));
}

export function pinsForAgent(
  connection: Connection,
  projectPath: string | undefined,
): Promise<{ room: number | undefined; pins: Pin[] }> {
  return connection.read(projectPath, async (tx, { room }) => ({
    room: room?.key,
    pins: room ? await pinsIn(tx, room.key) : [],
  }));
}
