// Who has waited for a claim, in the order in which they first asked.
import type { Claim, Resource } from './claims.js';
import { columns, insert, update } from './sql.js';
import type { Tx, Value } from './store.js';

export interface LinePlace {
  /** Its rank. */
  key: number;
  room: number;
  agent: number;
  name: string;
  /** All that it asked for. */
  resources: Resource[];
  /** The claims that are or were in its way, each as `claimId` gives it. */
  blockers: string[];
  /** When its present wait began. */
  since: number | null;
  waitsUntil: number;
  /** The process that waits. */
  waiter: string;
  /** 1 once it has been told that all is free. */
  told: 0 | 1;
}

type Row = Omit<LinePlace, 'resources' | 'blockers'> & { resources: string; blockers: string };

const ROW = columns<Row>('claim_line', [
  'key',
  'room',
  'agent',
  'resources',
  'blockers',
  'since',
  'waitsUntil',
  'waiter',
  'told',
]);

export const claimId = ({ room, pattern }: Pick<Claim, 'room' | 'pattern'>): string => `${room} ${pattern}`;

/** In all rooms: few are ever in line. */
export async function placesInLine(tx: Tx, waitedAfter: number): Promise<LinePlace[]> {
  const sql = `SELECT ${ROW}, name FROM claim_line JOIN agents ON agents.key = claim_line.agent WHERE waits_until > $1 ORDER BY claim_line.key`;
  return (await tx.all<Row>(sql, waitedAfter)).map((row) => ({
    ...row,
    resources: JSON.parse(row.resources) as Resource[],
    blockers: JSON.parse(row.blockers) as string[],
  }));
}

type Fields = Omit<LinePlace, 'key' | 'name'>;

function encoded({ resources, blockers, ...rest }: Partial<Fields>): Record<string, Value> {
  return {
    ...rest,
    ...(resources && { resources: JSON.stringify(resources) }),
    ...(blockers && { blockers: JSON.stringify(blockers) }),
  };
}

export function insertLinePlace(tx: Tx, place: Fields): Promise<void> {
  return insert(tx, 'claim_line', encoded(place));
}

export function updateLinePlace(tx: Tx, key: number, changes: Partial<Fields>): Promise<void> {
  return update(tx, 'claim_line', { key }, encoded(changes));
}

export function deleteLinePlace(tx: Tx, key: number): Promise<void> {
  return tx.run('DELETE FROM claim_line WHERE key = $1', key);
}

export function deleteLinePlacesOf(tx: Tx, room: number, agent: number): Promise<void> {
  return tx.run('DELETE FROM claim_line WHERE room = $1 AND agent = $2', room, agent);
}

export function deleteLinePlacesBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM claim_line WHERE waits_until < $1', time);
}

export async function isAnyoneInLine(tx: Tx, waitedAfter: number): Promise<boolean> {
  return (await tx.get('SELECT 1 FROM claim_line WHERE waits_until > $1 LIMIT 1', waitedAfter)) !== undefined;
}
