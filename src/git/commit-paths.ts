import { decode, fields, git } from './run.js';

export interface CommitPaths {
  id: string;
  subject: string;
  /** In bytes, from the top. */
  paths: string[];
}

const MOST_COMMITS = 1000;

/** The commits of `to` that `from` and `other` lack, the newest first, without merges. */
export async function commitsBetween(top: string, from: string, to: string, other?: string): Promise<CommitPaths[]> {
  const format = ['--format=%x00%H %s', '-z', '--name-only', '--no-renames', '--no-show-signature'];
  const range = ['--no-merges', '--topo-order', `--max-count=${MOST_COMMITS}`, '--end-of-options', `${from}..${to}`];
  const output = (await git(top, ['log', ...format, ...range, ...(other ? [`^${other}`] : []), '--'])) ?? '';
  return [...output.matchAll(/\0(\w{40,64}) ([^\0]*)\0\n?((?:[^\0]+\0)*)/g)].map(
    ([, id = '', subject = '', paths]) => ({
      id,
      subject: decode(subject),
      paths: fields(paths),
    }),
  );
}
