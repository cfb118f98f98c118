// Who a message is mail for, and whether they have seen it. It changes after sending, so it lives outside the history.

import type { Agent, PastSession } from './agents.js';
import { type Message, type MessageRow, messageOf } from './history/message.js';
import { getMessages } from './history/paging.js';
import { columns, insert } from './sql.js';
import type { Tx } from './store.js';

/** The key of the person's row in `agents`. */
export const PERSON = 0;

/** Stands for whichever agent next joins the room. Such mail has its time of sending in `inherited_at`. */
export const NEXT_AGENT = -1;

export interface Mail {
  room: number;
  id: number;
  agent: number;
  name: string;
  /** The recipient's session when it was sent. */
  session: number;
  seenAt: number | null;
  /** 1 if it may not wake its agent or keep it going, having done so or having come while the agent was away. */
  nudged: 0 | 1;
}

const MAIL = columns<Mail>('mail', ['room', 'id', 'agent', 'name', 'session', 'seenAt', 'nudged']);

export function insertMail(tx: Tx, mail: Mail): Promise<void> {
  return insert(tx, 'mail', { ...mail });
}

export function unseenMail(tx: Tx, room: number, agent: number): Promise<Mail[]> {
  return tx.all(`SELECT ${MAIL} FROM mail WHERE agent = $2 AND room = $1 AND seen_at IS NULL ORDER BY id`, room, agent);
}

export interface MailCount {
  room: number;
  /** The directory by which the agent knows the room. */
  directory: string;
  count: number;
  /** How many of them no hook has announced from another room. */
  unannounced: number;
}

export function countUnseenMail(tx: Tx, agent: number): Promise<MailCount[]> {
  return tx.all(
    `SELECT mail.room, directory, COUNT(*) AS count, COUNT(NULLIF(announced, 1)) AS unannounced FROM mail
     JOIN members ON members.room = mail.room AND members.agent = mail.agent
     WHERE mail.agent = $1 AND seen_at IS NULL GROUP BY mail.room, directory`,
    agent,
  );
}

export function mailBetween(tx: Tx, room: number, first: number, last: number): Promise<Mail[]> {
  return tx.all(
    `SELECT ${MAIL} FROM mail WHERE room = $1 AND id BETWEEN $2 AND $3 ORDER BY id, agent`,
    room,
    first,
    last,
  );
}

export function setSeen(tx: Tx, room: number, id: number, agent: number, seenAt: number | null): Promise<void> {
  return tx.run('UPDATE mail SET seen_at = $4 WHERE room = $1 AND id = $2 AND agent = $3', room, id, agent, seenAt);
}

/** A long message that the agent was being given in parts starts again from its first part. */
export async function unseeMailSince(tx: Tx, agent: number, time: number): Promise<void> {
  await tx.run('UPDATE members SET parts = NULL WHERE agent = $1', agent);
  await tx.run(
    'UPDATE mail SET seen_at = NULL WHERE room IN (SELECT room FROM members WHERE agent = $1) AND agent = $1 AND seen_at >= $2',
    agent,
    time,
  );
}

export async function roomsToWakeFor(tx: Tx, agent: { key: number; session: number }): Promise<number[]> {
  const sql = 'SELECT DISTINCT room FROM mail WHERE agent = $1 AND seen_at IS NULL AND nudged = 0 AND session = $2';
  return (await tx.all<{ room: number }>(sql, agent.key, agent.session)).map(({ room }) => room);
}

export function markWakeSpent(tx: Tx, agent: number): Promise<void> {
  return tx.run('UPDATE mail SET nudged = 1, announced = 0 WHERE agent = $1 AND seen_at IS NULL', agent);
}

export function announceMailOutside(tx: Tx, agent: number, room: number): Promise<void> {
  return tx.run(
    'UPDATE mail SET announced = 1 WHERE agent = $1 AND seen_at IS NULL AND room <> $2 AND announced = 0',
    agent,
    room,
  );
}

/** Before messages `first` to `last` are pruned: sets aside those that are unseen mail, mail that a resumed session may still need, or open questions. */
export async function setAside(tx: Tx, room: number, first: number, last: number): Promise<void> {
  const rows = await tx.all<{ id: number; needed: number }>(
    `SELECT id, CASE WHEN seen_at IS NULL OR inherited_at IS NOT NULL THEN 1 ELSE 0 END AS needed FROM mail WHERE room = $1 AND id BETWEEN $2 AND $3
     UNION SELECT id, 1 FROM questions WHERE room = $1 AND id BETWEEN $2 AND $3`,
    room,
    first,
    last,
  );
  if (rows.length === 0) return;
  const needed = rows.filter((row) => row.needed).map(({ id }) => id);
  for (const { id, ...body } of await getMessages(tx, room, needed)) {
    await insert(tx, 'set_aside', { room, id, prunedAt: tx.now, body: JSON.stringify(body) });
  }
  await tx.run(
    `DELETE FROM mail WHERE room = $1 AND id BETWEEN $2 AND $3
     AND NOT EXISTS (SELECT 1 FROM set_aside WHERE room = mail.room AND id = mail.id)`,
    room,
    first,
    last,
  );
}

/** Messages by number, whether kept or set aside, oldest first. */
export async function findMessages(tx: Tx, room: number, ids: number[]): Promise<Message[]> {
  const messages = await getMessages(tx, room, ids);
  const pruned = ids.filter((id) => id < (messages[0]?.id ?? Infinity));
  const rows = await Promise.all(
    pruned.map((id) => tx.get<MessageRow>('SELECT id, body FROM set_aside WHERE room = $1 AND id = $2', room, id)),
  );
  return [...messages, ...rows.flatMap((row) => (row ? messageOf(row) : []))].sort((a, b) => a.id - b.id);
}

export async function expireSetAside(tx: Tx, prunedBefore: number): Promise<void> {
  for (const table of ['mail', 'questions', 'set_aside']) {
    await tx.run(
      `DELETE FROM ${table} WHERE (room, id) IN (SELECT room, id FROM set_aside WHERE pruned_at < $1)`,
      prunedBefore,
    );
  }
}

export async function deleteMail(tx: Tx, room: number): Promise<void> {
  for (const table of ['mail', 'questions', 'set_aside']) await tx.run(`DELETE FROM ${table} WHERE room = $1`, room);
}

export function unseenMailOf(tx: Tx, agent: number): Promise<Mail[]> {
  return tx.all(`SELECT ${MAIL} FROM mail WHERE agent = $1 AND seen_at IS NULL ORDER BY room, id`, agent);
}

export function unseenMailIn(tx: Tx, room: number): Promise<Mail[]> {
  const sql = `SELECT ${MAIL} FROM mail WHERE agent IN (SELECT agent FROM members WHERE room = $1) AND room = $1 AND seen_at IS NULL`;
  return tx.all(sql, room);
}

/** Marks the mail that a new session gets in place of the one that it replaces. */
export function markInherited(tx: Tx, agent: number, time: number): Promise<void> {
  return tx.run('UPDATE mail SET inherited_at = $2 WHERE agent = $1 AND seen_at IS NULL', agent, time);
}

export function mailInheritedSince(tx: Tx, agent: number, time: number): Promise<Mail[]> {
  const sql = `SELECT ${MAIL} FROM mail WHERE room IN (SELECT room FROM members WHERE agent = $1) AND agent = $1 AND inherited_at >= $2`;
  return tx.all(sql, agent, time);
}

/** Makes a message unseen mail for this session of an agent. It wakes nobody. */
export function redeliver(
  tx: Tx,
  { room, id }: Mail,
  { key, name, session }: Pick<Agent, 'key' | 'name' | 'session'>,
): Promise<void> {
  return tx.run(
    `INSERT INTO mail (room, id, agent, name, session, nudged) VALUES ($1, $2, $3, $4, $5, 1)
     ON CONFLICT (room, id, agent) DO UPDATE SET session = $5, seen_at = NULL, nudged = 1, announced = 0`,
    room,
    id,
    key,
    name,
    session,
  );
}

/** The newest mail that later sessions of an agent were sent, and have seen. */
export function mailOfLaterSessions(tx: Tx, { agent, key, replacedAt }: PastSession, most: number): Promise<Mail[]> {
  const sql = `SELECT ${MAIL} FROM mail WHERE room IN (SELECT room FROM members WHERE agent = $1) AND agent = $1
    AND session > $2 AND seen_at >= $3 AND inherited_at IS NULL ORDER BY seen_at DESC LIMIT $4`;
  return tx.all(sql, agent, key, replacedAt, most);
}

/** Gives an agent that has just joined the mail that was left for the next one since a time. */
export function takeMailForNext(tx: Tx, room: number, { key, name, session }: Agent, since: number): Promise<void> {
  return tx.run(
    `UPDATE mail SET agent = $2, name = $3, session = $4, inherited_at = NULL
     WHERE agent = ${NEXT_AGENT} AND room = $1 AND seen_at IS NULL AND inherited_at >= $5`,
    room,
    key,
    name,
    session,
    since,
  );
}

export function leaveMailForNext(tx: Tx, room: number, id: number): Promise<void> {
  return insert(tx, 'mail', { room, id, agent: NEXT_AGENT, name: '', session: 0, nudged: 1, inheritedAt: tx.now });
}

export function expireMailForNext(tx: Tx, before: number): Promise<void> {
  return tx.run(`DELETE FROM mail WHERE agent = ${NEXT_AGENT} AND seen_at IS NULL AND inherited_at < $1`, before);
}
