import { StoreFailure } from '../base/errors.js';
export type Value = string | number | Uint8Array | null;

/** What can be watched: a room by its key, or a session by the name of its bell. */
export type Topic = number | string;

/**
 * One open transaction. Parameters are written `$1`, `$2`. Await nothing but these methods while it is open.
 * Statements run in the order issued, and those with no awaited query between them share a round trip.
 * Its locks are known to be held only once a query has been answered.
 */
export interface Tx {
  /** The store's clock when the transaction began, in epoch milliseconds. It may be an estimate until a query is answered. */
  readonly now: number;
  /** This machine's name if other machines use the store too, and otherwise empty. */
  readonly machine: string;
  all<Row>(sql: string, ...params: Value[]): Promise<Row[]>;
  get<Row>(sql: string, ...params: Value[]): Promise<Row | undefined>;
  /** May resolve before the statement has run. If it fails, so does the next query, or the commit. */
  run(sql: string, ...params: Value[]): Promise<void>;
  /** Runs `check` once `Store.epoch` is current, before any query is answered. If it throws, the transaction fails with that. */
  precondition(check: () => void): void;
  /** Declares that this write touches these rooms, or with none, the whole store. A write that lacks that lock starts again with it. */
  lock(...rooms: number[]): void;
  /** Tells the topic's watchers once the transaction has committed. A room is locked too. */
  changed(topic: Topic): void;
}

/** The seam between the rules and a database. A transaction may be run again, so it must have no other effects. */
export interface Store {
  /** For messages. It never holds a password. */
  readonly location: string;
  /** Changes when the store is found to have been deleted or replaced. Keys from before then mean nothing. */
  readonly epoch: number;
  /** How often a watcher should look even without a hint. */
  readonly pollMs: number;
  /**
   * Never waits for another process's write. `deadline`, on the clock of `steadyNow`, ends any waiting sooner than the store's
   * patience would, but not work that is under way. Work that has one is refused at once while the database is known to be silent.
   */
  read<T>(work: (tx: Tx) => Promise<T>, deadline?: number): Promise<T>;
  /** `rooms` are those that it expects to touch, so that it may run beside writes to others. Without, it runs alone. */
  write<T>(work: (tx: Tx) => Promise<T>, rooms?: number[], deadline?: number): Promise<T>;
  /** A hint that may be missed or repeated. Returns the function that ends it. */
  watch(topic: Topic, onChange: () => void): () => void;
  /** A client can watch only a file. This makes sure that rings of a bell reach its file for as long as we run. */
  relayToFile(bell: string): void;
  /** Whether the database finds its own structures sound. */
  isIntact(): Promise<boolean>;
  /** Writes as much as a few sends would, and changes nothing. Throws if that fails. */
  tryWriting(): Promise<void>;
  /** How far away the database is, or undefined if it is a file. */
  roundTripMs(): Promise<number | undefined>;
  /** What the person can do about damage. */
  readonly recovery: string;
  close(): Promise<void>;
}

export interface StoreOptions {
  clock?: () => number;
  /** How long a transaction waits for a lock or a restart before it is refused. */
  patienceMs?: number;
}

export interface StoreAddress {
  /** Of a PostgreSQL database. Without one, the store is the SQLite file in `home`. */
  url: string | undefined;
  home: string;
  machine: string;
}

/** The part of a store that work with known keys needs. */
export type Transactions = Pick<Store, 'read' | 'write' | 'watch' | 'pollMs'>;

/** Drops writes and rings, so that a read can ask what a rule would do. Later queries do not see what was dropped. */
export function dryRun(tx: Tx): Tx {
  return {
    get now() {
      return tx.now;
    },
    machine: tx.machine,
    all: tx.all.bind(tx),
    get: tx.get.bind(tx),
    precondition: tx.precondition.bind(tx),
    run: async () => {},
    lock: () => {},
    changed: () => {},
  };
}

/** For work that holds keys between transactions: it refuses once the store that those keys came from is gone. */
export function pinStore(store: Store): Transactions {
  const { epoch, pollMs } = store;
  const sameStore = (): void => {
    if (store.epoch !== epoch)
      throw new StoreFailure(`The store at ${store.location} was deleted or replaced meanwhile.`, 'Try again.');
  };
  const guarded =
    <T>(work: (tx: Tx) => Promise<T>) =>
    (tx: Tx): Promise<T> => {
      tx.precondition(sameStore);
      return work(tx);
    };
  return {
    pollMs,
    read: (work, ...rest) => store.read(guarded(work), ...rest),
    write: (work, ...rest) => store.write(guarded(work), ...rest),
    watch: (topic, onChange) => store.watch(topic, onChange),
  };
}
