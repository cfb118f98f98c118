import type { Topic } from '../store.js';
import { Connection, SCHEMA } from './connection.js';

const RETRY_MS = 500;

/** A channel for each topic, so that a process hears only of the rooms that it watches. */
export function channelOf(topic: Topic): string {
  return `${SCHEMA}_${topic}`;
}

/** A process's second connection, which only listens. It is opened at the first watch, and again when it is lost. */
export class Listener {
  readonly #open: (onLost: () => void) => Promise<Connection>;
  /** A channel stays subscribed when its last watcher has gone: the next wait usually follows at once. */
  readonly #watchers = new Map<string, Set<() => void>>();
  #connection: Promise<Connection | undefined> | undefined;
  #subscribing: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(url: string, patienceMs: number) {
    this.#open = (onLost) => Connection.open(url, patienceMs, onLost);
  }

  watch(topic: Topic, onChange: () => void): () => void {
    const channel = channelOf(topic);
    const known = this.#watchers.get(channel);
    const watchers = (known ?? new Set()).add(onChange);
    this.#watchers.set(channel, watchers);
    if (!this.#connection) this.#connect();
    else if (!known) this.#subscribe([channel]);
    return () => watchers.delete(onChange);
  }

  #connect(): void {
    const retry = (): void => {
      if (this.#connection !== connecting) return;
      this.#connection = undefined;
      setTimeout(() => {
        if (!this.#connection && [...this.#watchers.values()].some(({ size }) => size > 0)) this.#connect();
      }, RETRY_MS).unref();
    };
    if (this.#closed) return;
    const connecting: Promise<Connection | undefined> = this.#open(retry).then(
      (connection) => {
        connection.onNotification((channel) => this.#tell(channel));
        return connection;
      },
      () => void retry(),
    );
    this.#connection = connecting;
    this.#subscribe([...this.#watchers.keys()]);
  }

  /** What changed before the subscription was not heard, so its watchers look again. */
  #subscribe(channels: string[]): void {
    const connecting = this.#connection;
    this.#subscribing = this.#subscribing
      .then(async () => {
        const connection = await connecting;
        if (!connection) return;
        await connection.script(channels.map((channel) => `LISTEN "${channel.replaceAll('"', '""')}"`).join(';'));
        for (const channel of channels) this.#tell(channel);
      })
      .catch(() => {});
  }

  #tell(channel: string): void {
    for (const watcher of this.#watchers.get(channel) ?? []) watcher();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#connection)?.close();
  }
}
