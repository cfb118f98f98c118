import type { NameHolder } from '../../store/members.js';
import { type Message, sessionOf } from '../../store/message.js';

/** Marks the messages whose sender's name has passed to another session since. */
export function markEarlierSenders(agents: NameHolder[], messages: Message[]): Message[] {
  const holders = new Map(agents.map((agent) => [agent.name, agent]));
  return messages.map((message) => {
    const holder = message.origin === 'agent' ? holders.get(message.sender) : undefined;
    const isSame =
      !holder || (holder.key === message.agent && (sessionOf(message) ?? holder.session) === holder.session);
    return isSame ? message : { ...message, fromEarlierSession: true };
  });
}
