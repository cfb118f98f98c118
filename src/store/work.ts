// The uncommitted files that agents have edited. Times are on the clock of the machine that has the files.
import { AGENTS } from './agents.js';
import { columns, insert } from './sql.js';
import type { Tx } from './store.js';

export interface Work {
  /** The machine, and the top of the worktree. */
  checkout: string;
  /** Relative to that top. */
  path: string;
  agent: number;
  session: number;
  /** The file's size and times when it was last looked at, and the digest of its content then. Both are empty for no file. */
  stamp: string;
  digest: string;
  /** The agent's own last version, as a digest and as git would store it. */
  ownDigest: string;
  ownBlob: string | null;
  editedAt: number;
  checkedAt: number;
  /** `warned`: its agent has been told of a command that is about to change it. `gone`: it is discarded, stashed or committed, and may come back. */
  state: 'held' | 'warned' | 'gone';
  /** `found`: its agent has been told that something else removed it. `dismissed`: the person knows. */
  loss: 'found' | 'dismissed' | null;
}

const WORK = columns<Work>('work', [
  'checkout',
  'path',
  'agent',
  'session',
  'stamp',
  'digest',
  'ownDigest',
  'ownBlob',
  'editedAt',
  'checkedAt',
  'state',
  'loss',
]);
/** What an earlier session edited is not the work of the one that has its name now. */
const CURRENT = `SELECT ${WORK} FROM work JOIN ${AGENTS} ON agents.key = work.agent AND agents.session = work.session`;

const OF_AGENT = `${CURRENT} WHERE agent = $1 ORDER BY path`;

export function workOf(tx: Tx, agent: number): Promise<Work[]> {
  return tx.all(OF_AGENT, agent);
}

export function workInRoom(tx: Tx, room: number): Promise<Work[]> {
  return tx.all(
    `${CURRENT} WHERE agent IN (SELECT agent FROM members WHERE room = $1) AND work.state <> 'gone' ORDER BY path`,
    room,
  );
}

/** What may have been lost: known losses, and the work of active agents whose hooks would not notice now. */
export function workToWatch(tx: Tx): Promise<Work[]> {
  return tx.all(
    `${CURRENT} WHERE loss = 'found'
     OR (loss IS NULL AND left_at IS NULL AND (work.state = 'warned' OR (work.state = 'held' AND agents.state = 'idle'))) ORDER BY path`,
  );
}

export function workIn(tx: Tx, checkout: string): Promise<Work[]> {
  return tx.all(`${CURRENT} WHERE checkout = $1`, checkout);
}

export function deleteWork(tx: Tx, { checkout, path, agent }: Work): Promise<void> {
  return tx.run('DELETE FROM work WHERE checkout = $1 AND path = $2 AND agent = $3', checkout, path, agent);
}

export async function putWork(tx: Tx, work: Work): Promise<void> {
  await deleteWork(tx, work);
  await insert(tx, 'work', { ...work });
}

export function moveWork(tx: Tx, from: string, to: string): Promise<void> {
  return tx.run(
    'UPDATE work SET checkout = $2 WHERE checkout = $1 AND NOT EXISTS (SELECT 1 FROM work WHERE checkout = $2)',
    from,
    to,
  );
}

/** An agent was about to make a stash. */
export interface Stashing {
  repository: string;
  agent: number;
  startedAt: number;
  /** The commits of the stashes that were there before, separated by spaces. */
  earlier: string;
}

export function insertStashing(tx: Tx, stashing: Stashing): Promise<void> {
  return insert(tx, 'stashings', { ...stashing });
}

/** The newest first. */
export function stashingsIn(tx: Tx, repository: string): Promise<Stashing[]> {
  const row = columns<Stashing>('stashings', ['repository', 'agent', 'startedAt', 'earlier']);
  return tx.all(`SELECT ${row} FROM stashings WHERE repository = $1 ORDER BY key DESC`, repository);
}

export function deleteStashingsBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM stashings WHERE started_at < $1', time);
}
