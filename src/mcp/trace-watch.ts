// Some clients have no hook for Esc, or for the answer to a permission prompt. The server looks for what they leave behind.

import { statSync } from 'node:fs';
import { steadyNow } from '../base/clock.js';
import type { Client, HookEvent, TracedSession, Traces } from '../clients/client.js';
import { progressOf } from '../core/agents/progress.js';
import type { LocalConnection } from '../core/connections/local.js';
import { HOOK_DEADLINE_MS, handleHook, targetOfConnection } from '../hooks/handler.js';

const TICK_MS = 1000;
/** By now the hook at the end of a turn has had its say. */
const SETTLE_MS = HOOK_DEADLINE_MS + 800;
/** The hook for a change may come a little after it, so we keep looking this long. */
const LOOK_MS = 6000;

function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return `${stats?.mtimeMs} ${stats?.size}`;
  } catch {
    return '';
  }
}

/** While the client's files stay as they are, this costs a `stat` of each, and leaves the store alone. */
export class TraceWatch {
  readonly #connection: LocalConnection;
  readonly #client: Client;
  readonly #traces: Traces;
  readonly #pid: number;
  #files: string[] = [];
  #stamp: string | undefined;
  #lookUntil = 0;

  constructor(connection: LocalConnection, client: Client, traces: Traces, pid: number) {
    this.#connection = connection;
    this.#client = client;
    this.#traces = traces;
    this.#pid = pid;
  }

  start(): void {
    const tick = async (): Promise<void> => {
      const stamp = this.#files.map(stampOf).join();
      if (stamp !== this.#stamp) this.#lookUntil = steadyNow() + LOOK_MS;
      // A look that fails, as when the store is locked, leaves the change to the next tick.
      if (steadyNow() < this.#lookUntil) await this.#look();
      this.#stamp = stamp;
    };
    const next = (): void => void setTimeout(() => tick().then(next, next), TICK_MS).unref();
    next();
  }

  async #look(): Promise<void> {
    const { context, session } = this.#connection;
    const { id, turnRuns = false, blocked = false, since } = (await progressOf(context, session)) ?? {};
    const busy = turnRuns || blocked;
    const traced: TracedSession = { env: process.env, pid: this.#pid, directory: session.directory, id, busy, blocked };
    this.#files = this.#traces.files(traced);
    if (!busy || id === undefined || since === undefined) return;
    const trace = await this.#traces.read(traced, since);
    if (!trace || (trace.ambiguous && Date.now() - trace.at < SETTLE_MS)) return;
    const common = { name: trace.kind, sessionId: id, cwd: undefined, subagent: undefined, mute: true };
    // A subagent in the background may ask while its parent rests. Then there is no turn to interrupt.
    const event: HookEvent =
      trace.kind === 'interrupted' && turnRuns
        ? { ...common, kind: 'stop', interrupted: true }
        : { ...common, kind: 'permitted' };
    await handleHook(targetOfConnection(this.#connection), this.#client, event, undefined);
  }
}
