// Sends to a room as a few agents would, under a simulated clock. `fillRoom` runs it as a process of its own,
// because the driver can keep the store's files open until its process ends.
import { Simulation } from '../../test/support/simulation.js';
import { Random } from './random.js';
import { type Kind, WRITERS } from './text.js';

export interface Filling {
  store: string;
  /** The address of a PostgreSQL store. */
  url: string | undefined;
  project: string;
  env: Record<string, string>;
  count: number;
  kind: Kind;
}

const AGENTS = 4;

const { store, url, project, env, count, kind }: Filling = JSON.parse(process.argv[2] ?? '');
const random = new Random(1);
const sim = new Simulation({ store, project, env: { AGENT_MESSAGING_URL: url }, onEnd() {} });
sim.now = Date.UTC(2024, 0, 1);
const agents = Array.from({ length: AGENTS }, () => sim.session({ env }));
for (let sent = 0; sent < count; sent++) {
  sim.now += random.between(500, 60_000);
  await random.pick(agents).send(WRITERS[kind](random));
}
for (const agent of agents) await agent.close();
await sim.store.close();
