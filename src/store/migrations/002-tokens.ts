import type { Migration } from './migration.js';

export const tokens: Migration = {
  breaking: false,
  statements: ({ compact }) => [
    `CREATE TABLE tokens (
      hash TEXT NOT NULL PRIMARY KEY,
      agent BIGINT NOT NULL UNIQUE REFERENCES agents ON DELETE CASCADE,
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      root TEXT NOT NULL,
      created_at BIGINT NOT NULL
    ) ${compact}`,
    `CREATE TABLE cancellations (
      hash TEXT NOT NULL,
      request TEXT NOT NULL,
      cancelled_at BIGINT NOT NULL,
      PRIMARY KEY (hash, request)
    ) ${compact}`,
  ],
};
