import type { Store } from '../../store/store.js';
import { addCancellation, type Cancellation, cancellationsSince, knownHashes, type Token } from '../../store/tokens.js';

/** A cancellation is kept this long, so that a process that missed the notification finds it by polling. */
const CANCELLATION_MS = 30_000;
/** Changes when a token is revoked or a request cancelled. */
export const TOKEN_NEWS = 'tokens';

/** Tells every process on the store that a request is cancelled. */
export function announceCancellation(store: Store, { hash, room }: Token, request: string): Promise<void> {
  return store.write(
    async (tx) => {
      // The lock of the token's room also guards its cancellations.
      await addCancellation(tx, { hash, request }, tx.now - CANCELLATION_MS);
      tx.changed(TOKEN_NEWS);
    },
    [room],
  );
}

export interface TokenWatcher {
  /** The hashes of the tokens that have a request in progress. */
  inUse(): string[];
  revoked(hash: string): void;
  /** May be told of the same one several times. */
  cancelled(cancellation: Cancellation): void;
}

/** One look serves all of a process's requests. Returns the function that ends the watch. */
export function watchTokens(store: Store, watcher: TokenWatcher): () => void {
  let looking = 0;
  async function look(): Promise<void> {
    // A running query may have started before this change, so one more may queue behind it.
    if (looking > 1) return;
    looking++;
    const news = await store
      .read(async (tx) => {
        const hashes = watcher.inUse();
        const known = await knownHashes(tx, hashes);
        const revoked = hashes.filter((hash) => !known.has(hash));
        return { revoked, cancelled: await cancellationsSince(tx, tx.now - CANCELLATION_MS) };
      })
      .catch(() => ({ revoked: [], cancelled: [] }));
    looking--;
    for (const hash of news.revoked) watcher.revoked(hash);
    for (const cancellation of news.cancelled) watcher.cancelled(cancellation);
  }
  const unwatch = store.watch(TOKEN_NEWS, look);
  const timer = setInterval(() => watcher.inUse().length > 0 && look(), store.pollMs).unref();
  return () => {
    clearInterval(timer);
    unwatch();
  };
}
