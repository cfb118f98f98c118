// At each hook: has anything happened to the agent's work? Most often nothing has, and then this only asks for a few stamps.

import { tryToWrite } from '../bookkeeping.js';
import type { Connection } from '../connection.js';
import type { Intents, Pause, Watched } from './intents.js';
import { fileOfWork, stampOf } from './versions.js';

/** Returns whether it has left a note for the agent. */
export async function watchWork(
  connection: Connection,
  intents: Intents,
  watched: Watched,
  pause: Pause,
): Promise<boolean> {
  const { work, mayHoldClaims } = watched;
  const open = intents.open();
  const isBetweenTurns = pause.kind !== 'after-tool' && (work.length > 0 || mayHoldClaims);
  if (open.length === 0 && !isBetweenTurns && work.every((one) => stampOf(fileOfWork(one)) === one.stamp)) return false;
  const { reviewWork } = await import('./reviewing.js');
  return (await tryToWrite(reviewWork(connection, intents, open, watched, pause))) === true;
}
