import { figure, quoted } from '../base/text.js';
import type { Inbox, Wanted } from '../core/mail/inbox.js';
import type { Receipts } from '../core/messages/receipts.js';
import type { Agent } from '../core/types.js';
import { fitListing } from './listing.js';
import type { MessageStyle } from './message.js';

const MOST_ROOMS = 3;
const EARLIER = 'sent to an earlier session';

function earlierStyle(earlier: Set<number>): MessageStyle {
  return { labels: ({ id }) => (earlier.has(id) ? [EARLIER] : []) };
}

/** Notes take a third of the budget at most, so that they never keep mail out. */
export function fitting(budget: number, size: (text: string) => number = Buffer.byteLength): Wanted['fit'] {
  return (notes, messages, earlier) => {
    const sizeOf = (count: number): number => size(notes.slice(0, count).join('\n'));
    let count = 0;
    while (count < notes.length && sizeOf(count + 1) <= budget / 3) count++;
    return {
      notes: count,
      messages: fitListing(messages, budget - sizeOf(count), earlierStyle(earlier), size).shown.length,
    };
  };
}

/** An agent sees who has seen its own mail, and which of its mail went to an earlier session. The person sees all receipts. */
export function receiptStyle(receipts: Receipts, reader?: Agent): MessageStyle {
  return {
    labels({ id, agent }) {
      const mail = receipts.get(id) ?? [];
      if (mail.some((one) => one.agent === reader?.key && one.generation !== reader.generation)) return [EARLIER];
      const names = mail.filter(({ seenAt }) => seenAt !== null).map(({ name }) => name);
      if (names.length === 0 || (reader && reader.key !== agent)) return [];
      return [
        mail.length === 1
          ? 'seen'
          : `seen by ${names.length > 10 ? `${names.length} of ${mail.length}` : names.join(', ')}`,
      ];
    },
  };
}

export function listInbox({ messages, earlier }: Inbox): string[] {
  return fitListing(messages, Infinity, earlierStyle(earlier)).lines;
}

/** Notes, and what the agent is not being given now. Of other rooms it learns only a count. */
export function describeRest({ notes, mailLeft, chatterLeft, pruned, elsewhere }: Inbox): string[] {
  const left = [
    ...(mailLeft > 0 ? [`${figure(mailLeft)} more of your mail`] : []),
    ...(chatterLeft > 0 ? [`${figure(chatterLeft)} of chatter`] : []),
  ];
  return [
    ...notes,
    ...(pruned > 0 ? [`${figure(pruned)} message(s) of chatter were pruned before you looked.`] : []),
    ...(left.length > 0 ? [`Unseen messages: ${left.join(', ')}. wait_for_messages gives them.`] : []),
    ...elsewhere
      .slice(0, MOST_ROOMS)
      .map(
        ({ count, directory }) =>
          `${figure(count)} unseen mail in another room: wait_for_messages with project_path ${quoted(directory)}`,
      ),
    ...(elsewhere.length > MOST_ROOMS ? [`More mail waits in ${elsewhere.length - MOST_ROOMS} other room(s).`] : []),
  ];
}

/** The end of a tool's result. */
export function describeInbox(inbox: Inbox): string[] {
  return [...(inbox.messages.length > 0 ? ['Mail for you:', ...listInbox(inbox)] : []), ...describeRest(inbox)];
}
