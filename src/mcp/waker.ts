import { errorText } from '../base/errors.js';
import type { Client } from '../clients/client.js';
import type { Session } from '../core/agents/session.js';
import { bellOf } from '../core/agents/session.js';
import { takeWake } from '../core/agents/turns.js';
import type { Context } from '../core/config/context.js';
import { logHookFailure } from '../hooks/failures.js';
import { WAKE_NOTICE } from '../render/hook.js';

/** The server watches the bell for those of its sessions whose client cannot, if the person has turned that on. */
export class Wakers {
  readonly #context: Context;
  #unwatch: (() => void) | undefined;
  /** By session id. Each wakes its session if it is due. */
  readonly #sessions = new Map<string, () => Promise<void>>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Returns the bell that wakes this session, or undefined if the server cannot wake it. */
  watch({ id: client, waker }: Client, session: Session): string | undefined {
    const program = waker && process.env[waker.variable];
    const { id } = session;
    if (!waker || !program || id === undefined) return undefined;
    const { store, settings } = this.#context;
    const bell = bellOf(process.pid);
    this.#unwatch ??= store.watch(bell, () => this.#wakeWhoeverIsDue());
    this.#sessions.set(id, () =>
      takeWake(this.#context, session)
        .then((due) => (due ? waker.wake(program, id, WAKE_NOTICE) : undefined))
        .catch((error: unknown) => logHookFailure(settings.home, client, `waking failed: ${errorText(error)}`)),
    );
    return bell;
  }

  forget(id: string | undefined): void {
    if (id !== undefined) this.#sessions.delete(id);
  }

  #wakeWhoeverIsDue(): void {
    for (const wakeIfDue of this.#sessions.values()) void wakeIfDue();
  }
}
