import { isoTime } from '../../base/clock.js';
import type { Message, MessageType } from '../../store/history/message.js';

/** A message as programs get it, from `--json` and in room files. */
export interface MessageJson {
  id: string;
  sender: string;
  content: string;
  timestamp: string;
  type: MessageType;
  metadata?: Record<string, unknown> | undefined;
  to?: string[] | undefined;
  replyTo?: string | undefined;
  sourceId?: string | undefined;
  author?: string | undefined;
}

export function messageJson({
  id,
  sender,
  content,
  timestamp,
  type,
  metadata,
  to,
  replyTo,
  sourceId,
  author,
}: Message): MessageJson {
  const time = isoTime(timestamp);
  return {
    id: String(id),
    sender,
    content,
    timestamp: time,
    type,
    metadata,
    to,
    replyTo: replyTo?.toString(),
    sourceId,
    author,
  };
}
