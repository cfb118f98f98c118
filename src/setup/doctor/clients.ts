import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { attempt, explain } from '../../base/errors.js';
import { isRecord } from '../../base/files.js';
import { absolutePath, realPath } from '../../base/paths.js';
import { findOnPath } from '../../base/programs.js';
import type { ClientSetup, ConfigScope } from '../../clients/client-setup.js';
import { pluginFile } from '../../clients/index.js';
import type { Obstacle } from '../../clients/obstacles.js';
import { ConfigFile } from '../client-file.js';
import { handlersUnder, type IsOurs, matcherOf, recogniser } from '../hook-entries.js';
import { isInstalled } from '../installed.js';
import { isPortable, type Launch } from '../launch.js';
import type { Ledger } from '../ledger.js';
import { findsAnotherCopy } from '../node-finder.js';
import { plan } from '../plan.js';
import { scopesOf, setUpTwice } from '../scopes.js';
import { findRegistered, type Registered, serverFile } from '../server-entry.js';
import { shellCommand } from '../shell.js';
import { roundTrip } from './round-trip.js';

export const REINSTALL = 'Install agent-messaging again, with Node 20 or later, and run `agent-messaging setup`.';

export interface Examination {
  launch: Launch;
  ledger: Ledger;
  project: string;
  /** The store that this shell uses. */
  home: string;
  /** Collects the stores that the clients use. */
  homes: Set<string>;
}

type Finding = Omit<Check, 'name'>;

function runSetup(client: ClientSetup, { project }: ConfigScope, ...flags: string[]): string {
  const local = project ? ['--local', '--project', project] : [];
  return `Run \`${shellCommand(['agent-messaging', 'setup', client.id, ...flags, ...local])}\`.`;
}

/** The first of these that is a path, and is not there. */
function missingPath(paths: unknown[]): string | undefined {
  return paths.filter((path) => typeof path === 'string').find((path) => isAbsolute(path) && !existsSync(path));
}

async function examine(
  client: ClientSetup,
  where: ConfigScope,
  entry: Registered,
  exam: Examination,
): Promise<Finding> {
  const fix = runSetup(client, where);
  const file = serverFile(client, where);
  const waker = client.wakeVariable && entry.env[client.wakeVariable];
  const missing = missingPath([...entry.words, waker]);
  if (missing && missing !== waker && findsAnotherCopy(entry.words))
    return { status: 'warn', detail: `${file} names ${missing}, which is gone. Another copy runs in its place`, fix };
  if (missing) {
    const remedy = missing === waker ? runSetup(client, where, `--wake-${client.id}`) : fix;
    return { status: 'fail', detail: `${file} names ${missing}, which does not exist`, fix: remedy };
  }

  if (isPortable(entry.words) && !findOnPath('agent-messaging'))
    return { status: 'fail', detail: `${file} runs \`agent-messaging\`, which is not on the PATH`, fix: REINSTALL };

  // Another Node than the one that runs doctor is no fault.
  const [first = ''] = entry.words;
  const launch = {
    node: /(^|[/\\])node[^/\\]*$/i.test(first) ? first : exam.launch.node,
    program: exam.launch.program,
    env: entry.env,
  };
  const stale = plan('add', client, where, launch, exam.ledger).map((change) => change.file);
  if (stale.length > 0) return { status: 'fail', detail: `missing or out of date in ${stale.join(' and ')}`, fix };
  if (entry.switchedOff)
    return {
      status: 'fail',
      detail: `the server is switched off in ${file}`,
      fix: 'Take that setting out, and restart the client.',
    };
  const obstacle = findObstacle(client, where, exam.project, recogniser(client.id, [launch.program, ...entry.words]));
  if (obstacle?.status === 'fail') return obstacle;
  const plugin = pluginFile(client.id, launch.program);
  if (plugin && !existsSync(plugin)) return { status: 'fail', detail: `${plugin} does not exist`, fix: REINSTALL };

  // A project's files may come from anyone, so no command or variable is taken from them.
  const problem = await roundTrip(where.project ? { ...exam.launch, node: process.execPath, env: {} } : launch, client);
  if (problem)
    return { status: 'fail', detail: problem, fix: `${fix} If it stays, check the entry's variables in ${file}.` };
  return obstacle ?? { status: 'ok', detail: `set up in ${file}; its server and hook answer` };
}

function otherStore(client: ClientSetup, where: ConfigScope, { env, words }: Registered, exam: Examination): Finding[] {
  // Portable entries use the store that the client's own environment names.
  if (isPortable(words)) return [];
  const named = env.AGENT_MESSAGING_HOME;
  const home =
    typeof named === 'string' && named ? absolutePath(named, exam.project) : join(where.userHome, '.agent-messaging');
  if (realPath(home) === realPath(exam.home)) return [];
  exam.homes.add(home);
  const detail = `set up for the store in ${home}, but this shell uses ${exam.home}`;
  const fix = `Set AGENT_MESSAGING_HOME to the one that all agents should use. ${runSetup(client, where)}`;
  return [{ status: 'warn', detail, fix }];
}

async function checkScope(client: ClientSetup, where: ConfigScope, exam: Examination): Promise<Finding[]> {
  try {
    const entry = findRegistered(client, where);
    if (entry?.words.length === 0) return [{ status: 'skip', detail: 'its entry has no command to check' }];
    if (entry) return [await examine(client, where, entry, exam), ...otherStore(client, where, entry, exam)];
    const [left] = plan('remove', client, where, exam.launch, exam.ledger);
    if (!left) return [];
    return [{ status: 'fail', detail: `${left.file} is set up, but the server is not`, fix: runSetup(client, where) }];
  } catch (error) {
    if (!isInstalled(client)) return [];
    return [{ status: 'fail', detail: explain(error), fix: `Mend the file. ${runSetup(client, where)}` }];
  }
}

/** Empty if the client has nothing of ours. */
export async function checkClient(client: ClientSetup, exam: Examination): Promise<Check[]> {
  const checks: Check[] = [];
  for (const where of scopesOf(client, exam.project)) {
    const name = where.project ? `${client.id} (project)` : client.id;
    for (const finding of await checkScope(client, where, exam)) checks.push({ name, ...finding });
  }
  const twice = setUpTwice(client, exam.project);
  return twice ? [...checks, { name: client.id, status: 'warn', ...twice }] : checks;
}

/** One line of `doctor`'s report. Only `fail` makes it exit with 1. */
export interface Check {
  name: string;
  status: 'ok' | 'skip' | 'warn' | 'fail';
  detail: string;
  /** How to mend it. Every warning and failure has one. */
  fix?: string;
}

/** Hooks that are set up for the user can be turned off by the project's settings, and the other way round. */
function findObstacle(client: ClientSetup, where: ConfigScope, project: string, isOurs: IsOurs): Obstacle | undefined {
  if ('plugin' in client.hooks || !client.hooks.obstacles) return undefined;
  const { grouped, obstacles } = client.hooks;
  const file = new ConfigFile(client.files(where).hooks);
  const hooks = Object.keys(file.document.get(['hooks']) ?? {}).flatMap((event) =>
    handlersUnder(file, event, grouped, isOurs).flatMap((path) => {
      const handler = file.document.get(path);
      const position = path.filter((key) => typeof key === 'number');
      return isRecord(handler) ? { event, position, matcher: matcherOf(file, path), handler } : [];
    }),
  );
  const folderOf = (scope: string | undefined): string => client.files({ ...where, project: scope }).folder;
  const usersFolder = folderOf(undefined);
  // What the client makes of a file that we cannot read is its own affair.
  const layers = obstacles
    .files(folderOf(project), usersFolder)
    .flatMap((path) => attempt(() => new ConfigFile(path)) ?? []);
  return obstacles.find({
    file: file.path,
    hooks,
    setting: (...path) =>
      layers
        .map((layer) => ({
          name: path.join('.'),
          file: layer.path,
          isUsers: dirname(layer.path) === usersFolder,
          value: layer.document.get(path),
        }))
        .filter(({ value }) => value !== undefined),
  });
}
