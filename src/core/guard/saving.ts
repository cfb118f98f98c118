// Taking a file as an agent's own work, as it is now.

import { join } from 'node:path';
import { statOf } from '../../base/files.js';
import { blobIds } from '../../git/status.js';
import type { Work } from '../../store/work.js';
import { accountOf, type Context } from '../config/context.js';
import { checkoutId } from '../rooms/scope.js';
import { roomTag, saveCopy } from './copies.js';
import type { Owner } from './owners.js';
import { versionOf } from './versions.js';

export interface Saved {
  work: Work;
  hasCopy: boolean;
}

/** Saves a copy of each file, and gives the rows to store. `paths` are relative to `top`. */
export async function saveWork(
  { store, settings }: Context,
  agent: Owner,
  top: string,
  paths: string[],
): Promise<Saved[]> {
  const blobs = await blobIds(
    top,
    paths.filter((path) => statOf(join(top, path))?.isFile()),
  );
  const saved: Saved[] = [];
  for (const path of paths) {
    const file = join(top, path);
    const version = await versionOf(file);
    const ownBlob = blobs.get(path) ?? null;
    const subject = { path: file, agent: agent.name, room: roomTag(store, agent.ownRoom) };
    const now = Date.now();
    saved.push({
      hasCopy: settings.saveCopies && saveCopy(settings.home, subject, ownBlob),
      work: {
        ...version,
        checkout: checkoutId(accountOf(settings), top),
        path,
        agent: agent.key,
        session: agent.session,
        ownDigest: version.digest,
        ownBlob,
        editedAt: now,
        checkedAt: now,
        state: 'held',
        loss: null,
      },
    });
  }
  return saved;
}
