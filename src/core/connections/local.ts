import { hasLinkedWorktrees } from '../../git/checkout.js';
import type { Agent } from '../../store/agents.js';
import { agentsOfServer, updateAgent } from '../../store/agents.js';
import { pinStore } from '../../store/pinned.js';
import type { Transactions, Tx } from '../../store/store.js';
import { activeAgentOf } from '../agents/matching.js';
import { hasEnded, recordBeat } from '../agents/presence.js';
import type { Session } from '../agents/session.js';
import { livesWithHost } from '../agents/session.js';
import type { Opening } from '../archive/opening.js';
import { prepareOpening } from '../archive/opening.js';
import type { Context } from '../config/context.js';
import { placeAt } from '../config/settings.js';
import type { AwaitedQuestions, Connection, Look, Visit } from '../connection.js';
import { enterIfExists } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { relocate } from '../rooms/places.js';
import { leave } from '../upkeep/leaving.js';
import type { Entered, Route } from './entering.js';
import { enter } from './entering.js';

/** What a connection has learnt from its earlier visits. */
class Memory {
  agent: Agent | undefined;
  store: Transactions | undefined;
  place: Place | undefined;
  sharedRoom: number | undefined;
  readonly awaited: AwaitedQuestions = new Map();
  readonly remarks: string[] = [];
  /** The keys of the rooms that it has been in, by their places' ids. */
  readonly rooms = new Map<string, number>();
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

  get awaited(): AwaitedQuestions {
    return this.#memory.awaited;
  }

  get store(): Transactions {
    return this.#memory.store ?? this.context.store;
  }

  /** The room of the last visit, if its repository has several worktrees. Only then can there be overlaps. */
  get sharedRoom(): number | undefined {
    return this.#memory.sharedRoom;
  }

  /** A copy that shares this connection's state, for a hook call that gives the session's id and directory. */
  withSession(session: Session): LocalConnection {
    return new LocalConnection(this.context, session, this.#memory);
  }

  visit<T>(projectPath: string | undefined, work: (tx: Tx, visit: Visit) => Promise<T>): Promise<T> {
    return this.#run(projectPath, true, (tx, look) => work(tx, look as Visit));
  }

  visitExisting<T>(projectPath: string | undefined, work: (tx: Tx, look: Look) => Promise<T>): Promise<T> {
    return this.#run(projectPath, false, work);
  }

  async roomForRefusal(projectPath: string | undefined): Promise<number | undefined> {
    const roomOf = async (path: string | undefined): Promise<number | undefined> =>
      (await enterIfExists(this, path).catch(() => undefined))?.room;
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
        const entered = await enter(tx, this.session, this.context.settings, route);
        return { entered, result: await work(tx, entered) };
      },
      [...new Set(expected)],
    );
    this.#remember(route, entered);
    return result;
  }

  /** Finds the rooms on disk, before any lock is taken. */
  async #route(projectPath: string | undefined, create: boolean): Promise<Route> {
    const { directory } = this.session;
    const { settings } = this.context;
    const prepare = async (place: Place): Promise<Opening> =>
      this.#memory.rooms.has(place.roomId) ? { place } : prepareOpening(this.context, place);
    this.#memory.place = relocate(placeAt(settings, directory), this.#memory.place);
    const own = await prepare(this.#memory.place);
    const place = projectPath === undefined ? own.place : placeAt(settings, projectPath, directory);
    return { own, named: place.directory === own.place.directory ? own : await prepare(place), create };
  }

  #remember({ own, named }: Route, { agent, room, place, ownRoom, remarks }: Entered): void {
    const memory = this.#memory;
    memory.agent = agent;
    memory.store = pinStore(this.context.store);
    memory.sharedRoom = place.checkout && hasLinkedWorktrees(place.checkout) ? room?.key : undefined;
    memory.remarks.push(...remarks);
    memory.rooms.set(own.place.roomId, ownRoom);
    if (room) memory.rooms.set(named.place.roomId, room.key);
  }

  /** Takes up the agent that the session's hooks have made, before the first call. Returns whether there was one. */
  async attach(): Promise<boolean> {
    if (!this.agent && (await this.context.store.read((tx) => activeAgentOf(tx, this.session))))
      await enterIfExists(this, undefined);
    return this.agent !== undefined;
  }

  /**
   * Shows that the server runs. An agent that was taken for gone while its container was frozen comes back.
   * Returns false once a session that shared this server has ended.
   */
  async beat(): Promise<boolean> {
    if (!this.agent) return true;
    const shared = this.session.link === 'session';
    const state = await this.context.store.write(async (tx) => {
      const agent = await this.#stored(tx);
      if (!agent) return 'unknown';
      if (agent.leftAt !== null || (shared && hasEnded(agent, tx.now))) return 'gone';
      await recordBeat(tx, agent);
      return 'active';
    }, []);
    if (state === 'gone' && !shared) await enterIfExists(this, undefined);
    return state === 'active' || !shared;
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
