// What other machines may know of one author in one checkout: the names of files, never their content.
import { AGENTS, type Ending } from './agents.js';
import type { Resource } from './claims.js';
import { columns, update } from './sql.js';
import type { Tx } from './store.js';

/** What the checkout's journal says. Paths are from the checkout's top. */
export interface Share {
  name: string;
  /** The session whose work it is, or 0 where that is not known. */
  session: number;
  files: string[];
  losses: { number: number; at: number; paths: string[]; hasCopy: boolean }[];
}

interface Departure {
  /** `new`: the checkout has yet to be looked at. `posted`: the room has its notice. `told`: so has the next agent there. */
  stage: 'new' | 'posted' | 'told';
  ending: Ending;
  leftAt: number;
  lastWords: string | null;
}

interface Standing extends Share {
  /** The machine, and the top of the worktree. */
  checkout: string;
  room: number;
  /** The ids of the needs that the person has dismissed. */
  dismissed: string[];
  /** What an agent without hooks had claimed when it left. */
  claims: Resource[];
}

/** The summary of a session that has ended. */
export type Leftover = Standing & Departure;
export type Summary = Leftover | (Standing & { stage: null });
type Key = Pick<Summary, 'checkout' | 'name'>;
type Lists = 'files' | 'losses' | 'dismissed' | 'claims';

const SUMMARY = columns<Leftover>('summaries', [
  'checkout',
  'name',
  'room',
  'session',
  'files',
  'losses',
  'dismissed',
  'claims',
  'stage',
  'ending',
  'leftAt',
  'lastWords',
]);
const NO_DEPARTURE = "stage = NULL, ending = NULL, left_at = NULL, last_words = NULL, claims = '[]'";
const ownRoomOf = (name: string): string => `(SELECT own_room FROM ${AGENTS} WHERE name = ${name})`;

async function summariesWhere<Row extends Summary>(
  tx: Tx,
  where: string,
  ...params: (string | number)[]
): Promise<Row[]> {
  const sql = `SELECT ${SUMMARY} FROM summaries WHERE room IS NOT NULL AND (${where}) ORDER BY left_at, checkout, name`;
  return (await tx.all<Omit<Row, Lists> & Record<Lists, string>>(sql, ...params)).map(
    (row) =>
      ({
        ...row,
        files: [...new Set(JSON.parse(row.files))].sort(),
        losses: JSON.parse(row.losses),
        dismissed: JSON.parse(row.dismissed),
        claims: JSON.parse(row.claims),
      }) as Row,
  );
}

export const allSummaries = (tx: Tx): Promise<Summary[]> => summariesWhere(tx, 'TRUE');

export const summariesAt = (tx: Tx, checkout: string): Promise<Summary[]> =>
  summariesWhere(tx, 'checkout = $1', checkout);

/** Of the room's members, in whichever room they work. */
export const summariesOfMembers = (tx: Tx, room: number): Promise<Summary[]> =>
  summariesWhere(tx, 'name IN (SELECT name FROM members JOIN agents ON key = agent WHERE members.room = $1)', room);

/** Leftovers, losses, and the work of active agents. */
export const summariesToWatch = (tx: Tx): Promise<Summary[]> =>
  summariesWhere(
    tx,
    `losses <> '[]' OR stage = 'new'
     OR (files <> '[]' AND (stage IS NOT NULL OR name IN (SELECT name FROM ${AGENTS} WHERE agents.left_at IS NULL)))`,
  );

/** Where the active agents work, each in its own room. `checkout` has the room's root. */
export function activeCheckouts(tx: Tx): Promise<Pick<Summary, 'room' | 'checkout'>[]> {
  return tx.all(
    `SELECT DISTINCT room, checkout FROM members JOIN ${AGENTS} ON agents.key = members.agent WHERE room = own_room`,
  );
}

/** Those that are new anywhere, and those in one checkout that its next agent has not been told of. */
export const pendingLeftovers = (tx: Tx, checkout: string): Promise<Leftover[]> =>
  summariesWhere(tx, "stage = 'new' OR (stage = 'posted' AND checkout = $1)", checkout);

/** Replaces what is known of a checkout. An author with no room of its own, such as the person, is put in `host`: a room's key, or the name of an agent whose room it is. */
export async function putShares(tx: Tx, checkout: string, shares: Share[], host: string | number): Promise<void> {
  const hostRoom = typeof host === 'string' ? ownRoomOf('$6') : 'CAST($6 AS BIGINT)';
  await tx.run("UPDATE summaries SET files = '[]', losses = '[]' WHERE checkout = $1 AND claims = '[]'", checkout);
  for (const { name, session, files, losses } of shares) {
    // A session that takes an agent over takes its leftover too.
    await tx.run(
      `UPDATE summaries SET ${NO_DEPARTURE} WHERE checkout = $1 AND name = $2 AND session <> $3
       AND $3 IN (SELECT session FROM ${AGENTS} WHERE agents.left_at IS NULL)`,
      checkout,
      name,
      session,
    );
    await tx.run(
      `INSERT INTO summaries (checkout, name, session, files, losses, room)
       VALUES ($1, $2, $3, $4, $5, COALESCE(${ownRoomOf('$2')}, ${hostRoom}))
       ON CONFLICT (checkout, name) DO UPDATE SET files = $4, losses = $5,
         session = CASE WHEN summaries.stage IS NULL THEN $3 ELSE summaries.session END,
         room = COALESCE(CASE WHEN summaries.stage IS NULL THEN ${ownRoomOf('$2')} END, summaries.room, excluded.room)`,
      checkout,
      name,
      session,
      JSON.stringify(files),
      JSON.stringify(losses),
      host,
    );
  }
}

/** Makes leftovers of a session's summaries. It gets one for `current`, where it may have work that no hook has reported. */
export async function markLeft(
  tx: Tx,
  { name, session, ...departure }: Pick<Leftover, 'name' | 'session' | 'room' | 'ending' | 'lastWords'>,
  current: Pick<Leftover, 'checkout' | 'claims'> | undefined,
): Promise<void> {
  if (current)
    await tx.run(
      `INSERT INTO summaries (checkout, name, session, claims) VALUES ($1, $2, $3, $4)
       ON CONFLICT (checkout, name) DO UPDATE SET session = $3, claims = $4 WHERE summaries.stage IS NULL OR $4 <> '[]'`,
      current.checkout,
      name,
      session,
      JSON.stringify(current.claims),
    );
  await update(tx, 'summaries', { name, session }, { ...departure, stage: 'new', leftAt: tx.now });
}

export function unmarkLeft(tx: Tx, session: number): Promise<void> {
  return tx.run(`UPDATE summaries SET ${NO_DEPARTURE} WHERE session = $1`, session);
}

/** Returns false if another process has moved it on first. */
export async function advanceLeftover(tx: Tx, leftover: Leftover, stage: Leftover['stage']): Promise<boolean> {
  const { checkout, name, files, stage: from } = leftover;
  const sql =
    'UPDATE summaries SET stage = $4, files = $5 WHERE checkout = $1 AND name = $2 AND stage = $3 RETURNING name';
  return (await tx.get(sql, checkout, name, from, stage, JSON.stringify(files))) !== undefined;
}

export function setDismissed(tx: Tx, { checkout, name }: Key, ids: string[]): Promise<void> {
  return update(tx, 'summaries', { checkout, name }, { dismissed: JSON.stringify(ids) });
}

export function moveSummaries(tx: Tx, from: string, to: string): Promise<void> {
  return tx.run(
    'UPDATE summaries SET checkout = $2 WHERE checkout = $1 AND NOT EXISTS (SELECT 1 FROM summaries WHERE checkout = $2)',
    from,
    to,
  );
}

export function setRoomOfSummaries(tx: Tx, from: number, into: number): Promise<void> {
  return update(tx, 'summaries', { room: from }, { room: into });
}

export function deleteSummariesIn(tx: Tx, room: number): Promise<void> {
  return tx.run('DELETE FROM summaries WHERE room = $1', room);
}

/** Ends the leftovers from before a time, and deletes the summaries that say nothing. */
export async function tidySummaries(tx: Tx, time: number): Promise<void> {
  await tx.run(`UPDATE summaries SET ${NO_DEPARTURE} WHERE left_at < $1`, time);
  await tx.run("DELETE FROM summaries WHERE stage IS NULL AND files = '[]' AND losses = '[]' AND branches = '[]'");
}
