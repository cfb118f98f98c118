import { commitOf, isSwitchedOn, versionsIn } from '../../git/revisions.js';
import type { Options } from '../options.js';
import type { Outcome } from '../program.js';
import type { Scene } from '../scene.js';
import { isKnown } from '../unknown.js';
import type { Worktree } from './worktree.js';

export interface GitCall {
  options: Options;
  /** Where git runs, after `-C`. */
  cwd: string;
  /** Those of `-c`, with names in lower case. */
  settings: Map<string, string>;
  /** After `--literal-pathspecs`. */
  literal: boolean;
  input: string;
  worktree: Worktree;
  scene: Scene;
}

export interface Subcommand {
  /** As `readOptions` takes them. Those that make it ask or only show, such as `--patch` and `--dry-run`, are left out. */
  options: string;
  predict(call: GitCall): Promise<Outcome>;
}

/** The files that differ from HEAD in a commit, with their versions there. */
export type Differences = Map<string, string | undefined>;

/** Nothing if there is no such commit. One that may be there by then counts as no different from HEAD. */
export async function differencesIn({ worktree, scene }: GitCall, name: string): Promise<Differences | undefined> {
  if (name === 'HEAD' || name === '@' || !isKnown(name) || worktree.newBranches.has(name)) return new Map();
  if (worktree.moved && /^(HEAD|@)[~^]/.test(name)) return new Map();
  const commit = await worktree.ask(commitOf, name);
  if (commit) return worktree.ask(versionsIn, commit);
  return scene.unsure && /^(origin\/|upstream\/|FETCH_HEAD$)/.test(name) ? new Map() : undefined;
}

export const versionIn = (differences: Differences, { worktree }: GitCall, file: string): string | undefined =>
  differences.has(file) ? differences.get(file) : worktree.get(file).head;

/** Whether an option is given, or its setting is on. */
export async function isOn(
  { options, settings, worktree }: GitCall,
  option: string,
  setting: string,
): Promise<boolean> {
  if (options.has(option, `no-${option}`)) return options.has(option) && options.value(option) !== 'false';
  return settings.has(setting) ? settings.get(setting) === 'true' : worktree.ask(isSwitchedOn, setting);
}
