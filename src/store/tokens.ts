import { AGENT, AGENTS, type Agent } from './agents.js';
import { columns, insert, update } from './sql.js';
import type { Tx } from './store.js';

/** The right to be one agent in one room. */
export interface Token {
  /** SHA-256 of the secret, which is kept nowhere. */
  hash: string;
  agent: number;
  room: number;
  /** The room's top directory where the token was made. */
  root: string;
  createdAt: number;
}

const TOKEN = columns<Token>('tokens', ['hash', 'agent', 'room', 'root', 'createdAt']);
/** Well under the number of parameters that either engine allows. */
const MOST_PARAMETERS = 500;

export function tokenByHash(tx: Tx, hash: string): Promise<Token | undefined> {
  return tx.get(`SELECT ${TOKEN} FROM tokens WHERE hash = $1`, hash);
}

export async function hasToken(tx: Tx, agent: number): Promise<boolean> {
  return (await tx.get('SELECT 1 FROM tokens WHERE agent = $1', agent)) !== undefined;
}

const WITH_AGENT = `SELECT ${TOKEN}, ${AGENT} FROM tokens JOIN ${AGENTS} ON agents.key = tokens.agent`;

type Holding = { token: Token; agent: Agent };

function split({ hash, agent, room, root, createdAt, ...holder }: Token & Agent): Holding {
  return { token: { hash, agent, room, root, createdAt }, agent: holder };
}

export async function holdingByHash(tx: Tx, hash: string): Promise<Holding | undefined> {
  const row = await tx.get<Token & Agent>(`${WITH_AGENT} WHERE hash = $1`, hash);
  return row && split(row);
}

/** Oldest first. */
export async function allHoldings(tx: Tx): Promise<Holding[]> {
  return (await tx.all<Token & Agent>(`${WITH_AGENT} ORDER BY created_at, agent`)).map(split);
}

/** Those of the hashes that belong to a token. */
export async function knownHashes(tx: Tx, hashes: string[]): Promise<Set<string>> {
  const known = new Set<string>();
  for (let start = 0; start < hashes.length; start += MOST_PARAMETERS) {
    const some = hashes.slice(start, start + MOST_PARAMETERS);
    // Padded, so that the engines prepare only a few statements.
    const length = Math.min(MOST_PARAMETERS, 2 ** Math.ceil(Math.log2(some.length)));
    const padded = Array.from({ length }, (_, index) => some[index] ?? '');
    const sql = `SELECT hash FROM tokens WHERE hash IN (${padded.map((_, index) => `$${index + 1}`)})`;
    for (const { hash } of await tx.all<Pick<Token, 'hash'>>(sql, ...padded)) known.add(hash);
  }
  return known;
}

export function insertToken(tx: Tx, token: Token): Promise<void> {
  return insert(tx, 'tokens', { ...token });
}

export async function deleteToken(tx: Tx, hash: string): Promise<void> {
  await tx.run('DELETE FROM cancellations WHERE hash = $1', hash);
  await tx.run('DELETE FROM tokens WHERE hash = $1', hash);
}

/** The new room counts as used, or it would be tidied away with the tokens. */
export async function moveTokens(tx: Tx, from: number, to: Pick<Token, 'room' | 'root'>): Promise<boolean> {
  if (!(await tx.get('SELECT 1 FROM tokens WHERE room = $1', from))) return false;
  await update(tx, 'tokens', { room: from }, to);
  await tx.run(
    'UPDATE rooms SET used_at = $2 WHERE key = $1 AND used_at IS NULL AND EXISTS (SELECT 1 FROM tokens WHERE room = $1)',
    to.room,
    tx.now,
  );
  return true;
}

/** Makes an agent unknown in every other room. The messages stay there, but are no longer its mail. */
export async function confineAgent(tx: Tx, agent: number, room: number): Promise<void> {
  await tx.run('DELETE FROM mail WHERE agent = $1 AND room <> $2 AND seen_at IS NULL', agent, room);
  await tx.run('DELETE FROM members WHERE agent = $1 AND room <> $2', agent, room);
}

/** A token's request that was cancelled through one process, and may be running in another. */
export interface Cancellation {
  hash: string;
  request: string;
}

/** Also drops the token's cancellations from before `expired`. */
export async function addCancellation(tx: Tx, { hash, request }: Cancellation, expired: number): Promise<void> {
  await tx.run(
    'DELETE FROM cancellations WHERE hash = $1 AND (cancelled_at < $2 OR request = $3)',
    hash,
    expired,
    request,
  );
  await insert(tx, 'cancellations', { hash, request, cancelledAt: tx.now });
}

export function cancellationsSince(tx: Tx, since: number): Promise<Cancellation[]> {
  return tx.all('SELECT hash, request FROM cancellations WHERE cancelled_at >= $1', since);
}
