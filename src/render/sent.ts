import { someNames } from '../base/text.js';
import type { Reach } from '../core/agents/wakes.js';
import type { Answer } from '../core/mail/questions.js';
import type { Sent } from '../core/mail/sending.js';
import { EVERYONE, HUMAN } from '../core/messages/names.js';
import { describeCondition, describeSplit } from './agents.js';

const REACH: Record<Reach, string> = {
  asking: 'Here now',
  busy: 'Busy, gets it after the next tool call',
  serverless: 'Busy with this server turned off, so it gets it when its turn ends and cannot answer',
  waking: 'Being woken',
  idle: 'Idle and out of reach until the next prompt',
};

/** Every line of chatter pays for this list. */
const MOST_NAMED = 3;

function stateOf({ name, reach, hindrance }: Sent['recipients'][number]): string {
  if (hindrance?.condition === 'blocked') return 'Gets it only once the person has answered a permission prompt';
  if (hindrance?.condition === 'failed' && reach === 'waking') return 'Being woken, and may fail again';
  if (name === HUMAN) return 'For the person, who reads it when they next look';
  return reach ? REACH[reach] : 'Away, so it waits';
}

function describeRecipients({ message, recipients, audience, isForNext }: Sent): string[] {
  if (isForNext) return ['No agent is in the room now. The first that joins within a day gets it.'];
  if (recipients.length === 0 && message.origin === 'human' && message.to && message.to[0] !== EVERYONE)
    return [`For the script ${message.to[0]} alone.`];
  if (recipients.length === 0) {
    return [
      audience.length > 0
        ? `Here now, not interrupted: ${audience.length > MOST_NAMED ? `${audience.length} agents` : someNames(audience)}.`
        : 'No other agent is in the room now.',
    ];
  }
  return [...new Set(recipients.map(stateOf))].map(
    (state) =>
      `${state}: ${someNames(recipients.filter((recipient) => stateOf(recipient) === state).map(({ name }) => name))}.`,
  );
}

const MOST_HINDERED = 5;

function describeHindrances({ recipients, message }: Sent): string[] {
  return recipients
    .flatMap(({ name, hindrance }) =>
      hindrance
        ? `${name} ${hindrance.condition === 'failed' ? '' : 'has been '}${describeCondition(hindrance, message.timestamp)}.`
        : [],
    )
    .slice(0, MOST_HINDERED);
}

export function describeSent(sent: Sent, projectArgument: string): string[] {
  return [
    `Message sent: #${sent.message.id}`,
    ...describeRecipients(sent),
    ...describeHindrances(sent),
    ...sent.remarks,
    ...describeSplit(sent.split, projectArgument),
  ];
}

export function whyNoAnswer(
  { asked }: Sent,
  reason: Exclude<Answer, { reply: object }>['reason'],
  seconds: number,
): string {
  const names = someNames(asked.map(({ name }) => name));
  const away = asked.length === 0 ? 'nobody is here to answer' : `${names} ${asked.length > 1 ? 'are' : 'is'} away`;
  return `No answer yet: ${{ away, dismissed: 'the person has read it, and dismissed it without one', stuck: `${names} cannot answer now, being blocked at a permission prompt or having failed`, mail: 'you have other mail, and its sender may be waiting for you', store: 'the store could not be read', time: `none came in ${seconds} s` }[reason]}.`;
}
