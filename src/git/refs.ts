// The refs that a scratch copy starts with, and those that its commit hooks change.
import { decode, git } from './run.js';
import { mustGit } from './trees.js';

/** By name, each one's object. Both are bytes, as git prints them. */
export type Refs = Map<string, string>;

export async function refsOf(top: string): Promise<Refs> {
  const kinds = ['refs/heads', 'refs/remotes', 'refs/tags', 'refs/notes'];
  const listed = await mustGit(top, ['for-each-ref', '--format=%(refname) %(objectname)', ...kinds]);
  return new Map([...listed.matchAll(/^([^ \n]+) (\w+)$/gm)].map(([, name = '', id = '']) => [name, id]));
}

export interface RefChange {
  name: string;
  /** Undefined where there is no such ref. */
  from: string | undefined;
  to: string | undefined;
}

/** New names come last, since a deletion may make room for one. A remote's HEAD only stands for another ref. */
export const changesOf = (before: Refs, after: Refs): RefChange[] =>
  [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, from: before.get(name), to: after.get(name) }))
    .filter(({ name, from, to }) => from !== to && !name.endsWith('/HEAD'));

/** Makes each change that git would allow here. Returns a sentence about each of the others. */
export async function applyRefChanges(top: string, changes: RefChange[]): Promise<string[]> {
  if (changes.length === 0) return [];
  const worktrees = ((await git(top, ['worktree', 'list', '--porcelain'])) ?? '').split('\n');
  const whyNot = async ({ name, from, to }: RefChange): Promise<string | undefined> => {
    if (worktrees.includes(`branch ${name}`)) return 'a worktree has it checked out';
    const line = !to ? `delete ${name} ${from}` : from ? `update ${name} ${to} ${from}` : `create ${name} ${to}`;
    if ((await git(top, ['update-ref', '-m', 'commit hook', '--stdin'], { input: `${line}\n` })) !== undefined)
      return undefined;
    const now = (await refsOf(top)).get(name);
    return now === to ? undefined : now === from ? 'git refused it' : 'it has changed meanwhile';
  };
  const remarks: string[] = [];
  for (const change of changes) {
    const why = await whyNot(change);
    if (why) remarks.push(`A commit hook's change of ${decode(change.name)} was left out, since ${why}.`);
  }
  return remarks;
}
