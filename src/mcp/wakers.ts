import { errorText } from '../base/errors.js';
import { pidOf } from '../base/processes.js';
import { type Client, WAKE_NOTICE } from '../clients/client.js';
import { progressOf } from '../core/agents/progress.js';
import { bellOf, type Session } from '../core/agents/session.js';
import { takeWake } from '../core/agents/turns.js';
import type { Context } from '../core/config/context.js';
import { logHookFailure } from '../hooks/failure-log.js';

/** The server watches the bell for those of its sessions whose client cannot, if that is turned on. */
export class Wakers {
  #unwatch: (() => void) | undefined;
  /** By session id. Each wakes its session if it is due. */
  readonly #sessions = new Map<string | undefined, () => Promise<void>>();

  constructor(private readonly context: Context) {}

  /** Returns the bell that wakes this session, or undefined if the server cannot wake it. */
  watch({ id: client, waker, watchesBell }: Client, session: Session): string | undefined {
    const way = waker && process.env[waker.variable];
    if (!waker || !way) return undefined;
    const { store, settings } = this.context;
    const bell = bellOf(watchesBell && session.host ? pidOf(session.host) : process.pid);
    this.#unwatch ??= store.watch(bell, () => this.wakeWhoeverIsDue());
    const wakeIfDue = async (): Promise<void> => {
      // Command hooks tell the session's id only to the store, and /clear changes it.
      const id = session.id ?? (await progressOf(this.context, session))?.id;
      if (id !== undefined && (await takeWake(this.context, session))) await waker.wake(way, id, WAKE_NOTICE);
    };
    this.#sessions.set(session.id, () =>
      wakeIfDue().catch((error: unknown) =>
        logHookFailure(settings.home, client, `waking failed: ${errorText(error)}`),
      ),
    );
    return bell;
  }

  forget(id: string | undefined): void {
    if (id !== undefined) this.#sessions.delete(id);
  }

  wakeWhoeverIsDue(): void {
    for (const wakeIfDue of this.#sessions.values()) void wakeIfDue();
  }
}
