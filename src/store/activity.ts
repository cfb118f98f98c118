// What agents' hooks have shown of their turns. It belongs to an agent's own room, and is shown in no other.
import { AGENTS } from './agents.js';
import { columns, insert, update } from './sql.js';
import type { Tx } from './store.js';

export interface Activity {
  room: number;
  agent: number;
  session: number;
  /** When its present state began. */
  since: number;
  /** What it is blocked on, or has failed with. */
  detail: string | null;
  /** The first line of the last prompt that the person typed. */
  prompt: string | null;
  promptedAt: number | null;
  lastWords: string | null;
  answeredAt: number | null;
  /** When its conversation last started afresh. */
  clearedAt: number | null;
  /** Set while a turn runs. A turn that a wake began has no prompt. */
  turnStarted: number | null;
  turnPrompt: string | null;
  /** JSON: the files that the turn has changed so far, relative to the room's top. */
  turnFiles: string;
}

export interface FinishedTurn {
  name: string;
  startedAt: number;
  endedAt: number;
  outcome: 'finished' | 'interrupted' | 'failed';
  prompt: string | null;
  lastWords: string | null;
  /** Why it failed. */
  error: string | null;
  /** JSON: the files that it changed, relative to the room's top. */
  files: string;
}

const ACTIVITY = `SELECT ${columns<Activity>('activity', ['room', 'agent', 'session', 'since', 'detail', 'prompt', 'promptedAt', 'lastWords', 'answeredAt', 'clearedAt', 'turnStarted', 'turnPrompt', 'turnFiles'])}
  FROM activity JOIN ${AGENTS} ON agents.key = activity.agent AND agents.session = activity.session WHERE room = $1`;

export function activityIn(tx: Tx, room: number): Promise<Activity[]> {
  return tx.all(ACTIVITY, room);
}

export function activityOf(tx: Tx, room: number, agent: number): Promise<Activity | undefined> {
  return tx.get(`${ACTIVITY} AND agent = $2`, room, agent);
}

export async function putActivity(tx: Tx, activity: Activity): Promise<void> {
  await tx.run('DELETE FROM activity WHERE room = $1 AND agent = $2', activity.room, activity.agent);
  await insert(tx, 'activity', { ...activity });
}

type OpenTurn = Pick<Activity, 'room' | 'agent'> & { turnStarted: number; directory: string };

export function openTurnOf(tx: Tx, name: string): Promise<OpenTurn | undefined> {
  return tx.get(
    `SELECT room, agent, turn_started AS "turnStarted", directory
     FROM activity JOIN ${AGENTS} ON agents.key = activity.agent AND agents.session = activity.session
     WHERE name = $1 AND turn_started IS NOT NULL`,
    name,
  );
}

export function setTurnFiles(tx: Tx, { room, agent }: OpenTurn, files: string[]): Promise<void> {
  return update(tx, 'activity', { room, agent }, { turnFiles: JSON.stringify(files) });
}

export function insertTurn(tx: Tx, room: number, turn: FinishedTurn): Promise<void> {
  return insert(tx, 'turns', { room, ...turn });
}

/** Oldest first. */
export function turnsSince(tx: Tx, room: number, since: number): Promise<FinishedTurn[]> {
  const row = columns<FinishedTurn>('turns', [
    'name',
    'startedAt',
    'endedAt',
    'outcome',
    'prompt',
    'lastWords',
    'error',
    'files',
  ]);
  return tx.all(`SELECT ${row} FROM turns WHERE room = $1 AND ended_at >= $2 ORDER BY key`, room, since);
}

export async function moveActivity(tx: Tx, from: number, into: number, agent: number): Promise<void> {
  await tx.run('DELETE FROM activity WHERE room = $1 AND agent = $2', into, agent);
  await update(tx, 'activity', { room: from, agent }, { room: into });
}

export async function forgetActivity(tx: Tx, room: number): Promise<void> {
  await tx.run('DELETE FROM turns WHERE room = $1', room);
  await tx.run(
    'UPDATE activity SET detail = NULL, prompt = NULL, last_words = NULL, turn_prompt = NULL WHERE room = $1',
    room,
  );
}

export async function deleteActivityBefore(tx: Tx, time: number): Promise<void> {
  await tx.run('DELETE FROM turns WHERE ended_at < $1', time);
  const ages = { detail: 'since', prompt: 'prompted_at', turn_prompt: 'prompted_at', last_words: 'answered_at' };
  for (const [words, at] of Object.entries(ages))
    await tx.run(`UPDATE activity SET ${words} = NULL WHERE ${at} < $1 AND ${words} IS NOT NULL`, time);
}
