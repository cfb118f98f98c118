// `npm run bench` runs the short scenarios, `npm run bench -- <name>...` those named, and `npm run bench -- all` every one.

import { ageing } from './scenarios/ageing.js';
import { baselines } from './scenarios/baselines.js';
import { commit } from './scenarios/commit.js';
import { crowd } from './scenarios/crowd.js';
import { changesView, dashboard } from './scenarios/dashboard.js';
import { day } from './scenarios/day.js';
import { disk } from './scenarios/disk.js';
import { distance } from './scenarios/distance.js';
import { edit } from './scenarios/edit.js';
import { guard } from './scenarios/guard.js';
import { history } from './scenarios/history.js';
import { hook } from './scenarios/hook.js';
import { journal } from './scenarios/journal.js';
import { neighbours } from './scenarios/neighbours.js';
import { quiet } from './scenarios/quiet.js';
import { remote } from './scenarios/remote.js';
import { rooms } from './scenarios/rooms.js';
import { scale } from './scenarios/scale.js';
import { send } from './scenarios/send.js';
import { soak } from './scenarios/soak.js';
import { start } from './scenarios/start.js';
import { take } from './scenarios/take.js';
import { trial } from './scenarios/try.js';
import { wake } from './scenarios/wake.js';
import { writers } from './scenarios/writers.js';
import { seconds } from './support/measure.js';
import { machine, table } from './support/report.js';
import type { Scenario } from './support/scenario.js';

const SHORT: Scenario[] = [baselines, writers, start, scale, hook, quiet, edit, take, trial];
/** These take minutes, or need Chromium or PostgreSQL. */
const ON_REQUEST: Scenario[] = [
  send,
  history,
  soak,
  disk,
  rooms,
  ageing,
  wake,
  guard,
  journal,
  commit,
  dashboard,
  changesView,
  neighbours,
  remote,
  distance,
  crowd,
  day,
];
const ALL = [...SHORT, ...ON_REQUEST];

function named(name: string): Scenario[] {
  const found = ALL.filter((scenario) => name === 'all' || scenario.name === name);
  if (found.length > 0) return found;
  console.error(`There is no scenario "${name}". Choose from: all, ${ALL.map((each) => each.name).join(', ')}.`);
  process.exit(2);
}

const asked = process.argv.slice(2);
const scenarios = asked.length === 0 ? SHORT : new Set(asked.flatMap(named));

console.log(machine());
for (const scenario of scenarios) {
  console.log(`\n${scenario.name}: ${scenario.about}`);
  const elapsed = await seconds(async () => {
    const rows = await scenario.run();
    console.log(table(rows));
    if (rows.some(({ met }) => met === false)) process.exitCode = 1;
  });
  console.log(`  (${elapsed.toFixed(0)} s)`);
}
