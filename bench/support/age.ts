// Lets sessions come and go under a simulated clock that ends at the present. It is a process of its own, as fill.ts is.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { DAY, MINUTE } from '../../src/base/clock.js';
import { thisProcess } from '../../src/base/processes.js';
import { tidyHome } from '../../src/core/upkeep/housekeeping.js';
import { Simulation } from '../../test/support/simulation.js';
import { Random } from './random.js';
import { WRITERS } from './text.js';

export interface Ageing {
  store: string;
  project: string;
  sessions: number;
  days: number;
}

const { store, project, sessions, days }: Ageing = JSON.parse(process.argv[2] ?? '');
const random = new Random(1);
const idleProcess = () => spawn('sleep', ['600'], { stdio: 'ignore' });
const sim = new Simulation({ store, project, root: project, env: {}, idleProcess, onEnd() {} });
const start = Date.now() - days * DAY;
sim.now = start;
await sim.init();
const lead = await sim.agent({ server: thisProcess() });

for (let index = 0; index < sessions; index++) {
  sim.now = Math.round(start + (index * days * DAY) / sessions);
  // A session in a folder that has had one takes its agent over. Most get a folder of their own, as with a worktree for each task.
  const cwd = index % 4 === 0 ? project : join(project, `task${index}`);
  mkdirSync(cwd, { recursive: true });
  const session = await sim.startSession('claude', { cwd });
  const name = /You are (\S+) in this/.exec(session.started.context)?.[1];
  if (!name) throw new Error(`Session ${index} was not briefed: ${session.started.context}`);
  await lead.send(WRITERS.prose(random), { to: [name] });
  if (index % 3 === 0) await session.hook('UserPromptSubmit', { prompt: 'Go on.' });
  sim.now += MINUTE;
  await session.hook('SessionEnd', { reason: 'prompt_input_exit' });
  // The file system does not follow the simulated clock, and the mail has just rung the bell.
  for (const bell of session.started.json.hookSpecificOutput.watchPaths)
    utimesSync(bell, sim.now / 1000, sim.now / 1000);
  session.host.kill();
  await once(session.host, 'exit');
  if (cwd !== project) rmdirSync(cwd);
}
// As every server does each hour. Files go by their real age, which for bells was set above.
await tidyHome(sim.context());
await lead.close();
await sim.store.close();
