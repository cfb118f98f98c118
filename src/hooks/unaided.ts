// A hook that no server has taken does the work in its own process. This is a bundle of its own, which only such a hook loads.
import { steadyNow } from '../base/clock.js';
import type { HookOutput } from '../clients/client.js';
import { clientWithId } from '../clients/index.js';
import { scanOverlaps, takeScanTurn } from '../core/claims/overlaps.js';
import { type Context, openContext } from '../core/config/context.js';
import type { LocalConnection } from '../core/connections/local.js';
import { Handover, type Receipt } from '../core/mail/handover.js';
import { answerHook } from './answer.js';
import { STORE_DEADLINE_MS } from './deadlines.js';
import type { Errand } from './socket.js';

const STORE_PATIENCE_MS = 1000;

const open = (project?: string): Context => openContext(() => {}, { patienceMs: STORE_PATIENCE_MS }, project);

/** The hook must not wait on git, so a process of its own looks for overlaps. */
async function startScan({ context, session, sharedRoom: room }: LocalConnection): Promise<void> {
  if (room === undefined || (await takeScanTurn(context, room)) !== 0) return;
  const args = [process.argv[1] ?? '', 'hook', 'overlaps', '--scan', String(room), '--project', session.directory];
  const { spawn } = await import('node:child_process');
  spawn(process.execPath, args, { detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}

export async function scan(room: number): Promise<void> {
  await scanOverlaps(open(), room);
}

export async function answerUnaided(errand: Errand, write: (output: HookOutput) => Promise<void>): Promise<void> {
  const { client, event, directory } = errand;
  const deadline = steadyNow() + STORE_DEADLINE_MS;
  const { output, handover, connection } = await answerHook(open(directory), clientWithId(client), event, errand, {
    deadline,
  });
  try {
    await write(output);
  } catch (error) {
    await handover?.abandon();
    throw error;
  }
  await handover?.confirm();
  if (connection && event.kind !== 'before-tool') await startScan(connection);
}

/** For mail that a server gave and, being dead or frozen by now, has not recorded as seen. */
export function confirmUnaided({ directory }: Errand, receipt: Receipt): Promise<void> {
  return new Handover(open(directory).store, receipt.member, receipt.delivery).confirm();
}
