// Some clients have no hook for Esc, or for the answer to a permission prompt. The server looks for what they leave behind.

import { statSync } from 'node:fs';
import { steadyNow } from '../base/clock.js';
import { attempt } from '../base/errors.js';
import type { Client, HookEvent, TracedSession, Traces } from '../clients/client.js';
import { progressOf } from '../core/agents/progress.js';
import type { LocalConnection } from '../core/connections/local.js';
import { HOOK_DEADLINE_MS } from '../hooks/deadlines.js';
import { handleHook, targetOfConnection } from '../hooks/handler.js';

const TICK_MS = 1000;
/** Traces last, so nothing is lost by noticing late that a turn has begun. */
const IDLE_TICK_MS = 4000;
/** By now the hook at the end of a turn has had its say. */
const SETTLE_MS = HOOK_DEADLINE_MS + 800;
/** The hook for a change may come a little after it, so we keep looking this long. */
const LOOK_MS = 6000;

function stampOf(file: string): string {
  const stats = attempt(() => statSync(file, { throwIfNoEntry: false }));
  return `${stats?.mtimeMs} ${stats?.size}`;
}

/** While the client's files stay as they are, this costs a `stat` of each, and leaves the store alone. */
export class TraceWatch {
  #files: string[] = [];
  #stamp: string | undefined;
  #lookUntil = 0;
  #busy = false;

  constructor(
    private readonly connection: LocalConnection,
    private readonly client: Client,
    private readonly traces: Traces,
    private readonly pid: number,
  ) {}

  start(): void {
    const tick = async (): Promise<void> => {
      const stamp = this.#files.map(stampOf).join();
      if (stamp !== this.#stamp) this.#lookUntil = steadyNow() + LOOK_MS;
      // A look that fails, as when the store is locked, leaves the change to the next tick.
      if (steadyNow() < this.#lookUntil) await this.#look();
      this.#stamp = stamp;
    };
    const next = (): void => {
      const isAlert = this.#busy || steadyNow() < this.#lookUntil;
      setTimeout(() => tick().then(next, next), isAlert ? TICK_MS : IDLE_TICK_MS).unref();
    };
    next();
  }

  async #look(): Promise<void> {
    const { context, session } = this.connection;
    const { id, turnRuns = false, blocked = false, since } = (await progressOf(context, session)) ?? {};
    const busy = turnRuns || blocked;
    const traced: TracedSession = { env: process.env, pid: this.pid, directory: session.directory, id, busy, blocked };
    this.#busy = busy;
    this.#files = this.traces.files(traced);
    if (!busy || id === undefined || since === undefined) return;
    const trace = await this.traces.read(traced, since);
    if (!trace || (trace.ambiguous && Date.now() - trace.at < SETTLE_MS)) return;
    const common = { name: trace.kind, sessionId: id, cwd: undefined, subagent: undefined, mute: true };
    // A subagent in the background may ask while its parent rests. Then there is no turn to interrupt.
    const event: HookEvent =
      trace.kind === 'interrupted' && turnRuns
        ? { ...common, kind: 'stop', interrupted: true }
        : { ...common, kind: 'permitted' };
    await handleHook(targetOfConnection(this.connection), this.client, event, undefined);
  }
}
