// A token is one agent in one room, for those who reach the store only through `serve`.
import { randomBytes } from 'node:crypto';
import { BadInput, Refusal } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { figure, quote, someNames } from '../../base/text.js';
import { allAgents } from '../../store/agents.js';
import { claimsOf } from '../../store/claims.js';
import { countUnseenMail } from '../../store/mail.js';
import { updateMember } from '../../store/members.js';
import { getRoom, updateRoom } from '../../store/rooms.js';
import type { Store } from '../../store/store.js';
import {
  allHoldings,
  confineAgent,
  deleteToken,
  hasToken,
  insertToken,
  type Token,
  tokenByHash,
} from '../../store/tokens.js';
import { enrol, isActive } from '../agents/presence.js';
import { openPreparedRoom, prepareOpening } from '../archive/opening.js';
import { endClaims } from '../claims/lapsing.js';
import type { Context } from '../config/context.js';
import { findByName, nameProblem } from '../messages/names.js';
import type { Place } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { repositoryId } from '../rooms/scope.js';
import { tidy } from '../upkeep/housekeeping.js';
import { leave } from '../upkeep/leaving.js';
import { reserveAgent } from './identity.js';
import { TOKEN_NEWS } from './token-news.js';

export type { Token };

/** Lets secret scanners, and people, tell what it is. */
const PREFIX = 'amt_';
const SHAPE = new RegExp(`^${PREFIX}[\\w-]{43}$`);

/** Undefined if it cannot be a token. 256 random bits need no salt and no slow hash. */
export function hashOf(secret: string): string | undefined {
  return SHAPE.test(secret) ? sha256(secret) : undefined;
}

export function findToken(store: Store, hash: string): Promise<Token | undefined> {
  return store.read((tx) => tokenByHash(tx, hash));
}

export interface NewToken {
  secret: string;
  name: string;
  /** The room's. */
  path: string;
  remarks: string[];
}

export async function createToken(context: Context, place: Place, given: string): Promise<NewToken> {
  const name = given.normalize();
  const problem = nameProblem(name);
  if (problem) throw new BadInput(`${problem}.`, 'Choose another name for the agent.');
  const secret = PREFIX + randomBytes(32).toString('base64url');
  const opening = await prepareOpening(context, place);
  return context.store.write(async (tx) => {
    await tidy(tx);
    const holder = findByName(await allAgents(tx), name);
    if (holder && (await hasToken(tx, holder.key)))
      throw new Refusal(
        'conflict',
        `${holder.name} has a token already.`,
        `Choose another name, or first run \`agent-messaging token revoke ${holder.name}\`.`,
      );
    if (holder?.leftAt === null)
      throw new Refusal('conflict', `${holder.name} is an active agent.`, 'Choose another name.');

    const remarks: string[] = [];
    const room = await openPreparedRoom(tx, opening, context.settings, remarks);
    // An unused room would be tidied away, and its tokens with it.
    await updateRoom(tx, room.key, { usedAt: room.usedAt ?? tx.now });
    const agent = await reserveAgent(tx, name, holder, place.directory);
    const elsewhere = (await countUnseenMail(tx, agent.key)).filter((mail) => mail.room !== room.key);
    const lost = elsewhere.reduce((sum, { count }) => sum + count, 0);
    if (lost > 0)
      remarks.push(`${agent.name} will not get ${figure(lost)} unseen mail in other rooms. It stays in their history.`);
    await confineAgent(tx, agent.key, room.key);
    const member = await enrol(tx, room.key, agent, place.directory);
    await updateMember(tx, member, { repository: place.checkout ? repositoryId(tx, place.checkout) : null });
    await insertToken(tx, {
      hash: sha256(secret),
      agent: agent.key,
      room: room.key,
      root: place.root,
      createdAt: tx.now,
    });
    return { secret, name: agent.name, path: room.path, remarks };
  });
}

export interface TokenSummary {
  name: string;
  /** The room's id and path. */
  room: string;
  path: string;
  active: boolean;
  createdAt: number;
  usedAt: number | null;
}

/** All of them, or those of one room. */
export function listTokens({ store }: Context, place?: Place): Promise<TokenSummary[]> {
  return store.read(async (tx) => {
    const only = place && (await findRoom(tx, place));
    const summaries: TokenSummary[] = [];
    for (const { token, agent } of await allHoldings(tx)) {
      if (place && token.room !== only?.key) continue;
      const { id, path } = await getRoom(tx, token.room);
      summaries.push({
        name: agent.name,
        room: id,
        path,
        active: isActive(agent, tx.now),
        createdAt: token.createdAt,
        usedAt: agent.actedAt > token.createdAt || agent.leftAt === null ? agent.actedAt : null,
      });
    }
    return summaries;
  });
}

/** Returns the agent's name. With a place, only a token of that room is revoked. */
export function revokeToken({ store }: Context, name: string, place?: Place): Promise<string> {
  return store.write(async (tx) => {
    const only = place && (await findRoom(tx, place));
    const holdings = (await allHoldings(tx))
      .filter(({ token }) => !place || token.room === only?.key)
      .map((holding) => ({ ...holding, name: holding.agent.name }));
    const found = findByName(holdings, name);
    if (!found) {
      const others = someNames(holdings.map((holding) => holding.name));
      throw new Refusal(
        'not-found',
        `${quote(name)} has no token${place ? ' in this room' : ''}.`,
        others ? `These have one: ${others}.` : 'Nobody has.',
      );
    }
    const { token, agent } = found;
    await deleteToken(tx, token.hash);
    await endClaims(tx, await claimsOf(tx, agent.key), 'your token was revoked');
    if (agent.leftAt === null) await leave(tx, [agent], 'ended');
    tx.changed(TOKEN_NEWS);
    tx.changed(token.room);
    return agent.name;
  });
}
