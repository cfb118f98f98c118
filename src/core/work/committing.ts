// `commit`: one or several authors' work becomes a commit, and every other line stays where it is.

import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { sleep, steadyNow } from '../../base/clock.js';
import { Refusal } from '../../base/errors.js';
import { groupBy, someLabels } from '../../base/lists.js';
import { someNames } from '../../base/text.js';
import { land, makeCommit, refuseIfReadOnly, refuseIfUnfinished } from '../../git/committing.js';
import { applyRefChanges } from '../../git/refs.js';
import { encode, git } from '../../git/run.js';
import { removeAbandonedFolders, withScratchFolder } from '../../git/scratch-folder.js';
import { type Content, differences, type Entries, indexEntries, treeWith } from '../../git/trees.js';
import type { Journal } from '../../journal/journal.js';
import { isOpaque } from '../../journal/lines.js';
import { applyTo } from '../../journal/shares.js';
import { marksOf } from '../../journal/weave.js';
import { weaveOf } from '../../journal/work.js';
import { noteCommit } from '../guard/makers.js';
import { contentOf, filesWithWork, textLines, versionsInGit } from './contents.js';
import { obstacleToCommit } from './foundations.js';
import { filesIn, type Mend, mendFiles, mendsBetween, withMend } from './mends.js';
import { asCallsOf, inTurn } from './own-call.js';
import { tellPartners } from './partners.js';
import { journalOf, type Request, type Selection, select, spell } from './selection.js';

/** HEAD may move under so many tries in a row. */
const MOST_TRIES = 5;
const POLL_MS = 500;

export interface Committed {
  commit: string;
  paths: string[];
  /** On what the hooks did that could not be carried over. */
  remarks: string[];
}

/** The entries for the files that the commit changes. What was staged in one of them stays staged. */
async function indexAfter(
  request: Request,
  { journal, head, shares, counts }: Selection,
  scratch: string,
  commit: string,
  mended: Map<string, Mend>,
): Promise<{ before: Entries; after: Entries }> {
  const { top } = journal;
  const changed = await differences(top, head, commit);
  const before = await indexEntries(top, [...changed.after.keys()]);
  const staged = await versionsInGit(
    top,
    new Map(
      [...before].filter(([path, entry]) => entry !== changed.before.get(path) && entry !== changed.after.get(path)),
    ),
  );
  const files = new Map<string, Content>();
  for (const [path, version] of staged) {
    const share = shares.find((one) => one.path === path);
    // After `git add -N` the index has an empty file in place of a new one.
    if (changed.before.get(path) === '' && version?.size === 0) continue;
    const lines = share ? applyTo(textLines(version), share.weave, counts, 'make') : textLines(version);
    const hooks = mended.get(path);
    if (share?.isWhole && lines.some(isOpaque)) continue;
    files.set(path, contentOf(journal, path, hooks ? withMend(hooks, lines) : lines, [version, hooks?.after]));
  }
  const kept =
    files.size > 0
      ? (await differences(top, commit, await treeWith(request.checkout, scratch, commit, files))).after
      : [];
  return { before, after: new Map([...changed.after, ...kept]) };
}

/** Of several authors, the one whom the commit and its hooks' changes are put down to. */
const makerOf = ({ authors, caller }: Request): string => (authors.includes(caller) ? caller : (authors[0] ?? caller));

/** A stretch that another has changed does not get the hooks' mends. Its difference from the commit is then that author's work. */
function heirOf({ authors }: Request, { tables }: Journal, path: string): string | undefined {
  const others = new Set(marksOf(weaveOf(tables, path) ?? []).flatMap(({ by }) => (authors.includes(by) ? [] : by)));
  return others.size === 1 ? [...others][0] : undefined;
}

/** Undefined if HEAD or the index has changed meanwhile. */
async function commitOnce(
  request: Request,
  selection: Selection,
  scratch: string,
  message: string,
): Promise<Committed | undefined> {
  const { checkout } = request;
  const { journal, head, shares } = selection;
  const { top } = checkout;
  const files = await filesWithWork(selection);
  const tree = await treeWith(checkout, scratch, head, files);
  if ((await differences(top, head, tree)).after.size === 0) throw nothingToCommit(request);
  const { commit, copy, refs = [] } = await makeCommit(checkout, scratch, head, tree, message);
  const leftByHooks = copy && (await treeWith(checkout, scratch, commit ?? tree, filesIn(copy, [...files.keys()])));
  const mends = leftByHooks ? await mendsBetween(top, tree, leftByHooks) : new Map<string, Mend>();
  if (!commit) throw await refusalByHooks(request, journal, mends);
  const mended = copy ? await mendsBetween(top, tree, commit) : mends;
  const entries = await indexAfter(request, selection, scratch, commit, mended);
  const paths = [...entries.after.keys()];
  refuseIfUnfinished(checkout);
  const authorOf = (path: string): string =>
    (mends.get(path)?.after?.digest === mended.get(path)?.after?.digest && heirOf(request, journal, path)) ||
    makerOf(request);
  return asCallsOf(
    request,
    journal,
    new Map<string, string[]>([[makerOf(request), []], ...groupBy([...mends.keys()], authorOf)]),
    async () => {
      const reason = `commit${head ? '' : ' (initial)'}: ${message.trim().split('\n')[0]}`;
      if (!(await land(checkout, scratch, { head, commit, reason, ...entries }))) return undefined;
      mendFiles(journal, mends);
      const remarks = await applyRefChanges(top, refs);
      await noteCommit(journal, { by: makerOf(request) }, head);
      // Until their times are in the index, some of git's commands take these files for changed.
      const input = paths
        .filter((path) => entries.after.get(path))
        .map((path) => `${encode(path)}\0`)
        .join('');
      if (input)
        await git(top, ['--literal-pathspecs', 'add', '--refresh', '--pathspec-from-file=-', '--pathspec-file-nul'], {
          input,
        });
      await tellPartners(request, shares, commit);
      return { commit, paths: shares.map(({ path }) => path), remarks };
    },
  );
}

/** A hook such as pre-commit's mends files and then fails. As with git, the next try finds the mends in the files. */
async function refusalByHooks(request: Request, journal: Journal, mends: Map<string, Mend>): Promise<Refusal> {
  const paths = [...mends.keys()];
  const moves = new Map([[makerOf(request), paths]]);
  const done = paths.length > 0 ? await asCallsOf(request, journal, moves, async () => mendFiles(journal, mends)) : [];
  const left = paths.filter((path) => !done.includes(path));
  const listed = (some: string[]): string =>
    someLabels(
      some.map((path) => spell(request, path)),
      8,
    );
  const sentences = [
    done.length > 0 ? 'Nothing was committed.' : 'Nothing was changed.',
    'The hooks saw HEAD with only the work that is being committed.',
    done.length > 0 && `What they mended is now in ${listed(done)}: check it, and commit again.`,
    left.length > 0 &&
      `What they mended in ${listed(left)} could not be put in your files, as when someone else has changed the same lines.`,
  ];
  return new Refusal(
    'declined',
    'A commit hook or git refused the commit, for the reason above.',
    sentences.filter(Boolean).join(' '),
  );
}

const nothingToCommit = ({ authors }: Request): Refusal =>
  new Refusal(
    'not-found',
    `There is no uncommitted work of ${someNames(authors)} in this checkout.`,
    'Nothing was committed.',
  );

export async function commitWork(request: Request, message: string, waitSeconds: number): Promise<Committed> {
  const { context, checkout } = request;
  const words = ['commit', '-m', message];
  const until = steadyNow() + 1000 * waitSeconds;
  refuseIfReadOnly(checkout);
  const journal = await journalOf(context, checkout);
  await removeAbandonedFolders();
  return withScratchFolder(async (scratch) => {
    for (let tries = 0; tries < MOST_TRIES; ) {
      const outcome = await inTurn(request, journal, async () => {
        refuseIfUnfinished(checkout);
        const selection = await select(request);
        if (selection.shares.length === 0) throw nothingToCommit(request);
        return (
          (await obstacleToCommit(request, selection, words, waitSeconds)) ??
          commitOnce(request, selection, mkdtempSync(join(scratch, 'try-')), message)
        );
      });
      if (!outcome) tries++;
      else if ('commit' in outcome) return outcome;
      else if (outcome.canWait && steadyNow() < until) await sleep(POLL_MS);
      else throw outcome.refusal;
    }
    throw new Refusal(
      'conflict',
      `HEAD or the index changed during each of ${MOST_TRIES} tries.`,
      'Nothing was changed. Try again.',
    );
  });
}
