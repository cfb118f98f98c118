import { namesAsked, openQuestions } from '../../store/questions.js';
import type { Tx } from '../../store/store.js';
import { waitsIn } from '../../store/waits.js';
import { HUMAN } from '../messages/names.js';
import { isStillWaiting } from '../rooms/changes.js';

export interface OpenQuestion {
  id: number;
  asker: string;
  /** Empty if it was put to the room. */
  asked: string[];
  excerpt: string;
  /** Whether the asker is in a call that waits for the answer. */
  waiting: boolean;
}

export async function questionsIn(tx: Tx, room: number): Promise<OpenQuestion[]> {
  const [questions, waits] = await Promise.all([openQuestions(tx, room), waitsIn(tx, room)]);
  return questions.flatMap((question) => {
    const { id, asker, askerName, excerpt } = question;
    const waiting = waits.some((wait) => wait.question === id && isStillWaiting(wait, tx.now));
    // A script has left when its wait is over. The person never leaves.
    if (asker === null && askerName !== HUMAN && !waiting) return [];
    return { id, asker: askerName, asked: namesAsked(question), excerpt, waiting };
  });
}
