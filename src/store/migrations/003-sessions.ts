import type { Migration } from './migration.js';

export const sessions: Migration = {
  breaking: false,
  statements: ({ key, compact }) => [
    'ALTER TABLE agents ADD COLUMN interruption TEXT',
    'ALTER TABLE agents ADD COLUMN serverless INTEGER NOT NULL DEFAULT 0',
    'ALTER TABLE mail ADD COLUMN inherited_at BIGINT',
    'ALTER TABLE claims ADD COLUMN subagent TEXT',
    'CREATE INDEX members_by_repository ON members (repository)',
    `CREATE TABLE past_sessions (
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      generation INTEGER NOT NULL,
      client TEXT NOT NULL,
      session_id TEXT NOT NULL,
      replaced_at BIGINT NOT NULL,
      standing TEXT NOT NULL,
      PRIMARY KEY (client, session_id)
    ) ${compact}`,
    `CREATE TABLE forwarded (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      id BIGINT NOT NULL,
      into_room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      into_id BIGINT NOT NULL,
      PRIMARY KEY (room, id)
    ) ${compact}`,
    `CREATE TABLE claim_line (
      key ${key},
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      resources TEXT NOT NULL,
      blockers TEXT NOT NULL,
      waits_until BIGINT NOT NULL,
      waiter TEXT NOT NULL,
      told INTEGER NOT NULL
    )`,
    `CREATE TABLE agent_overlaps (
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      top TEXT NOT NULL,
      found TEXT NOT NULL,
      told INTEGER NOT NULL,
      conflicts INTEGER NOT NULL,
      PRIMARY KEY (room, agent)
    )`,
  ],
};
