// The refs that a scratch copy starts with, and those that its commit hooks add or move.
import { git } from './run.js';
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
  /** Undefined for a new one. */
  from: string | undefined;
  to: string;
}

/** Sets each that is still where it was. Returns the names of the others. */
export async function applyRefChanges(top: string, changes: RefChange[]): Promise<string[]> {
  const left: string[] = [];
  for (const { name, from, to } of changes) {
    const input = from ? `update ${name} ${to} ${from}\n` : `create ${name} ${to}\n`;
    const isSet = (await git(top, ['update-ref', '-m', 'commit hook', '--stdin'], { input })) !== undefined;
    if (!isSet && (await refsOf(top)).get(name) !== to) left.push(name);
  }
  return left;
}
