import type { Migration } from './migration.js';

export const sendKeys: Migration = {
  breaking: false,
  statements: ({ compact }) => [
    `CREATE TABLE send_keys (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      key TEXT NOT NULL,
      id BIGINT NOT NULL,
      sent_at BIGINT NOT NULL,
      PRIMARY KEY (room, key)
    ) ${compact}`,
  ],
};
