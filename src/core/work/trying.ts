// `try`: a command runs in a scratch copy that has HEAD and some authors' work, and nobody else's.
import { existsSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { attempt, errorCode, errorText, Refusal } from '../../base/errors.js';
import { type Exit, withForeground } from '../../base/foreground.js';
import { isWithin, realPath } from '../../base/paths.js';
import { findOnPath } from '../../base/programs.js';
import { someNames, visible } from '../../base/text.js';
import { type Checkout, findCheckout } from '../../git/checkout.js';
import { confine, type Site } from '../../git/own-code.js';
import { Relocation } from '../../git/relocation.js';
import { commitOf } from '../../git/revisions.js';
import { decode, fields } from '../../git/run.js';
import { makeScratchCopy, placeForCopy } from '../../git/scratch-copy.js';
import { removeAbandonedFolders, withScratchFolder } from '../../git/scratch-folder.js';
import { mustGit } from '../../git/trees.js';
import { Journal } from '../../journal/journal.js';
import { authorsIn } from './selection.js';
import { type TrialRequest, type TrialTree, trialTree } from './trial-tree.js';
import type { Source } from './whereabouts.js';

type Sources = [Source, ...Source[]];

/** With less than this left, whatever failed did so for want of room. */
const NEARLY_FULL = 1024 * 1024;

/**
 * A submodule is taken from the worktree where these authors have work in it. Without any it is at its own HEAD, or
 * after a merge at the commit that the merge records.
 */
async function submoduleAt(
  request: TrialRequest,
  sources: Sources,
  scratch: string,
  path: string,
  recorded: string,
): Promise<{ source: Source; tree: TrialTree } | undefined> {
  const found: { source: Source; tree: TrialTree }[] = [];
  for (const { checkout: outer, authors: wanted } of sources.filter(({ branch }) => !branch)) {
    const checkout = findCheckout(join(outer.top, path));
    if (checkout?.top !== join(outer.top, path)) continue;
    const journal = await Journal.find(request.context.settings.home, checkout.top);
    const authors = journal ? authorsIn(journal).filter((name) => wanted.includes(name)) : [];
    const source = { checkout, authors, isWhole: false };
    found.push({ source, tree: await trialTree(request, [source], scratch) });
  }
  const changed = found.filter(({ tree }) => tree.tree !== tree.head);
  if (changed.length > 1)
    throw new Refusal(
      'conflict',
      visible(`The submodule ${path} has uncommitted work in several of these worktrees.`),
      'Nothing was run. Commit it there first.',
    );
  if (changed[0] || sources.length === 1 || !found[0]) return changed[0] ?? found[0];
  for (const { source, tree } of found)
    if (await commitOf(source.checkout.top, recorded))
      return { source, tree: { ...tree, head: recorded, tree: recorded } };
  throw new Refusal(
    'not-found',
    visible(`The submodule ${path} lacks the commit ${recorded}.`),
    'Nothing was run. Fetch it there.',
  );
}

/** Checks a tree out at `path` in the copy, with its submodules, and adds its files to the site's lists. */
async function fill(request: TrialRequest, sources: Sources, made: TrialTree, site: Site, path = ''): Promise<void> {
  const [here, ...others] = sources;
  const copy = join(site.copy, path);
  // What a branch has installed is in its own worktree.
  const order = here.authors.length > 0 ? sources : [...others, here];
  await makeScratchCopy(here.checkout, copy, made.head, made.tree, {
    relocation: site.relocation,
    objects: made.objects,
    installedIn: [...new Set(order.map(({ checkout }) => checkout.top))],
  });
  for (const entry of fields(await mustGit(copy, ['ls-files', '-s', '-z']))) {
    const [[mode, id = ''], name] = [entry.split(' ', 2), decode(entry.slice(entry.indexOf('\t') + 1))];
    const inner = mode === '160000' && (await submoduleAt(request, sources, site.scratch, name, id));
    if (mode === '100755') site.programs.push(path + name);
    if (inner) await fill(request, [inner.source], inner.tree, site, `${path}${name}/`);
    else (mode === '120000' ? site.links : site.files).push(path + name);
  }
}

function troubleWithDisk(error: unknown): unknown {
  const code = String(errorCode(error));
  const disk = attempt(() => statfsSync(tmpdir()));
  const isFull =
    /^(ENOSPC|EDQUOT)$/.test(code) ||
    errorText(error).includes('No space left') ||
    (disk !== undefined && disk.bavail * disk.bsize < NEARLY_FULL);
  if (!isFull && !/^E[A-Z]+$/.test(code)) return error;
  return new Refusal(
    'unavailable',
    visible(`The scratch copy could not be made in ${tmpdir()}: ${isFull ? 'the disk is full' : errorText(error)}.`),
    `Nothing was run. ${isFull ? 'Make room, or set' : 'If that folder is the cause, set'} TMPDIR to another folder.`,
  );
}

function refuseIfInside({ top }: Checkout): void {
  if (isWithin(top, realPath(tmpdir())))
    throw new Refusal(
      'conflict',
      visible(
        `The temporary folder ${tmpdir()} is inside the checkout, so a copy there would find the checkout's code.`,
      ),
      'Nothing was run. Set TMPDIR to a folder outside it.',
    );
}

/** A program on the PATH may be a link into the checkout. Windows needs a batch file's whole name. */
function relocated([program = '', ...args]: string[], relocation: Relocation): string[] {
  const found = findOnPath(program) ?? program;
  const moved = relocation.text(found);
  return [
    moved !== found || process.platform === 'win32' ? moved : program,
    ...args.map((arg) => relocation.text(arg)),
  ];
}

/** With `onKeep`, the copy stays, and that is told where. */
export async function tryWork(request: TrialRequest, sources: Sources, onKeep?: (copy: string) => void): Promise<Exit> {
  const { checkout, directory, authors } = request;
  const { top } = checkout;
  refuseIfInside(checkout);
  await removeAbandonedFolders();
  const explained = (error: unknown): never => {
    throw troubleWithDisk(error);
  };
  async function prepare(scratch: string) {
    const copy = placeForCopy(checkout, scratch);
    const relocation = new Relocation(checkout, copy);
    const site: Site = { top, copy, scratch: realPath(scratch), relocation, files: [], links: [], programs: [] };
    const made = await trialTree(request, sources, scratch);
    await fill(request, sources, made, site);
    const cwd = join(copy, relative(top, directory));
    if (!existsSync(cwd))
      throw new Refusal(
        'not-found',
        visible(`The folder ${relative(top, directory)} is neither in HEAD nor in this work.`),
        'Nothing was run. Run it from another folder.',
      );
    if (authors.length > 0 && made.tree === made.head && !existsSync(join(top, '.gitmodules')))
      request.onWait?.(`There is no uncommitted work of ${someNames(authors)}, so this tries HEAD alone.`);
    const env = { ...(await confine(site)), PWD: cwd };
    return { copy, cwd, env, words: relocated(request.words, relocation) };
  }
  return withForeground((run) =>
    withScratchFolder(async (scratch, keep) => {
      // Asked before the copy is removed, while the disk is still full.
      const { copy, cwd, env, words } = await prepare(scratch).catch(explained);
      const exit = await run(words, cwd, env);
      if (onKeep) {
        keep();
        onKeep(copy);
      }
      return exit;
    }).catch((error) => (error instanceof Refusal ? Promise.reject(error) : explained(error))),
  );
}
