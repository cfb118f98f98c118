// `commit`: one or several authors' work becomes a commit, and every other line stays where it is.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { sleep, steadyNow } from '../../base/clock.js';
import { attempt, Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { someNames } from '../../base/text.js';
import { HookFailure, land, makeCommit, refuseIfReadOnly, refuseIfUnfinished } from '../../git/committing.js';
import { git } from '../../git/run.js';
import { withScratchFolder } from '../../git/scratch-folder.js';
import { type Content, differences, type Entries, encode, indexEntries, treeWith } from '../../git/trees.js';
import { isOpaque } from '../../journal/lines.js';
import { whyNotWritable, writeVersion } from '../../journal/restoring.js';
import { applyTo, carryOver, headWith } from '../../journal/shares.js';
import { readVersion, versionOf } from '../../journal/versions.js';
import { noteCommit } from '../guard/makers.js';
import { obstacleToCommit } from './foundations.js';
import { asOwnCall, inTurn } from './own-call.js';
import {
  asRecorded,
  contentOf,
  headsOf,
  journalOf,
  type Request,
  refuseIfProbable,
  type Selection,
  select,
  spell,
  textLines,
  versionsOf,
} from './selection.js';

/** HEAD may move under so many tries in a row. */
const MOST_TRIES = 5;
const POLL_MS = 500;

export interface Committed {
  commit: string;
  paths: string[];
}

/** By path, a file's lines before and after the hooks. */
type Mended = Map<string, [before: string[], after: string[]]>;

/** Each file as HEAD has it, with the selected work alone. */
async function filesWithWork({ journal, shares, counts }: Selection): Promise<Map<string, Content>> {
  const heads = await headsOf(
    journal.top,
    shares.filter(({ isWhole }) => !isWhole),
  );
  return new Map(
    shares.map((share) => {
      const [{ path, weave, isWhole }, head] = [share, heads.get(share.path)];
      return [
        path,
        isWhole
          ? asRecorded(journal, share)
          : contentOf(journal, path, headWith(weave, counts, textLines(head)), [head]),
      ];
    }),
  );
}

async function mendedByHooks(top: string, tree: string, commit: string): Promise<Mended> {
  const { before, after } = await differences(top, tree, commit);
  const [was, is] = await Promise.all([versionsOf(top, before), versionsOf(top, after)]);
  return new Map([...after.keys()].map((path) => [path, [textLines(was.get(path)), textLines(is.get(path))]]));
}

/** The entries for the files that the commit changes. What was staged in one of them stays staged. */
async function indexAfter(
  request: Request,
  { journal, head, shares, counts }: Selection,
  scratch: string,
  commit: string,
  mended: Mended,
): Promise<{ before: Entries; after: Entries }> {
  const { top } = journal;
  const changed = await differences(top, head, commit);
  const before = await indexEntries(top, [...changed.after.keys()]);
  const staged = await versionsOf(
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
    files.set(path, contentOf(journal, path, hooks ? carryOver(...hooks, lines) : lines, [version]));
  }
  const kept =
    files.size > 0
      ? (await differences(top, commit, await treeWith(request.checkout, scratch, commit, files))).after
      : [];
  return { before, after: new Map([...changed.after, ...kept]) };
}

/** The commit is made, so a file that cannot be written stays as it is. */
function mendFiles({ journal }: Selection, mended: Mended): void {
  for (const [path, [before, after]] of mended) {
    const file = join(journal.top, path);
    const now = attempt(() => readVersion(file));
    const lines = carryOver(before, after, textLines(now));
    if (lines.join('') === textLines(now).join('') || whyNotWritable(journal.top, file)) continue;
    attempt(() => {
      const content = contentOf(journal, path, lines, [now]);
      writeVersion(journal.top, file, content && versionOf(content.bytes, content.mode));
    });
  }
}

/** Undefined if HEAD has moved meanwhile. */
async function commitOnce(
  request: Request,
  selection: Selection,
  scratch: string,
  message: string,
): Promise<Committed | undefined> {
  const { checkout, authors, caller } = request;
  const { journal, head, shares } = selection;
  const { top } = checkout;
  const files = await filesWithWork(selection);
  const tree = await treeWith(checkout, scratch, head, files);
  if ((await differences(top, head, tree)).after.size === 0) throw nothingToCommit(request);
  const commit = await makeCommit(checkout, scratch, head, tree, message).catch((error: unknown) => {
    throw error instanceof HookFailure ? withMendsOf(error, request, files) : error;
  });
  const mended = await mendedByHooks(top, tree, commit);
  const entries = await indexAfter(request, selection, scratch, commit, mended);
  const paths = [...entries.after.keys()];
  refuseIfUnfinished(checkout);
  return asOwnCall(request, journal, [...mended.keys()], async () => {
    const reason = `commit${head ? '' : ' (initial)'}: ${message.trim().split('\n')[0]}`;
    if (!(await land(checkout, scratch, { head, commit, reason, ...entries }))) return undefined;
    mendFiles(selection, mended);
    await noteCommit(journal, { by: authors.includes(caller) ? caller : (authors[0] ?? caller) }, head);
    // Until their times are in the index, some of git's commands take these files for changed.
    const input = paths
      .filter((path) => entries.after.get(path))
      .map((path) => `${encode(path)}\0`)
      .join('');
    if (input)
      await git(top, ['--literal-pathspecs', 'add', '--refresh', '--pathspec-from-file=-', '--pathspec-file-nul'], {
        input,
      });
    return { commit, paths: shares.map(({ path }) => path) };
  });
}

/** A hook such as pre-commit's mends files and then fails. That happened in the copy, so the author has to know. */
function withMendsOf(failure: HookFailure, request: Request, files: Map<string, Content>): Refusal {
  const changed = [...files].flatMap(([path, content]) => {
    const now = attempt(() => readVersion(join(failure.copy, path)));
    return content && now?.bytes && !now.bytes.equals(content.bytes) ? spell(request, path) : [];
  });
  return changed.length === 0
    ? failure
    : new Refusal(
        failure.code,
        failure.problem,
        `${failure.fix} They changed their own copy of ${someLabels(changed, 8)}: make the same change, then commit again.`,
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
  return withScratchFolder(async (scratch) => {
    for (let tries = 0; tries < MOST_TRIES; ) {
      const outcome = await inTurn(journal, async () => {
        refuseIfUnfinished(checkout);
        const selection = await select(request);
        if (selection.shares.length === 0) throw nothingToCommit(request);
        refuseIfProbable(request, selection, words);
        return (
          (await obstacleToCommit(request, selection, words)) ??
          commitOnce(request, selection, mkdtempSync(join(scratch, 'try-')), message)
        );
      });
      if (!outcome) tries++;
      else if ('commit' in outcome) return outcome;
      else if (outcome.canWait && steadyNow() < until) await sleep(POLL_MS);
      else throw outcome.refusal;
    }
    throw new Refusal('conflict', `HEAD moved during each of ${MOST_TRIES} tries.`, 'Nothing was changed. Try again.');
  });
}
