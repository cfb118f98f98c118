import { realPath } from '../base/paths.js';
import { clientProcess, thisProcess } from '../base/processes.js';
import { excerpt } from '../base/text.js';
import { type ClientProfile, type Payload, SUBAGENT_ARGUMENT, textOf } from '../clients/client.js';
import type { Context } from '../core/config/context.js';
import { AgentConnection } from '../core/connections/local.js';
import { OverlapWatch } from './overlap-watch.js';
import { CodexWaker } from './waker.js';

export function isSubagent(meta: Payload = {}, args: Payload = {}, session = textOf(meta.sessionId)): boolean {
  const thread = textOf(meta.threadId);
  return args[SUBAGENT_ARGUMENT] === true || (thread !== undefined && thread !== (session ?? thread));
}

/** The sessions that one server process serves: usually one, but Codex sends several to the same process. */
export class Sessions {
  readonly context: Context;
  readonly waker: CodexWaker | undefined;
  readonly #overlaps: OverlapWatch;
  readonly #connections = new Map<string | undefined, AgentConnection>();

  constructor(context: Context) {
    this.context = context;
    this.#overlaps = new OverlapWatch(context);
    this.waker = context.settings.wakeCodex ? new CodexWaker(context, context.settings.wakeCodex) : undefined;
  }

  /** The session behind a request. `hookSession` is the id that a hook call carries. */
  connect(
    client: ClientProfile,
    meta: Payload = {},
    args: Payload = {},
    hookSession?: string,
  ): { connection: AgentConnection; subagent: boolean } {
    const thread = textOf(meta.threadId);
    const given =
      textOf(meta.sessionId) ??
      (client.link === 'session' ? hookSession : undefined) ??
      thread ??
      textOf(args.sessionID);
    const id = given && excerpt(given, 200);
    let connection = this.#connections.get(id);
    if (!connection) {
      connection = new AgentConnection(this.context, {
        client: client.name,
        directory: realPath(this.context.settings.cwd),
        server: thisProcess(),
        host: clientProcess(),
        id,
        shared: id !== undefined,
        byDirectory: client.link === 'directory',
      });
      this.#connections.set(id, connection);
    }
    if (id === undefined) connection.session.id = hookSession && excerpt(hookSession, 200);
    return { connection, subagent: isSubagent(meta, args, given) };
  }

  /** After a call, and now and then for agents whose edits we do not hear of. */
  lookForOverlaps(onlyUnhooked = false): void {
    for (const { agent, sharedRoom } of this.#connections.values()) {
      if (!onlyUnhooked) this.#overlaps.plan(sharedRoom);
      else if (agent?.state === null) this.#overlaps.plan(sharedRoom ?? agent.ownRoom);
    }
  }

  /** A failure is left for the next beat, or for whoever next looks and finds this process gone. */
  async each(action: (connection: AgentConnection) => Promise<void>): Promise<void> {
    await Promise.allSettled([...this.#connections.values()].map(action));
  }
}
