import type { Migration } from './migration.js';

/** One table for waits, one for the order of tasks, and the number of the mail that offers a task. */
export const waits: Migration = {
  breaking: true,
  statements: ({ key }) => [
    `CREATE TABLE waits (
      key ${key},
      kind TEXT NOT NULL,
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      agent BIGINT REFERENCES agents ON DELETE CASCADE,
      since BIGINT NOT NULL,
      waits_until BIGINT NOT NULL,
      waiter TEXT NOT NULL,
      question BIGINT,
      task INTEGER,
      resources TEXT NOT NULL DEFAULT '[]',
      blockers TEXT NOT NULL DEFAULT '[]',
      told INTEGER NOT NULL DEFAULT 0,
      FOREIGN KEY (room, question) REFERENCES questions ON DELETE CASCADE
    )`,
    `INSERT INTO waits (kind, room, agent, since, waits_until, waiter, resources, blockers, told)
     SELECT 'claim', room, agent, COALESCE(since, waits_until), waits_until, waiter, resources, blockers, told FROM claim_line ORDER BY key`,
    `INSERT INTO waits (kind, room, agent, since, waits_until, waiter, task)
     SELECT 'task', room, agent, since, waits_until, waiter, wanted FROM task_seekers`,
    'DROP TABLE claim_line',
    'DROP TABLE task_seekers',
    // The questions stay open. A call that waits for an answer is one of an earlier version, and ends here.
    'ALTER TABLE questions DROP COLUMN asked_at',
    'ALTER TABLE questions DROP COLUMN waits_until',
    'ALTER TABLE questions DROP COLUMN waiter',
    'ALTER TABLE tasks DROP COLUMN prerequisites',
    'ALTER TABLE tasks ADD COLUMN offer_id BIGINT',
  ],
};
