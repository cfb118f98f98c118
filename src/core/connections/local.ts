import type { Agent } from '../../store/agents.js';
import { agentsOfServer, updateAgent } from '../../store/agents.js';
import { isPresent } from '../../store/members.js';
import type { ChatRoom } from '../../store/rooms.js';
import { getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { hasEnded, join, recordBeat } from '../agents/presence.js';
import type { Session } from '../agents/session.js';
import { livesWithHost } from '../agents/session.js';
import type { Opening } from '../archive/opening.js';
import { openPreparedRoom, prepareOpening } from '../archive/opening.js';
import type { Context } from '../config/context.js';
import type { Awaited, Connection, Look, Visit } from '../connection.js';
import { whereIs } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { locate, relocate } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { dropEndedIn, leave, setOwnRoom } from '../upkeep/leaving.js';
import { absorbReplacedRooms } from '../upkeep/merging.js';
import { identify } from './identity.js';

/** What a connection has learnt from its earlier visits. */
class Memory {
  agent: Agent | undefined;
  place: Place | undefined;
  sharedRoom: number | undefined;
  readonly awaited: Awaited = new Map();
  readonly remarks: string[] = [];
  /** The keys of the rooms that it has been in, by their places' ids. */
  readonly rooms = new Map<string, number>();
}

/** The rooms that a visit is for: the session's own, and the one that the call names, which may be the same. */
interface Route {
  own: Opening;
  named: Opening;
  create: boolean;
}

interface Entered extends Look {
  ownRoom: number;
  remarks: string[];
}

/** The connection of a session on this machine, from its server or from one of its hooks. */
export class LocalConnection implements Connection {
  readonly context: Context;
  readonly session: Session;
  readonly #memory: Memory;

  constructor(context: Context, session: Session, memory = new Memory()) {
    this.context = context;
    this.session = session;
    this.#memory = memory;
  }

  get agent(): Agent | undefined {
    return this.#memory.agent;
  }

  get awaited(): Awaited {
    return this.#memory.awaited;
  }

  /** The room of the last visit, if an agent from another directory was in it. Only then can there be overlaps. */
  get sharedRoom(): number | undefined {
    return this.#memory.sharedRoom;
  }

  /** This connection, for a request that says more about the session than others do. */
  withSession(session: Session): LocalConnection {
    return new LocalConnection(this.context, session, this.#memory);
  }

  visit<T>(projectPath: string | undefined, work: (tx: Tx, visit: Visit) => Promise<T>): Promise<T> {
    return this.#run(projectPath, true, (tx, look) => work(tx, look as Visit));
  }

  look<T>(projectPath: string | undefined, work: (tx: Tx, look: Look) => Promise<T>): Promise<T> {
    return this.#run(projectPath, false, work);
  }

  async roomForRefusal(projectPath: string | undefined): Promise<number | undefined> {
    const roomOf = async (path: string | undefined): Promise<number | undefined> =>
      (await whereIs(this, path).catch(() => undefined))?.room;
    // The own room comes first: a first call with a bad path must still give the agent a name.
    const own = await roomOf(undefined);
    return projectPath === undefined ? own : roomOf(projectPath);
  }

  takeRemarks(): string[] {
    return this.#memory.remarks.splice(0);
  }

  async #run<T>(
    projectPath: string | undefined,
    create: boolean,
    work: (tx: Tx, look: Look) => Promise<T>,
  ): Promise<T> {
    const route = await this.#route(projectPath, create);
    const expected = [route.own, route.named].flatMap(({ place }) => this.#memory.rooms.get(place.roomId) ?? []);
    const { entered, result } = await this.context.store.write(
      async (tx) => {
        const entered = await this.#enter(tx, route);
        return { entered, result: await work(tx, entered) };
      },
      [...new Set(expected)],
    );
    this.#remember(route, entered);
    return result;
  }

  /** All that needs the disk, done before any lock is taken. */
  async #route(projectPath: string | undefined, create: boolean): Promise<Route> {
    const { directory } = this.session;
    const prepare = async (place: Place): Promise<Opening> =>
      this.#memory.rooms.has(place.roomId) ? { place } : prepareOpening(this.context, place);
    this.#memory.place = relocate(directory, this.#memory.place);
    const own = await prepare(this.#memory.place);
    const place = projectPath === undefined ? own.place : locate(projectPath, directory);
    return { own, named: place.directory === directory ? own : await prepare(place), create };
  }

  async #enter(tx: Tx, { own, named, create }: Route): Promise<Entered> {
    const { agent, remark } = await identify(tx, this.session, this.context.settings);
    const remarks = remark ? [remark] : [];
    const ownRoom = await this.#enterOwnRoom(tx, agent, own, remarks);
    let room: ChatRoom | undefined = ownRoom;
    if (named !== own) {
      const wanted = create || named.roomFile !== undefined || (await findRoom(tx, named.place)) !== undefined;
      room = wanted ? await this.#enterRoom(tx, agent, named, remarks) : undefined;
    }
    const present = room ? await dropEndedIn(tx, room.key) : [];
    return { agent, place: named.place, room, present, ownRoom: ownRoom.key, remarks };
  }

  async #enterOwnRoom(tx: Tx, agent: Agent, own: Opening, remarks: string[]): Promise<ChatRoom> {
    // If the directory was deleted, use the room that this agent last had.
    const lastRoom = own.place.onDisk ? null : agent.ownRoom;
    const room = await (lastRoom === null ? this.#enterRoom(tx, agent, own, remarks) : getRoom(tx, lastRoom));
    // The own room's lock also guards the agent's row.
    tx.lock(room.key);
    if (room.key !== agent.ownRoom) await setOwnRoom(tx, agent, room.key);
    return room;
  }

  async #enterRoom(tx: Tx, agent: Agent, opening: Opening, remarks: string[]): Promise<ChatRoom> {
    const room = await openPreparedRoom(tx, opening, this.context.settings, remarks);
    if (await isPresent(tx, room.key, agent.key)) return room;
    await dropEndedIn(tx, room.key);
    if (opening.place.marker) remarks.push(...(await absorbReplacedRooms(tx, room, opening.place)));
    if (!(await isPresent(tx, room.key, agent.key))) await join(tx, room, agent, opening.place);
    return room;
  }

  #remember({ own, named }: Route, { agent, room, ownRoom, present, remarks }: Entered): void {
    const memory = this.#memory;
    memory.agent = agent;
    memory.sharedRoom = present.some(({ directory }) => directory !== agent.directory) ? room?.key : undefined;
    memory.remarks.push(...remarks);
    memory.rooms.set(own.place.roomId, ownRoom);
    if (room) memory.rooms.set(named.place.roomId, room.key);
  }

  /** Shows that the server runs. An agent that was taken for gone while its container was frozen comes back. */
  async beat(): Promise<void> {
    if (!this.agent) return;
    const takenForGone = await this.context.store.write(async (tx) => {
      const agent = await this.#stored(tx);
      if (agent?.leftAt === null) await recordBeat(tx, agent);
      return agent !== undefined && agent.leftAt !== null && !agent.shared;
    }, []);
    if (takenForGone) await this.visit(undefined, async () => {});
  }

  async close(): Promise<void> {
    if (!this.agent) return;
    await this.context.store.write(async (tx) => {
      const agent = await this.#stored(tx);
      if (agent?.leftAt !== null) return;
      // A client may restart its server. If the client is ending too, its end hook or the next look sees that.
      if (livesWithHost(agent) && !hasEnded(agent, tx.now)) await updateAgent(tx, agent, { server: null });
      else await leave(tx, agent);
    });
  }

  async #stored(tx: Tx): Promise<Agent | undefined> {
    if (this.session.via !== 'server') return undefined;
    return (await agentsOfServer(tx, this.session.server)).find(({ key }) => key === this.agent?.key);
  }
}
