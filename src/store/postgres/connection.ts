import type { Client, QueryConfig, QueryResult } from 'pg';
import { loadPg } from '../pg-driver.js';
import type { Value } from '../store.js';
import { DatabaseFault } from './failures.js';

export const SCHEMA = 'agent_messaging';

const CONNECT_MS = 5000;
/** The server ends the transaction of a process that froze, so that its locks come free. */
const FROZEN_MS = 8000;
const BIGINT = 20;

/** Every failure leaves as a DatabaseFault. */
export class Connection {
  readonly #client: Client;
  readonly #statements = new Map<string, string>();
  lost = false;

  private constructor(client: Client, onLost: () => void) {
    this.#client = client;
    const lose = (): void => {
      if (!this.lost) onLost();
      this.lost = true;
    };
    client.on('error', lose).on('end', lose);
  }

  static async open(url: string, patienceMs: number, onLost = (): void => {}): Promise<Connection> {
    const { Client, types } = await loadPg();
    let connection: Connection | undefined;
    try {
      const client = new Client({
        connectionString: url,
        application_name: 'agent-messaging',
        connectionTimeoutMillis: Math.min(CONNECT_MS, patienceMs),
        query_timeout: patienceMs + CONNECT_MS,
        keepAlive: true,
        keepAliveInitialDelayMillis: 30_000,
        types: { getTypeParser: (type: number) => (type === BIGINT ? Number : types.getTypeParser(type)) },
      });
      connection = new Connection(client, onLost);
      await client.connect();
      await client.query(
        `SET search_path = ${SCHEMA}; SET lock_timeout = ${patienceMs}; SET idle_in_transaction_session_timeout = ${FROZEN_MS}`,
      );
      return connection;
    } catch (error) {
      connection?.close();
      throw new DatabaseFault(error);
    }
  }

  async #send<Row>(query: string | QueryConfig): Promise<Row[]> {
    try {
      const result: QueryResult | QueryResult[] = await this.#client.query(query);
      return ([result].flat().at(-1)?.rows ?? []) as Row[];
    } catch (error) {
      const fault = new DatabaseFault(error);
      if (fault.lostConnection) this.close();
      throw fault;
    }
  }

  /** Several statements in one round trip, with no parameters. Gives the rows of the last. */
  script<Row>(sql: string): Promise<Row[]> {
    return this.#send(sql);
  }

  query<Row>(text: string, values: Value[]): Promise<Row[]> {
    if (!this.#statements.has(text)) this.#statements.set(text, `s${this.#statements.size}`);
    return this.#send({ name: this.#statements.get(text), text, values });
  }

  onNotification(listener: (payload: string) => void): void {
    this.#client.on('notification', ({ payload }) => listener(payload ?? ''));
  }

  close(): Promise<void> {
    const ending = this.#client.end().catch(() => {});
    this.#client.emit('end');
    return ending;
  }
}
