import type { NamedMember } from '../../store/members.js';
import type { Message } from '../../store/message.js';

/** Marks the messages whose sender's name has passed to another session since. */
export function markEarlierSenders(members: NamedMember[], messages: Message[]): Message[] {
  const holders = new Map(members.map((member) => [member.name, member]));
  return messages.map((message) => {
    const holder = message.origin === 'agent' ? holders.get(message.sender) : undefined;
    const isSame =
      !holder ||
      (holder.agent === message.agent && (message.generation ?? holder.agentGeneration) === holder.agentGeneration);
    return isSame ? message : { ...message, fromEarlierSession: true };
  });
}
