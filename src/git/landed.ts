// A squash, a rebase or a cherry-pick lands a change without its commit, so it is recognised by its content.
import type { MergeCommits } from './merger.js';
import { decode, fields, git } from './run.js';
import { inside } from './scratch.js';

const MOST_PATHS = 200;
const MOST_OWN_COMMITS = 100;
const MOST_LANDED_COMMITS = 1000;

interface Patch {
  commit: string;
  path: string;
  /** The file's object id afterwards. */
  result: string;
  /** The changed lines and their neighbours, without line numbers. Empty for a binary file. */
  lines: string;
}

function parsePatches(output: string, paths: string[]): Patch[] {
  const byHeader = new Map(paths.map((path) => [`diff --git a/${path} b/${path}`, path]));
  const patches: Patch[] = [];
  let commit = '';
  let patch: Patch | undefined;
  let isInHunk = false;
  for (const line of output.split('\n')) {
    if (/^[0-9a-f]{40,64}$/.test(line)) commit = line;
    else if (line.startsWith('diff --git ')) {
      const path = byHeader.get(line);
      patch = path === undefined ? undefined : { commit, path, result: '', lines: '' };
      if (patch) patches.push(patch);
      isInHunk = false;
    } else if (line.startsWith('@@')) isInHunk = true;
    else if (patch && isInHunk && line) patch.lines += `${line}\n`;
    else if (patch) patch.result ||= /^index \w+\.\.(\w+)/.exec(line)?.[1] ?? '';
  }
  return patches;
}

/** For those of the paths that have one, the newest commit of `ours` up to which all changes of that file are in `theirs`. */
export async function landedUpTo(
  scratch: string | undefined,
  top: string,
  { base, ours, theirs }: MergeCommits,
  allPaths: string[],
): Promise<Map<string, string>> {
  const paths = allPaths.slice(0, MOST_PATHS);
  const ask = async (args: string[], input = ''): Promise<string> =>
    (await git(top, ['--literal-pathspecs', ...args, '--', ...paths.map(decode)], {
      ...(scratch && inside(scratch)),
      settings: ['core.quotePath=false'],
      input,
    })) ?? '';
  const commitsOf = async (tip: string, most: number): Promise<string[]> =>
    (await ask(['rev-list', '--topo-order', '--reverse', `--max-count=${most}`, `${base}..${tip}`])).match(/\w+/g) ??
    [];
  /** Each line is a commit, and perhaps the one to compare it with in place of its parent. */
  const patchesOf = async (lines: string[]): Promise<Patch[]> => {
    const args = ['diff-tree', '--stdin', '-r', '-p', '-U1', '--full-index', '--no-renames'];
    return parsePatches(await ask(args, lines.map((line) => `${line}\n`).join('')), paths);
  };

  const marksOf = ({ path, result, lines }: Patch): string[] =>
    [result, lines].filter(Boolean).map((mark) => `${path}\0${mark}`);
  const marks = new Set((await patchesOf(await commitsOf(theirs, MOST_LANDED_COMMITS))).flatMap(marksOf));
  const hasLanded = (patch: Patch): boolean => marksOf(patch).some((mark) => marks.has(mark));
  const own = await commitsOf(ours, MOST_OWN_COMMITS);
  const [steps, sums] = [await patchesOf(own), await patchesOf(own.map((commit) => `${commit} ${base}`))];

  const upTo = new Map<string, string>();
  const withGap = new Set<string>();
  for (const commit of own) {
    for (const step of steps.filter((patch) => patch.commit === commit)) {
      if (!hasLanded(step)) withGap.add(step.path);
      else if (!withGap.has(step.path)) upTo.set(step.path, commit);
    }
    for (const { path } of sums.filter((patch) => patch.commit === commit && hasLanded(patch))) {
      upTo.set(path, commit);
      withGap.delete(path);
    }
  }
  return upTo;
}

/** Whether the checked-out branch has all that a commit has changed since they parted, by whatever way. */
export async function isInHead(top: string, commit: string): Promise<boolean> {
  const base = (await git(top, ['merge-base', commit, 'HEAD']))?.trim();
  if (!base) return false;
  const changedSince = async (from: string): Promise<string[]> =>
    fields(await git(top, ['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, commit]));
  const paths = (await changedSince(base)).slice(0, MOST_PATHS);
  if (paths.length === 0) return true;
  const upTo = await landedUpTo(undefined, top, { base, ours: commit, theirs: 'HEAD' }, paths);
  for (const last of new Set(upTo.values()))
    if ((await changedSince(last)).some((path) => upTo.get(path) === last)) return false;
  return upTo.size === paths.length;
}
