// `agent-messaging hook CLIENT`. It runs after every tool call in some clients, so it loads as little as it can and hands
// the work to its session's server. Whatever goes wrong, it ends in time and without an error.

import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { afterRunning } from '../base/clock.js';
import { errorText } from '../base/errors.js';
import { homeOf } from '../base/home.js';
import { realPath } from '../base/paths.js';
import { clientProcess, type ProcessRef, processRef, useMachineName } from '../base/processes.js';
import { system } from '../base/system/index.js';
import type { Client, HookOutput } from '../clients/client.js';
import { folderOf } from '../clients/common.js';
import { clientWithId, eventOf, pluginFile } from '../clients/index.js';
import { machineName } from '../core/config/machine.js';
import { HOOK_DEADLINE_MS } from './deadlines.js';
import { logHookFailure } from './failure-log.js';
import { forward } from './forwarding.js';
import { readPayload, writeLine } from './pipes.js';
import { type Errand, variablesNamed } from './socket.js';

const variable = (name: string | undefined): string | undefined => (name && process.env[name]) || undefined;

const unaided = (): Promise<typeof import('./unaided.js')> => import('./unaided.js');

/** Our parent may be a shell that ends with this hook, unless a plugin of ours has started us. */
function hostOf(client: Client): ProcessRef | null {
  const pid = Number(variable(client.variables?.pid));
  if (Number.isInteger(pid) && pid > 0) return processRef(pid);
  return system.showsProcesses || client.plugin ? clientProcess() : null;
}

async function write({ json, stderr, exitCode }: HookOutput): Promise<void> {
  if (json) await writeLine(process.stdout, JSON.stringify(json));
  if (stderr) await writeLine(process.stderr, stderr);
  process.exitCode = exitCode;
}

async function run(client: Client, home: string): Promise<void> {
  const event = eventOf(client, await readPayload());
  if (!event) return;
  useMachineName(machineName(home));
  const cwd = process.cwd();
  const errand: Errand = {
    client: client.id,
    event,
    directory: realPath(folderOf(variable(client.variables?.directory)) ?? event.cwd ?? cwd),
    host: hostOf(client),
    cwd,
    env: variablesNamed(/^(AGENT_MESSAGING_|GIT_CONFIG_)/, process.env),
  };
  const reply = await forward(home, errand);
  // A check is worth a second try, since without one the call goes through.
  if (reply?.problem && event.kind !== 'before-tool') throw new Error(reply.problem);
  if (!reply?.output) return (await unaided()).answerUnaided(errand, write);
  await write(reply.output);
  if (reply.receipt && !(await reply.confirm())) await (await unaided()).confirmUnaided(errand, reply.receipt);
}

export async function main([id = '', ...options]: string[]): Promise<void> {
  const option = (name: string): string | undefined =>
    options.includes(name) ? options[options.indexOf(name) + 1] : undefined;
  // A plugin's file asks this, so that it holds no path of its own that could go out of date.
  if (options.includes('--plugin'))
    return writeLine(process.stdout, pathToFileURL(pluginFile(id, realPath(process.argv[1] ?? '')) ?? '').href);
  process.env.AGENT_MESSAGING_HOME = option('--home') ?? process.env.AGENT_MESSAGING_HOME ?? '';
  const project = option('--project');
  if (project && existsSync(project)) process.chdir(project);
  const home = (): string => homeOf(process.env, process.cwd());
  function giveUp(problem: string): never {
    logHookFailure(home(), id, problem);
    process.exit(0);
  }
  try {
    if (option('--scan')) await (await unaided()).scan(Number(option('--scan')));
    else {
      afterRunning(HOOK_DEADLINE_MS, () => giveUp('it ran out of time'));
      await run(clientWithId(id), home());
    }
    process.exit();
  } catch (error) {
    giveUp(errorText(error));
  }
}
