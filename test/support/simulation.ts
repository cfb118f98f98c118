// The real rules and the real database in the test's own process, under a clock that the test moves.

import { profileOf } from '../../src/clients/index.js';
import { serverSession } from '../../src/core/agents/session.js';
import { openStore } from '../../src/core/config/context.js';
import { placeAt, readSettings } from '../../src/core/config/settings.js';
import { LocalConnection } from '../../src/core/connections/local.js';
import { personAt, sendAsPerson } from '../../src/core/connections/person.js';
import { messageJson } from '../../src/core/messages/json.js';
import { select } from '../../src/core/messages/selecting.js';
import { initRoom } from '../../src/core/upkeep/init.js';
import { viewRoom } from '../../src/core/views/room-views.js';
import { whoAt } from '../../src/core/views/who.js';
import { callTool } from '../../src/mcp/call.js';
import { SimulatedSession } from './simulated-session.js';
import { PROGRAM } from './world.js';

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
    return { store: this.store, settings: Object.assign(settings, { program: PROGRAM }) };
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
    const prepare = (name, args = {}, { signal = new AbortController().signal, subagent } = {}) =>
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

  /** A session whose start hook has run, like that of `startSession`. */
  startSession(client, options = {}) {
    return new SimulatedSession(this, client, options).start(options.source);
  }

  #place(cwd = this.world.project) {
    return placeAt(this.context({}, cwd).settings, cwd);
  }

  /** The person sends a message, as with `send`. */
  say(content, { cwd, ...draft } = {}) {
    return sendAsPerson(this.context({}, cwd), this.#place(cwd), { content, ...draft });
  }

  /** The person, for the rules that take an actor. */
  person({ cwd } = {}) {
    return personAt(this.context({}, cwd), this.#place(cwd), () => {});
  }

  init({ cwd } = {}) {
    return initRoom(this.context({}, cwd), this.#place(cwd));
  }

  /** The room's agents, as `who --json` gives them. */
  async who({ cwd } = {}) {
    return (await whoAt(this.context({}, cwd), this.#place(cwd), 'person')).agents;
  }

  /** All of a room's messages, as `tail --json` gives them. */
  async history({ cwd } = {}) {
    const room = await viewRoom(this.context({}, cwd), this.#place(cwd));
    if (!room) return [];
    const { messages } = await select(this.store, room.key, { from: 'oldest' }, Infinity);
    return JSON.parse(JSON.stringify(messages.map(messageJson)));
  }
}
