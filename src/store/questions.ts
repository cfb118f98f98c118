// Only open questions are stored.
import { columns, insert, update } from './sql.js';
import type { Tx } from './store.js';

export interface Question {
  room: number;
  /** The number of the message that asks it. */
  id: number;
  /** Null for the person or a script. */
  asker: number | null;
  askerName: string;
  /** The names of those asked, separated by commas. */
  asked: string;
  excerpt: string;
}

const QUESTION = columns<Question>('questions', ['room', 'id', 'asker', 'askerName', 'asked', 'excerpt']);

/** None if it was put to the room. */
export const namesAsked = ({ asked }: Question): string[] => asked.split(',').filter(Boolean);

export function insertQuestion(tx: Tx, question: Question): Promise<void> {
  return insert(tx, 'questions', { ...question });
}

export function openQuestions(tx: Tx, room: number): Promise<Question[]> {
  return tx.all(`SELECT ${QUESTION} FROM questions WHERE room = $1 ORDER BY id`, room);
}

export function setAsked(tx: Tx, { room, id }: Question, names: string[]): Promise<void> {
  return update(tx, 'questions', { room, id }, { asked: names.join() });
}

export function closeQuestion(tx: Tx, room: number, id: number): Promise<void> {
  return tx.run('DELETE FROM questions WHERE room = $1 AND id = $2', room, id);
}

export function closeQuestionsOf(tx: Tx, room: number, asker: number): Promise<void> {
  return tx.run('DELETE FROM questions WHERE room = $1 AND asker = $2', room, asker);
}

type Located = Pick<Question, 'room' | 'id'>;

/** Lets whoever waits for the answer follow a question into the room that replaced its own. */
export async function recordForwarding(tx: Tx, { room, id }: Located, into: Located): Promise<void> {
  await update(tx, 'waits', { room, question: id }, { room: into.room, question: into.id });
  await insert(tx, 'forwarded', { room, id, intoRoom: into.room, intoId: into.id });
}

export function forwardingOf(tx: Tx, { room, id }: Located): Promise<Located | undefined> {
  return tx.get('SELECT into_room AS room, into_id AS id FROM forwarded WHERE room = $1 AND id = $2', room, id);
}

/** The new number of a question that had `id` in a replaced room, if the agent has yet to be given it under that number. */
export async function renumbered(tx: Tx, room: number, agent: number, id: number): Promise<number | undefined> {
  const sql = `SELECT into_id AS id FROM forwarded JOIN mail ON mail.room = into_room AND mail.id = into_id
    WHERE into_room = $1 AND mail.agent = $2 AND forwarded.id = $3 AND seen_at IS NULL`;
  return (await tx.get<{ id: number }>(sql, room, agent, id))?.id;
}
