// Three agents in one checkout, whose `commit` and `undo` run in the test's own process.
import assert from 'node:assert/strict';
import { Refusal } from '../../../src/base/errors.js';
import { placeAt } from '../../../src/core/config/settings.js';
import { commitWork } from '../../../src/core/work/committing.js';
import { undoWork } from '../../../src/core/work/undoing.js';
import { Simulation } from '../../support/simulation.js';
import { worker } from '../../support/work.js';
import { World } from '../../support/world.js';

export const NAMES = ['Hans', 'Friedrich', 'Karl'];

/** This process has the settings of whoever runs the tests, so the repository's own say all that matters. */
const SETTINGS = {
  'user.name': 'test',
  'user.email': 'test@example.invalid',
  'commit.gpgSign': 'false',
  'core.hooksPath': '.git/hooks',
  'core.autocrlf': 'false',
};

class Team {
  agents = new Map();

  constructor(world) {
    this.world = world;
    this.top = world.project;
    this.sim = new Simulation(world, { clock: Date.now });
  }

  git = (...args) => this.world.git(this.top, ...args);

  async arrive() {
    for (const name of NAMES) this.agents.set(name, await worker(this.sim, { env: { AGENT_MESSAGING_NAME: name } }));
  }

  /** One call of that agent's shell. A denial is a warning, and the same call goes through after it. */
  async call(name, command, act) {
    const once = () => this.agents.get(name).during(command, act);
    if ((await once()).denial) assert.equal((await once()).denial, undefined);
  }

  /** Gives the text of the refusal, if there is one. Work that is only probable is asked for again, by its folder. */
  async ask(command, name, files = []) {
    const context = this.sim.context();
    const { checkout } = placeAt(context.settings, this.top);
    const request = { context, checkout, directory: this.top, authors: [name], caller: name, files };
    try {
      await (command === 'commit' ? commitWork(request, `By ${name}`, 0) : undoWork(request));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return error.message.includes('only probably') ? this.ask(command, name, [this.top]) : error.message;
    }
  }
}

export async function withTeam(settings, play) {
  const world = new World();
  try {
    const team = new Team(world);
    team.git('init');
    for (const setting of Object.entries({ ...SETTINGS, ...settings })) team.git('config', ...setting);
    return await play(team);
  } finally {
    await world.end();
  }
}
