// A scratch folder holds copies of uncommitted files, so it must not outlast the work that it is for.

import { rmSync } from 'node:fs';
import { lstat, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { DAY } from '../base/clock.js';
import { attempt } from '../base/errors.js';
import { namesIn, peek } from '../base/files.js';
import { isRunning, thisProcess } from '../base/processes.js';

const PREFIX = 'agent-messaging-scratch-';
/** The file that names the folder's process. */
const OWNER = 'owner';
/** For a folder whose process cannot be checked: one from another container, an earlier boot or an older version. */
const ABANDONED_AFTER_MS = DAY;
const WHOLLY = { recursive: true, force: true, maxRetries: 3 };

/** The bulk goes first, so that a removal which is cut short leaves the owner's name for the next one. */
const partsOf = (folder: string): string[] => [
  ...namesIn(folder).flatMap((name) => (name === OWNER ? [] : join(folder, name))),
  folder,
];

/** A failure is left for `removeAbandonedFolders`. */
async function remove(folder: string): Promise<void> {
  try {
    for (const part of partsOf(folder)) await rm(part, WHOLLY);
  } catch {}
}

/** After `keep` the folder has no owner, and so stays for a day. */
export async function withScratchFolder<T>(work: (folder: string, keep: () => void) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(resolve(tmpdir()), PREFIX));
  const removeNow = (): void => attempt(() => partsOf(folder).forEach((part) => void rmSync(part, WHOLLY)));
  let isKept = false;
  process.once('exit', removeNow);
  try {
    await writeFile(join(folder, OWNER), thisProcess());
    return await work(folder, () => {
      isKept = true;
    });
  } finally {
    await (isKept ? rm(join(folder, OWNER), { force: true }) : remove(folder));
    process.off('exit', removeNow);
  }
}

async function isAbandoned(folder: string): Promise<boolean> {
  const stats = await lstat(folder).catch(() => undefined);
  // Other users share the temporary folder.
  if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) return false;
  const running = isRunning(peek(join(folder, OWNER)) ?? '');
  return running === undefined ? Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS : !running;
}

/** Removes the folders of processes that were killed. */
export async function removeAbandonedFolders(): Promise<void> {
  const parent = resolve(tmpdir());
  for (const name of await readdir(parent).catch(() => [])) {
    if (name.startsWith(PREFIX) && (await isAbandoned(join(parent, name)))) await remove(join(parent, name));
  }
}
