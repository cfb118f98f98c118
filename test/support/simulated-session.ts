// A hooked session whose hooks and server run in the test's own process. Idle processes stand for its client and its
// server, so that both can end. Nothing runs in the background: no beats, no search for overlaps, no waking of Codex.
import { realPath } from '../../src/base/paths.js';
import { processRef } from '../../src/base/processes.js';
import { CLIENTS, eventOf, profileOf } from '../../src/clients/index.js';
import { answerHook } from '../../src/hooks/answer.js';
import { callTool } from '../../src/mcp/call.js';
import { callHook } from '../../src/mcp/hook-tool.js';
import { Sessions } from '../../src/mcp/sessions.js';
import { HookedSession } from './session.js';
import { isAlive, TestAgent } from './world.js';

class SimulatedServer extends TestAgent {
  #profile;
  sessions;

  constructor(world, context, host, clientName) {
    super();
    this.pid = world.idleProcess().pid;
    this.#profile = profileOf(clientName);
    this.sessions = new Sessions(context, host, processRef(this.pid));
  }

  async raw(name, args = {}, { meta, signal = new AbortController().signal } = {}) {
    const [client, sessions] = [this.#profile, this.sessions];
    const { text, isError, handover } = await (name === 'hook'
      ? callHook(sessions, client.name, args, meta)
      : callTool(name, args, { ...sessions.connect(client, meta, args), client, signal }));
    await handover?.confirm();
    return { text, isError };
  }

  /** As a real server does, it says farewell on any signal that it can catch. */
  async kill(signal = 'SIGKILL') {
    if (signal !== 'SIGKILL') await this.sessions.close();
    await super.kill(signal);
  }

  async close() {
    if (isAlive(this.pid)) await this.kill('SIGTERM');
  }
}

export class SimulatedSession extends HookedSession {
  #sim;
  #host = processRef(this.host.pid);

  constructor(sim, client, options) {
    super(sim.world, client, options);
    this.#sim = sim;
  }

  /** Throws where the command would log a failure and let its agent go on. */
  async runHook(input) {
    const client = CLIENTS.find(({ id }) => id === this.client);
    const event = eventOf(client, JSON.parse(input));
    if (!event) return { code: 0, stdout: '', stderr: '' };
    const directory = realPath(this.env[client.variables?.directory] ?? event.cwd ?? this.world.root);
    const context = this.#sim.context(this.env, directory);
    const { output, handover } = await answerHook(context, client, event, { directory, host: this.#host });
    await handover?.confirm();
    const line = (text) => (text ? `${text}\n` : '');
    return { code: output.exitCode ?? 0, stdout: line(JSON.stringify(output.json)), stderr: line(output.stderr) };
  }

  startServer(clientName, env) {
    return new SimulatedServer(this.world, this.#sim.context(env, this.cwd), this.#host, clientName);
  }
}
