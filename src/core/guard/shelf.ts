// What `restore` chooses and does. It needs no store, and in a sandbox it goes by the journal as the last hook left it.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { exactRelative, isWithin } from '../../base/paths.js';
import { HUMAN } from '../../base/person.js';
import { someNames, visible } from '../../base/text.js';
import { checkoutWithin, findCheckout } from '../../git/checkout.js';
import { cleanAmong } from '../../git/dirty.js';
import { allLabels, isRemoved, type Journal } from '../../journal/journal.js';
import { dismissLoss, findLoss, type Loss, openLosses, removalsOf } from '../../journal/losses.js';
import { type Outcome, removeDrafts, restoreRemoval, whyNotWritable, writeVersion } from '../../journal/restoring.js';
import type { CopyRow, RemovalRow } from '../../journal/tables.js';
import { readVersion, type Version, versionOf } from '../../journal/versions.js';
import type { Context } from '../config/context.js';
import { ownCommand } from '../config/settings.js';
import { sameName } from '../messages/names.js';
import type { Place } from '../rooms/places.js';
import { freshJournal } from './looks.js';

/** Stands for the author of what `restore` has replaced. */
export const REPLACED = 'replaced';

export interface Wish {
  agent?: string | undefined;
  /** Only copies from before this time. */
  before?: number | undefined;
  loss?: number | undefined;
}

export interface Restored {
  copy: CopyRow;
  /** `same`: the file was like that already. `saved`: what it replaced has a copy now. */
  outcome: 'same' | 'restored' | 'saved';
  /** Other agents whose last copy of the file is different. */
  others: string[];
}

/** The journal to restore from, with the way to say what it lacks. */
export class Shelf {
  readonly top: string;
  readonly #context: Context;
  readonly #journal: Journal | undefined;

  private constructor(context: Context, top: string, journal: Journal | undefined) {
    this.#context = context;
    this.top = top;
    this.#journal = journal;
  }

  static async of(context: Context, top: string): Promise<Shelf> {
    return new Shelf(context, top, await freshJournal(context, top));
  }

  #lacks(problem: string, agent?: string): Refusal {
    const names = this.#all<CopyRow>('SELECT DISTINCT author FROM copies').flatMap(({ author }) =>
      author === REPLACED ? [] : author,
    );
    const isUnknown = agent !== undefined && names.length > 0 && !names.some((name) => sameName(name, agent));
    const list = ownCommand(this.#context.settings, [
      'restore',
      '--list',
      ...(existsSync(this.top) ? ['--project', this.top] : []),
    ]);
    return new Refusal(
      'not-found',
      visible(problem),
      `${isUnknown ? `There are copies by ${someNames(names)}. ` : ''}To see what there is: ${list}`,
    );
  }

  #all<Row>(sql: string, ...params: (string | number)[]): Row[] {
    return this.#journal?.tables.all<Row>(sql, ...params) ?? [];
  }

  #copies({ agent, before = Infinity }: Wish, path?: string): CopyRow[] {
    const sql = 'SELECT * FROM copies WHERE digest IN (SELECT digest FROM blobs)';
    const rows = path === undefined ? this.#all<CopyRow>(sql) : this.#all<CopyRow>(`${sql} AND path = $1`, path);
    return rows
      .filter(({ at, author }) => at < before && (agent === undefined || sameName(author, agent)))
      .sort((a, b) => b.at - a.at || b.key - a.key);
  }

  /** The last copy of each file by each author, the newest first. Those whose work has been committed or discarded are left out. */
  lastCopies(wish: Wish, path?: string): CopyRow[] {
    const last = new Map<string, CopyRow>();
    for (const copy of this.#copies(wish, path))
      if (!last.has(`${copy.author} ${copy.path}`)) last.set(`${copy.author} ${copy.path}`, copy);
    return [...last.values()].filter(({ isOver }) => !isOver || wish.before !== undefined);
  }

  /** The open losses. With `all`, also the removals that did not count as losses, such as the person's own. */
  losses({ agent }: Wish, all = false): Loss[] {
    const losses = this.#journal
      ? openLosses(this.#journal.tables, all ? ['lost', 'rejected', 'doubted', 'dismissed', 'discarded'] : undefined)
      : [];
    // What went during its author's command, which did not name it, may have been the person's doing.
    return losses
      .filter(({ fate, sure, remover }) => fate !== 'discarded' || (!sure && remover !== HUMAN))
      .filter(({ owner }) => agent === undefined || sameName(owner, agent));
  }

  loss(number: number): Loss {
    const loss = this.#journal && findLoss(this.#journal.tables, number);
    if (!loss) throw this.#lacks(`There is no loss ${number} in ${this.top}.`);
    return loss;
  }

  /** The newest, or if the file has lost work since, the one just before that. */
  copyOf(path: string, wish: Wish): CopyRow {
    const copies = this.#copies(wish, path).filter(({ author }) => wish.agent !== undefined || author !== REPLACED);
    const numbers = wish.loss
      ? [this.loss(wish.loss).number]
      : wish.agent || wish.before
        ? []
        : this.losses({}, true).flatMap(({ number, fate }) => (fate === 'discarded' ? [] : number));
    const lost = this.#all<RemovalRow>(
      'SELECT loss, before FROM removals WHERE path = $1 ORDER BY key DESC',
      path,
    ).find(({ loss }) => numbers.includes(loss));
    const copy = copies.find(({ digest }) => digest === lost?.before) ?? (wish.loss ? undefined : copies[0]);
    if (!copy)
      throw this.#lacks(
        `There is no copy of ${join(this.top, path)}${wish.agent ? ` by ${wish.agent}` : ''}.`,
        wish.agent,
      );
    return copy;
  }

  bytesOf({ digest, path }: CopyRow): Buffer {
    const bytes = this.#journal?.tables.blob(digest);
    if (!bytes)
      throw new Refusal(
        'bad-file',
        visible(`The copy of ${path} is damaged.`),
        'Nothing was restored. --before reaches an earlier one.',
      );
    return bytes;
  }

  /** Merges the lost work back in: one loss, or all of an agent's that are open. With `paths`, only in those files. */
  async mend({ loss, agent }: Wish, paths: string[]): Promise<(Outcome & { loss: number })[]> {
    const losses = loss === undefined ? this.losses({ agent }) : [this.loss(loss)];
    const journal = this.#journal;
    if (!journal || losses.length === 0) throw this.#lacks(`${agent} has no open loss in ${this.top}.`, agent);
    removeDrafts(this.top);
    const restore = (removal: RemovalRow) => ({ ...restoreRemoval(journal, removal), loss: removal.loss });
    const outcomes = losses
      .toReversed()
      .flatMap(({ number }) => removalsOf(journal.tables, number))
      .filter(({ path }) => paths.length === 0 || paths.includes(path))
      .map((removal) => ({ removal, outcome: restore(removal) }))
      // A file or a folder that was in the way may be gone by now.
      .map(({ removal, outcome }) => (outcome.result === 'skipped' ? restore(removal) : outcome));
    await freshJournal(this.#context, this.top);
    return outcomes;
  }

  async dismiss(number: number): Promise<void> {
    this.loss(number);
    await this.#journal?.write((tables) => dismissLoss(tables, number));
  }

  /** Makes sure that what a copy would replace can be had again. */
  async #secure(path: string, current: Version | undefined, isInGit: boolean): Promise<'restored' | 'saved'> {
    if (!current || isInGit) return 'restored';
    const copy = { path, author: REPLACED, sure: 1, at: Date.now() } as const;
    const saving =
      this.#context.settings.saveCopies &&
      current.bytes &&
      this.#journal?.write((tables) => tables.addCopy(copy, current, true));
    if (
      saving &&
      (await saving.then(
        () => true,
        () => false,
      ))
    )
      return 'saved';
    if (this.#journal?.tables.blob(current.digest)) return 'restored';
    throw new Refusal(
      'conflict',
      visible(`${join(this.top, path)} has uncommitted changes, and no copy of them can be saved from here.`),
      'Nothing was restored. Move the file aside first, or use --print to compare.',
    );
  }

  /** Replaces whole files, or refuses before it has changed any. With no `paths`, all of an agent's. */
  async replace(wish: Wish, paths: string[]): Promise<Restored[]> {
    const refuseUnwritable = (path: string): void => {
      const why = whyNotWritable(this.top, join(this.top, path));
      if (why)
        throw new Refusal(
          'not-allowed',
          visible(`${join(this.top, path)} ${why}.`),
          'Nothing was restored. --print shows a copy.',
        );
    };
    paths.forEach(refuseUnwritable);
    const copies =
      paths.length > 0
        ? paths.map((path) => this.copyOf(path, wish))
        : this.lastCopies(wish).filter(({ isOver }) => !isOver);
    if (copies.length === 0)
      throw this.#lacks(`There is no copy of uncommitted work by ${wish.agent} in ${this.top}.`, wish.agent);
    const plan: (Restored & { version: Version })[] = [];
    const clean = await cleanAmong(
      this.top,
      copies.map(({ path }) => path),
    );
    for (const copy of copies) {
      const { path, digest, mode, author } = copy;
      refuseUnwritable(path);
      const [version, current] = [versionOf(this.bytesOf(copy), mode), readVersion(join(this.top, path))];
      const others = this.lastCopies({}, path).filter(
        (one) => one.author !== REPLACED && one.author !== author && one.digest !== digest,
      );
      const outcome =
        current?.digest === digest && current.mode === mode
          ? 'same'
          : await this.#secure(path, current, clean.has(path));
      plan.push({ copy, version, outcome, others: others.map((one) => one.author) });
    }
    for (const { copy, version } of plan.filter(({ outcome }) => outcome !== 'same'))
      writeVersion(this.top, join(this.top, copy.path), version);
    await freshJournal(this.#context, this.top);
    return plan;
  }

  pathOf(file: string): string {
    return exactRelative(this.top, file);
  }
}

/** The worktrees of the place's repository that have been removed, and still have a journal. */
export function removedWorktrees({ settings }: Context, { checkout }: Place): string[] {
  return allLabels(settings.home).flatMap(({ top, repository }) =>
    repository === checkout?.repository && isRemoved(top) ? top : [],
  );
}

/** The top of the worktree. A file may lie in another worktree of this repository, in a submodule, or for reading, in one that is gone. */
export function checkoutToRestoreIn(
  { settings }: Context,
  { checkout, directory }: Place,
  file: string | undefined,
  reads: boolean,
): string {
  const own = file === undefined ? undefined : findCheckout(dirname(file));
  if (file !== undefined && reads) {
    const tops = allLabels(settings.home).filter(({ top }) => isWithin(top, file) && isWithin(own?.top ?? top, top));
    const [nearest] = tops.sort((a, b) => b.top.length - a.top.length);
    if (nearest) return nearest.top;
  }
  if (checkout && own && isWithin(checkout.top, own.top)) return own.top;
  if (checkout) return ((file ? checkoutWithin(checkout.repository, dirname(file)) : undefined) ?? checkout).top;
  throw new Refusal(
    'not-found',
    `${visible(directory)} is in no git checkout, and copies are kept only for those.`,
    'Run this in the project, or give --project.',
  );
}
