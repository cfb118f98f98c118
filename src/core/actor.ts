import type { Agent } from '../store/agents.js';
import type { ChatRoom } from '../store/rooms.js';
import type { Tx } from '../store/store.js';
import type { Context } from './config/context.js';
import type { Connection } from './connection.js';
import type { Place } from './rooms/places.js';

/** Who is acting in which room, within one transaction. */
export interface Acting {
  by: Pick<Agent, 'key' | 'name' | 'session'>;
  room: ChatRoom;
  place: Place;
}

/** An agent or the person, for what both can do. */
export interface Actor {
  readonly context: Context;
  /** For reading paths, which asks the disk and so must happen outside `write`. */
  place(): Promise<Place>;
  write<T>(work: (tx: Tx, acting: Acting) => Promise<T>): Promise<T>;
}

export function agentActor(connection: Connection, projectPath: string | undefined): Actor {
  return {
    context: connection.context,
    place: () => connection.read(projectPath, async (_, { place }) => place),
    write: (work) =>
      connection.visit(projectPath, (tx, { agent, room, place }) => work(tx, { by: agent, room, place })),
  };
}
