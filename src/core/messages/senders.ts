import { membersOf } from '../../store/members.js';
import type { Message } from '../../store/message.js';
import type { Tx } from '../../store/store.js';

/** Marks the messages whose sender's name has passed to another session since. */
export async function markEarlierSenders(tx: Tx, room: number, messages: Message[]): Promise<Message[]> {
  const fromAgents = messages.filter(({ origin }) => origin === 'agent');
  const holders = new Map(
    fromAgents.length > 0 ? (await membersOf(tx, room)).map((member) => [member.name, member]) : [],
  );
  const earlier = new Set(
    fromAgents.filter(({ sender, agent, generation }) => {
      const holder = holders.get(sender);
      return holder && (holder.agent !== agent || (generation ?? holder.agentGeneration) !== holder.agentGeneration);
    }),
  );
  return messages.map((message) => (earlier.has(message) ? { ...message, fromEarlierSession: true } : message));
}
