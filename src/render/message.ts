import { excerpt, figure, head, visible } from '../base/text.js';
import { SYSTEM } from '../core/messages/names.js';
import type { Message } from '../core/types.js';
import { clockTime, dayLine } from './time.js';

export interface MessageStyle {
  /** Text and metadata past so many characters are cut. */
  maxCharacters?: number;
  paintSender?: (name: string) => string;
  /** Further words for the brackets after the sender. */
  labels?: (message: Message) => string[];
}

const INDENT = '\n    ';

/** Only an imported message can have a name that holds more than a name's characters. */
function plainName(name: string): string {
  return /^[\p{L}\p{M}\p{N}_-]{1,32}$/u.test(name) ? name : JSON.stringify(excerpt(name, 40));
}

function heading(message: Message, style: MessageStyle): string {
  const { id, sender, type, to, replyTo, timestamp } = message;
  const labels = [
    ...(type === 'text' || (type === 'system' && sender === SYSTEM) ? [] : [type]),
    ...(replyTo === undefined ? [] : [`reply to #${replyTo}`]),
    ...(message.fromEarlierSession ? ['from an earlier session'] : []),
    ...(style.labels?.(message) ?? []),
  ];
  const from = style.paintSender?.(plainName(sender)) ?? plainName(sender);
  const recipients = to ? ` → ${excerpt(to.map(plainName).join(', '), 400)}` : '';
  return `#${id} [${clockTime(timestamp)}] ${from}${recipients}${labels.length > 0 ? ` (${labels.join(', ')})` : ''}:`;
}

/** Only the first line starts at the margin, so no text can pass for another sender's line, or for ours. */
export function formatMessage(message: Message, style: MessageStyle = {}): string {
  const limit = style.maxCharacters ?? Infinity;
  const whole = message.content + (message.metadata ? `\nmetadata: ${JSON.stringify(message.metadata)}` : '');
  const body = head(whole, limit).split(/\r?\n/).map(visible).join(INDENT);
  if (whole.length <= limit && body.length <= limit) return `${heading(message, style)} ${body}`;
  const rest = `[shortened from ${figure(whole.length)} characters: read_messages with id ${message.id} gives all of it]`;
  return `${heading(message, style)} ${head(body, limit)}…${INDENT}${rest}`;
}

/** Formats messages one after the other, with a line before the first of each day. */
export function transcriber(style: MessageStyle = {}): (message: Message) => string {
  let lastDay = '';
  return (message) => {
    const day = dayLine(message.timestamp);
    const prefix = day === lastDay ? '' : `${day}\n`;
    lastDay = day;
    return prefix + formatMessage(message, style);
  };
}
