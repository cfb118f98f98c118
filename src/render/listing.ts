import { Budget, type TextLimit } from '../base/budget.js';
import { head } from '../base/text.js';
import { type Part, wholeText } from '../core/mail/parts.js';
import type { Message } from '../core/types.js';
import { formatMessage, type MessageStyle, transcriber } from './message.js';
import { dayLine } from './time.js';

/** However much a client would take. */
const MOST_IN_A_RESULT = { bytes: 36_000 };
const LISTED_CHARACTERS = 4000;
/** With less room than this a long text waits for the next delivery, and is not cut into crumbs. */
export const SMALLEST_PART = { bytes: 4000, characters: 4000, lines: 100 };

/** So much is kept back, in whichever unit a client counts. */
export const reserve = (size: number): TextLimit => ({ bytes: size, characters: size, lines: size / 100 });

export interface Limited {
  limits: { result: TextLimit };
}

/** A client may count its own heading with our result. */
export function resultBudget({ limits }: Limited): Budget {
  return new Budget(limits.result).less(reserve(200)).within(MOST_IN_A_RESULT);
}

/** What a result's body may take. The rest is for its first and last lines. */
export const bodyBudget = (client: Limited): Budget => resultBudget(client).less(reserve(3000));

export interface Listing {
  /** Oldest first. */
  shown: Part[];
  lines: string[];
}

/** Counting a day line for each keeps the sum safe in whatever order they end up. */
const entry = (part: Part, style: MessageStyle): string => `${dayLine(part.timestamp)}\n${formatMessage(part, style)}`;

/** As much of a message as fits. */
export function partThatFits(part: Part, budget: Budget, style: MessageStyle): Part {
  const { start = 0 } = part;
  const text = wholeText(part).slice(start, part.end);
  const upTo = ({ length }: string): Part => (length === text.length ? part : { ...part, end: start + length });
  return upTo(budget.startOf(text, (piece) => entry(upTo(piece), style)));
}

/** Takes messages in the order given until the budget is spent. If even the first is too long, it takes a part of that. */
export function fitMessages(wanted: Part[], budget: Budget, style: MessageStyle): Part[] {
  const shown: Part[] = [];
  let left = budget;
  for (const part of wanted) {
    left = left.after([entry(part, style)]);
    if (!left.holds({})) break;
    shown.push(part);
  }
  const [first] = wanted;
  return first && shown.length === 0 && budget.holds(SMALLEST_PART) ? [partThatFits(first, budget, style)] : shown;
}

function listed(message: Message): Part {
  const text = wholeText(message);
  return text.length > LISTED_CHARACTERS ? { ...message, end: head(text, LISTED_CHARACTERS).length } : message;
}

/** As `fitMessages`, with only the start of a long message, and listed by number. */
export function fitListing(wanted: Message[], budget: Budget, style: MessageStyle = {}): Listing {
  const shown = fitMessages(wanted.map(listed), budget, style).sort((a, b) => a.id - b.id);
  return { shown, lines: shown.map(transcriber(style)) };
}

/** As many whole lines as fit, and then a line that says how many did not. */
export function fitLines(lines: string[], budget: Budget, howToGetTheRest: string): string[] {
  const cut = budget.count(lines);
  return cut === lines.length
    ? lines
    : [...lines.slice(0, cut), `${lines.length - cut} more line(s) left out. ${howToGetTheRest}`];
}

/** For text that is not kept for later. Left to itself, a client may cut out the middle or drop all of it. */
export function clipped(text: string, budget: Budget): string {
  const marked = (start: string): string => (start === text ? text : `${start}… [cut to fit this client]`);
  return marked(budget.startOf(text, marked));
}
