import { isoTime } from '../../base/clock.js';
import { insertPin, type Pin, pinsIn } from '../../store/pins.js';
import { takeNumber } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { checkLine, LIMITS } from '../limits.js';
import { toId, toObject, toText, toTime } from '../values.js';
import { checkPinText, pinId } from './pins.js';

export interface PinJson {
  id: string;
  text: string;
  author: string;
  timestamp: string;
}

export function pinJson(pin: Pin): PinJson {
  return { id: pinId(pin), text: pin.text, author: pin.author, timestamp: isoTime(pin.createdAt) };
}

export function pinFromJson(value: unknown): Omit<Pin, 'room'> {
  const { id, text, author, timestamp } = toObject('it', value);
  return {
    id: toId('id', id, 'P'),
    text: checkPinText(toText('text', text)),
    author: checkLine('author', toText('author', author), LIMITS.name, ''),
    createdAt: toTime('timestamp', timestamp),
  };
}

/** Adds those whose text the room does not have, and returns them. Each keeps its id if the room has not reached that. */
export async function adoptPins(tx: Tx, room: number, pins: Omit<Pin, 'room'>[]): Promise<Pin[]> {
  const known = new Set((await pinsIn(tx, room)).map(({ text }) => text));
  const added: Pin[] = [];
  for (const given of pins) {
    if (known.has(given.text)) continue;
    known.add(given.text);
    const pin = { ...given, room, id: await takeNumber(tx, room, 'last_pin', given.id) };
    await insertPin(tx, pin);
    added.push(pin);
  }
  return added;
}
