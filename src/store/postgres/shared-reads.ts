// Reads that wait for the same connection share one transaction, so parallel hooks cost the round trips of one.
import type { Tx } from '../store.js';

type Work = (tx: Tx) => Promise<unknown>;

interface Group {
  works: Work[];
  outcomes: Promise<PromiseSettledResult<unknown>[]>;
}

export class SharedReads {
  /** The group that has not had its turn yet. */
  #waiting: Group | undefined;

  /** `run` gives a new group its transaction. Work that joins a group takes that group's deadline. */
  async read<T>(work: (tx: Tx) => Promise<T>, run: <All>(all: (tx: Tx) => Promise<All>) => Promise<All>): Promise<T> {
    this.#waiting ??= this.#open(run);
    const { works, outcomes } = this.#waiting;
    const index = works.push(work) - 1;
    const outcome = (await outcomes)[index] as PromiseSettledResult<T>;
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  #open(run: <All>(all: (tx: Tx) => Promise<All>) => Promise<All>): Group {
    const works: Work[] = [];
    const close = (): void => {
      if (this.#waiting?.works === works) this.#waiting = undefined;
    };
    const all = (tx: Tx): Group['outcomes'] => {
      close();
      return Promise.allSettled(works.map((work) => work(tx)));
    };
    return { works, outcomes: Promise.resolve(all).then(run).finally(close) };
  }
}
