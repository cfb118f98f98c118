// The tree that `try` checks out: HEAD with some authors' work, and their worktrees merged in. The repository gets no object.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { someNames, visible } from '../../base/text.js';
import { commitOf, commitOfBranch } from '../../git/revisions.js';
import { decode } from '../../git/run.js';
import { commitTree, createScratch, mergeIn, snapshot } from '../../git/scratch.js';
import { treeWith } from '../../git/trees.js';
import { readWorktree } from '../../git/worktree.js';
import { isBehind } from '../../journal/looking.js';
import { openCommands } from './callers.js';
import { filesWithWork } from './contents.js';
import { refuseIfUnfounded } from './foundations.js';
import { type Request, type Selection, select } from './selection.js';
import type { Source } from './whereabouts.js';

export interface TrialRequest extends Omit<Request, 'files'> {
  /** The program and its arguments. */
  words: string[];
  /** This very command, for other authors. */
  offer(authors: string[]): string;
}

export interface TrialTree {
  head: string;
  /** A tree, or a commit that has it. */
  tree: string;
  /** The folder of the objects that the repository lacks. */
  objects: string;
}

/** In a sandbox nothing can be recorded, so what the running command has written so far has no author yet. */
async function refuseIfUnrecorded({ journal, hasLooked }: Selection, authors: string[]): Promise<void> {
  if (hasLooked || !openCommands(journal).some(({ agent }) => authors.includes(agent))) return;
  const paths = [...((await readWorktree(journal.top))?.uncommitted.keys() ?? [])].map(decode);
  if (isBehind(journal, { paths }))
    throw new Refusal(
      'unavailable',
      'The files have changed since they were last recorded.',
      'Nothing was run. In a sandbox, run this as a command of its own.',
    );
}

async function withWork(request: TrialRequest, { checkout, authors }: Source, store: string): Promise<TrialTree> {
  const objects = join(store, 'objects');
  const there = { ...request, checkout, authors, files: [] };
  const selection = authors.length > 0 ? await select(there) : undefined;
  if (selection) {
    await refuseIfUnrecorded(selection, authors);
    refuseIfUnfounded(there, selection, (all) => request.offer([...new Set([...request.authors, ...all])]));
  }
  const head = selection?.head ?? (await commitOf(checkout.top, 'HEAD')) ?? '';
  const files = selection ? await filesWithWork(selection) : new Map();
  const env = { GIT_OBJECT_DIRECTORY: objects };
  return { head, objects, tree: head && files.size === 0 ? head : await treeWith(checkout, store, head, files, env) };
}

const cannotMerge = ({ checkout, branch }: Source): Refusal =>
  new Refusal(
    'unavailable',
    visible(`Git could not merge ${branch ? `the branch ${branch}` : `the worktree ${checkout.top}`}.`),
    'Nothing was run. That needs git 2.38 or later, and a commit in common.',
  );

export async function trialTree(
  request: TrialRequest,
  [here, ...others]: [Source, ...Source[]],
  scratch: string,
): Promise<TrialTree> {
  const { top, repository } = here.checkout;
  const store = mkdtempSync(join(scratch, 'trees-'));
  await createScratch(store, { repository, head: (await commitOf(top, 'HEAD')) ?? '' });
  const start = await withWork(request, here.isWhole ? { ...here, authors: [] } : here, store);
  if (others.length === 0 && !here.isWhole) return start;

  const worktree = await readWorktree(top);
  if (!worktree) throw cannotMerge(here);
  const asCommit = async ({ head, tree }: TrialTree): Promise<string | undefined> =>
    tree === head ? head : commitTree(store, worktree, tree, head);
  async function commitFor(source: Source): Promise<string | undefined> {
    if (source.branch) return commitOfBranch(top, source.branch);
    if (!source.isWhole) return asCommit(await withWork(request, source, store));
    const state = await readWorktree(source.checkout.top);
    return state && snapshot(store, state, { shared: new Set(state.uncommitted.keys()), maybeRenamed: new Set() });
  }
  let [ours, names] = [await (here.isWhole ? commitFor(here) : asCommit(start)), here.authors];
  for (const source of others) {
    const theirs = await commitFor(source);
    const merged = ours && theirs && (await mergeIn(store, top, [ours, theirs]));
    if (!ours || !theirs || !merged) throw cannotMerge(source);
    if (merged.conflicts.size > 0)
      throw new Refusal(
        'conflict',
        `${visible(`The work of ${someNames(source.authors)} conflicts with HEAD${names.length > 0 ? ` and the work of ${someNames(names)}` : ''}`)} in ${someLabels([...merged.conflicts].map(decode), 20)}.`,
        'Nothing was run. The conflict has to be resolved on one of the branches first.',
      );
    ours = await commitTree(store, worktree, merged.tree, ours, theirs);
    names = [...names, ...source.authors];
  }
  if (!ours) throw cannotMerge(here);
  return { ...start, tree: ours };
}
