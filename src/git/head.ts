import { join } from 'node:path';
import { peek } from '../base/files.js';
import type { Checkout } from './checkout.js';
import { decode, fields, git } from './run.js';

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

/** The files of the commits that were made on this branch since a time, and are not in `base`. What was merged in does not count. */
export async function filesCommittedSince(top: string, time: number, base: string | null): Promise<string[]> {
  const range = [`--max-age=${Math.floor(time / 1000)}`, '--ignore-missing', 'HEAD', ...(base ? [`^${base}`] : [])];
  const format = ['--format=', '--name-only', '--no-renames', '--no-show-signature', '--root', '-z'];
  return fields(await git(top, ['log', '--first-parent', '--no-merges', ...format, ...range, '--'])).map(decode);
}
