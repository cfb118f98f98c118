import { resolve } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { Refusal } from '../../base/errors.js';
import type { Agent } from '../../store/agents.js';
import { getMember } from '../../store/members.js';
import { type ChatRoom, getRoom } from '../../store/rooms.js';
import { pinStore, type Transactions, type Tx } from '../../store/store.js';
import { holdingByHash, type Token } from '../../store/tokens.js';
import { join, livingIn } from '../agents/presence.js';
import { BOOKKEEPING_MS, tryBeforeReading } from '../bookkeeping.js';
import type { Context } from '../config/context.js';
import { type AwaitedQuestions, type Connection, type Peek, type Visit, whereIs } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { placeOfRoom } from '../rooms/rooms.js';
import { dropEndedIn, setOwnRoom } from '../upkeep/leaving.js';
import { resumeReserved, UNKNOWN_CLIENT } from './identity.js';

export const REVOKED = new Refusal(
  'not-allowed',
  'This token has been revoked.',
  'Ask whoever runs the server for a new one.',
);

function placeOf(room: ChatRoom, { root }: Token): Place {
  return { ...placeOfRoom(room), root, directory: root, spelling: root, remote: true };
}

/** The answer is the same for every other path, so that it tells nothing of the disk or of other rooms. */
function checkOwnRoom(projectPath: string, { root, path }: Place, { directory }: Agent): void {
  if (![root, path, directory].some((own) => own.normalize() === resolve(root, projectPath).normalize()))
    throw new Refusal(
      'not-allowed',
      'project_path: your token is for one room, and reaches no other.',
      'Leave project_path out.',
      { argument: 'project_path' },
    );
}

/** A connection whose agent and room are fixed by a token. It has no process of its own, and never looks at the disk. */
export class TokenConnection implements Connection {
  readonly context: Context;
  readonly client: string;
  readonly awaited: AwaitedQuestions;
  agent: Agent | undefined;
  store: Transactions;
  #token: Token;

  constructor(context: Context, token: Token, client = UNKNOWN_CLIENT, awaited: AwaitedQuestions = new Map()) {
    this.context = context;
    this.#token = token;
    this.store = context.store;
    this.client = client;
    this.awaited = awaited;
  }

  async visit<T>(
    projectPath: string | undefined,
    work: (tx: Tx, visit: Visit) => Promise<T>,
    deadline?: number,
  ): Promise<T> {
    const { hash, room: key } = this.#token;
    const done = await this.context.store.write(
      async (tx) => {
        const holding = await holdingByHash(tx, hash);
        if (holding?.token.room !== key) return { token: holding?.token };
        const { token } = holding;
        const agent = await resumeReserved(tx, holding.agent, this.client);
        const room = await getRoom(tx, key);
        const place = placeOf(room, token);
        if (projectPath !== undefined) checkOwnRoom(projectPath, place, agent);
        const [member, others] = await Promise.all([getMember(tx, key, agent.key), dropEndedIn(tx, key)]);
        const joined = member?.present ? member : await join(tx, room, agent, place, member, others);
        if (agent.ownRoom !== key) await setOwnRoom(tx, { ...agent, ownRoom: null }, joined);
        const present = member?.present ? others : [...others, agent];
        return { token, visited: { agent, result: await work(tx, { agent, place, room, present }) } };
      },
      [key],
      deadline,
    );
    if (!done.token) {
      this.agent = undefined;
      throw REVOKED;
    }
    this.#token = done.token;
    // `init` has replaced the room, and it is the new one that must be locked.
    if (!done.visited) return this.visit(projectPath, work, deadline);
    this.agent = done.visited.agent;
    this.store = pinStore(this.context.store);
    return done.visited.result;
  }

  visitExisting<T>(projectPath: string | undefined, work: (tx: Tx, visit: Visit) => Promise<T>): Promise<T> {
    return this.visit(projectPath, work);
  }

  check<T>(work: (tx: Tx, peek: Peek) => Promise<T>): Promise<T> {
    return this.read(undefined, work);
  }

  async read<T>(projectPath: string | undefined, work: (tx: Tx, peek: Peek) => Promise<T>): Promise<T> {
    const deadline = this.agent && steadyNow() + BOOKKEEPING_MS;
    const visited = await tryBeforeReading(
      this.visit(projectPath, async (tx, visit) => ({ result: await work(tx, visit) }), deadline),
      deadline,
    );
    if (visited) return visited.result;
    return this.context.store.read(async (tx) => {
      const holding = await holdingByHash(tx, this.#token.hash);
      if (!holding) throw REVOKED;
      const { token, agent } = holding;
      const room = await getRoom(tx, token.room);
      const place = placeOf(room, token);
      if (projectPath !== undefined) checkOwnRoom(projectPath, place, agent);
      this.agent = agent;
      return work(tx, { agent, place, room, present: await livingIn(tx, room.key) });
    });
  }

  async roomForRefusal(): Promise<number | undefined> {
    return (await whereIs(this, undefined).catch(() => undefined))?.room;
  }

  takeRemarks(): string[] {
    return [];
  }
}
