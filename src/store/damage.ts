import { StoreDamage } from '../base/errors.js';
import type { Message, NewMessage } from './message.js';

/** A message as the tables `messages` and `set_aside` hold it. */
export interface MessageRow {
  id: number;
  body: string;
}

export function damagedAt(id: number, cause?: unknown): StoreDamage {
  return new StoreDamage(
    `The stored history is damaged at #${id}.`,
    '`agent-messaging doctor` says how to save the rest and recover.',
    { cause },
  );
}

/** A row has no checksum, so damage shows only here. */
export function parseRow({ id, body }: MessageRow): NewMessage {
  try {
    return JSON.parse(body) as NewMessage;
  } catch (cause) {
    throw damagedAt(id, cause);
  }
}

export function messageOf(row: MessageRow): Message {
  return Object.assign(parseRow(row), { id: row.id });
}
