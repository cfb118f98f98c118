// A worktree as it would be after the earlier parts of a command. Git is asked for its status once.
// Files are named as git names them: from the top, with forward slashes.

import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { once } from '../../base/once.js';
import { exactRelative } from '../../base/paths.js';
import { type Checkout, currentBranch, findCheckout } from '../../git/checkout.js';
import { unfinishedIn } from '../../git/committing.js';
import { type Commit, listCommits } from '../../git/revisions.js';
import { listStashes, type Stash } from '../../git/stashes.js';
import { INTENDED, type Versions } from '../../git/status.js';
import { listFiles, uncommittedVersions } from '../../git/uncommitted.js';
import type { Budget } from '../budget.js';
import type { Effect, Offer, StandIn } from '../effects.js';
import { commandLine, isKnown } from '../unknown.js';

/** What a worktree needs of the scene that holds it. */
interface Scene {
  budget: Budget;
  effects: Effect[];
  start: string;
  spell(path: string): string;
}

const COMMITTED = 'committed';

export const isStaged = ({ head, index }: Versions): boolean => index !== head && index !== INTENDED;
export const isUnstaged = ({ index, work }: Versions): boolean => index !== undefined && work !== index;
export const isUntracked = ({ index, work }: Versions): boolean => index === undefined && work !== undefined;
export const isTrackedChange = (file: Versions): boolean => isStaged(file) || isUnstaged(file);
export const isDirty = ({ head, index, work }: Versions): boolean => head !== index || index !== work;

/** Whether a file is one of these, or in one of them. The top is the empty name. */
export function isBelow(roots: string[]): (file: string) => boolean {
  const all = new Set(roots);
  return (file) => {
    for (let end = file.length; end > 0; end = file.lastIndexOf('/', end - 1))
      if (all.has(file.slice(0, end))) return true;
    return all.has('');
  };
}

/** A stash that the command itself makes holds the versions that it hides. */
export type StackedStash = Stash | Map<string, Versions>;

export class Worktree {
  readonly checkout: Checkout;
  readonly top: string;
  branch: string | undefined;
  readonly newBranches = new Set<string>();
  /** The command has changed HEAD, so git's answers about it are out of date. */
  moved = false;
  /** We can no longer tell what is uncommitted, so nothing more is reported. */
  lost = false;
  #scene: Scene;
  #now = new Map<string, Versions>();
  #changed = new Map<string, Versions>();
  #pending: [file: string, exists: boolean][] = [];
  #writes = 0;
  #tracked: Set<string> | undefined;

  constructor(checkout: Checkout, scene: Scene) {
    [this.checkout, this.top, this.#scene] = [checkout, checkout.top, scene];
    this.branch = currentBranch(this.top);
  }

  relative(path: string): string {
    return exactRelative(this.top, path);
  }

  absolute(file: string): string {
    return join(this.top, file);
  }

  /** Whether git keeps this file or folder, as it does `MERGE_HEAD` during a merge. */
  keeps(name: string): boolean {
    return existsSync(join(this.checkout.gitDir, name));
  }

  ask<Args extends unknown[], Answer>(question: (top: string, ...args: Args) => Answer, ...args: Args): Answer {
    this.#scene.budget.spend('git processes');
    return question(this.top, ...args);
  }

  list(directory: string, flags: string[], specs: string[]): Promise<string[] | undefined> {
    return this.ask(() => listFiles(directory, flags, specs));
  }

  readonly stashes = once(() => this.ask(listStashes));
  readonly stack = once(async (): Promise<StackedStash[]> => [...(await this.stashes())]);

  readonly #status = once(async () => {
    const files = await this.ask(uncommittedVersions);
    if (files) this.#now = files;
    else this.lost = true;
  });

  /** The files of the real index. Few commands need them. */
  async tracked(): Promise<Set<string>> {
    this.#tracked ??= new Set(await this.list(this.top, ['--cached'], []));
    return this.#tracked;
  }

  /** Is put off until `load`, so that a command which only writes files starts no git. */
  changeOnDisk(file: string, exists: boolean): void {
    this.#pending.push([file, exists]);
  }

  /** Must come before any look at versions. */
  async load(): Promise<void> {
    await this.#status();
    for (const [file, exists] of this.#pending.splice(0)) {
      if (!this.#now.has(file)) await this.tracked();
      this.set(file, { work: exists ? this.newVersion() : undefined });
    }
  }

  newVersion(): string {
    return `written ${++this.#writes}`;
  }

  /** Before the command. Nothing if the file is clean. */
  original(file: string): Versions | undefined {
    return this.#now.get(file);
  }

  get(file: string): Versions {
    const clean = this.#tracked?.has(file) ? COMMITTED : undefined;
    return this.#changed.get(file) ?? this.#now.get(file) ?? { head: clean, index: clean, work: clean };
  }

  set(file: string, versions: Partial<Versions>): void {
    this.#changed.set(file, { ...this.get(file), ...versions });
  }

  /** Of the files that are uncommitted, or that the command has touched. */
  where(test: (versions: Versions, file: string) => boolean): string[] {
    const files = [...this.#now.keys(), ...[...this.#changed.keys()].filter((file) => !this.#now.has(file))];
    this.#scene.budget.spend('comparisons', files.length);
    return files.filter((file) => test(this.get(file), file));
  }

  /** Those that hold uncommitted changes now. What the command itself writes is nobody else's work. */
  #atStake(files: string[]): string[] {
    return this.lost ? [] : files.filter((file) => this.#now.has(file)).map((file) => this.absolute(file));
  }

  /** Whether earlier parts of the command have put a file in the index or on disk, or taken it out. */
  #hasComeOrGone(file: string): boolean {
    const [before, after] = [this.#now.get(file), this.get(file)];
    return !before?.index !== !after.index || !before?.work !== !after.work;
  }

  /**
   * `offer` gets files as git names them. It runs without the earlier parts of the command, so it is not made for files
   * that depend on those.
   */
  report(
    kind: 'discard' | 'stage',
    files: string[],
    offer: Offer = () => undefined,
    { byLines = [], ...more }: StandIn & { staged?: Map<string, string> } = {},
  ): void {
    const paths = this.#atStake(files);
    if (paths.length === 0) return;
    const dependent = new Set(files.filter((file) => this.#hasComeOrGone(file)));
    const offerFor = (own: string[]) =>
      own.length === 0 || own.some((file) => dependent.has(file)) ? undefined : offer(own);
    this.#scene.effects.push({
      kind,
      top: this.top,
      paths,
      ...more,
      byLines: unfinishedIn(this.checkout) ? [] : this.#atStake(byLines),
      offer: (own) => offerFor(own.map((path) => this.relative(path))),
    });
  }

  /** `adding` gives the arguments of `git worktree add` that would check the same out in a folder. */
  reportMove(files: string[], adding?: (folder: string) => string[]): void {
    const paths = this.#atStake(files);
    const offer = (folder: string) => adding && this.command(['worktree', 'add', ...adding(folder)]);
    if (paths.length > 0) this.#scene.effects.push({ kind: 'move-branch', top: this.top, paths, offer });
  }

  /** The commits that these arguments of `git log` give would leave the branch. */
  async reportDropped(revisions: string[], most?: number): Promise<Commit[]> {
    const commits = this.moved || !revisions.every(isKnown) ? [] : await this.ask(listCommits, revisions, most);
    if (commits.length > 0) this.#scene.effects.push({ kind: 'drop-commits', top: this.top, commits });
    return commits;
  }

  /** A git command for this worktree, and for just these files if any are given, to be run where the original starts. */
  command(args: string[], files: string[] = []): string | undefined {
    const scene = this.#scene;
    const startsHere = findCheckout(scene.start)?.top === this.top;
    const specs = files
      .map((file) => (startsHere ? scene.spell(this.absolute(file)).split(sep).join('/') : file))
      .map((spec) => (/^:|[*?[\\]/.test(spec) ? `:(literal)${spec}` : spec));
    const where = startsHere ? [] : ['-C', scene.spell(this.top)];
    return commandLine(['git', ...where, ...args, ...(specs.length > 0 ? ['--', ...specs] : [])]);
  }
}
