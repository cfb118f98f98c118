export type Value = string | number | Uint8Array | null;

/** What can be watched: a room by its key, or a session by the name of its bell. */
export type Topic = number | string;

/** One open transaction. Parameters are written `$1`, `$2`. Await nothing but these methods while it is open. */
export interface Tx {
  /** The store's clock when the transaction began, in epoch milliseconds. */
  readonly now: number;
  /** This machine's name if other machines use the store too, and otherwise empty. */
  readonly machine: string;
  all<Row>(sql: string, ...params: Value[]): Promise<Row[]>;
  get<Row>(sql: string, ...params: Value[]): Promise<Row | undefined>;
  run(sql: string, ...params: Value[]): Promise<void>;
  /** Says that a write goes on to this room, or with none, to the store as a whole. If it has not locked that, it starts again. */
  reach(room?: number): void;
  /** Reaches a room, and tells the topic's watchers once the transaction has committed. */
  changed(topic: Topic): void;
}

/** The seam between the rules and a database. A transaction may be run again, so it must have no other effects. */
export interface Store {
  /** For messages. It never holds a password. */
  readonly location: string;
  /** How often a watcher should look even without a hint. */
  readonly pollMs: number;
  read<T>(work: (tx: Tx) => Promise<T>): Promise<T>;
  /** With `rooms` it may run beside writes to other rooms. Without, it runs alone. */
  write<T>(work: (tx: Tx) => Promise<T>, rooms?: number[]): Promise<T>;
  /** A hint that may be missed or repeated. Returns the function that ends it. */
  watch(topic: Topic, onChange: () => void): () => void;
  close(): Promise<void>;
}

export interface StoreOptions {
  clock?: () => number;
  /** How long a transaction waits for a lock or a restart before it is refused. */
  patienceMs?: number;
}
