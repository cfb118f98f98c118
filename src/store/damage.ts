import { StoreDamage } from '../base/errors.js';
import type { NewMessage } from './message.js';

export function damagedAt(id: number, cause?: unknown): StoreDamage {
  return new StoreDamage(
    `The stored history is damaged at #${id}. \`agent-messaging doctor\` says how to save the rest and recover.`,
    { cause },
  );
}

/** A row has no checksum, so damage shows only here. */
export function parseRow({ id, body }: { id: number; body: string }): NewMessage {
  try {
    return JSON.parse(body) as NewMessage;
  } catch (cause) {
    throw damagedAt(id, cause);
  }
}
