import type { Tx } from './store.js';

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
