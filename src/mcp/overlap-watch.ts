import { errorText } from '../base/errors.js';
import { mayHaveOverlaps } from '../core/claims/overlap-workers.js';
import { scanOverlaps, takeScanTurn } from '../core/claims/overlaps.js';
import type { Context } from '../core/config/context.js';
import type { Look } from '../core/connection.js';

const DELAY_MS = 500;
const MOST_DELAY_MS = 6000;

/** Looks for overlaps soon after an agent has been active, in the background, so that no call waits on git. */
export class OverlapWatch {
  readonly #planned = new Set<number>();
  /** The last of each agent in each room. */
  readonly #visits = new Map<string, Look>();

  constructor(private readonly context: Context) {}

  /** Even the guess whether it is worth looking waits, so that a run of calls pays for it once. */
  planAfter(visit: Look | undefined): void {
    if (!visit?.room) return;
    if (this.#visits.size === 0) setTimeout(() => this.#planForVisits(), DELAY_MS).unref();
    this.#visits.set(`${visit.room.key} ${visit.agent.key}`, visit);
  }

  #planForVisits(): void {
    for (const visit of this.#visits.values()) if (mayHaveOverlaps(visit)) this.plan(visit.room?.key, 0);
    this.#visits.clear();
  }

  plan(room: number | null | undefined, delay = DELAY_MS): void {
    if (typeof room !== 'number' || this.#planned.has(room)) return;
    this.#planned.add(room);
    this.#after(delay, room, true);
  }

  #after(delay: number, room: number, mayPutOff: boolean): void {
    const look = async (): Promise<void> => {
      this.#planned.delete(room);
      const pause = await takeScanTurn(this.context, room);
      if (pause === 0) return scanOverlaps(this.context, room);
      // Retry only once: any scan that starts after the pause includes this agent's changes.
      if (pause === undefined || !mayPutOff || this.#planned.has(room)) return;
      this.#planned.add(room);
      this.#after(Math.min(pause, MOST_DELAY_MS) + 10, room, pause > MOST_DELAY_MS);
    };
    setTimeout(
      () =>
        look().catch((error) =>
          process.stderr.write(`agent-messaging: cannot look for overlaps: ${errorText(error)}\n`),
        ),
      delay,
    ).unref();
  }
}
