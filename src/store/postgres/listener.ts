import type { Topic } from '../store.js';
import type { Link } from './link.js';
import type { PgSession } from './pg-session.js';
import { channelOf, lastRings } from './rings.js';

/** Between polls, and between attempts to connect. */
const PAUSE_MS = 500;

/** Hears of changes by LISTEN. Behind a pooler it polls, because LISTEN would stay on a session that others get next. */
export class Listener {
  readonly #link: Link;
  readonly #watchers = new Map<string, Set<() => void>>();
  #connection: PgSession | undefined;
  /**
   * The channels that this connection follows, each with its last ring if it is polled.
   * One stays when its last watcher has gone: the next wait usually follows at once.
   */
  readonly #followed = new Map<string, string | undefined>();
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(link: Link) {
    this.#link = link;
  }

  watch(topic: Topic, onChange: () => void): () => void {
    const channel = channelOf(topic);
    const watchers = (this.#watchers.get(channel) ?? new Set()).add(onChange);
    this.#watchers.set(channel, watchers);
    if (!this.#followed.has(channel)) this.#look();
    else if (!this.#connection?.direct || this.#connection.lost) this.#lookLater();
    return () => watchers.delete(onChange);
  }

  #look(): void {
    this.#link.queue.run(() => this.#follow()).catch(() => this.#lookLater());
  }

  #lookLater(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#look();
    }, PAUSE_MS).unref();
  }

  async #follow(): Promise<void> {
    const channels = [...this.#watchers].flatMap(([channel, { size }]) => (size > 0 ? channel : []));
    if (this.#closed || channels.length === 0) return;
    const connection = await this.#connect();
    const added = channels.filter((channel) => !this.#followed.has(channel));
    if (connection.direct && added.length > 0)
      await connection.script(added.map((channel) => `LISTEN "${channel.replaceAll('"', '""')}"`).join(';'));
    const rings = connection.direct ? undefined : await lastRings(connection, channels);
    for (const channel of channels) {
      const ring = rings?.get(channel);
      // What changed before a channel was followed was not heard, so its watchers look again.
      if (added.includes(channel) || (ring && ring !== this.#followed.get(channel))) this.#tell(channel);
      this.#followed.set(channel, ring);
    }
    if (rings) this.#lookLater();
  }

  async #connect(): Promise<PgSession> {
    const connection = await this.#link.connect();
    if (connection !== this.#connection) {
      this.#connection = connection;
      this.#followed.clear();
      connection.onNotification((channel) => this.#tell(channel));
      connection.onLost = () => this.#lookLater();
    }
    if (connection.direct === undefined)
      for (const { pid } of await connection.script<{ pid: number }>('SELECT pg_backend_pid() AS pid'))
        connection.identify(pid);
    return connection;
  }

  #tell(channel: string): void {
    for (const watcher of this.#watchers.get(channel) ?? []) watcher();
  }

  close(): void {
    this.#closed = true;
  }
}
