// Sessions get a table, and the person a row. No table that others refer to is rebuilt: SQLite would cascade its deletion.
import type { Migration } from './migration.js';

/** The columns that move from `agents` to `sessions`. */
const MOVED = {
  client: 'TEXT NOT NULL',
  account: 'TEXT NOT NULL',
  directory: 'TEXT NOT NULL',
  own_room: 'BIGINT',
  session_id: 'TEXT',
  server: 'TEXT',
  host: 'TEXT',
  state: 'TEXT',
  interruption: 'TEXT',
  trouble: 'TEXT',
  asker: 'TEXT',
  bell: 'TEXT',
  wake_limit: 'INTEGER',
  retention: 'INTEGER',
  delegated_at: 'BIGINT',
  acted_at: 'BIGINT NOT NULL',
  beat_at: 'BIGINT NOT NULL',
  left_at: 'BIGINT',
  ...Object.fromEntries(
    ['serverless', 'introduced', 'farewell', 'wakes', 'briefed', 'delegations', 'shared'].map((name) => [
      name,
      'INTEGER NOT NULL DEFAULT 0',
    ]),
  ),
};
const moved = Object.keys(MOVED);

/** Sessions were counted for each agent. Their keys keep that order, and lie below all that the database gives out. */
export const KEYS_PER_AGENT = 1_000_000;
const sessionKey = (agent = 'agent', generation = 'generation'): string =>
  `${generation} - ${agent} * ${KEYS_PER_AGENT}`;

const referToSession = (table: string, prefix = '', agent = 'agent'): string[] => [
  `ALTER TABLE ${table} ADD COLUMN ${prefix}session BIGINT${prefix ? '' : ' NOT NULL DEFAULT 0'}`,
  `UPDATE ${table} SET ${prefix}session = ${sessionKey(agent, `${prefix}generation`)} WHERE ${agent} >= 0`,
  `ALTER TABLE ${table} DROP COLUMN ${prefix}generation`,
];

const CLAIM = 'room, pattern, needle, kind, label, checkout, repository, reason, since';
const HELD_TWICE = '(room, pattern) IN (SELECT room, pattern FROM person_claims)';

export const agents: Migration = {
  breaking: true,
  statements: ({ key, givenKeys }) => [
    'DROP TABLE overlaps_found',
    'ALTER TABLE members ADD COLUMN parts TEXT',

    `CREATE TABLE sessions (
      key ${key},
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      ${Object.entries(MOVED).map((column) => column.join(' '))},
      polls INTEGER NOT NULL DEFAULT 0,
      ending TEXT,
      took_over_at BIGINT NOT NULL DEFAULT 0,
      replaced_at BIGINT,
      standing TEXT
    )`,
    'CREATE UNIQUE INDEX present_sessions ON sessions (agent) WHERE replaced_at IS NULL',
    'CREATE INDEX resumable_sessions ON sessions (session_id) WHERE standing IS NOT NULL',
    // The first release left `trouble` as it was when it gave an agent to a new session.
    'UPDATE agents SET trouble = NULL, asker = NULL WHERE state IS NULL',
    `INSERT INTO sessions (key, agent, ${moved}, took_over_at) ${givenKeys}
     SELECT ${sessionKey('key')}, key, ${moved},
       (SELECT COALESCE(MAX(replaced_at), 0) FROM past_sessions WHERE agent = agents.key) FROM agents`,
    `INSERT INTO sessions (key, agent, client, account, directory, session_id, acted_at, beat_at, left_at, replaced_at, standing) ${givenKeys}
     SELECT ${sessionKey('agent', 'past.generation')}, agent, past.client, account, directory, past.session_id,
       replaced_at, replaced_at, replaced_at, replaced_at, standing
     FROM past_sessions AS past JOIN agents ON agents.key = past.agent WHERE TRUE ON CONFLICT DO NOTHING`,
    'DROP TABLE past_sessions',
    'DROP INDEX agents_by_server',
    ...[...moved, 'generation'].map((column) => `ALTER TABLE agents DROP COLUMN ${column}`),
    ...['members', 'mail', 'activity', 'work'].flatMap((table) => referToSession(table)),
    ...['author_', 'holder_'].flatMap((role) => referToSession('tasks', role, `${role}key`)),

    `INSERT INTO agents (key, name) ${givenKeys} VALUES (0, 'Human')`,
    'ALTER TABLE claims ADD COLUMN repository TEXT',
    // The first release did not see the person's claims, and could grant the same again.
    `INSERT INTO notes (room, agent, text)
     SELECT room, agent, 'You no longer hold ' || label || ': the person holds it.' FROM claims WHERE ${HELD_TWICE}`,
    `DELETE FROM claims WHERE ${HELD_TWICE}`,
    `INSERT INTO claims (agent, ${CLAIM}) SELECT 0, ${CLAIM} FROM person_claims`,
    'DROP TABLE person_claims',
  ],
};
