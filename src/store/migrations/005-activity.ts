import type { Migration } from './migration.js';

export const activity: Migration = {
  breaking: false,
  statements: ({ key, compact }) => [
    'ALTER TABLE agents ADD COLUMN trouble TEXT',
    'ALTER TABLE agents ADD COLUMN asker TEXT',
    'ALTER TABLE agents ADD COLUMN introduced INTEGER NOT NULL DEFAULT 0',
    'ALTER TABLE agents ADD COLUMN farewell INTEGER NOT NULL DEFAULT 0',
    'ALTER TABLE members ADD COLUMN passed_id BIGINT NOT NULL DEFAULT 0',
    'ALTER TABLE members ADD COLUMN passed_chatter BIGINT NOT NULL DEFAULT 0',
    'ALTER TABLE questions ADD COLUMN asked_at BIGINT',
    'ALTER TABLE claim_line ADD COLUMN since BIGINT',
    `CREATE TABLE activity (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      generation INTEGER NOT NULL,
      since BIGINT NOT NULL,
      detail TEXT,
      prompt TEXT,
      prompted_at BIGINT,
      last_words TEXT,
      answered_at BIGINT,
      turn_started BIGINT,
      turn_prompt TEXT,
      PRIMARY KEY (room, agent)
    ) ${compact}`,
    `CREATE TABLE turn_files (
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      path TEXT NOT NULL,
      PRIMARY KEY (agent, path)
    ) ${compact}`,
    `CREATE TABLE turns (
      key ${key},
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      name TEXT NOT NULL,
      started_at BIGINT NOT NULL,
      ended_at BIGINT NOT NULL,
      outcome TEXT NOT NULL,
      prompt TEXT,
      last_words TEXT,
      error TEXT,
      files TEXT NOT NULL
    )`,
    'CREATE INDEX turns_by_room ON turns (room, ended_at)',
    `CREATE TABLE leftovers (
      key ${key},
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      name TEXT NOT NULL,
      session_id TEXT,
      checkout TEXT NOT NULL,
      ending TEXT NOT NULL,
      left_at BIGINT NOT NULL,
      last_words TEXT,
      files TEXT NOT NULL,
      claims TEXT NOT NULL,
      stage TEXT NOT NULL,
      dismissed INTEGER NOT NULL DEFAULT 0
    )`,
  ],
};
