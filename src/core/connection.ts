import type { Agent } from '../store/agents.js';
import type { Member } from '../store/members.js';
import type { ChatRoom } from '../store/rooms.js';
import type { Transactions, Tx } from '../store/store.js';
import type { Context } from './config/context.js';
import type { Place } from './rooms/places.js';

/** An agent in a room, as things stand within one transaction. */
export interface Visit {
  agent: Agent;
  place: Place;
  room: ChatRoom;
  /** The room's active agents, this one included, in order of joining. */
  present: Agent[];
  /** Its standing in the room as the transaction began, if that was read and has needed no change. */
  member?: Member;
}

/** A visit to a room that may not exist. */
export type Look = Omit<Visit, 'room'> & { room: ChatRoom | undefined };

/** What a read knows of its session. There is no agent if it has none yet and the store cannot be written. */
export type Peek = Omit<Look, 'agent'> & { agent: Agent | undefined };

/** The questions that calls in progress are waiting on, by call. Their answers are left for those calls to give. */
export type AwaitedQuestions = Map<object, { room: number; id: number }>;

/** One session's way into the rooms. Every use makes sure that its agent exists and is in the room. */
export interface Connection {
  readonly context: Context;
  /** Known once a visit has succeeded. */
  readonly agent: Agent | undefined;
  readonly awaited: AwaitedQuestions;
  /** For transactions that use the keys of the last visit. */
  readonly store: Transactions;
  /** For a hook: when to stop waiting for the store, on the clock of `steadyNow`. */
  readonly deadline?: number | undefined;
  /** Runs `work` in the room of a path, or in the session's own. Creates the room if need be. */
  visit<T>(projectPath: string | undefined, work: (tx: Tx, visit: Visit) => Promise<T>): Promise<T>;
  /** Like `visit`, but creates no room other than the session's own. */
  visitExisting<T>(projectPath: string | undefined, work: (tx: Tx, look: Look) => Promise<T>): Promise<T>;
  /** For work that only reads. It normally takes no lock, and works even when the store cannot be written. */
  read<T>(projectPath: string | undefined, work: (tx: Tx, peek: Peek) => Promise<T>): Promise<T>;
  /** A read in the own room that decides whether a tool may run. It leaves tidying to a later call, so that it is in time. */
  check<T>(work: (tx: Tx, peek: Peek) => Promise<T>): Promise<T>;
  /** The key of the room whose mail belongs at the end of a refusal. Never fails. */
  roomForRefusal(projectPath: string | undefined): Promise<number | undefined>;
  /** What the agent has yet to be told about its name or its rooms. */
  takeRemarks(): string[];
}

/** Where a call stands, for work that goes on in transactions of its own. */
export function whereIs(
  connection: Connection,
  projectPath: string | undefined,
): Promise<{ room: number | undefined; now: number }> {
  return connection.read(projectPath, async (tx, { room }) => ({ room: room?.key, now: tx.now }));
}
