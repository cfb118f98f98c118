import type { Migration } from './migration.js';

const LATEST = 'SELECT * FROM leftovers WHERE key IN (SELECT MAX(key) FROM leftovers GROUP BY checkout, name)';

/** Each checkout's journal knows whose work a file is. The store keeps only the names that other machines need. */
export const summaries: Migration = {
  breaking: true,
  statements: ({ jsonList }) => [
    `CREATE TABLE summaries (
      checkout TEXT NOT NULL,
      name TEXT NOT NULL,
      room BIGINT REFERENCES rooms ON DELETE CASCADE,
      session BIGINT NOT NULL DEFAULT 0,
      files TEXT NOT NULL DEFAULT '[]',
      losses TEXT NOT NULL DEFAULT '[]',
      dismissed TEXT NOT NULL DEFAULT '[]',
      claims TEXT NOT NULL DEFAULT '[]',
      branches TEXT NOT NULL DEFAULT '[]',
      stage TEXT,
      ending TEXT,
      left_at BIGINT,
      last_words TEXT,
      PRIMARY KEY (checkout, name)
    )`,
    `INSERT INTO summaries (checkout, name, room, session, files)
     SELECT checkout, name,
       COALESCE(MAX(own_room), (SELECT MIN(room) FROM members WHERE members.agent = agents.key)),
       MAX(work.session), CAST(${jsonList}(path) AS TEXT)
     FROM work JOIN agents ON agents.key = work.agent LEFT JOIN sessions ON sessions.key = work.session
     WHERE work.state <> 'gone' GROUP BY checkout, name, agents.key`,
    // Where both tables name files, the two lists are joined. Work of a session that is active again is no leftover.
    `INSERT INTO summaries (checkout, name, room, session, files, dismissed, claims, stage, ending, left_at, last_words)
     SELECT checkout, name, room, COALESCE((SELECT MAX(key) FROM sessions WHERE session_id = latest.session_id), 0), files,
       CASE WHEN dismissed = 1 THEN '["left ' || CAST(left_at AS TEXT) || '"]' ELSE '[]' END,
       claims, stage, ending, left_at, last_words
     FROM (${LATEST}) AS latest WHERE TRUE
     ON CONFLICT (checkout, name) DO UPDATE SET
       files = CASE WHEN excluded.files = '[]' THEN summaries.files
         ELSE rtrim(summaries.files, ']') || ',' || ltrim(excluded.files, '[') END,
       room = excluded.room, dismissed = excluded.dismissed, claims = excluded.claims, stage = excluded.stage,
       ending = excluded.ending, left_at = excluded.left_at, last_words = excluded.last_words`,
    `UPDATE summaries SET stage = NULL, ending = NULL, left_at = NULL, last_words = NULL, claims = '[]'
     WHERE session IN (SELECT key FROM sessions WHERE left_at IS NULL AND replaced_at IS NULL)`,
    'ALTER TABLE agent_overlaps ADD COLUMN warning TEXT',
    'ALTER TABLE activity ADD COLUMN cleared_at BIGINT',
    "ALTER TABLE activity ADD COLUMN turn_files TEXT NOT NULL DEFAULT '[]'",
    `UPDATE activity SET turn_files = (SELECT CAST(${jsonList}(path) AS TEXT) FROM turn_files WHERE agent = activity.agent)
     WHERE agent IN (SELECT agent FROM turn_files)`,
    ...['work', 'edits', 'turn_files', 'leftovers', 'stashings'].map((table) => `DROP TABLE ${table}`),
  ],
};
