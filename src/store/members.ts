import { AGENT, AGENTS, type Agent } from './agents.js';
import { PERSON } from './mail.js';
import { columns, insert, update } from './sql.js';
import type { Tx } from './store.js';

/** An agent's standing in one room. It outlives the agent's sessions. */
export interface Member {
  room: number;
  agent: number;
  present: 0 | 1;
  /** The number of its join notice, which gives the order of joining. */
  joinedId: number;
  /** The directory by which it came in, in the worktree where it works now. */
  directory: string;
  /** With the machine's name, in a store that machines share. */
  repository: string | null;
  /** As last reported, for those on other machines. */
  branch: string | null;
  /** The machine, and the room's root in its worktree. */
  checkout: string;
  status: string | null;
  heartbeatAt: number | null;
  /** The session that last joined. */
  session: number;
  /** JSON ranges of the message numbers that hold no unseen chatter for it. */
  seen: string;
  /** How much of the room's chatter is not unseen for it. */
  chatterDone: number;
  /** The room's last number and its count of chatter when a hook last passed over some. Hooks give only what came since. */
  passedId: number;
  passedChatter: number;
  /** JSON: how far it has got with the texts that it is given in parts. */
  parts: string | null;
  /** Held by the process that is handing messages to it. */
  lease: string | null;
  leasedAt: number;
}

const MEMBER = columns<Member>('members', [
  'room',
  'agent',
  'present',
  'joinedId',
  'directory',
  'repository',
  'branch',
  'checkout',
  'status',
  'heartbeatAt',
  'session',
  'seen',
  'chatterDone',
  'passedId',
  'passedChatter',
  'parts',
  'lease',
  'leasedAt',
]);

export type NamedMember = Member &
  Pick<Agent, 'name' | 'client' | 'account' | 'leftAt' | 'state' | 'trouble' | 'actedAt' | 'ownRoom'> & {
    agentSession: number;
  };

const NAMED_MEMBERS = `SELECT ${MEMBER}, ${columns<Agent>('agents', ['name', 'client', 'account', 'leftAt', 'state', 'trouble', 'actedAt', 'ownRoom'])},
  agents.session AS "agentSession" FROM members JOIN ${AGENTS} ON agents.key = members.agent`;

const ONE_MEMBER = `SELECT ${MEMBER} FROM members WHERE room = $1 AND agent = $2`;

export function getMember(tx: Tx, room: number, agent: number): Promise<Member | undefined> {
  return tx.get(ONE_MEMBER, room, agent);
}

export function membershipsOf(tx: Tx, agent: number): Promise<Member[]> {
  return tx.all(`SELECT ${MEMBER} FROM members WHERE agent = $1`, agent);
}

/** Present and away, in order of joining. */
export function membersOf(tx: Tx, room: number): Promise<NamedMember[]> {
  return tx.all(`${NAMED_MEMBERS} WHERE room = $1 ORDER BY joined_id`, room);
}

export type NameHolder = Pick<Agent, 'key' | 'name' | 'session'>;

/** Who has each name now. Far less to read than `membersOf`. */
export function nameHoldersIn(tx: Tx, room: number): Promise<NameHolder[]> {
  return tx.all(
    `SELECT key, name, agents.session FROM members JOIN ${AGENTS} ON agents.key = members.agent WHERE room = $1`,
    room,
  );
}

const PRESENT = `SELECT ${AGENT} FROM members JOIN ${AGENTS} ON agents.key = members.agent
     WHERE room = $1 AND present = 1 ORDER BY joined_id`;

/** In order of joining. */
export function agentsPresent(tx: Tx, room: number): Promise<Agent[]> {
  return tx.all(PRESENT, room);
}

/** Active agents in any room of a repository. */
export function agentsInRepository(tx: Tx, repository: string): Promise<(Agent & { room: number; via: string })[]> {
  return tx.all(
    `SELECT ${AGENT}, room, members.directory AS via FROM ${AGENTS} CROSS JOIN members
     WHERE members.agent = agents.key AND left_at IS NULL AND present = 1 AND repository = $1 ORDER BY room, joined_id`,
    `${tx.machine}:${repository}`,
  );
}

export function insertMember(tx: Tx, member: Member): Promise<void> {
  return insert(tx, 'members', { ...member });
}

export function updateMember(
  tx: Tx,
  { room, agent }: Pick<Member, 'room' | 'agent'>,
  changes: Partial<Member>,
): Promise<void> {
  return update(tx, 'members', { room, agent }, changes);
}

export function deleteMembers(tx: Tx, room: number): Promise<void> {
  return tx.run('DELETE FROM members WHERE room = $1', room);
}

/** Counts one more message of chatter, which is not unseen for the agents in `except`. */
export async function countChatter(tx: Tx, room: number, except: number[]): Promise<void> {
  await tx.run('UPDATE rooms SET chatter = chatter + 1 WHERE key = $1', room);
  for (const agent of except) {
    await tx.run(
      'UPDATE members SET chatter_done = chatter_done + 1, passed_chatter = passed_chatter + 1 WHERE room = $1 AND agent = $2',
      room,
      agent,
    );
  }
}

/** Every active agent, once for each room that it is in. */
export function presentEverywhere(tx: Tx): Promise<(Agent & { room: number })[]> {
  return tx.all(
    `SELECT ${AGENT}, room FROM ${AGENTS} CROSS JOIN members WHERE members.agent = agents.key AND left_at IS NULL AND present = 1 ORDER BY joined_id`,
  );
}

/** A room, as it lies in one clone. */
export interface RoomInRepository {
  room: number;
  path: string;
  repository: string;
  checkout: string;
}

/** The rooms that share a repository with this one, or lie in `repository`. This room is among them if it is in any. */
export function roomsInRepositories(tx: Tx, room: number, repository: string): Promise<RoomInRepository[]> {
  const users = (rows: string): string =>
    `SELECT room, repository, checkout FROM ${rows} repository IN (SELECT repository FROM members WHERE room = $1 UNION SELECT $2)`;
  return tx.all(
    `SELECT room, path, repository, MAX(checkout) AS checkout FROM (${users('members WHERE')} UNION ALL ${users(`claims WHERE agent = ${PERSON} AND`)}) AS users
     JOIN rooms ON rooms.key = users.room GROUP BY room, path, repository ORDER BY room`,
    room,
    repository,
  );
}

/** Those present in any room that shares a repository with this one. */
export function presentInRepositories(tx: Tx, room: number): Promise<NamedMember[]> {
  return tx.all(
    `${NAMED_MEMBERS} WHERE repository IN (SELECT repository FROM members WHERE room = $1) AND present = 1 ORDER BY agent, room`,
    room,
  );
}

/** The same, with those who left after a time. */
export function inRepositoriesSince(tx: Tx, room: number, time: number): Promise<NamedMember[]> {
  return tx.all(
    `${NAMED_MEMBERS} WHERE repository IN (SELECT repository FROM members WHERE room = $1)
     AND (present = 1 OR left_at > $2) ORDER BY agent, room`,
    room,
    time,
  );
}

/** Everyone who is or was in a room of a repository, with the checkout where it last worked. */
export function workersInRepository(tx: Tx, repository: string): Promise<(Agent & { checkout: string })[]> {
  return tx.all(
    `SELECT ${AGENT}, checkout FROM members JOIN ${AGENTS} ON agents.key = members.agent WHERE repository = $1`,
    repository,
  );
}
