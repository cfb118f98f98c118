import { excerpt, figure, visible } from '../base/text.js';
import { type Part, wholeText } from '../core/mail/parts.js';
import { SYSTEM } from '../core/messages/names.js';
import type { Message } from '../core/types.js';
import { clockTime, dayLine } from './time.js';

export interface MessageStyle {
  /** The rest of a message that is cut comes without being asked for. */
  restFollows?: boolean;
  paintSender?: (name: string) => string;
  /** Further words for the brackets after the sender. */
  labels?: (message: Message) => string[];
}

const INDENT = '\n    ';

/** Only an imported message can have a name that holds more than a name's characters. */
function plainName(name: string): string {
  return /^[\p{L}\p{M}\p{N}_-]{1,32}$/u.test(name) ? name : JSON.stringify(excerpt(name, 40));
}

function heading(message: Part, style: MessageStyle): string {
  const { id, sender, type, to, replyTo, timestamp } = message;
  const labels = [
    ...(type === 'text' || (type === 'system' && sender === SYSTEM) ? [] : [type]),
    ...(replyTo === undefined ? [] : [`reply to #${replyTo}`]),
    ...(message.fromEarlierSession ? ['from an earlier session'] : []),
    ...(message.start ? ['continued'] : []),
    ...(style.labels?.(message) ?? []),
  ];
  const from = style.paintSender?.(plainName(sender)) ?? plainName(sender);
  const recipients = to ? ` → ${excerpt(to.map(plainName).join(', '), 400)}` : '';
  return `#${id} [${clockTime(timestamp)}] ${from}${recipients}${labels.length > 0 ? ` (${labels.join(', ')})` : ''}:`;
}

/** Only the first line starts at the margin, so no text can pass for another sender's line, or for ours. */
export function formatMessage(part: Part, style: MessageStyle = {}): string {
  const { id, start, end } = part;
  const whole = wholeText(part);
  const text = `${heading(part, style)} ${whole.slice(start, end).split(/\r?\n/).map(visible).join(INDENT)}`;
  if (end === undefined) return text;
  const rest = style.restFollows
    ? 'the rest follows, and wait_for_messages gives it now'
    : `read_messages with id ${id} and offset ${end} gives the rest`;
  return `${text}…${INDENT}[${figure(end)} of ${figure(whole.length)} characters so far: ${rest}]`;
}

/** Formats messages one after the other, with a line before the first of each day. */
export function transcriber(style: MessageStyle = {}): (message: Part) => string {
  let lastDay = '';
  return (message) => {
    const day = dayLine(message.timestamp);
    const prefix = day === lastDay ? '' : `${day}\n`;
    lastDay = day;
    return prefix + formatMessage(message, style);
  };
}
