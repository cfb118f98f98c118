import type { Migration } from './migration.js';

/** One table each for waits, the order of tasks and the keys of requests, and a task's history and the number of the mail that offers it. */
export const waits: Migration = {
  breaking: true,
  statements: ({ key, compact }) => [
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
    "ALTER TABLE tasks ADD COLUMN history TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE tasks ADD COLUMN dropped_by TEXT NOT NULL DEFAULT '[]'",
    'ALTER TABLE tasks ADD COLUMN first_title TEXT',
    // Until now only its wording tied an offer to its task.
    `UPDATE tasks SET offer_id = (SELECT MAX(mail.id) FROM mail JOIN messages USING (room, id)
       WHERE mail.room = tasks.room AND agent = offered_to AND seen_at IS NULL
       AND body LIKE '{"origin":"notice"%"content":"T' || CAST(tasks.id AS TEXT) || ' %, is ready%')
     WHERE offered_to IS NOT NULL`,
    `CREATE TABLE request_keys (
      room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
      key TEXT NOT NULL,
      id BIGINT NOT NULL,
      expires_at BIGINT,
      PRIMARY KEY (room, key)
    ) ${compact}`,
    `INSERT INTO request_keys SELECT room, key, id, sent_at + ${30 * 24 * 3600 * 1000} FROM send_keys`,
    "INSERT INTO request_keys (room, key, id) SELECT room, 'import ' || digest, 0 FROM imports",
    'DROP TABLE send_keys',
    'DROP TABLE imports',
  ],
};
