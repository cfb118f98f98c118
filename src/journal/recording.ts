// Writing down what one look has found: each file's new weave and copy, and the work that has left or come back.
import type { Stats } from 'node:fs';
import { attempt } from '../base/errors.js';
import { groupBy } from '../base/lists.js';
import { once } from '../base/once.js';
import { HUMAN } from '../base/person.js';
import { quote } from '../base/text.js';
import { type Attribution, attribute, type Bystanders, type Call, type Sighting } from './attribution.js';
import { callOf, callRows, runningSubagents, setSpent } from './calls.js';
import { type Fate, fateOf } from './fates.js';
import { isOpaque, isTrivial, sameLines, skeletonOf, wordsOf } from './lines.js';
import { closeCommitted, closeRemoval, isBack, piecesOf } from './losses.js';
import { type Glimpse, isReformatted, noteChange, readersOf, see, setSeenAs, shapeOf } from './seen.js';
import { type Piece, Step } from './step.js';
import type { CallRow, FileRow, LossRow, RemovalRow, Tables } from './tables.js';
import { linesOf, readVersion, stampOf, type Version } from './versions.js';
import { authorKey, inHead, marksOf, onDisk, packWeave, textsOf, type Weave, workIn } from './weave.js';
import { turnsOf, weaveOf } from './work.js';

export interface Company extends Bystanders {
  /** Whether an agent other than this one is active in the checkout. */
  hasOther(agent: string): boolean;
}

export const UNKNOWN_COMPANY: Company = { hasUnhooked: true, claimant: () => undefined, hasOther: () => true };

export interface Sight {
  path: string;
  file: string;
  stats: Stats | undefined;
  /** As `readDirty` gives it. Undefined if git finds the file clean. */
  head: string | undefined;
  /** Given where HEAD's version is not the one that the journal has. */
  headLines: string[] | undefined;
}

interface Circumstances {
  commit: string;
  keepsContent: boolean;
  company: Company;
  lookedAt: number;
}

interface Entry extends Sight {
  step: Step;
  earlier: FileRow | undefined;
  version: Version | undefined;
  disk: string[];
  author: Attribution;
}

/** A write in the same tick of the file system's clock would leave the stamp as it is. */
const TICK_MS = 5;
/** Of one file's earlier removals, so many are looked for in a change. */
const MOST_REMEMBERED = 20;

export class Recording {
  readonly #tables: Tables;
  readonly #circumstances: Circumstances;
  readonly #rows: CallRow[];
  readonly #calls: Call[];
  readonly #now = Date.now();
  readonly #entries: Entry[] = [];
  readonly #troubles: string[] = [];
  readonly #numbers = new Map<string, number>();

  constructor(tables: Tables, circumstances: Circumstances) {
    this.#tables = tables;
    this.#circumstances = circumstances;
    this.#rows = callRows(tables);
    this.#calls = this.#rows.filter(({ kind }) => kind !== 'subagent').map(callOf);
  }

  /** False if the file could not be recorded. */
  add(sight: Sight): boolean {
    const { path, file, stats, head, headLines } = sight;
    const { keepsContent, company } = this.#circumstances;
    const earlier = this.#tables.get<FileRow>('SELECT * FROM files WHERE path = $1', path);
    const read = attempt(() => ({ version: readVersion(file, stats) }));
    const weave: Weave | undefined = earlier
      ? weaveOf(this.#tables, path)
      : (headLines ?? []).map((text) => ({ text }));
    if (!read) this.#troubles.push(`${quote(path)} cannot be read, so it has no copy`);
    if (!weave) {
      this.#troubles.push(`the record of ${quote(path)} was damaged, so who wrote its lines is no longer known`);
      this.#tables.run('DELETE FROM files WHERE path = $1', path);
    }
    if (!read || !weave) return false;

    const { version } = read;
    const was = textsOf(onDisk(weave));
    // The same bytes stay the same lines, also when `saveCopies` has changed since.
    const isAsItWas = earlier?.digest === version?.digest && earlier?.mode === version?.mode && earlier?.head === head;
    const disk = earlier && isAsItWas ? was : linesOf(version, keepsContent);
    const words = once(() => {
      const wordsIn = (lines: string[]): Set<number> => wordsOf(lines.slice(1).join(''));
      const [before, after] = [wordsIn(was), wordsIn(disk)];
      return {
        before,
        brought: [...after].filter((word) => !before.has(word)),
        taken: [...before].filter((word) => !after.has(word)),
        isBlind: disk.some(isOpaque),
      };
    });
    // A file that stayed as it was has changed only against HEAD, at a time that is not known.
    const isSame = earlier
      ? earlier.digest === (version?.digest ?? '')
      : (stats?.ctimeMs ?? 0) < this.#tables.lookedAt - 1000 && this.#hasMoved;
    const sighting: Sighting = { path, changedAt: isSame ? undefined : stats?.ctimeMs, words };
    const author = attribute(sighting, this.#calls, company, this.#now);
    const { by, subagent, sure, call, isDeliberate } = author;
    const step = new Step(weave, {
      head: head === undefined ? disk : (headLines ?? textsOf(inHead(weave))),
      disk,
      mark: { by, subagent, sure, at: this.#now },
      isDeliberate,
      words: call?.words,
      turnStart: turnsOf(this.#tables, by).at(-1) ?? 0,
    });
    this.#entries.push({ ...sight, step, earlier, version, disk, author });
    return true;
  }

  get #hasMoved(): boolean {
    return (this.#tables.fact('commit') ?? this.#circumstances.commit) !== this.#circumstances.commit;
  }

  /** Returns what the person should know. */
  finish(): string[] {
    for (const entry of this.#entries) this.#takeBack(entry);
    const rejoined = this.#followMoves();
    for (const entry of this.#entries) this.#store(entry);
    this.#tellReaders();
    for (const removal of rejoined) closeRemoval(this.#tables, removal);
    const spent = this.#entries.flatMap(({ path, author }) => author.spends.map((call) => ({ call, path })));
    for (const [call, files] of groupBy(spent, (one) => one.call))
      setSpent(
        this.#tables,
        call,
        files.map(({ path }) => path),
      );
    return this.#troubles;
  }

  /** Whoever has changed a file has seen it. Reformatting is no change. */
  #tellReaders(): void {
    const { keepsContent } = this.#circumstances;
    const changed: (Glimpse & { by: string })[] = [];
    for (const { path, stats, step, disk, version, author } of this.#entries) {
      const { by, sure, isDeliberate } = author;
      const now = { path, stamp: stampOf(stats), shape: keepsContent ? '' : shapeOf(version) };
      const readers = readersOf(this.#tables, path);
      const change = { ...now, at: this.#now, before: step.before, after: disk, isExact: isDeliberate };
      noteChange(this.#tables, readers, { ...change, author: by, sure: sure ? 1 : 0 }, keepsContent);
      if (readers.length > 0) setSeenAs(this.#tables, now);
      if (by !== HUMAN && !sameLines(step.before, disk) && (isDeliberate || !isReformatted(step.before, disk)))
        changed.push({ ...now, by });
    }
    for (const [by, files] of groupBy(changed, (one) => one.by)) see(this.#tables, by, files);
  }

  /** Work that left this file earlier keeps its author when it comes back, as from a stash, a `restore` or an undone commit. */
  #takeBack({ path, step, disk, author }: Entry): void {
    const sql = `SELECT removals.*, fate, owner FROM removals JOIN losses ON number = loss WHERE path = $1 AND isOpen = 1 ORDER BY key DESC LIMIT ${MOST_REMEMBERED}`;
    for (const removal of this.#tables.all<RemovalRow & Pick<LossRow, 'fate' | 'owner'>>(sql, path)) {
      const { fate, owner, key } = removal;
      const isTyped = author.isDeliberate && (fate === 'committed' || (fate !== 'lost' && owner !== author.by));
      if (isTyped || (fate === 'committed' && !this.#hasMoved)) continue;
      const pieces = piecesOf(removal);
      // Anyone may delete the same lines again, so deletions alone prove little.
      const isWeak = pieces.every(({ added }) => added.length === 0) && !author.call?.moves.has(path);
      const left = pieces.filter((piece) =>
        isWeak
          ? author.isDeliberate || !step.adopt({ ...piece, mark: { ...piece.mark, sure: false } })
          : !step.adopt(piece),
      );
      // A damaged row has no pieces, which does not mean that they are back.
      const isOpen = (left.length > 0 || pieces.length === 0) && !(fate !== 'committed' && isBack(removal, disk));
      if (left.length === pieces.length && isOpen) continue;
      this.#tables.run(
        'UPDATE removals SET pieces = $2, isOpen = $3 WHERE key = $1',
        key,
        JSON.stringify(left),
        Number(isOpen),
      );
      // Undoing a removal takes nothing from whoever removed it.
      if (!step.hasUnstruck) step.gone = step.gone.filter(({ added }) => added.length > 0);
    }
  }

  /** Work that went from one place and came to another was moved, as by a rename. Returns the removals of earlier looks that turn out to be moves. */
  #followMoves(): RemovalRow[] {
    const arrivals = groupBy(
      this.#entries.flatMap(({ step }) => [...new Set(step.freshKeys)].map((key) => ({ key, step }))),
      ({ key }) => key,
    );
    const placesOf = (piece: Piece): Step[] => {
      const first = piece.added.find(({ text }) => !isTrivial(text));
      return (first && arrivals.get(skeletonOf(first.text))?.map(({ step }) => step)) ?? [];
    };
    const hasMoved = (piece: Piece): boolean => placesOf(piece).some((step) => step.adopt(piece));
    for (const { step, head } of this.#entries)
      step.gone = step.gone.filter((piece) => {
        // A file that is clean has no weave to keep the piece in.
        if (head === undefined || !step.hasStruck(piece)) return !hasMoved(piece);
        if (!placesOf(piece).some((place) => place.hasBrought(piece))) return true;
        step.keepMoved(piece);
        return false;
      });
    // A look may come between the two halves of a move.
    const held = 'SELECT removals.* FROM removals JOIN losses ON number = loss WHERE isSettled = 0 AND isOpen = 1';
    return arrivals.size > 0 ? this.#tables.all<RemovalRow>(held).filter((one) => piecesOf(one).every(hasMoved)) : [];
  }

  #store(entry: Entry): void {
    const { path, stats, head, step, earlier, version, author } = entry;
    const { keepsContent, lookedAt } = this.#circumstances;
    const { weave } = step;
    // A change of line endings alone is no line's, and must still be someone's.
    const [header] = weave;
    if (head !== undefined && header && marksOf(weave).length === 0 && step.isRespelt)
      weave.splice(0, 1, { ...header, removedBy: step.mark }, { ...header, addedBy: step.mark });
    const work = workIn(weave);
    const { digest = '', mode = 0 } = version ?? {};
    const isChanged = !earlier || earlier.digest !== digest || earlier.mode !== mode;
    // Whoever restores or formats another's work, and has none in the file, makes a copy of that other's.
    const { by, sure } =
      step.committed.length > 0 || work.some((one) => one.by === author.by) ? author : (work[0] ?? author);
    if (isChanged && (head !== undefined || step.committed.length > 0))
      this.#tables.addCopy({ path, author: by, sure: sure ? 1 : 0, at: this.#now }, version, keepsContent);
    if (head === undefined) this.#tables.run('DELETE FROM files WHERE path = $1', path);
    else {
      const stamp = Date.now() - (stats?.ctimeMs ?? 0) < TICK_MS ? 'unsure' : stampOf(stats);
      this.#tables.put('files', { path, stamp, head, digest, mode, lookedAt, work: JSON.stringify(work) });
      this.#tables.put('weaves', { path, weave: packWeave(weave) });
    }

    const isAll = (by: string): boolean => !work.some((one) => one.by === by);
    closeCommitted(this.#tables, path, step.committed);
    for (const [by, pieces] of groupBy(step.committed, ({ mark }) => mark.by))
      this.#remember(entry, pieces, 'committed', isAll(by));
    for (const pieces of groupBy(step.gone, ({ mark }) => authorKey(mark)).values()) {
      const [{ mark }] = pieces;
      const skeleton = (side: 'added' | 'removed'): string =>
        skeletonOf(pieces.flatMap((piece) => textsOf(piece[side])).join(''));
      const fate = fateOf({
        owner: {
          ...mark,
          sure: pieces.every(({ mark: one, added }) => one.sure && added.every(({ addedBy }) => addedBy?.sure)),
        },
        remover: author,
        isAll: isAll(mark.by),
        isFormatting:
          skeleton('added') === skeleton('removed') ||
          pieces.every(({ mark: one, added }) => one.isLayout && added.every(({ addedBy }) => addedBy?.isLayout)),
        isSubagentRunning: runningSubagents(this.#rows, mark.by).includes(mark.subagent ?? ''),
        hasCompany: this.#circumstances.company.hasOther(mark.by),
      });
      if (fate) this.#remember(entry, pieces, fate, isAll(mark.by));
    }
  }

  #remember(entry: Entry, pieces: [Piece, ...Piece[]], fate: Fate, isAll: boolean): void {
    const { path, step, earlier, version } = entry;
    const owner = pieces[0].mark.by;
    const patch = fate === 'committed' ? undefined : step.patchOf(pieces);
    const isWhole = patch?.with.some(isOpaque) || sameLines(patch?.with ?? [], step.before);
    this.#tables.put('removals', {
      loss: this.#numberOf(owner, fate, entry.author),
      path,
      isOpen: 1,
      before: earlier?.digest ?? '',
      mode: earlier?.mode ?? 0,
      exactFrom: patch && isWhole ? (version?.digest ?? '') : null,
      pieces: JSON.stringify(pieces),
      patch: patch ? JSON.stringify(patch) : null,
    });
    if (isAll && (fate === 'committed' || fate === 'discarded'))
      this.#tables.run('UPDATE copies SET isOver = 1 WHERE path = $1 AND isOver = 0 AND author = $2', path, owner);
  }

  /** All that one call takes from one author has one number, however many looks it takes to see it. */
  #numberOf(owner: string, fate: Fate, { by, sure, call }: Attribution): number {
    const tables = this.#tables;
    const heldBy = (this.#calls.find(({ hides }) => hides) ?? call)?.key ?? null;
    const key = JSON.stringify([owner, fate, by, heldBy]);
    const isNews = fate === 'lost' || fate === 'doubted';
    const held =
      'SELECT number FROM losses WHERE isSettled = 0 AND owner = $1 AND fate = $2 AND remover = $3 AND heldBy = $4';
    const number =
      this.#numbers.get(key) ??
      tables.get<LossRow>(held, owner, fate, by, heldBy)?.number ??
      tables.put('losses', {
        owner,
        fate,
        at: this.#now,
        remover: by,
        sure: 1,
        heldBy,
        since: Math.floor(Number(tables.fact('lookedAt') ?? this.#now)),
        head: tables.fact('commit') ?? '',
        isSettled: Number(!isNews),
        ownerTold: Number(!isNews),
        removerTold: Number(fate !== 'lost' || !call || by === owner),
      });
    if (!sure) tables.run('UPDATE losses SET sure = 0 WHERE number = $1', number);
    this.#numbers.set(key, number);
    return number;
  }
}
