// The server on stdio. Standard output carries the protocol and nothing else.

import '../base/system/plain-title.js';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { HOUR, sleep, steadyNow } from '../base/clock.js';
import { once } from '../base/once.js';
import { clientProcess, isRunning, pidOf } from '../base/processes.js';
import { workspaceIn } from '../clients/index.js';
import { BEAT_INTERVAL } from '../core/agents/presence.js';
import { bellOf } from '../core/agents/session.js';
import { openContext } from '../core/config/context.js';
import { loadShellReader } from '../core/shell-reader.js';
import { tidyHome } from '../core/upkeep/housekeeping.js';
import { HookSocket } from './hook-socket.js';
import { Outbox } from './outbox.js';
import { createServer } from './server.js';
import { Sessions } from './sessions.js';
import { ReportingTransport } from './stdio-transport.js';

const CLIENT_CHECK_MS = 2000;
const FIRST_TIDY_MS = 5000;
const RELAY_DELAY_MS = 1000;
/** A client may kill us half a second after its signal. If leaving takes longer, the next agent to look posts it. */
const FAREWELL_MS = 400;
const DEATH_MS = 110;

function warn(warning: string): void {
  process.stderr.write(`agent-messaging: ${warning}\n`);
}

export function main(): void {
  if (process.stdin.isTTY) warn('serving MCP on standard input. For the commands, run `agent-messaging --help`.');
  const workspace = workspaceIn(process.env);
  if (workspace) process.chdir(workspace);
  const context = openContext(warn);
  const sessions = new Sessions(context);
  const outbox = new Outbox();
  const socket = new HookSocket(sessions);
  // Not at the start, since a client's throw-away process must not take the socket from its lasting one.
  const takeHooks = once(() => {
    setImmediate(() => socket.open());
    setInterval(() => socket.keepOpen(), CLIENT_CHECK_MS).unref();
    process.on('exit', () => socket.close());
  });
  serveStdio(() => createServer(sessions, outbox, takeHooks), {
    transport: new ReportingTransport(outbox),
    onerror: (error) => warn(error.message),
  });

  let signalled = false;
  const exit = once(async (): Promise<void> => {
    setTimeout(() => process.exit(), FAREWELL_MS).unref();
    // A client that dies closes our input a moment before it is seen to be dead. One that shuts us down is still there, or signals.
    if (!signalled && sessions.hasAgent) await sleep(DEATH_MS);
    await sessions.close(!signalled && isRunning(clientProcess()) === false);
    await context.store.close();
    process.exit();
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => {
      signalled = true;
      void exit();
    });
  process.stdin.on('end', exit).on('close', exit);
  process.stdout.on('error', exit);
  process.stderr.on('error', () => {});

  // Not at once, because a client's throw-away process should cost the database no connection.
  setTimeout(() => context.store.relayToFile(bellOf(pidOf(clientProcess()))), RELAY_DELAY_MS).unref();
  // Before it is needed, because by then an upgrade may have replaced or deleted its file.
  setTimeout(() => loadShellReader().catch(() => {}), RELAY_DELAY_MS).unref();

  // Standard input does not end when the client dies while a child of it holds the pipe open.
  const [parent, client] = [process.ppid, clientProcess()];
  setInterval(() => (process.ppid !== parent || isRunning(client) === false) && exit(), CLIENT_CHECK_MS).unref();
  let tidiedAt = -Infinity;
  const tidyHourly = (): void => {
    if (!sessions.hasAgent || steadyNow() - tidiedAt < HOUR) return;
    tidiedAt = steadyNow();
    tidyHome(context).catch(() => {});
  };
  setInterval(tidyHourly, FIRST_TIDY_MS).unref();
  setInterval(() => sessions.beat().then(() => sessions.lookForOverlaps(true)), BEAT_INTERVAL).unref();
}
