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

/**
 * The files of the commits that were made in this worktree since a time, when it was at `base`. The reflog tells them from
 * those that a merge, pull or rebase has brought in.
 */
export async function filesCommittedSince(top: string, time: number, base: string | null): Promise<string[]> {
  const made = ['--walk-reflogs', '--grep-reflog=^commit', `--max-age=${Math.floor(time / 1000)}`];
  const recent: string[] =
    (await git(top, ['log', ...made, '--format=%H', '--no-show-signature', 'HEAD', '--']))?.match(/\w+/g) ?? [];
  // The reflog counts whole seconds, so `base` itself may be among them.
  const end = recent.indexOf(base ?? '');
  const input = (end < 0 ? recent : recent.slice(0, end)).map((commit) => `${commit}\n`).join('');
  const args = ['diff-tree', '--stdin', '-r', '-z', '--root', '--name-only', '--no-renames', '--no-commit-id'];
  return input ? fields(await git(top, args, { input })).map(decode) : [];
}
