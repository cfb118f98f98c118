// `agent-messaging hook CLIENT`. It runs after every tool call in some clients, so it loads as little as it can,
// and whatever goes wrong it ends in time and without an error.

import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { afterRunning, steadyNow } from '../base/clock.js';
import { errorText } from '../base/errors.js';
import { realPath } from '../base/paths.js';
import { clientProcess, type ProcessRef, processRef } from '../base/processes.js';
import { system } from '../base/system/index.js';
import type { Client } from '../clients/client.js';
import { folderOf } from '../clients/common.js';
import { CLIENTS, eventOf, pluginFile } from '../clients/index.js';
import { scanOverlaps, takeScanTurn } from '../core/claims/overlaps.js';
import { type Context, openContext } from '../core/config/context.js';
import type { LocalConnection } from '../core/connections/local.js';
import { answerHook } from './answer.js';
import { logHookFailure } from './failure-log.js';
import { HOOK_DEADLINE_MS, STORE_DEADLINE_MS } from './handler.js';
import { readPayload, writeLine } from './pipes.js';

const STORE_PATIENCE_MS = 1000;
/** Stands in for the client when this command runs itself to look for overlaps. */
const SCAN = 'overlap-scan';

const variable = (name: string | undefined): string | undefined => (name && process.env[name]) || undefined;

const open = (project?: string): Context => openContext(() => {}, { patienceMs: STORE_PATIENCE_MS }, project);

/** The hook must not wait on git, and its session's server may have had no call yet. So a process of its own looks. */
async function startScan({ context, session, sharedRoom: room }: LocalConnection): Promise<void> {
  if (room === undefined || (await takeScanTurn(context, room)) !== 0) return;
  const args = [process.argv[1] ?? '', 'hook', SCAN, '--room', String(room), '--project', session.directory];
  const { spawn } = await import('node:child_process');
  spawn(process.execPath, args, { detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}

/** Our parent may be a shell that ends with this hook, unless a plugin of ours has started us. */
function hostOf(client: Client): ProcessRef | null {
  const pid = Number(variable(client.variables?.pid));
  if (Number.isInteger(pid) && pid > 0) return processRef(pid);
  return system.showsProcesses || client.plugin ? clientProcess() : null;
}

async function run(client: Client): Promise<number> {
  const deadline = steadyNow() + STORE_DEADLINE_MS;
  const event = eventOf(client, await readPayload());
  if (!event) return 0;
  const directory = realPath(folderOf(variable(client.variables?.directory)) ?? event.cwd ?? process.cwd());
  const context = open(directory);
  const host = hostOf(client);
  const { output, handover, connection } = await answerHook(context, client, event, { directory, host }, deadline);
  try {
    if (output.json) await writeLine(process.stdout, JSON.stringify(output.json));
    if (output.stderr) await writeLine(process.stderr, output.stderr);
  } catch (error) {
    await handover?.abandon();
    throw error;
  }
  await handover?.confirm();
  if (connection && event.kind !== 'before-tool') await startScan(connection);
  return output.exitCode ?? 0;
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
  function giveUp(problem: string): never {
    logHookFailure(open().settings.home, id, problem);
    process.exit(0);
  }
  if (id === SCAN)
    return scanOverlaps(open(), Number(option('--room'))).then(
      () => process.exit(),
      (error) => giveUp(errorText(error)),
    );
  afterRunning(HOOK_DEADLINE_MS, () => giveUp('it ran out of time'));
  try {
    const client = CLIENTS.find((known) => known.id === id);
    if (!client) throw new Error('there is no such client');
    process.exit(await run(client));
  } catch (error) {
    giveUp(errorText(error));
  }
}
