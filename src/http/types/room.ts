//   GET  /api/rooms/KEY/digest         ?since=1d -> ApiDigest
//   GET  /api/rooms/KEY/conflict       ?one=NAME&other=NAME&path=FILE -> ConflictChanges
//   POST /api/rooms/KEY/release        {pattern, holder?} -> {}
//   POST /api/rooms/KEY/tasks          NewTask -> {id, isNew}
//   POST /api/rooms/KEY/tasks/edit     {id, version?} with any of TaskFields -> {}
//   POST /api/rooms/KEY/tasks/assign   {id, to?} -> {}
//   POST /api/rooms/KEY/tasks/reopen   {id, version?, note?} -> {}, and the same for tasks/cancel and tasks/done
//   POST /api/rooms/KEY/pins           {text} -> {id}
//   POST /api/rooms/KEY/pins/remove    {id} -> {}
import type { OverlapSides } from '../../core/views/need.js';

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
  /** These are as in `who --json`. */
  condition: 'blocked' | 'failed' | 'waiting' | 'silent' | null;
  detail: string | null;
  since: number | null;
  doing: string | null;
  files: string[];
  lastWords: string | null;
}

export interface RoomState {
  key: number;
  path: string;
  /** The kept messages. `firstId` is above `lastId` when there are none. */
  firstId: number;
  lastId: number;
  /** Active in order of joining, then away. */
  agents: ApiAgent[];
  /** `line`: who has waited for it, in order. */
  claims: { pattern: string; label: string; holder: string; reason: string | null; since: number; line: string[] }[];
  pins: { id: string; text: string; author: string }[];
  overlaps: ({ path: string; conflict: boolean } & OverlapSides)[];
  /** By message number, the agents that have not seen that mail. */
  unseen: Record<string, string[]>;
}

export interface ApiEvidence {
  branch: string | null;
  commit: string | null;
  files: string[];
  uncommitted: boolean;
}

export interface ApiTask {
  id: string;
  /** Changes whenever it is taken, finished or reopened. */
  version: string;
  column: 'ready' | 'waiting' | 'taken' | 'done' | 'cancelled';
  title: string;
  description: string | null;
  note: string | null;
  author: string;
  holder: string | null;
  to: string | null;
  toIsAway: boolean;
  holderIsAway: boolean;
  after: { id: string; state: 'done' | 'pending' | 'cancelled' }[];
  resources: string[];
  blocker: { label: string; holder: string } | null;
  /** Who had it before it was reopened. */
  earlier: string | null;
  evidence: ApiEvidence | null;
  /** The oldest first, from its adding on. */
  history: {
    at: number;
    by: string;
    what: 'added' | 'taken' | 'edited' | 'done' | 'cancelled' | 'left' | 'dropped' | 'reopened';
    note?: string | undefined;
    fields?: string[] | undefined;
    evidence?: ApiEvidence | undefined;
  }[];
  /** When it was finished, or else taken, or else added. */
  since: number;
}

export interface ApiBoard {
  key: number;
  tasks: ApiTask[];
}

/** As they were typed. */
export interface TaskFields {
  title: string;
  note: string;
  after: string;
  resources: string;
  to: string;
}

export interface NewTask extends TaskFields {
  /** As for a message. */
  key?: string;
}

export interface ApiDigest {
  /** The oldest first. */
  turns: {
    name: string;
    startedAt: number;
    endedAt: number;
    outcome: 'finished' | 'interrupted' | 'failed';
    prompt: string | null;
    lastWords: string | null;
    error: string | null;
    files: string[];
  }[];
  done: ApiTask[];
}

export interface ConflictChanges {
  /** Each `text` is a unified diff. */
  sides: { name: string; text: string; truncated: boolean }[];
}
