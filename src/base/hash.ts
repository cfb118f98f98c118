import { sha256 as digest } from '@noble/hashes/sha2';

export function sha256(text: string): string {
  return Buffer.from(digest(Buffer.from(text))).toString('hex');
}
