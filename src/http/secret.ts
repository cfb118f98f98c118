import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { peek } from '../base/files.js';
import { replaceFile } from '../base/replace-file.js';

/** Kept on disk, so that an open page goes on after a restart. Deleting the file makes a new one. */
export function dashboardSecret(home: string): string {
  const file = join(home, 'dashboard-secret');
  const kept = peek(file)?.trim() ?? '';
  if (/^[\w-]{43}$/.test(kept)) return kept;
  const secret = randomBytes(32).toString('base64url');
  mkdirSync(home, { recursive: true, mode: 0o700 });
  replaceFile(file, secret);
  return secret;
}

export function isSecret(given: string | undefined, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(secret));
}
