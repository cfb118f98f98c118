import type { Migration } from './migration.js';

export const tasks: Migration = {
  breaking: false,
  statements: ({ compact }) => [
    'ALTER TABLE rooms ADD COLUMN last_task INTEGER NOT NULL DEFAULT 0',
    'ALTER TABLE rooms ADD COLUMN last_pin INTEGER NOT NULL DEFAULT 0',
    // A task outlives its agents, so their keys are no references.
    `CREATE TABLE tasks (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      id INTEGER NOT NULL,
      state TEXT NOT NULL,
      title TEXT NOT NULL,
      description TEXT,
      note TEXT,
      prerequisites TEXT NOT NULL,
      resources TEXT NOT NULL,
      assignee TEXT,
      author TEXT NOT NULL,
      author_key BIGINT,
      author_generation INTEGER,
      holder TEXT,
      holder_key BIGINT,
      holder_generation INTEGER,
      taken_at BIGINT,
      base TEXT,
      earlier TEXT,
      evidence TEXT,
      offered_to BIGINT,
      offered_at BIGINT,
      created_at BIGINT NOT NULL,
      finished_at BIGINT,
      PRIMARY KEY (room, id)
    )`,
    'CREATE INDEX tasks_by_state ON tasks (room, state, id)',
    `CREATE TABLE task_order (
      room BIGINT NOT NULL,
      task INTEGER NOT NULL,
      prerequisite INTEGER NOT NULL,
      PRIMARY KEY (room, task, prerequisite),
      FOREIGN KEY (room, task) REFERENCES tasks ON DELETE CASCADE
    ) ${compact}`,
    `CREATE TABLE task_seekers (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      agent BIGINT NOT NULL REFERENCES agents ON DELETE CASCADE,
      wanted INTEGER,
      since BIGINT NOT NULL,
      waits_until BIGINT NOT NULL,
      waiter TEXT NOT NULL,
      PRIMARY KEY (room, agent)
    ) ${compact}`,
    `CREATE TABLE pins (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      id INTEGER NOT NULL,
      text TEXT NOT NULL,
      author TEXT NOT NULL,
      created_at BIGINT NOT NULL,
      PRIMARY KEY (room, id)
    ) ${compact}`,
    `CREATE TABLE person_claims (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      pattern TEXT NOT NULL,
      needle TEXT NOT NULL,
      kind TEXT NOT NULL,
      label TEXT NOT NULL,
      checkout TEXT NOT NULL,
      repository TEXT,
      reason TEXT,
      since BIGINT NOT NULL,
      PRIMARY KEY (room, pattern)
    ) ${compact}`,
  ],
};
