// `npm run bench` runs every scenario, and `npm run bench -- <name>...` only those named.

import { ageing } from './scenarios/ageing.js';
import { baselines } from './scenarios/baselines.js';
import { crowd } from './scenarios/crowd.js';
import { dashboard } from './scenarios/dashboard.js';
import { day } from './scenarios/day.js';
import { disk } from './scenarios/disk.js';
import { distance } from './scenarios/distance.js';
import { edit } from './scenarios/edit.js';
import { guard } from './scenarios/guard.js';
import { history } from './scenarios/history.js';
import { hook } from './scenarios/hook.js';
import { neighbours } from './scenarios/neighbours.js';
import { quiet } from './scenarios/quiet.js';
import { remote } from './scenarios/remote.js';
import { rooms } from './scenarios/rooms.js';
import { scale } from './scenarios/scale.js';
import { send } from './scenarios/send.js';
import { soak } from './scenarios/soak.js';
import { start } from './scenarios/start.js';
import { take } from './scenarios/take.js';
import { wake } from './scenarios/wake.js';
import { writers } from './scenarios/writers.js';
import { machine, table } from './support/report.js';
import type { Scenario } from './support/scenario.js';

const SCENARIOS: Scenario[] = [
  baselines,
  send,
  writers,
  history,
  start,
  scale,
  soak,
  disk,
  rooms,
  ageing,
  wake,
  hook,
  quiet,
  edit,
  guard,
  take,
  dashboard,
  neighbours,
  remote,
  distance,
  crowd,
  day,
];

const asked = process.argv.slice(2);
const names = SCENARIOS.map(({ name }) => name);
const unknown = asked.find((name) => !names.includes(name));
if (unknown !== undefined) {
  console.error(`There is no scenario "${unknown}". Choose from: ${names.join(', ')}.`);
  process.exit(2);
}

console.log(machine());
for (const scenario of SCENARIOS.filter(({ name }) => asked.length === 0 || asked.includes(name))) {
  console.log(`\n${scenario.name}: ${scenario.about}`);
  const rows = await scenario.run();
  console.log(table(rows));
  if (rows.some(({ met }) => met === false)) process.exitCode = 1;
}
