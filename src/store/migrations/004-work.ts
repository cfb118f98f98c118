import type { Migration } from './migration.js';

export const work: Migration = {
  breaking: false,
  statements: ({ key, compact }) => [
    `CREATE TABLE work (
      checkout TEXT NOT NULL,
      path TEXT NOT NULL,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      generation INTEGER NOT NULL,
      stamp TEXT NOT NULL,
      digest TEXT NOT NULL,
      own_digest TEXT NOT NULL,
      own_blob TEXT,
      edited_at BIGINT NOT NULL,
      checked_at BIGINT NOT NULL,
      state TEXT NOT NULL,
      loss TEXT,
      PRIMARY KEY (checkout, path, agent)
    ) ${compact}`,
    'CREATE INDEX work_by_agent ON work (agent)',
    `CREATE TABLE stashings (
      key ${key},
      repository TEXT NOT NULL,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      started_at BIGINT NOT NULL,
      earlier TEXT NOT NULL
    )`,
  ],
};
