import { sha256 as digest } from '@noble/hashes/sha2';

/** A server hashes its room's path at every call. */
let last: { text: string; hash: string } | undefined;

export function sha256(text: string): string {
  if (last?.text !== text) last = { text, hash: Buffer.from(digest(Buffer.from(text))).toString('hex') };
  return last.hash;
}
