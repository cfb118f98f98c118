import { errorText } from '../base/errors.js';
import { codex, wakeCodex } from '../clients/codex/hooks.js';
import { bellOf } from '../core/agents/session.js';
import { takeWake } from '../core/agents/turns.js';
import type { Context } from '../core/config/context.js';
import type { AgentConnection } from '../core/connections/local.js';
import { logHookFailure } from '../hooks/failures.js';
import { WAKE_NOTICE } from '../render/hook.js';

/** Nothing in Codex can watch a bell, so the server does it for its sessions, if the user has turned that on. */
export class CodexWaker {
  readonly #context: Context;
  readonly #program: string;
  readonly #connections = new Set<AgentConnection>();

  constructor(context: Context, program: string) {
    this.#context = context;
    this.#program = program;
  }

  /** Returns the bell that wakes this session, or undefined if it is not one of Codex. */
  watch(connection: AgentConnection): string | undefined {
    if (connection.session.client !== codex.name) return undefined;
    const bell = bellOf(process.pid);
    if (this.#connections.size === 0) this.#context.store.watch(bell, () => this.#wakeWhoeverIsDue());
    this.#connections.add(connection);
    return bell;
  }

  #wakeWhoeverIsDue(): void {
    for (const { session } of this.#connections) {
      takeWake(this.#context, session)
        .then((due) => (due && session.id ? wakeCodex(this.#program, session.id, WAKE_NOTICE) : undefined))
        .catch((error: unknown) =>
          logHookFailure(this.#context.settings.home, codex.id, `waking failed: ${errorText(error)}`),
        );
    }
  }
}
