import { Socket } from 'node:net';
import type { Client, ClientConfig, QueryConfig, QueryResult } from 'pg';
import { loadPg } from '../pg-driver.js';
import type { Value } from '../store.js';
import { requireChannelBinding } from './channel-binding.js';
import { DatabaseFault, Silence } from './failures.js';
import { connectionPlan } from './tls.js';
import { Watchdog } from './watchdog.js';

export const SCHEMA = 'agent_messaging';

const BIGINT = 20;

/**
 * Sends statements without waiting for the answers to earlier ones. It sets nothing that outlasts a transaction, because
 * behind a pooler the session is shared with strangers. Every failure leaves as a DatabaseFault.
 */
export class PgSession {
  readonly #socket = new Socket();
  readonly #watchdog = new Watchdog(this.#socket, () => this.#drop(new Silence()));
  readonly #client: Client;
  readonly #answerMs: number;
  readonly #statements = new Map<string, string>();
  #corked = false;
  #lost: DatabaseFault | undefined;
  /** Whether the server's session is ours alone. Unknown until the server has said which process it is. */
  direct: boolean | undefined;
  onLost = (): void => {};

  private constructor(pg: Awaited<ReturnType<typeof loadPg>>, config: ClientConfig, answerMs: number) {
    this.#answerMs = answerMs;
    this.#client = new pg.Client({
      application_name: 'agent-messaging',
      ...config,
      stream: () => this.#socket,
      pipeline: true,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      types: { getTypeParser: (type: number) => (type === BIGINT ? Number : pg.types.getTypeParser(type)) },
    });
    this.#client.on('error', (error) => this.#drop(new DatabaseFault(error)));
  }

  /** The server may be silent for `greetingMs` while we connect, and for `answerMs` over a statement. */
  static async open(url: string, greetingMs: number, answerMs: number): Promise<PgSession> {
    const pg = await loadPg();
    const { attempts, bindsChannel } = connectionPlan(url, pg);
    let fault: DatabaseFault | undefined;
    for (const config of attempts) {
      let connection: PgSession | undefined;
      try {
        connection = new PgSession(pg, config, answerMs);
        const client = connection.#client;
        if (bindsChannel) requireChannelBinding(client);
        await connection.#watchdog.expect(client.connect(), greetingMs);
        return connection;
      } catch (error) {
        const failed = connection ? connection.#drop(new DatabaseFault(error)) : new DatabaseFault(error);
        // The server's own word on one attempt says more than a failure to agree on TLS in the other.
        if (!fault?.state || (failed.state && !failed.mayDependOnTls)) fault = failed;
        if (!failed.mayDependOnTls) break;
      }
    }
    throw fault;
  }

  get lost(): boolean {
    return this.#lost !== undefined;
  }

  /** A pooler greets us with a process id of its own invention, so only a direct connection has the two equal. */
  identify(serverPid: number): void {
    this.direct ??= 'processID' in this.#client && this.#client.processID === serverPid;
  }

  async #send<Row>(query: string | QueryConfig, answerMs: number): Promise<Row[]> {
    if (this.#lost) throw this.#lost;
    this.#cork();
    try {
      const result: QueryResult | QueryResult[] = await this.#watchdog.expect(this.#client.query(query), answerMs);
      return ([result].flat().at(-1)?.rows ?? []) as Row[];
    } catch (error) {
      const fault = this.#lost ?? new DatabaseFault(error);
      if (fault.lostConnection) this.#drop(fault);
      throw fault;
    }
  }

  /** Statements that are issued together leave in one packet. */
  #cork(): void {
    if (this.#corked) return;
    this.#corked = true;
    this.#client.connection.stream.cork();
    process.nextTick(() => this.flush());
  }

  flush(): void {
    if (this.#corked) this.#client.connection.stream.uncork();
    this.#corked = false;
  }

  /** Several statements with no parameters. Gives the rows of the last. */
  script<Row>(sql: string, answerMs = this.#answerMs): Promise<Row[]> {
    return this.#send(sql, answerMs);
  }

  /** A named statement is planned once, but it stays in the session, so it is only for a direct connection. */
  query<Row>(text: string, values: Value[]): Promise<Row[]> {
    if (this.direct && !this.#statements.has(text)) this.#statements.set(text, `s${this.#statements.size}`);
    return this.#send({ name: this.#statements.get(text), text, values }, this.#answerMs);
  }

  onNotification(listener: (channel: string) => void): void {
    this.#client.on('notification', ({ channel }) => listener(channel));
  }

  /** Returns the first cause of the loss. */
  #drop(fault: DatabaseFault): DatabaseFault {
    if (this.#lost) return this.#lost;
    this.#lost = fault;
    this.#socket.destroy();
    this.onLost();
    return fault;
  }

  /** Says goodbye, but does not wait long for a server that has gone silent. */
  async close(): Promise<void> {
    if (!this.#lost) await this.#watchdog.expect(this.#client.end(), 1000).catch(() => {});
    this.#drop(new DatabaseFault('the connection was closed'));
  }
}
