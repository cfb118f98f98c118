//   GET  /api/rooms/KEY/messages   ?before=ID or ?after=ID (exclusive), ?count=1..100 (50) -> MessagePage
//   GET  /api/rooms/KEY/search     ?query=TERMS (words, "a phrase", #ID, a sender), ?before=ID -> MessagePage

export interface ApiMessage {
  id: number;
  origin: 'agent' | 'human' | 'script' | 'notice' | 'import';
  sender: string;
  content: string;
  timestamp: number;
  type: 'text' | 'command' | 'notification' | 'system';
  metadata?: Record<string, unknown> | undefined;
  to?: string[] | undefined;
  replyTo?: number | undefined;
  author?: string | undefined;
  /** The agents whose mail it is. */
  recipients: string[];
  /** Those of them that had not seen it when it was fetched. The room's `unseen` follows its members from then on. */
  unseenBy: string[];
}

export interface MessagePage {
  /** Oldest first. */
  messages: ApiMessage[];
  /** Whether there are more in the direction asked. */
  more: boolean;
  /** Of a search: damaged history ended it early. */
  warning?: string | undefined;
}
