// A weave holds every line of a file's HEAD and of its uncommitted changes, each with who added it and who removed it.
// HEAD, the file on disk and any one author's version are each a filter of it.
import { groupBy } from '../base/lists.js';
import { align, hunksOf, isHeader, keyOf, sameLines } from './lines.js';

export interface Author {
  by: string;
  subagent?: string | undefined;
}

export interface Mark extends Author {
  sure: boolean;
  at: number;
  /** On a line that is one of HEAD's, reformatted. */
  isLayout?: true;
  /** On the removal of another agent's line by an edit that put nothing like it there. */
  took?: 'lost' | 'moved';
}

/** A line that nobody added is in HEAD. A line that nobody removed is on disk. */
export interface Line {
  text: string;
  addedBy?: Mark | undefined;
  removedBy?: Mark | undefined;
  /** One agent had removed it, and another's edit has put it back. */
  returned?: { removedBy: Mark; by: Mark } | undefined;
}

export type Weave = Line[];

export const authorKey = ({ by, subagent }: Author): string => `${by}\n${subagent ?? ''}`;
export const textsOf = (lines: Line[]): string[] => lines.map(({ text }) => text);
export const inHead = (weave: Weave): Line[] => weave.filter(({ addedBy }) => !addedBy);
export const onDisk = (weave: Weave): Line[] => weave.filter(({ removedBy }) => !removedBy);
export const marksOf = (weave: Weave): Mark[] =>
  weave.flatMap(({ addedBy, removedBy, returned }) =>
    [addedBy, removedBy, returned?.removedBy, returned?.by].filter((mark) => mark !== undefined),
  );

/** Its own author has removed it in a later turn. It is kept so that that turn can be undone. */
export const isSuperseded = ({ addedBy, removedBy }: Line): boolean =>
  addedBy !== undefined && addedBy.by === removedBy?.by;

export type Counts = (mark: Mark) => boolean;

export const isRemovedBy = ({ removedBy, returned }: Line, counts: Counts): boolean =>
  (removedBy !== undefined && counts(removedBy)) ||
  (returned !== undefined && counts(returned.removedBy) && !counts(returned.by));

/** HEAD with only those changes that count. */
export function versionWith(weave: Weave, counts: Counts): Line[] {
  return weave.filter((line) => (!line.addedBy || counts(line.addedBy)) && !isRemovedBy(line, counts));
}

/** Without those changes of some authors that other agents' edits have taken back. They are then in nobody's version. */
export function withoutTakenBack(weave: Weave, isMeant: (author: string) => boolean): Weave {
  return weave
    .filter(({ addedBy, removedBy }) => !(addedBy && removedBy?.took === 'lost' && isMeant(addedBy.by)))
    .map((line) => (line.returned && isMeant(line.returned.removedBy.by) ? { ...line, returned: undefined } : line));
}

/** One author's share of one file. */
export interface Work extends Author {
  added: number;
  removed: number;
  sure: boolean;
  buildsOn: string[];
}

/** One change that builds on another, at this line of the file on disk. */
export interface Foundation {
  mark: Mark;
  base: Mark;
  line: number;
}

type Placed = Pick<Foundation, 'mark' | 'line'>;

/** Of added lines that stand together, those that were put between two that another author had there already. */
function enclosedIn(block: Placed[]): Foundation[] {
  const oldestSoFar = (lines: Placed[], author: string): (Mark | undefined)[] => {
    let oldest: Mark | undefined;
    return lines.map(({ mark }) => {
      if (mark.by === author && mark.at < (oldest?.at ?? Infinity)) oldest = mark;
      return oldest;
    });
  };
  return [...new Set(block.map(({ mark }) => mark.by))].flatMap((author) => {
    const [above, below] = [oldestSoFar(block, author), oldestSoFar(block.toReversed(), author).reverse()];
    return block.flatMap(({ mark, line }, at) => {
      const [base, end] = [above[at], below[at]];
      return mark.by !== author && base && end && Math.max(base.at, end.at) <= mark.at ? { mark, base, line } : [];
    });
  });
}

/**
 * Where a line rewrites another author's, or lies inside a block of that one's lines. A new file is one block, and the
 * deletion of a file builds on what others had removed from it.
 */
export function foundations(weave: Weave): Foundation[] {
  const found: Foundation[] = [];
  const blocks: Placed[][] = [[]];
  let line = 0;
  const note = (mark: Mark | undefined, base: Mark | undefined): void => {
    if (mark && base && mark.by !== base.by) found.push({ mark, base, line: Math.max(line, 1) });
  };
  const maker = inHead(weave).length === 0 ? weave[0]?.addedBy : undefined;
  const deleter = onDisk(weave).length === 0 ? weave.findLast(({ text }) => isHeader(text))?.removedBy : undefined;
  for (const { text, addedBy, removedBy, returned } of weave) {
    note(removedBy, addedBy);
    note(returned?.by, returned?.removedBy);
    note(addedBy, maker);
    note(deleter, removedBy);
    if (removedBy) continue;
    if (addedBy && !addedBy.isLayout && !isHeader(text)) blocks.at(-1)?.push({ mark: addedBy, line });
    else if (blocks.at(-1)?.length) blocks.push([]);
    line++;
  }
  return [...found, ...blocks.flatMap(enclosedIn)];
}

export function workIn(weave: Weave): Work[] {
  const bases = foundations(weave);
  const content = weave.filter((line) => !isHeader(line.text) && !isSuperseded(line));
  return [...groupBy(marksOf(weave), authorKey)].map(([key, marks]) => {
    const count = (of: (line: Line) => (Mark | undefined)[]): number =>
      content.filter((line) => of(line).some((mark) => mark && authorKey(mark) === key)).length;
    const added = count(({ addedBy, returned }) => [addedBy, returned?.by]);
    const removed = count(({ removedBy, returned }) => [removedBy, returned?.removedBy]);
    const [{ by, subagent }] = marks;
    const [sure, buildsOn] = [
      marks.every((mark) => mark.sure),
      [...new Set(bases.flatMap(({ mark, base }) => (mark.by === by ? base.by : [])))],
    ];
    return { by, subagent, added, removed, sure, buildsOn };
  });
}

/**
 * Where lines repeat, a block that was put in or taken out can be read at several places. This moves it to the one that
 * cuts through nobody's lines, and for a block that was put in, to where it was taken out before.
 */
function slide(places: number[], side: Line[], texts: string[], hiddenBefore: (at: number) => Line[]): void {
  const owner = (at: number): string | undefined => side[at]?.addedBy?.by;
  const cuts = (at: number): number => Number(owner(at) !== undefined && owner(at) === owner(at - 1));
  const isPair = (at: number, place: number): boolean => place >= 0 && places[at] === place;
  for (const { from, to, start, end } of hunksOf(places, side.length)) {
    const isInsertion = from === to;
    if (!isInsertion && start < end) continue;
    const [first, last] = isInsertion ? [start, end] : [from, to];
    const key = (at: number): string => keyOf((isInsertion ? texts[at] : side[at]?.text) ?? '');
    let [low, high] = [0, 0];
    while (isPair(start + low - 1, from + low - 1) && key(first + low - 1) === key(last + low - 1)) low--;
    while (isPair(end + high, to + high) && key(first + high) === key(last + high)) high++;
    const cost = (shift: number): number =>
      isInsertion
        ? cuts(from + shift) -
          2 * Number(hiddenBefore(from + shift).some(({ text }) => keyOf(text) === key(first + shift)))
        : cuts(from + shift) +
          cuts(to + shift) +
          Number(owner(from + shift) !== owner(to + shift - 1)) -
          Number(owner(from + shift) !== undefined);
    let best = 0;
    for (let shift = low; shift <= high; shift++) if (cost(shift) < cost(best)) best = shift;
    // Only where another hunk has moved against this one can a pair be missing.
    if (best === 0 || (!isPair(start - 1, from - 1) && start + from > 0)) continue;
    for (let at = start + Math.min(best, 0); at < end + Math.max(best, 0); at++)
      places[at] = at < start + best ? at + from - start : at < end + best ? -1 : at + to - end;
  }
}

/**
 * For each line of a new version, the line of the weave that it is, if any. `side` is the version that it follows on,
 * HEAD or the disk's. A line that is not there may still be one of the weave's other lines, at the same place.
 */
export function matchLines(weave: Weave, side: Line[], texts: string[]): (Line | undefined)[] {
  const authors = [...new Set(marksOf(weave).map(({ by }) => by))];
  // A reset, a commit or an undo gives exactly one of these, and then no diff can do better.
  const guesses: Counts[] = [
    () => false,
    () => true,
    ...authors.flatMap((name) => [({ by }: Mark) => by === name, ({ by }: Mark) => by !== name]),
  ];
  const exact = [side, ...guesses.map((counts) => versionWith(weave, counts))].find((lines) =>
    sameLines(textsOf(lines), texts),
  );
  if (exact) return exact;

  const position = new Map(weave.map((line, at) => [line, at]));
  const positionAt = (at: number): number => (at < 0 ? -1 : (position.get(side[at] as Line) ?? weave.length));
  const between = (from: number, to: number): Line[] => weave.slice(positionAt(from - 1) + 1, positionAt(to));
  const places = align(textsOf(side), texts);
  slide(places, side, texts, (at) => between(at, at));
  const matches = places.map((place) => side[place]);
  for (const { from, to, start, end } of hunksOf(places, side.length)) {
    const near = between(from, to);
    for (const [at, place] of align(textsOf(near), texts.slice(start, end)).entries())
      matches[start + at] = near[place];
  }
  return matches;
}

/** The marks of the changes that another version of the file holds too, such as the index's. */
export function marksIn(weave: Weave, texts: string[]): Mark[] {
  const held = new Set(matchLines(weave, inHead(weave), texts));
  return weave.flatMap((line) => (held.has(line) ? line.addedBy : line.addedBy ? undefined : line.removedBy) ?? []);
}

/** Puts the lines that matched none into the weave, each after the lines of `side` that it takes the place of. */
export function weaveIn(weave: Weave, side: Set<Line>, version: Line[], isNew: (line: Line) => boolean): Weave {
  const woven: Weave = [];
  let [at, waiting] = [0, [] as Line[]];
  for (const line of [...version, undefined]) {
    if (line && isNew(line)) {
      waiting.push(line);
      continue;
    }
    const next = line ? weave.indexOf(line, at) : weave.length;
    const gap = weave.slice(at, next);
    const replaced = gap.findLastIndex((one) => side.has(one)) + 1;
    for (const one of [...gap.slice(0, replaced), ...waiting, ...gap.slice(replaced)]) woven.push(one);
    if (line) woven.push(line);
    [at, waiting] = [next + 1, []];
  }
  return woven;
}

type Run = [addedBy: Mark | null, removedBy: Mark | null, texts: string[], returned?: Line['returned']];

export function packWeave(weave: Weave): string {
  const runs: Run[] = [];
  for (const { text, addedBy = null, removedBy = null, returned } of weave) {
    const last = runs.at(-1);
    if (last?.[0] === addedBy && last[1] === removedBy && last[3] === returned) last[2].push(text);
    else runs.push(returned ? [addedBy, removedBy, [text], returned] : [addedBy, removedBy, [text]]);
  }
  return JSON.stringify(runs);
}

export function unpackWeave(packed: string): Weave {
  return (JSON.parse(packed) as Run[]).flatMap(([addedBy, removedBy, texts, returned]) =>
    texts.map((text) => ({ text, addedBy: addedBy ?? undefined, removedBy: removedBy ?? undefined, returned })),
  );
}
