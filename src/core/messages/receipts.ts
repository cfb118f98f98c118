import { type Mail, mailBetween, NEXT_AGENT, PERSON } from '../../store/mail.js';
import type { Message } from '../../store/message.js';
import type { Store } from '../../store/store.js';

/** For each message that is mail, the agents that it is for. */
export type Receipts = Map<number, Mail[]>;

export async function receiptsFor(store: Store, room: number, messages: Message[]): Promise<Receipts> {
  const ids = messages
    .filter(({ mailFor }) => mailFor)
    .map(({ id }) => id)
    .sort((a, b) => a - b);
  const receipts: Receipts = new Map(ids.map((id) => [id, []]));
  if (ids.length === 0) return receipts;
  for (const mail of await store.read((tx) => mailBetween(tx, room, ids[0] ?? 0, ids.at(-1) ?? 0))) {
    if (mail.agent !== PERSON && mail.agent !== NEXT_AGENT) receipts.get(mail.id)?.push(mail);
  }
  return receipts;
}
