// Putting work back. It needs no store and writes no journal, so it works inside a client's sandbox.
import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { attempt, errorText } from '../base/errors.js';
import { namesIn, statOf } from '../base/files.js';
import { isWithin, realPath } from '../base/paths.js';
import { findCheckout } from '../git/checkout.js';
import type { Journal } from './journal.js';
import { headerOf, joinLines } from './lines.js';
import { patchOf } from './losses.js';
import { mergePatch } from './merging.js';
import type { RemovalRow } from './tables.js';
import { linesOf, modeOf, readVersion, type Version, versionOf } from './versions.js';

/** The nearest thing that exists on the way to a folder, unless that is a folder. */
function obstacleTo(folder: string): string | undefined {
  if (!statOf(folder)) return obstacleTo(dirname(folder));
  return statOf(realPath(folder))?.isDirectory() ? undefined : folder;
}

/** Why nothing may be written there, as the end of a sentence about the file. */
export function whyNotWritable(top: string, file: string): string | undefined {
  const real = join(realPath(dirname(file)), basename(file));
  if (!isWithin(top, real) || relative(top, real).split(sep).includes('.git'))
    return `lies outside the checkout ${top}, or behind a link that leads out of it`;
  const [stats, obstacle] = [statOf(file), obstacleTo(dirname(file))];
  if (stats && !stats.isFile() && !stats.isSymbolicLink()) return 'is not a file now';
  return obstacle && `cannot be made, because ${obstacle} is not a folder`;
}

/** As git does, since a file may have to take the folder's place. */
function removeIfEmpty(top: string, folder: string): void {
  if (folder === top || isWithin(folder, process.cwd())) return;
  attempt(() => {
    rmdirSync(folder);
    removeIfEmpty(top, dirname(folder));
  });
}

/** Deletes the half-written files that a killed `restore` has left. */
export function removeDrafts(top: string): void {
  const folder = findCheckout(top)?.gitDir ?? top;
  for (const name of namesIn(folder).filter((one) => /^\.agent-messaging-\d+\.tmp$/.test(one)))
    attempt(() => rmSync(join(folder, name)));
}

/** Writes a version whole or not at all. A link is replaced, never followed. Without a version, deletes the file. */
export function writeVersion(top: string, file: string, version: Version | undefined): void {
  if (!version?.bytes) {
    rmSync(file, { force: true });
    removeIfEmpty(top, dirname(file));
    return;
  }
  const { bytes, mode } = version;
  mkdirSync(dirname(file), { recursive: true });
  const writeThrough = (folder: string): void => {
    const draft = join(folder, `.agent-messaging-${process.pid}.tmp`);
    try {
      if (modeOf(mode) === 'link') symlinkSync(bytes, draft);
      else {
        writeFileSync(draft, bytes, { mode: 0o600 });
        chmodSync(draft, mode & 0o777);
      }
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  };
  // In git's own folder, a draft that a kill leaves behind is nobody's work. A sandbox may not allow that.
  try {
    writeThrough(findCheckout(top)?.gitDir ?? dirname(file));
  } catch {
    writeThrough(dirname(file));
  }
}

export type Outcome = { path: string } & ({ result: 'restored' | 'same' } | { result: 'skipped'; why: string });

/** The file with the work back in it, or why there can be none. */
function mended(
  { tables }: Journal,
  removal: RemovalRow,
  current: Version | undefined,
): { version: Version | undefined } | string {
  const before = removal.before === '' ? undefined : tables.blob(removal.before);
  const hasCopy = removal.before === '' || before !== undefined;
  if ((current?.digest ?? '') === removal.exactFrom && hasCopy)
    return { version: before && versionOf(before, removal.mode) };
  if (current?.digest === removal.before && current.mode === removal.mode) return { version: current };
  const patch = patchOf(removal);
  if (!hasCopy || !patch) return 'has no copy, or a damaged one';
  const now = linesOf(current, true);
  const merged = mergePatch(patch, now);
  if (merged === now) return { version: current };
  if (!merged) return 'has changed since in a way that cannot be merged';
  const [header, ...lines] = merged;
  if (header === undefined) return { version: undefined };
  const usual = header === headerOf('executable') ? 0o100755 : 0o100644;
  const mode = [current?.mode, removal.mode].find((one) => one && headerOf(modeOf(one)) === header) ?? usual;
  return { version: versionOf(Buffer.from(joinLines(lines), 'latin1'), mode) };
}

/** Puts lost work back, and keeps every line that was written since. */
export function restoreRemoval(journal: Journal, removal: RemovalRow): Outcome {
  const { path } = removal;
  const file = join(journal.top, path);
  const obstacle = whyNotWritable(journal.top, file);
  if (obstacle) return { path, result: 'skipped', why: obstacle };
  const read = attempt(() => ({ current: readVersion(file) }));
  const outcome = read ? mended(journal, removal, read.current) : 'cannot be read';
  if (typeof outcome === 'string') return { path, result: 'skipped', why: outcome };
  const [{ version }, current] = [outcome, read?.current];
  if (version?.digest === current?.digest && version?.mode === current?.mode) return { path, result: 'same' };
  try {
    writeVersion(journal.top, file, version);
  } catch (error) {
    return { path, result: 'skipped', why: `cannot be written (${errorText(error).split(',')[0]})` };
  }
  return { path, result: 'restored' };
}
