import { steadyNow } from '../../base/clock.js';
import { visible } from '../../base/text.js';
import { type Agent, getAgent, updateAgent } from '../../store/agents.js';
import { pinStore, type Transactions, type Tx } from '../../store/store.js';
import { activeAgentOf } from '../agents/matching.js';
import { hasEnded, recordBeat } from '../agents/presence.js';
import { type HookSession, hookSession, livesWithHost, type Session } from '../agents/session.js';
import { type Opening, prepareOpening } from '../archive/opening.js';
import { BOOKKEEPING_MS, tryBeforeReading, tryToWrite } from '../bookkeeping.js';
import { mayHaveOverlaps } from '../claims/overlap-workers.js';
import type { Context } from '../config/context.js';
import { placeAt } from '../config/settings.js';
import { type AwaitedQuestions, type Connection, type Look, type Peek, type Visit, whereIs } from '../connection.js';
import { handOnLeftovers, leftoversDue } from '../guard/leftovers.js';
import { type Place, relocate } from '../rooms/places.js';
import { afterBeat } from '../tasks/settling.js';
import { leave } from '../upkeep/leaving.js';
import { arrivalOf, type Entered, enter, type Route } from './entering.js';
import { changedLimits, isActivityStale, noteActivity } from './identity.js';
import { readSettled, readUnsettled } from './standing.js';

/** A sign of life that would have to wait longer for the lock is left to the next call. */
const SIGN_OF_LIFE_MS = 50;

/** What a connection has learnt from its earlier visits. */
class Memory {
  agent: Agent | undefined;
  /** Its agent and own room as last seen, perhaps before the first visit. */
  hint: Pick<Agent, 'key' | 'ownRoom'> | undefined;
  store: Transactions | undefined;
  place: Place | undefined;
  toldOfLoss = false;
  /** The store's epoch at the last visit. */
  epoch: number | undefined;
  lastVisit: Look | undefined;
  readonly awaited: AwaitedQuestions = new Map();
  readonly remarks: string[] = [];
  /** The keys of the rooms that it has been in, by their places' ids. */
  readonly rooms = new Map<string, number>();
}

/** The connection of a session on this machine, from its server or from one of its hooks. */
export class LocalConnection implements Connection {
  readonly context: Context;
  readonly session: Session;
  readonly deadline: number | undefined;
  readonly #memory: Memory;

  constructor(context: Context, session: Session, deadline?: number, memory = new Memory()) {
    this.deadline = deadline;
    this.context = context;
    this.session = session;
    this.#memory = memory;
  }

  /** A hook is told where its session is now, but the session's room stays that of the directory it started in. */
  static async forHook(context: Context, session: HookSession, deadline: number): Promise<LocalConnection> {
    const agent = await context.store.read((tx) => activeAgentOf(tx, session), deadline);
    const connection = new LocalConnection(
      context,
      hookSession({ ...session, directory: agent?.directory ?? session.directory }),
      deadline,
    );
    connection.#memory.hint = agent;
    return connection;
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

  get lastVisit(): Look | undefined {
    return this.#memory.lastVisit;
  }

  /** The room of the last visit, if there may be overlaps in it. */
  get sharedRoom(): number | undefined {
    const { lastVisit } = this;
    return lastVisit && mayHaveOverlaps(lastVisit) ? lastVisit.room?.key : undefined;
  }

  /** A copy that shares this connection's state, for a hook call that gives the session's id and directory. */
  withSession(session: Session, deadline: number): LocalConnection {
    return new LocalConnection(this.context, session, deadline, this.#memory);
  }

  async visit<T>(projectPath: string | undefined, work: (tx: Tx, visit: Visit) => Promise<T>): Promise<T> {
    return this.#write(await this.#route(projectPath, true), (tx, look) => work(tx, look as Visit));
  }

  async visitExisting<T>(projectPath: string | undefined, work: (tx: Tx, look: Look) => Promise<T>): Promise<T> {
    return this.#write(await this.#route(projectPath, false), work);
  }

  read<T>(projectPath: string | undefined, work: (tx: Tx, peek: Peek) => Promise<T>): Promise<T> {
    return this.#read(projectPath, work, true);
  }

  check<T>(work: (tx: Tx, peek: Peek) => Promise<T>): Promise<T> {
    return this.#read(undefined, work, false);
  }

  async #read<T>(
    projectPath: string | undefined,
    work: (tx: Tx, peek: Peek) => Promise<T>,
    tidies: boolean,
  ): Promise<T> {
    const route = await this.#route(projectPath, false);
    const boxed = async (tx: Tx, peek: Peek): Promise<{ result: T }> => ({ result: await work(tx, peek) });
    // A first call of a tool waits as long as any write would, since only a write can give it a name.
    const enterFirst = (): Promise<{ result: T } | undefined> => {
      const deadline = this.agent || this.deadline ? steadyNow() + BOOKKEEPING_MS : undefined;
      return tryBeforeReading(this.#write(route, boxed, deadline), deadline);
    };
    const done =
      (await this.#readSettled(route, boxed, tidies)) ??
      (await enterFirst()) ??
      (await this.#readUnsettled(route, boxed));
    return done.result;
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

  async #settled(tx: Tx, { own, named }: Route, tidies = true): Promise<Entered | undefined> {
    const { hint } = this.#memory;
    const visit =
      hint && named === own
        ? await readSettled(tx, this.session, this.context.settings, own.place, hint, tidies)
        : undefined;
    return visit && { ...visit, ownRoom: visit.room.key, start: own.place, remarks: [] };
  }

  /** In a store that has been deleted and made again, a running session asks for the name that it had. */
  async #enter(tx: Tx, route: Route): Promise<Entered> {
    const { store, settings } = this.context;
    const { agent, epoch } = this.#memory;
    if (!agent || epoch === store.epoch) return enter(tx, this.session, settings, route);
    const entered = await enter(tx, this.session, { ...settings, name: settings.name ?? agent.name }, route);
    return {
      ...entered,
      remarks: ['The store was deleted or replaced. Claim again what you need, and repeat any open question.'],
    };
  }

  async #readSettled<T>(
    route: Route,
    work: (tx: Tx, look: Look) => Promise<T>,
    tidies: boolean,
  ): Promise<T | undefined> {
    if (!this.#memory.hint) return undefined;
    const done = await this.context.store.read(async (tx) => {
      const entered = await this.#settled(tx, route, tidies);
      return entered && { entered, isStale: isActivityStale(entered.agent, tx.now), result: await work(tx, entered) };
    }, this.deadline);
    if (!done) return undefined;
    const { entered, isStale, result } = done;
    this.#remember(route, entered);
    if (isStale)
      await tryToWrite(
        this.store.write((tx) => noteActivity(tx, entered.agent), [entered.ownRoom], steadyNow() + SIGN_OF_LIFE_MS),
      );
    return result;
  }

  async #readUnsettled<T>(route: Route, work: (tx: Tx, peek: Peek) => Promise<T>): Promise<T> {
    const { agent, result } = await this.context.store.read(async (tx) => {
      const peek = await readUnsettled(tx, this.session, route);
      return { agent: peek.agent, result: await work(tx, peek) };
    }, this.deadline);
    this.#memory.agent = agent;
    this.#memory.epoch ??= this.context.store.epoch;
    this.#memory.store = pinStore(this.context.store);
    return result;
  }

  async #write<T>(route: Route, work: (tx: Tx, look: Look) => Promise<T>, deadline = this.deadline): Promise<T> {
    const { hint, rooms } = this.#memory;
    const expected = hint?.ownRoom
      ? [...new Set([hint.ownRoom, rooms.get(route.named.place.roomId) ?? hint.ownRoom])]
      : undefined;
    const { entered, result, due } = await this.context.store.write(
      async (tx) => {
        const settled = await this.#settled(tx, route);
        if (settled && isActivityStale(settled.agent, tx.now)) settled.agent = await noteActivity(tx, settled.agent);
        const entered = settled ?? (await this.#enter(tx, route));
        // Only a visit that was not settled can have found a session ended, or be the first of its own.
        const [due, result] = await Promise.all([
          settled ? [] : leftoversDue(tx, this.context.settings, arrivalOf(entered)),
          work(tx, entered),
        ]);
        return { entered, due, result };
      },
      expected,
      deadline,
    );
    this.#remember(route, entered);
    this.#memory.remarks.push(...(await handOnLeftovers(this.context, arrivalOf(entered), due)));
    return result;
  }

  /** Finds the rooms on disk, before any lock is taken. */
  async #route(projectPath: string | undefined, create: boolean): Promise<Route> {
    const { directory } = this.#memory.place ?? this.session;
    const { settings } = this.context;
    const prepare = async (place: Place): Promise<Opening> =>
      this.#memory.rooms.has(place.roomId) ? { place } : prepareOpening(this.context, place);
    this.#memory.place = relocate(placeAt(settings, directory), this.#memory.place);
    const own = await prepare(this.#memory.place);
    const place = projectPath === undefined ? own.place : placeAt(settings, projectPath, directory);
    return { own, named: place.directory === own.place.directory ? own : await prepare(place), create };
  }

  #remember({ own, named }: Route, { agent, room, place, present, start, ownRoom, remarks }: Entered): void {
    const memory = this.#memory;
    memory.agent = agent;
    memory.epoch = this.context.store.epoch;
    memory.hint = { key: agent.key, ownRoom };
    memory.store = pinStore(this.context.store);
    memory.lastVisit = { agent, room, place, present };
    memory.remarks.push(...remarks);
    if (start.onDisk) memory.place = start;
    else if (this.session.via === 'server' && !memory.toldOfLoss) {
      memory.toldOfLoss = true;
      memory.remarks.push(
        `Your directory ${visible(start.directory)} is gone, so your claims protect no file. If it was renamed, ask the person to restart you there.`,
      );
    }
    memory.rooms.set(own.place.roomId, ownRoom);
    if (room) memory.rooms.set(named.place.roomId, room.key);
  }

  /** Takes up the agent that the session's hooks have made, before the first call. Returns whether there was one. */
  async attach(): Promise<boolean> {
    if (!this.agent && (await this.context.store.read((tx) => activeAgentOf(tx, this.session))))
      await whereIs(this, undefined);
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
      const limits = changedLimits(agent, this.session, this.context.settings);
      if (Object.keys(limits).length > 0) await updateAgent(tx, agent, limits);
      return 'active';
    }, []);
    if (state === 'gone' && !shared) await whereIs(this, undefined);
    if (state === 'active') await afterBeat(this.context.store, this.agent.key);
    return state === 'active' || !shared;
  }

  /** `isKilled`: the client has died without shutting its server down. */
  async close(isKilled = false): Promise<void> {
    if (!this.agent) return;
    await this.context.store.write(async (tx) => {
      const agent = await this.#stored(tx);
      if (agent?.leftAt !== null) return;
      // A client may restart its server. If the client is ending too, its end hook or the next look sees that.
      if (!isKilled && livesWithHost(agent) && !hasEnded(agent, tx.now))
        await updateAgent(tx, agent, { server: null, farewell: 1 });
      else await leave(tx, [agent], isKilled ? 'killed' : 'ended');
    });
    await handOnLeftovers(this.context);
  }

  async #stored(tx: Tx): Promise<Agent | undefined> {
    if (this.session.via !== 'server') return undefined;
    const agent = this.agent && (await getAgent(tx, this.agent.key));
    return agent?.server === this.session.server ? agent : undefined;
  }
}
