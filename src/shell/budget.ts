// Limits on the work for one command, so that no loop or glob can keep a hook waiting.

const LIMITS = { commands: 2000, characters: 4_000_000, files: 100_000, comparisons: 5_000_000, 'git processes': 100 };

/** Of a command that `find` or `xargs` runs once for each file. */
export const MOST_RUNS = 500;

export class OverBudget extends Error {}

export class Budget {
  #left = { ...LIMITS };

  spend(what: keyof typeof LIMITS, amount = 1): void {
    this.#left[what] -= amount;
    if (this.#left[what] < 0) throw new OverBudget(`The command takes too many ${what} to follow.`);
  }
}
