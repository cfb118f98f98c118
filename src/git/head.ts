import { join } from 'node:path';
import { peek } from '../base/files.js';
import type { Checkout } from './checkout.js';

/** The commit that is checked out, as git's own files give it. Undefined before the first commit, and with a reftable. */
export function headCommit({ gitDir, repository }: Checkout): string | undefined {
  const head = peek(join(gitDir, 'HEAD'))?.trim() ?? '';
  const ref = /^ref: (refs\/.+)/.exec(head)?.[1];
  const packed = (): string | undefined =>
    peek(join(repository, 'packed-refs'))
      ?.split('\n')
      .find((line) => line.endsWith(` ${ref}`));
  return /^[0-9a-f]{40,64}/.exec(ref === undefined ? head : (peek(join(repository, ref)) ?? packed() ?? ''))?.[0];
}
