import { messageJson } from '../core/message-json.js';
import type { Message } from '../core/types.js';
import { transcriber } from '../render/message.js';
import { paintSender, print, printJson } from './terminal.js';

/** Prints messages whole: as a transcript, or as one JSON object a line. */
export function messagePrinter(json: boolean | undefined): (messages: Message[]) => void {
  const transcribe = transcriber({ paintSender });
  return (messages) => {
    for (const message of messages) {
      if (json) printJson(messageJson(message));
      else print(transcribe(message));
    }
  };
}
