import { once } from '../base/once.js';
import { realPath } from '../base/paths.js';
import type { ProcessRef } from '../base/processes.js';
import { clientProcess } from '../base/processes.js';
import type { ClientProfile, Payload } from '../clients/client.js';
import { callerOf } from '../clients/index.js';
import type { Session } from '../core/agents/session.js';
import { serverSession } from '../core/agents/session.js';
import type { Context } from '../core/config/context.js';
import { LocalConnection } from '../core/connections/local.js';
import { OverlapWatch } from './overlap-watch.js';
import { Wakers } from './waker.js';

/** The sessions that one server process serves: usually one, but some clients send several to the same process. */
export class Sessions {
  readonly context: Context;
  readonly wakers: Wakers;
  readonly #host: ProcessRef;
  readonly #directory = once(() => realPath(this.context.settings.cwd));
  readonly #overlaps: OverlapWatch;
  readonly #connections = new Map<string | undefined, LocalConnection>();

  constructor(context: Context, host = clientProcess()) {
    this.#host = host;
    this.context = context;
    this.#overlaps = new OverlapWatch(context);
    this.wakers = new Wakers(context);
  }

  /** The session behind a request. `hookSession` is the id that a hook call carries. */
  connect(
    client: ClientProfile,
    meta: Payload = {},
    args: Payload = {},
    hookSession?: string,
  ): { connection: LocalConnection; subagent: string | undefined } {
    const caller = callerOf(meta, args, client.link === 'session' ? hookSession : undefined);
    const sessionWith = (id: string | undefined): Session =>
      serverSession({
        client: client.name,
        directory: this.#directory(),
        host: this.#host,
        id,
        link: caller.session ? 'session' : client.link === 'directory' ? 'directory' : 'process',
      });
    const connection =
      this.#connections.get(caller.session) ?? new LocalConnection(this.context, sessionWith(caller.session));
    this.#connections.set(caller.session, connection);
    const tellsId = caller.session === undefined && hookSession !== undefined;
    return {
      connection: tellsId ? connection.withSession(sessionWith(hookSession)) : connection,
      subagent: caller.subagent,
    };
  }

  /** After a call, and now and then for agents whose edits we do not hear of. */
  lookForOverlaps(onlyUnhooked = false): void {
    for (const { agent, sharedRoom } of this.#connections.values()) {
      if (!onlyUnhooked) this.#overlaps.plan(sharedRoom);
      else if (agent?.state === null) this.#overlaps.plan(sharedRoom ?? agent.ownRoom);
    }
  }

  /** A failure is left for the next beat, or for whoever next looks and finds this process gone. */
  async each(action: (connection: LocalConnection) => Promise<void>): Promise<void> {
    await Promise.allSettled([...this.#connections.values()].map(action));
  }
}
