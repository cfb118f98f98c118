import { realPath } from '../base/paths.js';
import { thisProcess } from '../base/processes.js';
import { excerpt } from '../base/text.js';
import { AgentConnection } from '../core/connection.js';
import type { Context } from '../core/context.js';

/** The sessions that one server process serves: usually one, but Codex sends several to the same process. */
export class Sessions {
  readonly #context: Context;
  readonly #connections = new Map<string | undefined, AgentConnection>();

  constructor(context: Context) {
    this.#context = context;
  }

  connect(client: string, meta: Record<string, unknown> = {}): { connection: AgentConnection; subagent: boolean } {
    const given = [meta.sessionId, meta.threadId].find((value) => typeof value === 'string' && value !== '');
    const id = given === undefined ? undefined : excerpt(String(given), 200);
    let connection = this.#connections.get(id);
    if (!connection) {
      const directory = realPath(this.#context.settings.cwd);
      connection = new AgentConnection(this.#context, { client, directory, server: thisProcess(), id });
      this.#connections.set(id, connection);
    }
    return { connection, subagent: Boolean(meta.threadId) && meta.threadId !== given };
  }

  /** A failure is left for the next beat, or for whoever next looks and finds this process gone. */
  async each(action: (connection: AgentConnection) => Promise<void>): Promise<void> {
    await Promise.allSettled([...this.#connections.values()].map(action));
  }
}
