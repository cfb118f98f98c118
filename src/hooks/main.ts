// `agent-messaging hook CLIENT`. It runs after every tool call in some clients, so it loads as little as it can,
// and whatever goes wrong it ends in time and without an error.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { errorText } from '../base/errors.js';
import { decodeLeniently, isRecord } from '../base/files.js';
import { realPath } from '../base/paths.js';
import { clientProcess, pidOf, processRef } from '../base/processes.js';
import { excerpt } from '../base/text.js';
import type { Client, HookEvent, Payload } from '../clients/client.js';
import { CLIENTS } from '../clients/index.js';
import { bellOf, type Session } from '../core/agents/session.js';
import { startDirectory } from '../core/agents/turns.js';
import { scanOverlaps, takeScanTurn } from '../core/claims/overlaps.js';
import { type Context, installBell, openContext } from '../core/config/context.js';
import { AgentConnection } from '../core/connections/local.js';
import { logHookFailure } from './failures.js';
import { HOOK_DEADLINE_MS, handleHook } from './handler.js';
import { readInput, writeFully } from './pipes.js';

const STORE_PATIENCE_MS = 1000;
/** Stands in for the client when this command runs itself to look for overlaps. */
const SCAN = 'overlap-scan';

async function readPayload(): Promise<Payload> {
  const text = decodeLeniently(await readInput()).trim();
  if (text === '') throw new Error('its input is empty');
  let payload: unknown;
  try {
    payload = JSON.parse(text);
  } catch {
    // The parser's message would copy part of the input into the log.
  }
  if (!isRecord(payload)) throw new Error('its input is not a JSON object');
  return payload;
}

const variable = (name: string | undefined): string | undefined => (name && process.env[name]) || undefined;

const open = (project?: string): Context => openContext(() => {}, { patienceMs: STORE_PATIENCE_MS }, project);

async function sessionOf(context: Context, client: Client, event: HookEvent, directory: string): Promise<Session> {
  const pid = Number(variable(client.variables?.pid));
  const session: Session = {
    client: client.name,
    directory,
    host: Number.isInteger(pid) && pid > 0 ? processRef(pid) : clientProcess(),
    id: excerpt(event.sessionId, 200),
    shared: client.link === 'session',
    byDirectory: client.link === 'directory',
    start: event.kind !== 'start' ? undefined : event.cause === 'startup' ? 'launch' : 'other',
  };
  return { ...session, directory: await startDirectory(context, session) };
}

/** The hook must not wait on git, and its session's server may have had no call yet. So a process of its own looks. */
async function startScan({ context, session, sharedRoom: room }: AgentConnection): Promise<void> {
  if (room === undefined || (await takeScanTurn(context, room)) !== 0) return;
  const args = [process.argv[1] ?? '', 'hook', SCAN, '--room', String(room), '--project', session.directory];
  spawn(process.execPath, args, { detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}

async function run(client: Client): Promise<number> {
  const event = client.readHook(await readPayload());
  if (!event) return 0;
  const directory = realPath(variable(client.variables?.directory) ?? event.cwd ?? process.cwd());
  const context = open(directory);
  const session = await sessionOf(context, client, event, directory);
  const bell = client.watchesBell && event.kind === 'start' && session.host ? bellOf(pidOf(session.host)) : undefined;
  const connection = new AgentConnection(context, session);
  const { result, handover } = await handleHook(connection, event, bell);
  const {
    json,
    stderr,
    exitCode = 0,
  } = client.writeHook(event, { ...result, bell: bell && installBell(context.settings, bell) });
  try {
    if (json) writeFully(1, `${JSON.stringify(json)}\n`);
    if (stderr) writeFully(2, `${stderr}\n`);
  } catch (error) {
    await handover?.abandon();
    throw error;
  }
  await handover?.confirm();
  if (event.kind !== 'before-tool') await startScan(connection);
  return exitCode;
}

export async function main([id = '', ...options]: string[]): Promise<void> {
  const option = (name: string): string | undefined =>
    options.includes(name) ? options[options.indexOf(name) + 1] : undefined;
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
  setTimeout(() => giveUp('it ran out of time'), HOOK_DEADLINE_MS);
  try {
    const client = CLIENTS.find((known) => known.id === id);
    if (!client) throw new Error('there is no such client');
    process.exit(await run(client));
  } catch (error) {
    giveUp(errorText(error));
  }
}
