import type { Migration } from './migration.js';

export const initial: Migration = {
  breaking: true,
  statements: ({ key, bytes, compact }) => [
    `CREATE TABLE rooms (
      key ${key},
      id TEXT NOT NULL UNIQUE,
      path TEXT NOT NULL,
      created_at BIGINT NOT NULL,
      active_at BIGINT NOT NULL,
      used_at BIGINT,
      first_id BIGINT NOT NULL DEFAULT 1,
      last_id BIGINT NOT NULL DEFAULT 0,
      sealed_id BIGINT NOT NULL DEFAULT 0,
      retention INTEGER,
      import_retention INTEGER
    )`,
    `CREATE TABLE messages (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      id BIGINT NOT NULL,
      body TEXT NOT NULL,
      PRIMARY KEY (room, id)
    )`,
    `CREATE TABLE blocks (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      last_id BIGINT NOT NULL,
      first_id BIGINT NOT NULL,
      newest_at BIGINT NOT NULL,
      data ${bytes} NOT NULL,
      PRIMARY KEY (room, last_id)
    )`,
    `CREATE TABLE imports (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      digest TEXT NOT NULL,
      PRIMARY KEY (room, digest)
    ) ${compact}`,
    `CREATE TABLE agents (
      key ${key},
      name TEXT NOT NULL UNIQUE,
      client TEXT NOT NULL,
      account TEXT NOT NULL,
      directory TEXT NOT NULL,
      own_room BIGINT,
      session_id TEXT,
      server TEXT,
      shared INTEGER NOT NULL,
      retention INTEGER,
      started_at BIGINT NOT NULL,
      acted_at BIGINT NOT NULL,
      beat_at BIGINT NOT NULL,
      left_at BIGINT
    )`,
    'CREATE INDEX agents_by_server ON agents (server)',
    `CREATE TABLE members (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      present INTEGER NOT NULL,
      joined_id BIGINT NOT NULL,
      directory TEXT NOT NULL,
      repository TEXT,
      status TEXT,
      heartbeat_at BIGINT,
      PRIMARY KEY (room, agent)
    ) ${compact}`,
    'CREATE INDEX members_by_agent ON members (agent)',
  ],
};
