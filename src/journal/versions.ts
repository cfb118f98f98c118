// A file as it is on disk at one moment, or as git has it.
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync, type Stats } from 'node:fs';
import { readPart, statOf } from '../base/files.js';
import { readBlobs } from '../git/dirty.js';
import type { Entries } from '../git/trees.js';
import { headerOf, type Mode, opaqueOf, splitLines } from './lines.js';

export const MOST_BYTES = 10 * 1024 * 1024;
const SAMPLE_BYTES = 1024 * 1024;

export interface Version {
  digest: string;
  /** As `stat` gives it: the kind of file, and its permissions. */
  mode: number;
  size: number;
  /** Of a link, its target. Undefined past the limit. */
  bytes: Buffer | undefined;
}

const LINK = 0o120000;
export const modeOf = (mode: number): Mode =>
  (mode & 0o170000) === LINK ? 'link' : mode & 0o100 ? 'executable' : 'file';
export const digestOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('base64url');

/** Changes whenever the file does. Empty where there is none. */
export const stampOf = (stats: Stats | undefined): string =>
  stats && !stats.isDirectory() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}` : '';

export function versionOf(bytes: Buffer, mode: number): Version {
  return { digest: digestOf(bytes), mode, size: bytes.length, bytes };
}

/** Undefined where there is no file or link. A large file is told by its size and its two ends. */
export function readVersion(
  file: string,
  stats: Stats | undefined = statOf(file),
  mostBytes = MOST_BYTES,
): Version | undefined {
  if (stats?.isSymbolicLink()) return versionOf(readlinkSync(file, 'buffer'), LINK);
  if (!stats?.isFile()) return undefined;
  const { mode, size } = stats;
  if (size <= MOST_BYTES) return versionOf(readFileSync(file), mode);
  const ends = [readPart(file, 'start', SAMPLE_BYTES), readPart(file, 'end', SAMPLE_BYTES)];
  return {
    digest: `${size}-${digestOf(Buffer.concat(ends))}`,
    mode,
    size,
    bytes: size <= mostBytes ? readFileSync(file) : undefined,
  };
}

/** What these entries of a tree or the index would be on disk. An empty entry has no version, and one past the limit no bytes. */
export async function versionsOf(
  top: string,
  entries: Entries,
  mostBytes: number,
): Promise<Map<string, Version | undefined>> {
  const ids = new Map([...entries].flatMap(([path, entry]) => (entry ? [[path, entry.slice(7)]] : [])));
  const blobs = await readBlobs(top, ids, mostBytes);
  return new Map(
    [...entries].map(([path, entry]) => {
      const [digest, bytes, mode] = [ids.get(path), blobs.get(path), Number.parseInt(entry, 8)];
      if (digest === undefined) return [path, undefined];
      return [path, bytes ? versionOf(bytes, mode) : { digest, mode, size: 0, bytes }];
    }),
  );
}

/** Without `keepsContent`, every file is one opaque line. */
export function linesOf(version: Version | undefined, keepsContent: boolean): string[] {
  if (!version) return [];
  const { bytes, mode, digest } = version;
  const isText = keepsContent && bytes !== undefined && modeOf(mode) !== 'link' && !bytes.includes(0);
  return [headerOf(modeOf(mode))].concat(isText ? splitLines(bytes.toString('latin1')) : opaqueOf(digest));
}
