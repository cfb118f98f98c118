import { StoreFailure } from '../base/errors.js';
import type { Store, Transactions, Tx } from './store.js';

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
