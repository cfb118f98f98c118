import { StoreDamage } from '../../base/errors.js';
import { KEYS_PER_AGENT } from '../migrations/008-agents.js';

export const MESSAGE_TYPES = ['text', 'command', 'notification', 'system'] as const;
export type MessageType = (typeof MESSAGE_TYPES)[number];

/** Stored as JSON under these field names, so a change to them is a change of the store's format. */
export interface Message {
  id: number;
  /** How it came into the room. Unlike `sender` and `type`, no caller can choose it. */
  origin: 'agent' | 'human' | 'script' | 'notice' | 'import';
  /** The sending agent's key. Its name may pass to another agent later. */
  agent?: number;
  /** The key of the session that sent it. */
  session?: number;
  /** In place of `session` in messages from before sessions had keys, which are sealed as they were: see `sessionOf`. */
  generation?: number;
  sender: string;
  type: MessageType;
  /** Epoch milliseconds. */
  timestamp: number;
  content: string;
  metadata?: Record<string, unknown>;
  to?: string[];
  replyTo?: number;
  /** Its sender waits for an answer. */
  asks?: true;
  /** The questions that it answers without replying to them. */
  answers?: number[];
  /** The keys of those whose mail it is. */
  mailFor?: number[];
  /** Its id in the room file that it was imported from. */
  sourceId?: string;
  /** The login name behind a message from Human. */
  author?: string;
  /** Never stored: set on reading, if another session has the sender's name by now. */
  fromEarlierSession?: true;
}

export function sessionOf({ agent = 0, session, generation }: Message): number | undefined {
  return generation === undefined ? session : generation - agent * KEYS_PER_AGENT;
}

export type NewMessage = Omit<Message, 'id'>;

/** A message as the tables `messages` and `set_aside` hold it. */
export interface MessageRow {
  id: number;
  body: string;
}

export function damagedAt(id: number, cause?: unknown): StoreDamage {
  return new StoreDamage(
    `The stored history is damaged at #${id}.`,
    '`agent-messaging doctor` says how to save the rest and recover.',
    { cause },
  );
}

/** A row has no checksum, so damage shows only here. */
export function parseRow({ id, body }: MessageRow): NewMessage {
  try {
    return JSON.parse(body) as NewMessage;
  } catch (cause) {
    throw damagedAt(id, cause);
  }
}

export function messageOf(row: MessageRow): Message {
  return Object.assign(parseRow(row), { id: row.id });
}
