import { StoreFailure } from '../../base/errors.js';
import { insert } from '../sql.js';
import type { Tx } from '../store.js';
import { initial } from './001-initial.js';
import { tokens } from './002-tokens.js';
import { sessions } from './003-sessions.js';
import { work } from './004-work.js';
import { activity } from './005-activity.js';
import { tasks } from './006-tasks.js';
import { sendKeys } from './007-send-keys.js';
import { agents } from './008-agents.js';
import { waits } from './009-waits.js';
import { summaries } from './010-summaries.js';
import type { Dialect, Migration } from './migration.js';

/** Forward only. A migration's version is its place in this list, from 1. */
const MIGRATIONS: Migration[] = [initial, tokens, sessions, work, activity, tasks, sendKeys, agents, waits, summaries];

export const SCHEMA_STATE = 'SELECT COUNT(*) AS applied, MAX(version * breaking) AS breaking FROM migrations';

export interface SchemaState {
  applied: number;
  breaking: number | null;
}

/** Whether migrations are due. Refuses a store that a newer version has changed in a way this one cannot follow. */
export function isOutdated(row: SchemaState | undefined, location: string): boolean {
  if ((row?.breaking ?? 0) > MIGRATIONS.length) {
    throw new StoreFailure(
      `The store at ${location} was written by a newer agent-messaging, and is unchanged.`,
      'Upgrade this copy and restart it.',
    );
  }
  return (row?.applied ?? 0) < MIGRATIONS.length;
}

/** Call under the write lock, so that each migration runs once however many processes start together. */
export async function migrate(tx: Tx, dialect: Dialect): Promise<void> {
  await tx.run('CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, breaking INTEGER NOT NULL)');
  const applied = (await tx.all('SELECT version FROM migrations')).length;
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < applied) continue;
    for (const statement of migration.statements(dialect)) await tx.run(statement);
    await insert(tx, 'migrations', { version: index + 1, breaking: Number(migration.breaking) });
  }
}

/** Writes to the disk and changes nothing. An empty transaction succeeds even in a store that cannot be written. */
export async function touch(tx: Tx): Promise<void> {
  await insert(tx, 'migrations', { version: 0, breaking: 0 });
  await tx.run('DELETE FROM migrations WHERE version = 0');
}
