import type { Context } from '../core/config/context.js';
import { messageJson } from '../core/messages/json.js';
import { receiptsFor } from '../core/messages/receipts.js';
import type { Message } from '../core/types.js';
import { receiptStyle } from '../render/inbox.js';
import { type MessageStyle, transcriber } from '../render/message.js';
import { paintSender, print, printJson } from './terminal.js';

/** Prints messages whole: as a transcript with receipts, or as one JSON object a line. */
export function messagePrinter(
  { store }: Context,
  json: boolean | undefined,
): (room: number, messages: Message[]) => Promise<void> {
  const style: MessageStyle = { paintSender };
  const transcribe = transcriber(style);
  return async (room, messages) => {
    if (json) return messages.map(messageJson).forEach(printJson);
    style.labels = receiptStyle(await receiptsFor(store, room, messages)).labels;
    for (const message of messages) print(transcribe(message));
  };
}
