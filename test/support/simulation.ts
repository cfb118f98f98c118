// The real rules and the real database in the test's own process, under a clock that the test moves.

import { profileOf } from '../../src/clients/index.js';
import { serverSession } from '../../src/core/agents/session.js';
import { openStore } from '../../src/core/config/context.js';
import { readSettings } from '../../src/core/config/settings.js';
import { LocalConnection } from '../../src/core/connections/local.js';
import { callTool } from '../../src/mcp/call.js';

export class Simulation {
  now = Date.UTC(2026, 11, 25, 9, 30);
  #sessions = 0;

  constructor(world, storeOptions = {}) {
    this.world = world;
    this.store = openStore(this.context().settings, { clock: () => this.now, ...storeOptions });
    world.onEnd(() => this.store.close());
  }

  context(env = {}, cwd = this.world.project) {
    const settings = readSettings(
      { AGENT_MESSAGING_HOME: this.world.store, AGENT_MESSAGING_URL: this.world.env.AGENT_MESSAGING_URL, ...env },
      cwd,
      (warning) => {
        throw new Error(warning);
      },
    );
    return { store: this.store, settings };
  }

  /** A session of this process, or with `server`, of a process that cannot be checked from here. */
  session({
    cwd = this.world.project,
    env,
    client = 'test-client',
    server,
    id = server ? undefined : `s${++this.#sessions}`,
  } = {}) {
    const connection = new LocalConnection(
      this.context(env, cwd),
      serverSession({ client, directory: cwd, server, host: null, id, link: id === undefined ? 'process' : 'session' }),
    );
    const prepare = (name, args = {}, { signal = new AbortController().signal, subagent = false } = {}) =>
      callTool(name, args, { connection, signal, subagent, client: profileOf(client) });
    const raw = async (...call) => {
      const outcome = await prepare(...call);
      await outcome.handover?.confirm();
      return outcome;
    };
    const call = async (name, args) => {
      const { text, isError } = await raw(name, args);
      if (isError) throw new Error(`${name} was refused: ${text}`);
      return text;
    };
    const send = async (message, args = {}) =>
      Number(/sent: #(\d+)/.exec(await call('send_message', { message, ...args }))[1]);
    const check = () => call('wait_for_messages', { timeout_seconds: 0 });
    return { connection, prepare, check, raw, call, send, close: () => connection.close() };
  }

  async agent(options) {
    const session = this.session(options);
    await session.call('get_agent_names');
    return { ...session, name: session.connection.agent.name };
  }
}
