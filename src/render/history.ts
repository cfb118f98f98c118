import type { Budget } from '../base/budget.js';
import { figure } from '../base/text.js';
import { isNotice, type Selection } from '../core/messages/selecting.js';
import type { Message } from '../core/types.js';
import { fitListing, type Listing, partThatFits } from './listing.js';
import { type MessageStyle, transcriber } from './message.js';

export const NOTHING: Selection = { messages: [], more: false };

/** When the budget runs out, the messages nearest to `from` stay. */
export function describePage(
  verb: 'Last' | 'Found',
  { messages, more }: Selection,
  from: 'newest' | 'oldest',
  budget: Budget,
  style?: MessageStyle,
): Listing {
  const { shown, lines } = fitListing(from === 'newest' ? messages.toReversed() : messages, budget, style);
  const cut = messages.length - shown.length;
  const next =
    from === 'newest'
      ? `Earlier ones: call again with before ${shown[0]?.id}.`
      : `Later ones: call again with after ${shown.at(-1)?.id}.`;
  const rest = cut > 0 ? [`${cut} more did not fit. ${next}`] : more ? [next] : [];
  return { shown, lines: [`${verb} ${shown.length} message(s):`, ...lines, ...rest] };
}

/** The message from character `start` on, as far as it fits. */
export function describeThread(
  { message, replies }: { message: Message; replies: Selection },
  start: number,
  budget: Budget,
  style: MessageStyle,
): Listing {
  const part = partThatFits({ ...message, start }, budget, style);
  const text = transcriber(style)(part);
  const { shown, lines } = fitListing(replies.messages, budget.after([text]), style);
  const leftOut = replies.messages.slice(shown.length).map(({ id }) => `#${id}`);
  return {
    shown: [part, ...shown],
    lines: [
      `Message #${message.id}:`,
      text,
      ...(shown.length > 0 ? ['Replies:', ...lines] : []),
      ...(leftOut.length > 0 ? [`Replies that did not fit, to read by id: ${leftOut.join(', ')}`] : []),
      ...(replies.more ? [`There are later replies: read with after ${replies.messages.at(-1)?.id}.`] : []),
    ],
  };
}

const MOST_NOTICES_IN_A_ROW = 5;

/** As `describePage`, but a long run of notices is one line. */
export function describeConversation(selection: Selection, budget: Budget, style?: MessageStyle): Listing {
  const runs: Message[][] = [];
  for (const message of selection.messages) {
    const run = runs.at(-1);
    if (run?.[0] && isNotice(run[0]) && isNotice(message)) run.push(message);
    else runs.push([message]);
  }
  const folded = runs.filter((run) => run.length > MOST_NOTICES_IN_A_ROW);
  const page = describePage(
    'Last',
    { ...selection, messages: runs.filter((run) => !folded.includes(run)).flat() },
    'newest',
    budget,
    style,
  );
  const isCut = page.shown.length + folded.flat().length < selection.messages.length;
  // From the end, so that the places of the earlier lines stay the same.
  for (const run of folded.reverse()) {
    const [first, last] = [run[0]?.id ?? 0, run.at(-1)?.id ?? 0];
    const earlier = page.shown.filter(({ id }) => id < first).length;
    if (earlier > 0 || !isCut)
      page.lines.splice(
        1 + earlier,
        0,
        `(${figure(run.length)} notices from ${first} to ${last}, such as joins and leaves. To read them: after ${first - 1}.)`,
      );
  }
  return page;
}
