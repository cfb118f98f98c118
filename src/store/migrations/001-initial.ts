import type { Migration } from './migration.js';

export const initial: Migration = {
  breaking: true,
  statements: ({ key, bytes, compact }) => [
    `CREATE TABLE rooms (
      key ${key},
      id TEXT NOT NULL UNIQUE,
      path TEXT NOT NULL,
      machine TEXT NOT NULL,
      created_at BIGINT NOT NULL,
      active_at BIGINT NOT NULL,
      used_at BIGINT,
      first_id BIGINT NOT NULL DEFAULT 1,
      last_id BIGINT NOT NULL DEFAULT 0,
      sealed_id BIGINT NOT NULL DEFAULT 0,
      chatter BIGINT NOT NULL DEFAULT 0,
      scan_after BIGINT NOT NULL DEFAULT 0,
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
      host TEXT,
      state TEXT,
      bell TEXT,
      wakes INTEGER NOT NULL,
      wake_limit INTEGER,
      briefed INTEGER NOT NULL,
      delegated_at BIGINT,
      delegations INTEGER NOT NULL,
      shared INTEGER NOT NULL,
      retention INTEGER,
      generation INTEGER NOT NULL,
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
      branch TEXT,
      checkout TEXT NOT NULL,
      status TEXT,
      heartbeat_at BIGINT,
      generation INTEGER NOT NULL,
      seen TEXT NOT NULL,
      chatter_done BIGINT NOT NULL,
      lease TEXT,
      leased_at BIGINT NOT NULL,
      PRIMARY KEY (room, agent)
    ) ${compact}`,
    'CREATE INDEX members_by_agent ON members (agent)',
    `CREATE TABLE mail (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      id BIGINT NOT NULL,
      agent BIGINT NOT NULL,
      name TEXT NOT NULL,
      generation INTEGER NOT NULL,
      seen_at BIGINT,
      nudged INTEGER NOT NULL,
      announced INTEGER NOT NULL DEFAULT 0,
      PRIMARY KEY (room, id, agent)
    ) ${compact}`,
    'CREATE INDEX unseen_mail ON mail (agent, room, id, seen_at) WHERE seen_at IS NULL',
    `CREATE TABLE set_aside (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      id BIGINT NOT NULL,
      pruned_at BIGINT NOT NULL,
      body TEXT NOT NULL,
      PRIMARY KEY (room, id)
    )`,
    `CREATE TABLE claims (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      pattern TEXT NOT NULL,
      needle TEXT NOT NULL,
      kind TEXT NOT NULL,
      label TEXT NOT NULL,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      checkout TEXT NOT NULL,
      reason TEXT,
      since BIGINT NOT NULL,
      PRIMARY KEY (room, pattern)
    ) ${compact}`,
    'CREATE INDEX claims_by_agent ON claims (agent)',
    `CREATE TABLE notes (
      key ${key},
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      text TEXT NOT NULL,
      seen_at BIGINT
    )`,
    'CREATE INDEX notes_by_agent ON notes (agent)',
    `CREATE TABLE edits (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      checkout TEXT NOT NULL,
      pattern TEXT NOT NULL,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      edited_at BIGINT NOT NULL,
      warned_at BIGINT NOT NULL,
      PRIMARY KEY (room, checkout, pattern, agent)
    ) ${compact}`,
    `CREATE TABLE overlaps_found (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      one BIGINT NOT NULL,
      other BIGINT NOT NULL,
      path TEXT NOT NULL,
      conflict INTEGER NOT NULL,
      told_conflict INTEGER NOT NULL,
      PRIMARY KEY (room, one, other, path)
    ) ${compact}`,
    `CREATE TABLE questions (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      id BIGINT NOT NULL,
      asker BIGINT,
      asker_name TEXT NOT NULL,
      asked TEXT NOT NULL,
      excerpt TEXT NOT NULL,
      waits_until BIGINT NOT NULL,
      waiter TEXT NOT NULL,
      PRIMARY KEY (room, id)
    ) ${compact}`,
  ],
};
