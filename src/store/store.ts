export type Value = string | number | Uint8Array | null;

/** What can be watched: a room by its key, or a session by the name of its bell. */
export type Topic = number | string;

/** One open transaction. Parameters are written `$1`, `$2`. Await nothing but these methods while it is open. */
export interface Tx {
  /** The store's clock when the transaction began, in epoch milliseconds. */
  readonly now: number;
  all<Row>(sql: string, ...params: Value[]): Promise<Row[]>;
  get<Row>(sql: string, ...params: Value[]): Promise<Row | undefined>;
  run(sql: string, ...params: Value[]): Promise<void>;
  /** Tells the topic's watchers, once the transaction has committed. */
  changed(topic: Topic): void;
}

/** The seam between the rules and a database. A transaction may be run again, so it must have no other effects. */
export interface Store {
  read<T>(work: (tx: Tx) => Promise<T>): Promise<T>;
  write<T>(work: (tx: Tx) => Promise<T>): Promise<T>;
  /** A hint that may be missed or repeated. Returns the function that ends it. */
  watch(topic: Topic, onChange: () => void): () => void;
  close(): Promise<void>;
}
