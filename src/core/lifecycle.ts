import type { Agent, Ending, PastSession } from '../store/agents.js';
import type { Member } from '../store/members.js';
import type { ChatRoom } from '../store/rooms.js';
import type { Tx } from '../store/store.js';
import type { Place } from './rooms/places.js';

/** One room takes the place of another, as after `init`. */
export interface Merge {
  from: ChatRoom;
  into: ChatRoom;
  /** The top directory of `into`, in the worktree where the merge was noticed. */
  root: string;
  /** The place of one of the old room's directories. */
  locateIn(directory: string): Place;
  /** What to tell whoever caused it. Handlers add to it. */
  remarks: string[];
  /** The new number of each message that was posted again, by its old one. */
  renumbered: Map<number, number>;
}

/** What a concept does with its own tables when agents and rooms come and go. upkeep/concepts.ts lists them all. */
export interface Lifecycle {
  /** An agent has joined its own room. */
  agentJoined?(tx: Tx, room: number, agent: Agent): Promise<void>;
  /** Comes before `agentLeft` for each of its rooms. `member` is its standing in its own. These handlers run side by side. */
  sessionEnded?(tx: Tx, agent: Agent, member: Member, ending: Ending): Promise<void>;
  agentLeft?(tx: Tx, room: number, agent: Agent): Promise<void>;
  /** The same session goes on after it had left. `agent` is as it was while away. */
  agentReturned?(tx: Tx, agent: Agent): Promise<void>;
  /** A new session or a token takes the agent's name. `agent` is as the earlier session left it. These run side by side. */
  agentReplaced?(tx: Tx, agent: Agent, replacedAt: number): Promise<void>;
  /** A session whose agent was taken over is back, as that agent or, if that is in use, as another. */
  sessionResumed?(tx: Tx, agent: Agent, past: PastSession): Promise<void>;
  /** The agent's directory belongs to another room than before. `from` is its standing in the old one. */
  agentChangedRoom?(tx: Tx, from: Member, into: Member): Promise<void>;
  /** Whether something still waits for an agent that is away, so that its name must not be given to another. */
  keepsAgent?(tx: Tx, agent: Agent): Promise<boolean>;
  roomsMerged?(tx: Tx, merge: Merge): Promise<void>;
  roomForgotten?(tx: Tx, room: ChatRoom): Promise<void>;
  /** Deletes what has grown old, in all rooms. */
  tidy?(tx: Tx): Promise<void>;
}
