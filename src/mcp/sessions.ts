import { sleep, steadyNow } from '../base/clock.js';
import { once } from '../base/once.js';
import { realPath } from '../base/paths.js';
import { clientProcess, type ProcessRef, pidOf, thisProcess } from '../base/processes.js';
import type { ClientProfile, HookEvent, Payload } from '../clients/client.js';
import { CLIENTS, callerOf } from '../clients/index.js';
import { BEAT_INTERVAL } from '../core/agents/presence.js';
import { type Session, serverSession } from '../core/agents/session.js';
import type { Context } from '../core/config/context.js';
import { LocalConnection } from '../core/connections/local.js';
import { STORE_DEADLINE_MS } from '../hooks/deadlines.js';
import { sessionCwd } from '../hooks/handler.js';
import { OverlapWatch } from './overlap-watch.js';
import { Scripts } from './scripts.js';
import { TraceWatch } from './trace-watch.js';
import { Wakers } from './wakers.js';

const FIRST_ATTACH_PAUSE_MS = 250;

/** The sessions that one server process serves: usually one, but some clients send several to the same process. */
export class Sessions {
  readonly context: Context;
  readonly wakers: Wakers;
  readonly #host: ProcessRef;
  readonly #server: ProcessRef;
  readonly #directory = once(() => realPath(this.context.settings.cwd));
  #attaching = false;
  readonly overlaps: OverlapWatch;
  readonly #connections = new Map<string | undefined, LocalConnection>();
  readonly #scripts = new WeakMap<LocalConnection, Scripts>();

  constructor(context: Context, host = clientProcess(), server = thisProcess()) {
    this.#server = server;
    this.#host = host;
    this.context = context;
    this.overlaps = new OverlapWatch(context);
    this.wakers = new Wakers(context);
  }

  get hasAgent(): boolean {
    return [...this.#connections.values()].some(({ agent }) => agent);
  }

  /** The session behind a request. `hook` is the event, if the request is a hook. */
  connect(
    client: ClientProfile,
    meta: Payload = {},
    args: Payload = {},
    hook?: HookEvent,
  ): { connection: LocalConnection; subagent: string | undefined; scripts: Scripts | undefined } {
    const caller = callerOf(meta, args, client.link === 'session' ? hook?.sessionId : undefined);
    const sessionWith = (id: string | undefined, cwd?: string): Session =>
      serverSession({
        client: client.name,
        directory: this.#directory(),
        host: this.#host,
        server: this.#server,
        id,
        cwd,
        link: caller.session ? 'session' : client.link === 'directory' ? 'directory' : 'process',
      });
    const connection =
      this.#connections.get(caller.session) ?? new LocalConnection(this.context, sessionWith(caller.session));
    this.#connections.set(caller.session, connection);
    const { subagent } = caller;
    const scripts = this.#scripts.get(connection) ?? new Scripts();
    this.#scripts.set(connection, scripts);
    if (!hook) return { connection, subagent, scripts: caller.fromScript ? scripts : undefined };
    const session = sessionWith(caller.session ?? hook.sessionId, subagent ? undefined : sessionCwd(hook));
    return { connection: connection.withSession(session, steadyNow() + STORE_DEADLINE_MS), subagent, scripts };
  }

  /**
   * A client that lists our tools has started this server for good. If its hooks make an agent, the server takes that up
   * at once, so that peers can tell a session with a server from one without.
   */
  async attach(client: ClientProfile): Promise<void> {
    const known = CLIENTS.find(({ name }) => name === client.name);
    if (this.#attaching || client.link === 'session' || !known) return;
    this.#attaching = true;
    const { connection } = this.connect(client);
    if (known.traces) new TraceWatch(connection, known, known.traces, pidOf(this.#host)).start();
    // Mail may have rung the bell between the start hook and now.
    if (known.watchesBell && this.wakers.watch(known, connection.session)) this.wakers.wakeWhoeverIsDue();
    for (let pause = FIRST_ATTACH_PAUSE_MS; pause < BEAT_INTERVAL; pause *= 2) {
      if (await connection.attach().catch(() => false)) return;
      await sleep(pause);
    }
  }

  /** Gives a sign of life for each session, and forgets those that have ended. */
  async beat(): Promise<void> {
    for (const [id, connection] of this.#connections) {
      if (await connection.beat().catch(() => true)) continue;
      this.#connections.delete(id);
      this.wakers.forget(id);
    }
  }

  /** After a call, and now and then for agents whose edits we do not hear of. */
  lookForOverlaps(onlyUnhooked = false): void {
    for (const { agent, lastVisit } of this.#connections.values()) {
      if (!onlyUnhooked) this.overlaps.planAfter(lastVisit);
      else if (agent?.state === null) this.overlaps.plan(agent.ownRoom);
    }
  }

  /** A failure is left for whoever next looks, and finds this process gone. */
  async close(isKilled = false): Promise<void> {
    await Promise.allSettled([...this.#connections.values()].map((connection) => connection.close(isKilled)));
  }
}
