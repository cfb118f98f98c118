// `npm run torture`: agents work while they are killed, frozen and restarted, and then the history is checked.
// The seed fixes each session's dice, but not how the system schedules the processes.

import { Command, InvalidArgumentError, Option } from 'commander';
import { startPostgres } from '../support/postgres.js';
import { World } from '../support/world.js';
import { check, denialsBy, isByHook } from './check.js';
import { startKeeper } from './keeper.js';
import { killAll } from './processes.js';
import { Random } from './random.js';
import { RunRecord } from './record.js';
import { Session } from './session.js';
import { tortureTasks } from './tasks.js';

const STORES = ['sqlite', 'postgres'];
const RETENTION = 50_000;
/** A run ends before its history could be pruned. Notices take up the rest. */
const MOST_SENDS = 35_000;
/** With no call returning for this long, something hangs. */
const HANG_MS = 120_000;
/** Graphs of tasks get this much again of the kills and the time. */
const TASKS_SHARE = 0.25;
const MOST_FAULTS_SHOWN = 20;

function count(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(value);
}

const options = new Command('npm run torture --')
  .addOption(new Option('--store <store>', 'the store to run on').choices([...STORES, 'both']).default('both'))
  .option('--seed <seed>', 'decides what the agents do, and when they are struck', '1')
  .option('--kills <count>', 'stop after so many kills on each store', count, 100)
  .option('--seconds <count>', 'or after this long on each store', count, 600)
  .option('--agents <count>', 'sessions at a time', count, 5)
  .parse()
  .opts<{ store: string; seed: string; kills: number; seconds: number; agents: number }>();

async function torture(world: World, record: RunRecord): Promise<ReturnType<typeof check>> {
  const launch = { cwd: world.project, env: { ...world.env, MCP_MESSAGE_RETENTION_LIMIT: String(RETENTION) } };
  const deadline = performance.now() + options.seconds * 1000;
  const goesOn = (): boolean =>
    record.kills < options.kills && performance.now() < deadline && record.sends.length < MOST_SENDS;
  const seat = async (_: unknown, index: number): Promise<void> => {
    for (let life = 0; goesOn(); life++) {
      const random = new Random(`${options.seed} ${index} ${life}`);
      // The name asked for may be that of a live session, or of one that has just been killed.
      const name = random.oneIn(2) ? random.pick(record.knownNames()) : undefined;
      await new Session(record, random, launch, name).live();
    }
  };
  const endKeeper = await startKeeper(record, launch);
  await Promise.all(Array.from({ length: options.agents }, seat));
  await endKeeper();
  for (const name of record.knownNames()) await new Session(record, new Random(name), launch, name).collect(name);
  return check(record, await world.history());
}

async function runOn(store: string): Promise<boolean> {
  const postgres = store === 'postgres' ? await startPostgres() : undefined;
  const world = new World();
  const [record, ofTasks] = [new RunRecord(), new RunRecord()];
  const started = performance.now();
  const cleanUp = async (): Promise<void> => {
    killAll();
    postgres?.remove();
    await world.end();
  };
  const abort = (why: string): void => {
    console.error(`${store}: ${why}`);
    void cleanUp().finally(() => process.exit(1));
  };
  let calls = -1;
  const watchdog = setInterval(() => {
    const before = calls;
    calls = record.counts.calls + ofTasks.counts.calls;
    if (calls === before) abort(`no call has returned for ${HANG_MS / 1000} s`);
  }, HANG_MS);
  process.once('SIGINT', abort).once('SIGTERM', abort);
  try {
    if (postgres) world.usePostgres(postgres.url);
    const { faults, mail, chatter, repeats } = await torture(world, record);
    const deadline = performance.now() + options.seconds * 1000 * TASKS_SHARE;
    const goesOn = (): boolean => ofTasks.kills < options.kills * TASKS_SHARE && performance.now() < deadline;
    const drained = await tortureTasks(world, ofTasks, options, goesOn);
    faults.push(...ofTasks.faults);
    const { serverKills, hookKills, killsInCall, killsUnderHook, freezes, hooks, storeBusy } = record.counts;
    const hookDeliveries = record.deliveries.filter(isByHook).length;
    const acknowledged = record.sends.filter(({ outcome }) => typeof outcome === 'number').length;
    console.log(
      [
        `${store}, seed ${options.seed}, ${Math.round((performance.now() - started) / 1000)} s: ${faults.length} faults`,
        `${record.kills} kills: ${serverKills} of servers (${killsInCall} during a call, ${killsUnderHook} under a hook that goes on), ${hookKills} of hooks; ${freezes} freezes`,
        `${record.counts.calls} calls (${storeBusy} refused by a busy store), ${hooks} hooks (${hookDeliveries} with messages), ${record.knownNames().length} names`,
        `${acknowledged} acknowledged sends, ${mail} pieces of mail, ${chatter} of chatter, ${repeats} repeats`,
        `${record.answers.length} questions answered in the call, ${record.claims.length} things claimed`,
        `${record.edits.length} edits tried, ${denialsBy(record, 'command')} denied by a hook command and ${denialsBy(record, 'server')} through a server`,
        drained,
        ...faults.slice(0, MOST_FAULTS_SHOWN),
      ].join('\n  '),
    );
    return faults.length === 0;
  } finally {
    clearInterval(watchdog);
    process.off('SIGINT', abort).off('SIGTERM', abort);
    await cleanUp();
  }
}

for (const store of options.store === 'both' ? STORES : [options.store]) {
  if (!(await runOn(store))) process.exitCode = 1;
}
