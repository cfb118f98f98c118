import type { Message } from '../core/types.js';
import { formatMessage, type MessageStyle, transcriber } from './message.js';
import { dayLine } from './time.js';

/** The most that a tool's result holds. Every client passes this much to its model uncut. */
const RESULT_BYTES = 36_000;
/** What a result's body may take. The rest is for its first and last lines. */
export const BODY_BYTES = RESULT_BYTES - 3000;
const LISTED_CHARACTERS = 4000;

export interface Listing {
  /** Oldest first. */
  shown: Message[];
  lines: string[];
}

/** Takes messages in the order given until the budget is spent, and lists those by number. */
export function fitListing(
  wanted: Message[],
  budget: number,
  style: MessageStyle = {},
  size: (text: string) => number = Buffer.byteLength,
): Listing {
  const listed = { maxCharacters: LISTED_CHARACTERS, ...style };
  const shown: Message[] = [];
  let left = budget;
  for (const message of wanted) {
    // Counting a day line for each keeps the sum safe in whatever order they end up.
    left -= size(`${dayLine(message.timestamp)}\n${formatMessage(message, listed)}\n`);
    if (left < 0) break;
    shown.push(message);
  }
  shown.sort((a, b) => a.id - b.id);
  return { shown, lines: shown.map(transcriber(listed)) };
}

/** As many whole lines as fit, and then a line that says how many did not. */
export function fitLines(lines: string[], budgetBytes: number, howToGetTheRest: string): string[] {
  let left = budgetBytes;
  const cut = lines.findIndex((line) => {
    left -= Buffer.byteLength(line) + 1;
    return left < 0;
  });
  return cut < 0 ? lines : [...lines.slice(0, cut), `${lines.length - cut} more line(s) left out. ${howToGetTheRest}`];
}

/** The bytes that a result with these lines has left for mail, keeping some back for the counts that end it. */
export function roomLeftAfter(lines: string[]): number {
  return BODY_BYTES + 1000 - Buffer.byteLength(lines.join('\n'));
}
