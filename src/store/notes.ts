// A note is a line from us to one agent. It travels like mail, but wakes nobody and is no part of the history.
import { PERSON } from './mail.js';
import { insert } from './sql.js';
import type { Tx } from './store.js';

export interface Note {
  key: number;
  text: string;
}

/** Nothing is ever handed to the person, so they get none. */
export async function addNote(tx: Tx, room: number, agent: number, text: string): Promise<void> {
  tx.changed(room);
  if (agent !== PERSON) await insert(tx, 'notes', { room, agent, text });
}

export function unseenNotes(tx: Tx, room: number, agent: number): Promise<Note[]> {
  return tx.all(
    'SELECT key, text FROM notes WHERE agent = $2 AND room = $1 AND seen_at IS NULL ORDER BY key',
    room,
    agent,
  );
}

export function setNoteSeen(tx: Tx, key: number, seenAt: number | null): Promise<void> {
  return tx.run('UPDATE notes SET seen_at = $2 WHERE key = $1', key, seenAt);
}

export function deleteUnseenNote(tx: Tx, room: number, agent: number, text: string): Promise<void> {
  return tx.run(
    'DELETE FROM notes WHERE agent = $2 AND room = $1 AND seen_at IS NULL AND text = $3',
    room,
    agent,
    text,
  );
}

export function deleteNotesOf(tx: Tx, agent: number): Promise<void> {
  return tx.run('DELETE FROM notes WHERE agent = $1', agent);
}

export function deleteNotesSeenBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM notes WHERE seen_at < $1', time);
}
