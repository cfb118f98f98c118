//   GET  /api/events?room=KEY          server-sent events: `overview`, and with a room, `room` and `board`. Each comes at once
//                                      and again when it changes; `ping` comes every 15 s. Messages are fetched by number
//                                      when `lastId` grows, so a lost connection leaves no gap and no double.
//   POST /api/rooms/KEY/dismiss        {id} -> {}, for mail to the person that needs no answer
//   POST /api/dismiss                  {upTo} -> {}, for all such mail, with `mailUpTo` of the overview
//   POST /api/rooms/KEY/dismiss-work   {kind, agent} -> {}, for a need of the kind `left` or `lost`

/** Two worktrees, or one and the default branch. */
export interface OverlapSides {
  /** A name for each side: its first agent's, or the default branch's. */
  agents: [string, string];
  /** All the agents of each side. The default branch has none. */
  sides: [string[], string[]];
  /** Its name, if it is the second side. */
  defaultBranch: string | null;
}

/** By which the person finds an agent's terminal. */
export interface Terminal {
  agent: string;
  client: string;
  directory: string;
}

export type Need = { room: number } & (
  | { kind: 'mail'; id: number; sender: string; content: string; timestamp: number; waiting: boolean }
  /** `wakeable`: a message from the person reaches it without a prompt. */
  | ({ kind: 'paused'; wakeable: boolean } & Terminal)
  | ({ kind: 'blocked' | 'failed'; detail: string | null; since: number | null; wakeable: boolean } & Terminal)
  /** Uncommitted files of a session that has ended. Paths are relative to `directory`. */
  | {
      kind: 'left';
      agent: string;
      ending: 'killed' | 'ended' | 'silent';
      since: number;
      lastWords: string | null;
      directory: string;
      paths: string[];
    }
  /** `restore` is the command that brings them back, if there are copies. */
  | { kind: 'lost'; agent: string; directory: string; paths: string[]; restore: string | null }
  | ({ kind: 'conflict'; paths: string[] } & OverlapSides)
);

export interface Overview {
  /** By recent activity. */
  rooms: { key: number; path: string; activeAt: number; messages: number; agents: string[] }[];
  /** Mail comes last, the newest first. */
  needs: Need[];
  /** Set while config.json cannot be understood, and so something is not being stored. */
  settingsProblem: string | null;
  /** How much older mail to the person is not in `needs`. */
  moreMail: number;
  /** By room, the number of the newest mail to the person. */
  mailUpTo: Record<string, number>;
}
