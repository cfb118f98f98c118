// The person has read mail that needs no answer. Whoever waits for one stops waiting.

import { groupBy } from '../../base/lists.js';
import { PERSON, setSeen, unseenMailOf } from '../../store/mail.js';
import { closeQuestion, namesAsked, openQuestions, setAsked } from '../../store/questions.js';
import type { Store, Tx } from '../../store/store.js';
import { HUMAN } from '../messages/names.js';

async function dismiss(tx: Tx, room: number, ids: number[]): Promise<void> {
  tx.changed(room);
  for (const id of ids) await setSeen(tx, room, id, PERSON, tx.now);
  for (const question of (await openQuestions(tx, room)).filter(({ id }) => ids.includes(id))) {
    const asked = namesAsked(question);
    if (!asked.includes(HUMAN)) continue;
    const others = asked.filter((name) => name !== HUMAN);
    await (others.length > 0 ? setAsked(tx, question, others) : closeQuestion(tx, room, question.id));
  }
}

export function dismissMail(store: Store, room: number, id: number): Promise<void> {
  return store.write((tx) => dismiss(tx, room, [id]));
}

/** `upTo` has the number of the last mail that the person knows of, by room. */
export function dismissMailUpTo(store: Store, upTo: Map<number, number>): Promise<void> {
  return store.write(async (tx) => {
    const mail = (await unseenMailOf(tx, PERSON)).filter(({ room, id }) => id <= (upTo.get(room) ?? 0));
    for (const [room, some] of groupBy(mail, (one) => one.room))
      await dismiss(
        tx,
        room,
        some.map(({ id }) => id),
      );
  });
}
