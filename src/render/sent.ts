import { groupBy } from '../base/lists.js';
import { someNames } from '../base/text.js';
import type { Reach } from '../core/agents/wakes.js';
import type { Preview } from '../core/mail/preview.js';
import type { Answer } from '../core/mail/questions.js';
import type { Sent } from '../core/mail/sending.js';
import { EVERYONE, HUMAN } from '../core/messages/names.js';
import { describeCondition, describeSplit } from './agents.js';

type State = Reach | 'unsure' | 'blocked' | 'failed' | 'person' | 'away';

/** What a sender reads. `before` is for a preview, where that needs other words. */
const STATES: Record<State, { sent: string; before?: string }> = {
  waking: { sent: 'Being woken', before: 'Will be woken' },
  unsure: {
    sent: 'Being woken',
    before: 'Quiet for a while, so gets it after the next tool call, or is woken if stopped',
  },
  failed: { sent: 'Being woken, and may fail again', before: 'Will be woken, and may fail again' },
  asking: { sent: 'Here now', before: 'Here now, gets it when it next checks for mail' },
  busy: { sent: 'Busy, gets it after the next tool call' },
  polling: { sent: 'Busy, gets it after the next tool call, or once a command that it is waiting for has ended' },
  serverless: { sent: 'Busy with this server turned off, so it gets it when its turn ends and cannot answer' },
  blocked: {
    sent: 'Gets it only once the person has answered a permission prompt',
    before: 'Gets it only once you have answered its permission prompt',
  },
  idle: { sent: 'Idle and out of reach until the next prompt' },
  person: { sent: 'For the person, who reads it when they next look' },
  away: { sent: 'Away, so it waits' },
};

export const ALREADY_SENT = 'It had arrived before, and was not sent again.';

/** The result of every send without recipients has this list, so it is kept short. */
const MOST_NAMED = 3;

function stateOf({ name, reach, isBusy, hindrance }: Sent['recipients'][number]): State {
  if (hindrance?.condition === 'blocked') return 'blocked';
  if (hindrance?.condition === 'failed' && reach === 'waking') return 'failed';
  if (isBusy && reach === 'waking') return 'unsure';
  return name === HUMAN ? 'person' : (reach ?? 'away');
}

function byState(recipients: Sent['recipients'], words: (state: State) => string): string[] {
  return [...groupBy(recipients, (recipient) => words(stateOf(recipient)))].map(
    ([heading, some]) => `${heading}: ${someNames(some.map(({ name }) => name))}.`,
  );
}

/** For a message from the person that has no recipients. */
function forScript(to: string[] | undefined): string | undefined {
  return to && to[0] !== EVERYONE ? `For the script ${to[0]} alone.` : undefined;
}

function describeRecipients({ message, recipients, audience, isForNext }: Sent): string[] {
  if (isForNext) return ['No agent is in the room now. The first that joins within a day gets it.'];
  const script = recipients.length === 0 && message.origin === 'human' && forScript(message.to);
  if (script) return [script];
  if (recipients.length === 0) {
    return [
      audience.length > 0
        ? `Here now, not interrupted: ${audience.length > MOST_NAMED ? `${audience.length} agents` : someNames(audience)}.`
        : 'No other agent is in the room now.',
    ];
  }
  return byState(recipients, (state) => STATES[state].sent);
}

export function describePreview({ recipients, to, resumed }: Preview, quiet = false): string[] {
  if (quiet) return ["Quiet: it is nobody's mail, and nobody will be woken."];
  const wakingFirst = recipients.toSorted((a, b) => Number(b.reach === 'waking') - Number(a.reach === 'waking'));
  return [
    ...(recipients.length > 0
      ? byState(wakingFirst, (state) => STATES[state].before ?? STATES[state].sent)
      : [forScript(to) ?? 'No agent is in the room now, so nobody will be woken.']),
    ...(resumed.length > 0 ? [`Its pause ends, so earlier mail may wake it: ${someNames(resumed)}.`] : []),
  ];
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
  const reasons = {
    away,
    dismissed: 'the person has read it, and dismissed it without one',
    stuck: `${names} cannot answer now, being blocked at a permission prompt or having failed`,
    mail: 'you have other mail, and its sender may be waiting for you',
    store: 'the store could not be read',
    time: `none came in ${seconds} s`,
  };
  return `No answer yet: ${reasons[reason]}.`;
}
