import type { Budget } from '../base/budget.js';
import { figure, quoted } from '../base/text.js';
import type { Inbox, Wanted } from '../core/mail/inbox.js';
import type { Receipts } from '../core/messages/selecting.js';
import type { Agent } from '../core/types.js';
import { fitMessages, SMALLEST_PART } from './listing.js';
import { type MessageStyle, transcriber } from './message.js';

const MOST_ROOMS = 3;
const EARLIER = 'sent to an earlier session';

function earlierStyle(earlier: Set<number>): MessageStyle {
  return { restFollows: true, labels: ({ id }) => (earlier.has(id) ? [EARLIER] : []) };
}

/** Notes take a third of the budget, so that they do not keep mail out. One that is longer goes alone, in parts if it must. */
function fitNotes(notes: string[], budget: Budget): string[] {
  const [first] = notes;
  const count = budget.share(1 / 3).count(notes);
  if (count > 0 || first === undefined) return notes.slice(0, count);
  return budget.fits(first) || budget.holds(SMALLEST_PART) ? [budget.startOf(first)] : [];
}

export function fitting(budget: Budget): Wanted['fit'] {
  return (unseen, messages, earlier) => {
    const notes = fitNotes(unseen, budget);
    return { notes, messages: fitMessages(messages, budget.after(notes), earlierStyle(earlier)) };
  };
}

/** An agent sees who has seen its own mail, and which of its mail went to an earlier session. The person sees all receipts. */
export function receiptStyle(receipts: Receipts, reader?: Agent): MessageStyle {
  return {
    labels({ id, agent }) {
      const mail = receipts.get(id) ?? [];
      if (mail.some((one) => one.agent === reader?.key && one.session !== reader.session)) return [EARLIER];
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
  return messages.map(transcriber(earlierStyle(earlier)));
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
