// Telling whether a file has changed.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../base/files.js';
import type { Work } from '../../store/work.js';
import { rootOfCheckout } from '../rooms/scope.js';

/** Larger files get no copy, and are compared by their stamp alone. */
const MOST_COPY_BYTES = 2 * 1024 * 1024;

export type Version = Pick<Work, 'stamp' | 'digest'>;

/** Empty if there is no file. */
export function stampOf(file: string): string {
  const stats = statOf(file);
  return stats && !stats.isDirectory() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

/** The content of a regular file that is small enough for a copy. */
export function contentOf(file: string): Buffer | undefined {
  const stats = statOf(file);
  try {
    return stats?.isFile() && stats.size <= MOST_COPY_BYTES ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

/** Reads the file only if its stamp is not the known one. */
export async function versionOf(file: string, known?: Version): Promise<Version> {
  const stamp = stampOf(file);
  if (stamp === known?.stamp) return { stamp, digest: known.digest };
  const content = contentOf(file);
  // Loaded here, since most hooks find no file changed.
  return {
    stamp,
    digest: content ? (await import('node:crypto')).createHash('sha256').update(content).digest('base64url') : stamp,
  };
}

export function fileOfWork({ checkout, path }: Pick<Work, 'checkout' | 'path'>): string {
  return join(rootOfCheckout(checkout), path);
}

/** Its row stays for a while, since a reset can make it uncommitted again. */
export function isCommitted({ state, digest, ownDigest }: Work): boolean {
  return state === 'gone' && digest === ownDigest;
}
