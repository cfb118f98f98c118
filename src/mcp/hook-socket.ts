// The server's side of the socket over which its client's hook commands hand it their work.
import { mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { steadyNow } from '../base/clock.js';
import { attempt, errorText } from '../base/errors.js';
import { namesIn, statOf } from '../base/files.js';
import { clientProcess, pidOf, processExists } from '../base/processes.js';
import { findBinary } from '../base/programs.js';
import { clientWithId } from '../clients/index.js';
import type { Context } from '../core/config/context.js';
import { readSettings } from '../core/config/settings.js';
import type { LocalConnection } from '../core/connections/local.js';
import { type Answered, answerHook } from '../hooks/answer.js';
import { STORE_DEADLINE_MS } from '../hooks/deadlines.js';
import {
  atAddress,
  Channel,
  type Errand,
  isPrivate,
  type Reply,
  socketFolder,
  socketName,
  variablesNamed,
} from '../hooks/socket.js';
import type { Sessions } from './sessions.js';

/** What a session's last hook has learnt is kept for so many sessions. */
const MOST_SESSIONS = 50;

const gitSettingsIn = (env: NodeJS.ProcessEnv): string => JSON.stringify(variablesNamed(/^GIT_CONFIG_/, env));

export class HookSocket {
  readonly #sessions: Sessions;
  readonly #last = new Map<string, LocalConnection>();
  #server: Server | undefined;

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
  }

  /** Takes the place of an earlier server of this client. Without a socket, hooks do their own work. */
  open(): void {
    const folder = socketFolder(this.#sessions.context.settings.home);
    attempt(() => process.getuid && mkdirSync(folder, { mode: 0o700 }));
    if (!isPrivate(folder)) return;
    attempt(() => {
      for (const name of namesIn(folder)) if (!processExists(pidOf(name))) rmSync(join(folder, name), { force: true });
      atAddress(this.#file, (address) => {
        this.#server?.close();
        rmSync(address, { force: true });
        this.#server = createServer((socket) => void this.#serve(new Channel(socket.unref())))
          .on('error', () => {})
          .listen(address)
          .unref();
      });
    });
  }

  /** Its file goes when the home is deleted, or when a later server of this client ends. */
  keepOpen(): void {
    if (!statOf(this.#file)) this.open();
  }

  close(): void {
    if (this.#server) attempt(() => atAddress(this.#file, () => this.#server?.close()));
  }

  get #file(): string {
    return join(socketFolder(this.#sessions.context.settings.home), socketName(clientProcess()));
  }

  /** The hook's own settings on this server's store. Undefined if the hook would reach another store, or git in another way, or this server finds none. */
  #contextFor({ env, cwd, directory }: Errand): Context | undefined {
    const { store, settings: own } = this.#sessions.context;
    const settings = readSettings({ ...env, AGENT_MESSAGING_HOME: own.home }, cwd, () => {}, directory);
    const isSame = settings.url === own.url && gitSettingsIn(env) === gitSettingsIn(process.env);
    return isSame && findBinary('git') ? { store, settings } : undefined;
  }

  async #answer(errand: Errand, channel: Channel): Promise<Answered | undefined> {
    const { client, event, directory, env } = errand;
    const key = JSON.stringify([client, event.sessionId, directory, env]);
    if (event.kind === 'start' || event.kind === 'end' || this.#last.size > MOST_SESSIONS) this.#last.clear();
    const earlier = this.#last.get(key);
    const context = earlier?.context ?? this.#contextFor(errand);
    if (!context || errand.host !== clientProcess()) return undefined;
    const answered = await answerHook(context, clientWithId(client), event, errand, {
      deadline: steadyNow() + STORE_DEADLINE_MS,
      earlier,
      isAbandoned: () => channel.isClosed,
    });
    const { connection } = answered;
    if (connection?.agent) this.#last.set(key, connection);
    if (event.kind !== 'before-tool') this.#sessions.overlaps.planAfter(connection?.lastVisit);
    return answered;
  }

  async #serve(channel: Channel): Promise<void> {
    const reply = (what: Reply): void => channel.send(what);
    channel.send(process.pid);
    const errand = await channel.receive<Errand>();
    if (!errand) return;
    try {
      const { output, handover } = (await this.#answer(errand, channel)) ?? {};
      reply(output ? { output, receipt: handover?.receipt } : {});
      if (!handover) return;
      await ((await channel.receive()) === true ? handover.confirm() : handover.abandon());
      channel.send(true);
    } catch (error) {
      reply({ problem: errorText(error) });
    }
  }
}
