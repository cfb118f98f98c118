// What one look does to one file's weave: first HEAD's change, then the disk's. No git, disk or clock is asked here.
import { groupBy } from '../base/lists.js';
import { HUMAN } from '../base/person.js';
import {
  align,
  hunksOf,
  isHeader,
  isOpaque,
  isTrivial,
  keyOf,
  looseKeyOf,
  resembles,
  sameLines,
  skeletonOf,
  wordsOf,
} from './lines.js';
import { findReformatting, withoutFalsePairs } from './reformatting.js';
import {
  authorKey,
  inHead,
  isSuperseded,
  type Line,
  type Mark,
  marksOf,
  matchLines,
  onDisk,
  textsOf,
  type Weave,
  weaveIn,
  withoutTakenBack,
} from './weave.js';

/** One stretch of one author's work that has left the weave. */
export interface Piece {
  mark: Mark;
  /** Each with whoever had added it: another, where that one had rewritten the author's line. */
  added: Line[];
  removed: Line[];
}

export interface Change {
  head: string[];
  disk: string[];
  mark: Mark;
  /** Its call named the file as something to write, so nothing in it counts as reformatting. */
  isDeliberate: boolean;
  /** The words of the call's own text. */
  words: Set<number> | undefined;
  /** When its author's present turn began. */
  turnStart?: number;
}

const ownerOf = ({ addedBy }: Line): string => (addedBy ? authorKey(addedBy) : '');

export class Step {
  /** Work that the new HEAD holds. */
  readonly committed: Piece[] = [];
  /** Work that the change has removed, other than by an edit in place. */
  gone: Piece[] = [];
  /** The file's lines before the change. */
  readonly before: string[];
  /** The change has brought back what an agent's edit had taken of another's work. */
  hasUnstruck = false;
  readonly #head: string;
  #lines: Weave;
  readonly #change: Change;
  readonly #layout: Mark;
  /** The lines that the change has added, and those of HEAD that it has removed. They may yet prove to be another's. */
  readonly #fresh = new Set<Line>();
  readonly #taken = new Set<Line>();
  /** Lines that are neither in HEAD nor on disk any more, and that nothing builds on. */
  readonly #dropped = new Set<Line>();
  /** Another agent's lines that the change has removed on purpose. That builds on the work of which they were part. */
  readonly #struck = new Set<Line>();
  /** Authors who have moved on from what was taken back of their work, by editing the file or getting it back. */
  readonly #movedOn = new Set<string>();

  /** This changes the weave's lines in place, so the caller must not use that weave again. */
  constructor(weave: Weave, change: Change) {
    this.before = textsOf(onDisk(weave));
    this.#head = change.head.join('');
    this.#lines = weave;
    this.#change = change;
    this.#layout = { ...change.mark, isLayout: true };
    if (change.isDeliberate) this.#movedOn.add(change.mark.by);
    if (!sameLines(textsOf(inHead(weave)), change.head)) this.#followHead();
    this.#followDisk();
  }

  #followHead(): void {
    const { head, mark } = this.#change;
    const before = new Set(inHead(this.#lines));
    const version = matchLines(this.#lines, [...before], head).map((line, at) => line ?? this.#arrived(head[at] ?? ''));
    const after = new Set(version);
    this.#lines = weaveIn(this.#lines, before, version, (line) => this.#taken.has(line));
    let piece: Piece | undefined;
    const pieceOf = (by: Mark): Piece => {
      if (!piece || authorKey(piece.mark) !== authorKey(by)) {
        piece = { mark: by, added: [], removed: [] };
        this.committed.push(piece);
      }
      return piece;
    };
    for (const line of this.#lines) {
      if (after.has(line) && line.addedBy) {
        pieceOf(line.addedBy).added.push({ ...line });
        line.addedBy = undefined;
      } else if (after.has(line) || !before.has(line)) piece = undefined;
      else if (line.removedBy) {
        pieceOf(line.removedBy).removed.push(line);
        this.#dropped.add(line);
      } else if (line.returned) {
        pieceOf(line.returned.removedBy).removed.push({ ...line });
        Object.assign(line, { addedBy: line.returned.by, returned: undefined });
      } else {
        line.addedBy = mark;
        this.#fresh.add(line);
      }
    }
    this.#lines = this.#lines.filter((line) => !this.#dropped.has(line));
  }

  /** A line that has come into HEAD, and is not on disk unless the disk's change brings it too. */
  #arrived(text: string): Line {
    const line = { text, removedBy: this.#change.mark };
    this.#taken.add(line);
    return line;
  }

  #followDisk(): void {
    const { disk, mark, isDeliberate } = this.#change;
    const side = onDisk(this.#lines);
    const found = this.#withoutChanceReturns(matchLines(this.#lines, side, disk));
    const matches = isDeliberate ? found : withoutFalsePairs(side, disk, found);
    const version = disk.map((text, at) => Object.assign(matches[at] ?? { addedBy: mark }, { text }));
    const [before, after, matched] = [new Set(side), new Set<Line>(version), new Set(matches)];
    const woven = weaveIn(this.#lines, before, version, (line) => !matched.has(line));
    this.#lines = [];
    let region: Line[] = [];
    for (const line of [...woven, undefined]) {
      if (line && !(before.has(line) && after.has(line))) {
        region.push(line);
        continue;
      }
      const removed = region.filter((one) => before.has(one));
      const brought = region.filter((one) => after.has(one));
      const settled = removed.length + brought.length > 0 ? this.#settle(region, removed, brought) : region;
      for (const one of [...settled, ...(line ? [line] : [])]) this.#lines.push(one);
      region = [];
    }
    if (disk.length === 0) this.#addRemovalsToPieces();
  }

  /** A bracket or an empty line among new lines is new too, even if another author had removed one like it there. */
  #withoutChanceReturns(matches: (Line | undefined)[]): (Line | undefined)[] {
    const isChance = (line: Line | undefined): boolean =>
      !line ||
      (isTrivial(line.text) && !isHeader(line.text) && !this.#taken.has(line) && line.removedBy?.by !== this.mark.by);
    const places = matches.map((line, at) => (line && !line.removedBy ? at : -1));
    for (const { start, end } of hunksOf(places, matches.length)) {
      const stretch = matches.slice(start, end);
      if (stretch.includes(undefined) && stretch.every(isChance)) matches.fill(undefined, start, end);
    }
    return matches;
  }

  /** Between two lines that stay, `removed` gave way to `brought`. Returns the region in its final order. */
  #settle(region: Line[], removed: Line[], brought: Line[]): Line[] {
    const { mark, isDeliberate, turnStart = 0 } = this.#change;
    const arriving = new Set(brought);
    const fresh = brought.filter(({ removedBy }) => !removedBy);
    // Lines that came with a commit are new text too, as when a commit hook formats what it commits.
    const written = brought.filter((line) => !line.removedBy || this.#taken.has(line));
    const undone = brought.filter((line) => line.removedBy && !this.#taken.has(line));
    const isReformatting = !isDeliberate && undone.length === 0 && removed.length > 0;
    const { sources, replaced } = isReformatting ? findReformatting(removed, written) : findReformatting([], []);
    for (const line of fresh) {
      const source = sources.get(line);
      line.addedBy = source ? (source.addedBy ?? this.#layout) : mark;
      if (!source?.addedBy) this.#fresh.add(line);
    }

    const pieces = new Map<string, Piece>();
    const pieceOf = (by: Mark): Piece => {
      const piece = pieces.get(authorKey(by)) ?? { mark: by, added: [], removed: [] };
      pieces.set(authorKey(by), piece);
      return piece;
    };
    // Without content there is no telling which of the lines went.
    const isBlind = fresh.length > 0 && textsOf([...removed, ...fresh]).some(isOpaque);
    for (const line of undone) {
      if (!line.removedBy || isBlind) continue;
      if (line.addedBy && line.removedBy.took === 'lost') {
        this.hasUnstruck = true;
        continue;
      }
      if (!line.removedBy.isLayout && this.#editsOver(line.removedBy))
        line.returned = { removedBy: line.removedBy, by: mark };
      const piece = pieceOf(line.removedBy);
      piece.removed.push(line);
      // A piece that holds a real deletion is more than formatting.
      if (!line.removedBy.isLayout) piece.mark = line.removedBy;
    }
    for (const line of brought) {
      line.removedBy = undefined;
      this.#taken.delete(line);
    }
    // Whoever changes a line of HEAD that another has only reformatted, changes that line of HEAD.
    for (const [at, line] of undone.length === 0 ? region.entries() : []) {
      const source = region[at - 1];
      if (!line.addedBy?.isLayout || line.removedBy || arriving.has(line) || replaced.has(line)) continue;
      replaced.add(line);
      if (source?.removedBy && !source.addedBy && source.removedBy.by === line.addedBy.by) source.removedBy = mark;
    }
    const isUndoneAgain = (line: Line): boolean => line.returned !== undefined && fresh.length === 0;
    const rewritten = region.filter((line) => line.addedBy && line.removedBy && !isSuperseded(line));
    for (const [owner, lines] of groupBy(removed, ownerOf)) {
      const left = lines.filter((line) => !replaced.has(line) && !this.#fresh.has(line) && !isUndoneAgain(line));
      const isInPlace = isBlind || this.#isEditInPlace(left, written);
      for (const line of lines) {
        line.removedBy = replaced.has(line) || (sources.size > 0 && isTrivial(line.text)) ? this.#layout : mark;
        if (isUndoneAgain(line)) {
          Object.assign(line, { removedBy: line.returned?.removedBy, returned: undefined });
          this.hasUnstruck = true;
        } else if (!line.addedBy) this.#taken.add(line);
        else if (replaced.has(line) || this.#fresh.delete(line)) this.#dropped.add(line);
        else if (line.addedBy.by === mark.by ? !(isDeliberate && line.addedBy.at < turnStart) : !isInPlace) {
          this.#dropped.add(line);
          if (this.#editsOver(line.addedBy)) this.#struck.add(line);
        }
      }
      const [{ addedBy }] = lines;
      if (!addedBy || isInPlace || left.length === 0) continue;
      // Whoever's line these had rewritten loses them too.
      const bases = rewritten.flatMap((line) =>
        line.addedBy && line.removedBy && authorKey(line.removedBy) === owner ? line.addedBy : [],
      );
      for (const piece of new Set([addedBy, ...bases].map(pieceOf))) piece.added = piece.added.concat(left);
    }
    const place = new Map(region.map((line, at) => [line, at]));
    const inOrder = (a: Line, b: Line): number => (place.get(a) ?? 0) - (place.get(b) ?? 0);
    for (const piece of pieces.values()) this.gone.push({ ...piece, added: piece.added.sort(inOrder) });

    // A reformatted line follows the one that it stands for, so that each author's version keeps its order.
    if (sources.size === 0 || brought.length > fresh.length) return region;
    let last = -1;
    for (const line of fresh) {
      last = Math.max(last, place.get(sources.get(line) as Line) ?? last);
      place.set(line, last + 0.5);
    }
    return region.sort(inOrder);
  }

  /** The change is one agent's edit, and that mark is another agent's. */
  #editsOver({ by }: Mark): boolean {
    return this.#change.isDeliberate && ![this.mark.by, HUMAN].includes(by);
  }

  /** The new lines are like the old, or the call's own text has all the words that went, so its author knew of them. */
  #isEditInPlace(old: Line[], written: Line[]): boolean {
    if (written.length === 0) return false;
    const [before, after] = [textsOf(old), textsOf(written)];
    const [{ words }, kept] = [this.#change, wordsOf(after.join(''))];
    const content = before.filter((text) => !isHeader(text)).join('');
    return (
      resembles(before, after) ||
      (words !== undefined && [...wordsOf(content)].every((word) => kept.has(word) || words.has(word)))
    );
  }

  /** A deleted file comes back whole, so the lines that an author had removed from it are part of what it lost. */
  #addRemovalsToPieces(): void {
    const pieces = new Map(this.gone.map((piece) => [authorKey(piece.mark), piece]));
    for (const line of inHead(this.#lines))
      if (line.removedBy && !this.#taken.has(line)) pieces.get(authorKey(line.removedBy))?.removed.push(line);
  }

  get mark(): Mark {
    return this.#change.mark;
  }

  /** Whether the file's bytes differ from HEAD's. */
  get isRespelt(): boolean {
    return this.#change.disk.join('') !== this.#head;
  }

  /** The skeletons of the new lines, by which a piece that has moved here is found. */
  get freshKeys(): string[] {
    return [...this.#fresh].map(({ text }) => skeletonOf(text));
  }

  /** The change's own lines for those that a piece had added and removed, if it has brought that piece. */
  #find({ added, removed }: Piece): [brought: (Line | undefined)[], takenAgain: (Line | undefined)[]] | undefined {
    const fresh = this.#lines.filter((line) => this.#fresh.has(line));
    // A line that was only reformatted has not been deleted again.
    const taken = this.#lines.filter(
      (line) => this.#taken.has(line) && (added.length > 0 || !line.removedBy?.isLayout),
    );
    const [brought, takenAgain] = [findAmong(fresh, added), findAmong(taken, removed)];
    const telling = added.filter(({ text }) => !isTrivial(text));
    const isBack =
      added.length > 0
        ? added.every((line, at) => brought[at] || (telling.length > 0 && isTrivial(line.text)))
        : takenAgain.every(Boolean);
    return isBack ? [brought, takenAgain] : undefined;
  }

  hasBrought(piece: Piece): boolean {
    return this.#find(piece) !== undefined;
  }

  /** If the change has brought this piece of earlier work, gives its lines back to their authors. */
  adopt(piece: Piece): boolean {
    const [brought, takenAgain] = this.#find(piece) ?? [];
    if (!brought || !takenAgain) return false;
    const { mark, added } = piece;
    for (const [at, line] of brought.entries()) if (line && this.#fresh.delete(line)) line.addedBy = added[at]?.addedBy;
    for (const line of takenAgain) if (line && this.#taken.delete(line)) line.removedBy = mark;
    this.#movedOn.add(mark.by);
    return true;
  }

  /** An agent's edit has taken this piece of another's out of a file that is still there. */
  hasStruck({ added }: Piece): boolean {
    return this.#change.disk.length > 0 && added.every((line) => this.#struck.has(line));
  }

  /** The piece stays in its author's version of this file. Where it has gone, it is the work of whoever moved it. */
  keepMoved({ added }: Piece): void {
    const mark: Mark = { ...this.mark, took: 'moved' };
    for (const line of added) {
      line.removedBy = mark;
      this.#dropped.delete(line);
    }
  }

  /** The file without and with some of the pieces that went. */
  patchOf(pieces: Piece[]): Patch {
    const [added, removed] = [
      new Set(pieces.flatMap((one) => one.added)),
      new Set(pieces.flatMap((one) => one.removed)),
    ];
    const isDeleted = this.#change.disk.length === 0;
    const base = new Set(isDeleted ? inHead(this.#lines) : onDisk(this.#lines));
    const lines = this.#lines.filter((line) => added.has(line) || (base.has(line) && !removed.has(line)));
    return { without: textsOf([...base]), with: textsOf(lines), isDeleted };
  }

  /** A rewritten line stays while something stands in its place, and what was taken back while its author has other work here. */
  get weave(): Weave {
    // A line that has kept its author elsewhere is no longer among those that are gone.
    const lost = new Set(this.gone.flatMap(({ added }) => added).filter((line) => this.#struck.has(line)));
    const taking: Mark = { ...this.mark, took: 'lost' };
    const all = this.#lines.flatMap((line) =>
      lost.has(line) ? { ...line, removedBy: taking } : this.#dropped.has(line) ? [] : line,
    );
    const present = new Set(
      marksOf(withoutTakenBack(all, () => true).filter((line) => !isSuperseded(line))).map(({ by }) => by),
    );
    const kept = withoutTakenBack(all, (author) => !present.has(author) || this.#movedOn.has(author));
    const working = new Set(marksOf(kept.filter((line) => !isSuperseded(line))).map(({ by }) => by));
    const lines = kept.filter((line) => !isSuperseded(line) || working.has(line.addedBy?.by ?? ''));
    const runs: Line[][] = [];
    for (const [at, line] of lines.entries()) {
      const isPlain = (one: Line | undefined): boolean => !one?.addedBy && !one?.removedBy;
      if (isPlain(line) || isPlain(lines[at - 1])) runs.push([]);
      runs.at(-1)?.push(line);
    }
    return runs.flatMap((run) =>
      onDisk(run).some(({ addedBy }) => addedBy)
        ? run
        : run.filter((line) => !line.addedBy || isSuperseded(line) || line.removedBy?.took),
    );
  }
}

/** Lost work, as two versions of its file. */
export interface Patch {
  without: string[];
  with: string[];
  /** The file itself went. `without` is then its HEAD. */
  isDeleted: boolean;
}

/** Where lines repeat, a diff may read a block as starting so many lines later or earlier. The nearest come first. */
const SHIFTS = Array.from({ length: 17 }, (_, at) => (at % 2 === 0 ? at / 2 : -(at + 1) / 2));

/** For each of `wanted`, the line that is the same. A block that is there in one stretch is taken there, also if it is shifted. */
function findAmong(lines: Line[], wanted: Line[]): (Line | undefined)[] {
  const [keys, block] = [textsOf(lines).map(keyOf), textsOf(wanted).map(keyOf)];
  for (const shift of SHIFTS.filter((one) => Math.abs(one) < block.length)) {
    // The lines that a shift takes off one end of the block are at its other end.
    const placeOf = (step: number): number => (step - shift + block.length) % block.length;
    const start = keys.findIndex((_, at) => block.every((key, step) => keys[at + placeOf(step)] === key));
    if (start >= 0) return block.map((_, step) => lines[start + placeOf(step)]);
  }
  return align(keys, block, looseKeyOf).map((place) => lines[place]);
}
