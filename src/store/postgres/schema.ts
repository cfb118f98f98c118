import { isOutdated, migrate, SCHEMA_STATE, type SchemaState } from '../migrations/index.js';
import type { Dialect } from '../migrations/migration.js';
import type { Tx } from '../store.js';
import { COMMITS_TABLE } from './commits.js';
import { SCHEMA } from './pg-session.js';
import { RINGS_TABLE } from './rings.js';

const DIALECT: Dialect = {
  key: 'BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY',
  givenKeys: 'OVERRIDING SYSTEM VALUE',
  bytes: 'BYTEA',
  jsonList: 'json_agg',
  compact: '',
};

/** The schema is missing, or migrations are due. The transaction is run again when that is mended. */
export class SchemaDue extends Error {
  override message = 'the tables were dropped while they were being made';
}

/** Call with the whole store locked. */
export async function prepareSchema(tx: Tx, location: string): Promise<void> {
  const [schema, migrations] = await Promise.all([
    tx.get('SELECT 1 FROM pg_namespace WHERE nspname = $1', SCHEMA),
    // With the schema's name, a missing right is reported as such. The search path would pass over it in silence.
    tx.get(`SELECT 1 WHERE to_regclass('${SCHEMA}.migrations') IS NOT NULL`),
  ]);
  // A newer version may have got here first, and then this throws.
  const isDue = migrations && isOutdated(await tx.get<SchemaState>(SCHEMA_STATE), location);
  // Readers take no lock of ours, but read this table first. So none holds one table while it waits for another that is being altered.
  if (isDue) await tx.run('LOCK TABLE migrations');
  // IF NOT EXISTS would still need the right to create one.
  if (!schema) await tx.run(`CREATE SCHEMA ${SCHEMA}`);
  await tx.run(COMMITS_TABLE);
  await tx.run(RINGS_TABLE);
  await migrate(tx, DIALECT);
}
