// What the dashboard's page and its server say to each other. Times are epoch milliseconds.
//
//   GET  /api/events?room=KEY      server-sent events: `overview`, and with a room, `room`. Each comes at once and
//                                  again when it changes; `ping` comes every 15 s. Messages are fetched by number
//                                  when `lastId` grows, so a lost connection leaves no gap and no double.
//   GET  /api/rooms/KEY/messages   ?before=ID or ?after=ID (exclusive), ?count=1..100 (50) -> MessagePage
//   GET  /api/rooms/KEY/search     ?query=WORDS, ?before=ID -> MessagePage
//   POST /api/rooms/KEY/messages   NewMessage -> Posted
//   POST /api/rooms/KEY/release    {pattern} -> {}
//   POST /api/rooms/KEY/dismiss    {id} -> {}, for mail to the person that needs no answer
//
// A failure is `{error}` with a status of 400 or more: 401 without the secret.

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
  /** The agents whose mail it is. Those not in the room's `unseen` have seen it. */
  recipients: string[];
}

export interface MessagePage {
  /** Oldest first. */
  messages: ApiMessage[];
  /** Whether there are more in the direction asked. */
  more: boolean;
  /** Of a search: damaged history ended it early. */
  warning?: string | undefined;
}

export interface NewMessage {
  content: string;
  replyTo?: number | undefined;
  to?: string[] | undefined;
}

export interface Posted {
  id: number;
  /** Who gets it when, in words. */
  delivery: string[];
}

/** Two worktrees, or one and the default branch. */
export interface OverlapSides {
  /** A name for each side: its first agent's, or the default branch's. */
  agents: [string, string];
  /** All the agents of each side. The default branch has none. */
  sides: [string[], string[]];
  /** Its name, if it is the second side. */
  defaultBranch: string | null;
}

export type Need = { room: number } & (
  | { kind: 'mail'; id: number; sender: string; content: string; timestamp: number }
  | { kind: 'paused'; agent: string }
  | ({ kind: 'conflict'; paths: string[] } & OverlapSides)
);

export interface Overview {
  /** By recent activity. */
  rooms: { key: number; path: string; activeAt: number; messages: number; agents: string[] }[];
  needs: Need[];
}

export interface ApiAgent {
  name: string;
  client: string;
  branch: string | null;
  directory: string;
  status: string | null;
  /** `active` is all that is known of an agent without hooks. */
  state: 'active' | 'busy' | 'idle' | 'waiting' | 'paused' | 'away';
  /** For `waiting`: whom it asked. Empty if it asked the room. */
  waitingOn: string[];
}

export interface RoomState {
  key: number;
  path: string;
  /** The kept messages. `firstId` is above `lastId` when there are none. */
  firstId: number;
  lastId: number;
  /** Active in order of joining, then away. */
  agents: ApiAgent[];
  claims: { pattern: string; label: string; holder: string; reason: string | null; since: number }[];
  overlaps: ({ path: string; conflict: boolean } & OverlapSides)[];
  /** By message number, the agents that have not seen that mail. */
  unseen: Record<string, string[]>;
}
