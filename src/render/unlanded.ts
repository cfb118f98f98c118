import { someLabels } from '../base/lists.js';
import { excerpt, quoted, shortened, visible } from '../base/text.js';
import { shortCommit } from '../core/tasks/wording.js';
import type { UnlandedBranch } from '../core/views/unlanded.js';

const MOST_COMMITS = 10;

export const describeCommit = ({ id, subject }: { id: string; subject: string }): string =>
  `${shortCommit(id)} ${quoted(shortened(subject, 80))}`;

export function describeLanding(
  count: number,
  { branch, onto, conflicts, isDetached }: Pick<UnlandedBranch, 'branch' | 'onto' | 'conflicts' | 'isDetached'>,
): string {
  const commits = count === 1 ? '1 commit that has' : `${count} commits that have`;
  const merge = conflicts?.length ? ` It would conflict in ${someLabels(conflicts, 8)}.` : ' It merges cleanly.';
  return `${isDetached ? 'detached commit' : 'branch'} ${excerpt(branch, 100)} with ${commits} not landed on ${visible(onto)}.${conflicts ? merge : ''}`;
}

export function describeUnlanded({ directory, commits, ...rest }: UnlandedBranch): string[] {
  return [
    `${visible(directory)} is on ${describeLanding(commits.length, rest)}`,
    ...commits.slice(0, MOST_COMMITS).map((commit) => `  ${describeCommit(commit)}`),
    ...(commits.length > MOST_COMMITS ? [`  and ${commits.length - MOST_COMMITS} more`] : []),
  ];
}
