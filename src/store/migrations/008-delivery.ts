import type { Migration } from './migration.js';

export const delivery: Migration = {
  breaking: false,
  statements: () => [
    'ALTER TABLE members ADD COLUMN parts TEXT',
    'ALTER TABLE agents ADD COLUMN polls INTEGER NOT NULL DEFAULT 0',
  ],
};
