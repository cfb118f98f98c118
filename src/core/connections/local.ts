import { type Agent, agentsOfServer, updateAgent } from '../../store/agents.js';
import { isPresent } from '../../store/members.js';
import { type ChatRoom, getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { hasEnded, join, leave, lookAround, moveHome, reportBranches } from '../agents/presence.js';
import { livesWithHost, type Session } from '../agents/session.js';
import { isDueForWake, ringBell } from '../agents/wakes.js';
import { type Entrance, enterRoom, prepareEntrance } from '../archive/opening.js';
import type { Context } from '../config/context.js';
import { locate, type Place, relocate } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { absorbReplacedRooms } from '../upkeep/init.js';
import { identify } from './identity.js';

/** An agent in a room, as things stand within one transaction. */
export interface Visit {
  agent: Agent;
  place: Place;
  room: ChatRoom;
  /** The room's active agents, this one included, in order of joining. */
  present: Agent[];
}

/** A visit to a room that may not exist. */
export type Look = Omit<Visit, 'room'> & { room: ChatRoom | undefined };

/** One session's way into the rooms. Every use makes sure that its agent exists and is in the room. */
export class AgentConnection {
  readonly context: Context;
  readonly session: Session;
  /** Known once a visit has succeeded. */
  agent: Agent | undefined;
  /** The room of the last visit, if an agent from another directory was in it. Only then can there be overlaps. */
  sharedRoom: number | undefined;
  /** The questions that calls in progress are waiting on. Their answers are left for those calls to give. */
  readonly awaited = new Map<object, { room: number; id: number }>();
  #place: Place | undefined;
  #remarks: string[] = [];
  /** The keys of the rooms that it has been in, by their places' ids. */
  readonly #entered = new Map<string, number>();

  constructor(context: Context, session: Session) {
    this.context = context;
    this.session = session;
  }

  /** Runs `work` in the room of a path, or in the session's own. Creates the room if need be. */
  visit<T>(projectPath: string | undefined, work: (tx: Tx, visit: Visit) => Promise<T>): Promise<T> {
    return this.#run(projectPath, true, (tx, look) => work(tx, look as Visit));
  }

  /** Like `visit`, but creates no room other than the session's own. */
  look<T>(projectPath: string | undefined, work: (tx: Tx, look: Look) => Promise<T>): Promise<T> {
    return this.#run(projectPath, false, work);
  }

  /** What the agent has yet to be told about its name or its rooms. */
  takeRemarks(): string[] {
    return this.#remarks.splice(0);
  }

  async #run<T>(
    projectPath: string | undefined,
    create: boolean,
    work: (tx: Tx, look: Look) => Promise<T>,
  ): Promise<T> {
    const { directory } = this.session;
    this.#place = relocate(directory, this.#place);
    const own = await this.#entrance(this.#place);
    const place = projectPath === undefined ? own.place : locate(projectPath, directory);
    const named = place.directory === directory ? own : await this.#entrance(place);

    const rooms = await this.#roomsToLock(own.place, named.place);
    const done = await this.context.store.write(async (tx) => {
      const { agent, remark } = await identify(tx, this.session, this.context.settings);
      const remarks = remark ? [remark] : [];
      // A hook's process has no earlier look at a directory that is deleted by now.
      const lastRoom = own.place.onDisk ? null : agent.ownRoom;
      let room: ChatRoom | undefined = await (lastRoom === null
        ? this.#enter(tx, agent, own, remarks)
        : getRoom(tx, lastRoom));
      const ownRoom = room.key;
      tx.reach(ownRoom);
      if (room.key !== agent.ownRoom) await moveHome(tx, agent, room.key);
      if (named !== own) {
        const wanted = create || named.roomFile !== undefined || (await findRoom(tx, named.place)) !== undefined;
        room = wanted ? await this.#enter(tx, agent, named, remarks) : undefined;
      }
      const present = room ? await lookAround(tx, room.key) : [];
      return {
        agent,
        remarks,
        ownRoom,
        room,
        present,
        result: await work(tx, { agent, place: named.place, room, present }),
      };
    }, rooms);

    this.agent = done.agent;
    this.sharedRoom = done.present.some(({ directory: other }) => other !== done.agent.directory)
      ? done.room?.key
      : undefined;
    this.#remarks.push(...done.remarks);
    this.#entered.set(own.place.roomId, done.ownRoom);
    if (done.room) this.#entered.set(named.place.roomId, done.room.key);
    return done.result;
  }

  /** A guess: a write that turns out to need more starts again. The own room's lock also guards the agent's row. */
  async #roomsToLock(...places: Place[]): Promise<number[]> {
    const { store, settings } = this.context;
    const keys = new Set<number>();
    for (const place of settings.url === undefined ? [] : new Set(places)) {
      const key = this.#entered.get(place.roomId) ?? (await store.read((tx) => findRoom(tx, place)))?.key;
      if (key !== undefined) keys.add(key);
    }
    return [...keys];
  }

  async #entrance(place: Place): Promise<Entrance> {
    return this.#entered.has(place.roomId) ? { place } : prepareEntrance(this.context, place);
  }

  async #enter(tx: Tx, agent: Agent, entrance: Entrance, remarks: string[]): Promise<ChatRoom> {
    const room = await enterRoom(tx, entrance, this.context.settings, remarks);
    if (await isPresent(tx, room.key, agent.key)) return room;
    if (entrance.place.marker) remarks.push(...(await absorbReplacedRooms(tx, room, entrance.place)));
    if (!(await isPresent(tx, room.key, agent.key))) await join(tx, room, agent, entrance.place);
    return room;
  }

  /** Shows that the server runs. An agent that was taken for gone while its container was frozen comes back. */
  async beat(): Promise<void> {
    if (!this.agent) return;
    const takenForGone = await this.context.store.write(async (tx) => {
      const agent = await this.#stored(tx);
      if (agent?.leftAt === null) {
        await updateAgent(tx, agent, { beatAt: tx.now });
        await reportBranches(tx, agent);
        // The safety net for a ring that was missed, or came while the agent seemed busy.
        if (await isDueForWake(tx, agent)) ringBell(tx, agent);
      }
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
    const { server } = this.session;
    return server ? (await agentsOfServer(tx, server)).find(({ key }) => key === this.agent?.key) : undefined;
  }
}
