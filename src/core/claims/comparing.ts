// Comparing resources grows with their pairs, so only a little of it may happen under the write lock. A transaction that
// needs more is rolled back, the comparing is done outside, and the transaction runs again with the answers.

import { Refusal } from '../../base/errors.js';
import { figure } from '../../base/text.js';
import type { Resource } from '../../store/claims.js';
import { LIMITS } from '../limits.js';
import { conflicts } from './conflicts.js';
import type { Meter } from './globs.js';

/** About a millisecond. */
const STEPS_UNDER_LOCK = 50_000;
/** Between these the process's other calls and hooks run. */
const STEPS_AT_ONCE = 200_000;

/** Those of the items that conflict with any of the resources. */
export type Compare = <T extends Resource>(items: T[], resources: Resource[]) => T[];

/** Thrown out of a transaction that has used up its steps. */
class Deferred extends Error {
  readonly items: Resource[];
  readonly resources: Resource[];

  constructor(items: Resource[], resources: Resource[]) {
    super();
    this.items = items;
    this.resources = resources;
  }
}

const idOf = ({ kind, pattern }: Resource): string => `${kind} ${pattern}`;

function tooCostly(): Refusal {
  return new Refusal(
    'limit',
    `resources: comparing these patterns with the claims that are held takes more than ${figure(LIMITS.comparisonSteps)} steps, the limit.`,
    'Name fewer or shorter patterns, or their folder. Nothing was changed.',
    { argument: 'resources' },
  );
}

/** Remembers its answers, so one comparer should serve all tries of a request. */
export class Comparer {
  /** For each list of resources, whether each item conflicts with it. */
  readonly #answers = new Map<string, Map<string, boolean>>();

  /** Runs a transaction that compares, as often as it takes. */
  async run<T>(transaction: (compare: Compare) => Promise<T>): Promise<T> {
    const total: Meter = { steps: 0 };
    for (;;) {
      const meter: Meter = { steps: 0 };
      try {
        return await transaction((items, resources) => this.#compareBriefly(items, resources, meter));
      } catch (error) {
        if (!(error instanceof Deferred)) throw error;
        await this.#compareAtLength(error, total);
      }
    }
  }

  #answersFor(resources: Resource[]): Map<string, boolean> {
    const id = resources.map(idOf).join('\0');
    const answers = this.#answers.get(id) ?? new Map<string, boolean>();
    this.#answers.set(id, answers);
    return answers;
  }

  #compareBriefly<T extends Resource>(items: T[], resources: Resource[], meter: Meter): T[] {
    const answers = this.#answersFor(resources);
    const conflictsWith = (item: Resource, resource: Resource): boolean => {
      // One pair of long patterns could take all the time by itself.
      if (meter.steps + item.pattern.length * resource.pattern.length > STEPS_UNDER_LOCK)
        throw new Deferred(items, resources);
      return conflicts(item, resource, meter);
    };
    return items.filter((item) => {
      const answer = answers.get(idOf(item)) ?? resources.some((resource) => conflictsWith(item, resource));
      answers.set(idOf(item), answer);
      return answer;
    });
  }

  async #compareAtLength({ items, resources }: Deferred, total: Meter): Promise<void> {
    const answers = this.#answersFor(resources);
    let pauseAt = total.steps + STEPS_AT_ONCE;
    for (const item of items.filter((one) => !answers.has(idOf(one)))) {
      let answer = false;
      for (const resource of resources) {
        answer = conflicts(item, resource, total);
        if (total.steps > LIMITS.comparisonSteps) throw tooCostly();
        if (total.steps >= pauseAt) {
          await new Promise((resume) => setImmediate(resume));
          pauseAt = total.steps + STEPS_AT_ONCE;
        }
        if (answer) break;
      }
      answers.set(idOf(item), answer);
    }
  }
}
