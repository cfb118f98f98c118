import { DAY } from '../../base/clock.js';
import { explain, Refusal } from '../../base/errors.js';
import { someNames } from '../../base/text.js';
import type { ClientSetup } from '../../clients/client-setup.js';
import { SETUPS } from '../../clients/index.js';
import type { Context } from '../../core/config/context.js';
import { vanishedProjects } from '../../core/config/project-store.js';
import { readSettings } from '../../core/config/settings.js';
import { troublesOf } from '../../core/guard/looks.js';
import type { Place } from '../../core/rooms/places.js';
import { examineGit } from '../../core/upkeep/git-health.js';
import { examineStore } from '../../core/upkeep/health.js';
import { viewNeighbourhood } from '../../core/views/room-views.js';
import { recentHookFailures } from '../../hooks/failure-log.js';
import { WITHOUT_GIT } from '../../hooks/start-lines.js';
import { isInstalled, thisLaunch } from '../installed.js';
import type { Launch } from '../launch.js';
import { Ledger } from '../ledger.js';
import { setUpAbove } from '../scopes.js';
import { type Check, checkClient, type Examination, REINSTALL } from './clients.js';
import { roundTrip } from './round-trip.js';

const RECENT_MS = 7 * DAY;
const MOST_FAILURES = 5;
/** Past this, a hook that has to connect first may not finish in its time. */
const FARTHEST_MS = 60;

function failure(name: string, error: unknown): Check {
  const { problem, fix } = error instanceof Refusal ? error : { problem: explain(error), fix: '' };
  return { name, status: 'fail', detail: problem, fix: fix || 'Mend that, and run doctor again.' };
}

function checkSettings(cwd: string): Check[] {
  const checks: Check[] = [];
  const fix = 'Mend the variable or the file that it names.';
  readSettings(process.env, cwd, (detail) => checks.push({ name: 'settings', status: 'warn', detail, fix }));
  return checks;
}

async function checkStore(context: Context): Promise<Check> {
  try {
    await examineStore(context);
    return { name: 'store', status: 'ok', detail: context.store.location };
  } catch (error) {
    return failure('store', error);
  }
}

async function checkDistance({ store }: Context): Promise<Check[]> {
  const name = 'distance';
  const ms = await store.roundTripMs();
  if (ms === undefined) return [];
  const detail = `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms for a round trip to the database`;
  if (ms <= FARTHEST_MS) return [{ name, status: 'ok', detail }];
  const fix = `Above ${FARTHEST_MS} ms, hooks may run out of time: mail comes late, and an edit of a claimed file may be allowed. Use a database that is nearer.`;
  return [{ name, status: 'warn', detail, fix }];
}

async function checkRoom(context: Context, place: Place, storeWorks: boolean): Promise<Check[]> {
  const name = 'room';
  if (!place.onDisk)
    return [{ name, status: 'fail', detail: `${place.directory} does not exist`, fix: 'Check --project.' }];
  if (!storeWorks) return [{ name, status: 'skip', detail: `${place.path} (needs the store)` }];
  const { hasRoom, split, vanished } = await viewNeighbourhood(context, place);
  const warn = (detail: string, fix: string): Check => ({ name, status: 'warn', detail, fix });
  return [
    { name, status: 'ok', detail: hasRoom ? place.path : `${place.path} (made when the first agent joins)` },
    ...(split?.rooms ?? []).map(({ names, directory }) =>
      warn(
        `${someNames(names, 10)} in ${directory}: the same repository, but another room, so they do not hear this one`,
        `To make it one room, run \`agent-messaging setup --rooms repository\`, or \`agent-messaging init\` in ${split?.top}.`,
      ),
    ),
    ...vanished
      .slice(0, MOST_FAILURES)
      .map((path) =>
        warn(
          `${path} has a room, but the folder is gone. If it was renamed to this one, its agents and claims are not in this room`,
          'Restart its agents here. `export --project OLD` and `import --project .` move the history, and after `init` a room follows a rename.',
        ),
      ),
    ...(context.settings.url === undefined ? vanishedProjects(context.settings.home, place.directory) : []).map(
      (path) =>
        warn(
          `${path} is set to use PostgreSQL, but the folder is gone. If it was renamed to this one, this project now uses the local store`,
          'Run `agent-messaging setup --url ADDRESS` here, and take the old path out of config.json.',
        ),
    ),
  ];
}

async function checkGit(directory: string): Promise<Check> {
  const name = 'git';
  const health = await examineGit(directory);
  if (!health) return { name, status: 'skip', detail: `this is no git checkout, ${WITHOUT_GIT}` };
  const { top, fault } = health;
  if (fault) return { name, status: 'fail', detail: `${fault.problem}, ${WITHOUT_GIT}`, fix: fault.fix };
  return { name, status: 'ok', detail: `works in ${top}` };
}

function checkJournal(home: string, top: string | undefined): Check[] {
  const fix =
    'Mend the cause that it names. This goes once a hook or `agent-messaging changes` has recorded everything.';
  return (top ? troublesOf(home, top) : []).map((detail) => ({ name: 'journal', status: 'warn', detail, fix }));
}

async function checkProgram(launch: Launch): Promise<Check> {
  const name = 'server';
  const problem = await roundTrip({ ...launch, node: process.execPath });
  if (problem) return { name, status: 'fail', detail: problem, fix: REINSTALL };
  return {
    name,
    status: 'ok',
    detail: `sent and read a message in a temporary store, on Node ${process.versions.node}`,
  };
}

/** Leaving one client out is a choice. With none set up, nothing can work. */
function notSetUp(client: ClientSetup, anySetUp: boolean, place: Place | undefined): Check {
  const name = client.id;
  const above = place && setUpAbove(client, place);
  if (above) {
    const fix = 'Run doctor there, and start the client there too: some read only the folder that they start in.';
    return { name, status: 'warn', detail: `set up in ${above}, and not in this folder`, fix };
  }
  if (!isInstalled(client)) return { name, status: 'skip', detail: 'not installed' };
  const fix = `Run \`agent-messaging setup ${name}\`.`;
  return { name, status: anySetUp ? 'warn' : 'fail', detail: 'installed, but not set up', fix };
}

function checkHookLogs(homes: Set<string>): Check[] {
  const name = 'hooks';
  const recent = [...homes]
    .flatMap(recentHookFailures)
    .filter((line) => Date.now() - Date.parse(line.split(' ')[0] ?? '') < RECENT_MS)
    .sort();
  if (recent.length === 0) return [{ name, status: 'ok', detail: 'no failures in the last 7 days' }];
  const fix = 'The agent went on without that hook. If it repeats, mend the cause that it names, or run setup again.';
  return recent.slice(-MOST_FAILURES).map((detail) => ({ name, status: 'warn', detail, fix }));
}

export async function diagnose(context: Context, locate: () => Place): Promise<Check[]> {
  const { home, cwd } = context.settings;
  const launch = thisLaunch(context.settings);
  const exam: Examination = { launch, ledger: new Ledger(home), project: cwd, home, homes: new Set([home]) };

  const store = await checkStore(context);
  const distance =
    store.status === 'ok' ? await checkDistance(context).catch((error) => [failure('distance', error)]) : [];
  let room: Check[];
  let place: Place | undefined;
  try {
    place = locate();
    exam.project = place.directory;
    room = await checkRoom(context, place, store.status === 'ok');
  } catch (error) {
    room = [failure('room', error)];
  }
  const git = place?.onDisk ? [await checkGit(place.directory).catch((error: unknown) => failure('git', error))] : [];
  const journal = checkJournal(home, place?.checkout?.top);
  const server = await checkProgram(launch).catch((error: unknown) => failure('server', error));

  // One at a time: a hook has a deadline, which it could miss on a machine that doctor itself keeps busy.
  const found = new Map<ClientSetup, Check[]>();
  for (const client of SETUPS) found.set(client, await checkClient(client, exam));
  const anySetUp = [...found.values()].some((checks) => checks.length > 0);
  const clients = [...found].flatMap(([client, checks]) =>
    checks.length > 0 ? checks : notSetUp(client, anySetUp, place),
  );
  return [
    store,
    ...distance,
    ...room,
    ...git,
    ...journal,
    ...checkSettings(cwd),
    server,
    ...clients,
    ...checkHookLogs(exam.homes),
  ];
}
