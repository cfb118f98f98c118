// Putting saved copies back. It opens no store, so it works inside a client's sandbox.

import { chmodSync, mkdirSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { statOf } from '../../base/files.js';
import { groupBy } from '../../base/lists.js';
import { isWithin, realPath } from '../../base/paths.js';
import { replaceFile } from '../../base/replace-file.js';
import { someNames, visible } from '../../base/text.js';
import { checkoutWithin, findCheckout } from '../../git/checkout.js';
import { isInGit, wasCommitted } from '../../git/status.js';
import type { Settings } from '../config/settings.js';
import { sameName } from '../messages/names.js';
import type { Place } from '../rooms/places.js';
import { allCopies, bytesOf, type Copy, copiesOf, REPLACED, saveCopy } from './copies.js';
import { contentOf } from './versions.js';

export interface Wish {
  /** Absolute. With none, all the agent's files in the checkout. */
  files: string[];
  agent?: string | undefined;
  /** Only copies from before this time. */
  before?: number | undefined;
}

export interface Restored {
  copy: Copy;
  /** `same`: the file was like that already. `saved`: what it replaced has a copy now. */
  outcome: 'same' | 'restored' | 'saved';
  /** Other agents whose last copy of the file is different. */
  others: string[];
}

const HOW_TO_LIST = '`agent-messaging restore --list` shows the copies.';

/** `--agent` may have been mistyped, so the refusal names those who do have copies. */
function noCopy(problem: string, copies: Copy[], agent: string | undefined): Refusal {
  const names = [...new Set(copies.map((copy) => copy.agent))].filter((name) => name !== REPLACED);
  const isUnknown = agent !== undefined && names.length > 0 && !names.some((name) => sameName(name, agent));
  const others = isUnknown ? `There are copies by ${someNames(names)}. ` : '';
  return new Refusal('not-found', visible(problem), `${others}${HOW_TO_LIST}`);
}

/** The last copy of each file by each agent in a checkout, the newest first. */
export function lastCopiesIn(home: string, top: string, { agent, before = Infinity }: Omit<Wish, 'files'>): Copy[] {
  const wanted = allCopies(home).filter(
    (copy) => copy.savedAt < before && isWithin(top, copy.path) && (agent === undefined || sameName(copy.agent, agent)),
  );
  // A worktree may lie inside another.
  const last = [...groupBy(wanted, (copy) => `${copy.agent} ${copy.path}`).values()].map(([newest]) => newest);
  return last.filter(({ ends, path }) => !ends && findCheckout(dirname(path))?.top === top);
}

export function lastCopyOf(home: string, file: string, { agent, before = Infinity }: Omit<Wish, 'files'>): Copy {
  const isWanted = (name: string): boolean => (agent === undefined ? name !== REPLACED : sameName(name, agent));
  const copies = copiesOf(home, file).filter((one) => !one.ends && one.savedAt < before);
  const copy = copies.find((one) => isWanted(one.agent));
  if (copy) return copy;
  throw noCopy(`There is no copy of ${file}${agent ? ` by ${agent}` : ''}.`, copies, agent);
}

/** The nearest thing that exists on the way to a folder, unless that is a folder. */
function obstacleTo(folder: string): string | undefined {
  if (!statOf(folder)) return obstacleTo(dirname(folder));
  return statOf(realPath(folder))?.isDirectory() ? undefined : folder;
}

function checkTarget(top: string, file: string): void {
  const real = join(realPath(dirname(file)), basename(file));
  const stats = statOf(file);
  const obstacle = obstacleTo(dirname(file));
  const problem =
    !isWithin(top, real) || relative(top, real).split(sep).includes('.git')
      ? `lies outside the checkout ${top}, or behind a link that leads out of it`
      : stats && !stats.isFile()
        ? 'is a link or a folder, and only files are restored'
        : obstacle && `cannot be made, because ${obstacle} is not a folder`;
  if (problem)
    throw new Refusal(
      'not-allowed',
      visible(`${file} ${problem}.`),
      `Nothing was restored. ${HOW_TO_LIST} --print shows one.`,
    );
}

async function choose(home: string, top: string, wish: Wish): Promise<Copy[]> {
  for (const file of wish.files) checkTarget(top, file);
  if (wish.files.length > 0) return wish.files.map((file) => lastCopyOf(home, file, wish));
  const copies: Copy[] = [];
  for (const copy of lastCopiesIn(home, top, wish)) {
    // A version that was committed is not lost, and putting it back would undo what came after.
    if (copy.blob === null || !(await wasCommitted(top, relative(top, copy.path), copy.blob, copy.savedAt)))
      copies.push(copy);
  }
  if (copies.length === 0) {
    const everyones = lastCopiesIn(home, top, { before: wish.before });
    throw noCopy(`There is no copy of uncommitted work by ${wish.agent} in ${top}.`, everyones, wish.agent);
  }
  for (const { path } of copies) checkTarget(top, path);
  return copies;
}

/** Makes sure that what a copy would replace can be had again. */
async function secure(
  { home, saveCopies }: Settings,
  top: string,
  { path, room }: Copy,
): Promise<'restored' | 'saved'> {
  if (!statOf(path) || (await isInGit(top, relative(top, path)))) return 'restored';
  const content = contentOf(path);
  if (saveCopies && saveCopy(home, { path, room, agent: REPLACED }, null)) return 'saved';
  if (content && copiesOf(home, path).some((copy) => !copy.ends && bytesOf(copy).equals(content))) return 'restored';
  throw new Refusal(
    'conflict',
    visible(`${path} has uncommitted changes, and no copy of them can be saved from here.`),
    'Nothing was restored. Move the file aside first, or use --print to compare.',
  );
}

/** Restores all of the files, or refuses before it has changed any. */
export async function restoreCopies(settings: Settings, top: string, wish: Wish): Promise<Restored[]> {
  const { home } = settings;
  const plan: Restored[] = [];
  for (const copy of await choose(home, top, wish)) {
    const bytes = bytesOf(copy);
    const last = [...groupBy(copiesOf(home, copy.path), ({ agent }) => agent).values()].map(([newest]) => newest);
    const others = last.filter(
      (one) => !one.ends && one.agent !== REPLACED && one.agent !== copy.agent && !bytesOf(one).equals(bytes),
    );
    const outcome = contentOf(copy.path)?.equals(bytes) ? 'same' : await secure(settings, top, copy);
    plan.push({ copy, outcome, others: others.map(({ agent }) => agent) });
  }
  for (const { copy } of plan.filter(({ outcome }) => outcome !== 'same')) {
    mkdirSync(dirname(copy.path), { recursive: true });
    replaceFile(copy.path, bytesOf(copy));
    chmodSync(copy.path, copy.mode);
  }
  return plan;
}

/** The top of the worktree. A notice names files by their absolute paths, which may be in another worktree of this repository. */
export function checkoutToRestoreIn({ checkout, directory }: Place, [first]: string[]): string {
  if (checkout) return ((first ? checkoutWithin(checkout.repository, dirname(first)) : undefined) ?? checkout).top;
  throw new Refusal(
    'not-found',
    `${visible(directory)} is in no git checkout, and copies are kept only for those.`,
    'Run this in the project, or give --project.',
  );
}
