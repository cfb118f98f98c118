import { sleep, steadyNow } from '../../base/clock.js';
import { StoreFailure } from '../../base/errors.js';
import type { Connection } from '../connection.js';
import { changes } from '../rooms/changes.js';
import { collect, type Inbox, type Wanted } from './inbox.js';

/** A long wait enters its room again this often, in case `init` has replaced it. */
const REENTER_MS = 10_000;

const mailElsewhere = (inbox: Inbox): number => inbox.elsewhere.reduce((sum, { count }) => sum + count, 0);

/** Returns as soon as the agent has something unseen in the room, or new mail in another. Holds no lock meanwhile. */
export async function waitForMessages(
  connection: Connection,
  projectPath: string | undefined,
  seconds: number,
  fit: Wanted['fit'],
  signal: AbortSignal,
): Promise<{ room: number | undefined; inbox: Inbox }> {
  const deadline = steadyNow() + seconds * 1000;
  const wanted: Wanted = { mail: true, chatter: true, fit };
  let known: number | undefined;
  let reached = false;
  for (;;) {
    try {
      const { agent, room } = await (seconds > 0 && projectPath !== undefined
        ? connection.visit(projectPath, async (_, visit) => visit)
        : connection.read(projectPath, async (_, peek) => peek));
      // Without an agent there is no mail to wait for. The write says why it has none.
      if (!agent) {
        await connection.visit(undefined, async () => {});
        continue;
      }
      reached = true;
      const { store, awaited } = connection;
      if (!room) return { room, inbox: await collect(connection, agent, room, wanted) };
      for await (const _ of changes(store, room.key, signal, Math.min(deadline - steadyNow(), REENTER_MS))) {
        const inbox = await collect({ store, awaited }, agent, room.key, wanted);
        known ??= mailElsewhere(inbox);
        if (inbox.handover || mailElsewhere(inbox) > known || steadyNow() >= deadline) return { room: room.key, inbox };
      }
    } catch (error) {
      // A wait outlasts a restart or replacement of the store, as long as it has time left.
      if (!(error instanceof StoreFailure && reached && steadyNow() < deadline)) throw error;
      await sleep(connection.store.pollMs);
    }
    signal.throwIfAborted();
  }
}
